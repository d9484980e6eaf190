//! The JSON of the project, its people, issues and MRs.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Call;
use crate::gitlab::{Issue, Item, MergeRequest, State, User, World};

/// The world as one caller sees it.
pub(super) struct View<'a> {
    pub(super) world: &'a World,
    pub(super) call: &'a Call<'a>,
}

pub(super) fn time(time: Timestamp) -> String {
    format!("{time:.3}")
}

pub(super) fn joined(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}

impl<'a> View<'a> {
    pub(super) fn new(world: &'a World, call: &'a Call<'a>) -> Self {
        Self { world, call }
    }

    pub(super) fn origin(&self) -> String {
        format!("http://{}", self.call.request.header("host").unwrap_or("127.0.0.1"))
    }

    fn site(&self) -> String {
        self.origin() + &self.world.quirks.sub_path
    }

    pub(super) fn api_url(&self) -> String {
        format!("{}/api/v4/projects/{}", self.site(), self.world.project.id)
    }

    pub(super) fn web_url(&self) -> String {
        format!("{}/{}", self.site(), self.world.project.path)
    }

    pub(super) fn user(&self, name: &str) -> Value {
        json!({
            "id": self.world.user(name).id, "username": name, "name": name, "state": "active",
            "avatar_url": null, "web_url": format!("{}/{name}", self.site()),
        })
    }

    /// Only this says who is a bot.
    pub(super) fn profile(&self, user: &User) -> Value {
        joined(self.user(&user.username), json!({ "bot": user.bot }))
    }

    fn someone(&self, name: &Option<String>) -> Option<Value> {
        name.as_deref().map(|name| self.user(name))
    }

    pub(super) fn member(&self, user: &User) -> Value {
        joined(self.user(&user.username), json!({ "access_level": user.level, "expires_at": null }))
    }

    pub(super) fn project(&self) -> Value {
        let (project, level) = (&self.world.project, self.call.user.level);
        let shown = level > 0 && !(self.call.user.hidden && self.world.quirks.hide_shared_access);
        let access = shown.then(|| json!({ "access_level": level }));
        let (direct, inherited) = if self.call.user.hidden { (None, access) } else { (access, None) };
        let name = project.path.rsplit('/').next();
        let paid = if project.paid { json!({ "issues_template": null }) } else { json!({}) };
        let body = json!({
            "id": project.id, "name": name, "path": name, "path_with_namespace": project.path,
            "description": null, "default_branch": project.default_branch, "web_url": self.web_url(),
            "http_url_to_repo": project.http_url_to_repo.clone().unwrap_or_else(|| self.web_url() + ".git"),
            "visibility": if project.public { "public" } else { "private" },
            "archived": false, "empty_repo": self.world.branches.is_empty(),
            "issues_enabled": true, "merge_requests_enabled": true, "ci_config_path": project.ci_config_path,
            "autoclose_referenced_issues": project.autoclose,
            "only_allow_merge_if_pipeline_succeeds": project.requires_pipeline,
            "only_allow_merge_if_all_discussions_are_resolved": false,
            "permissions": {
                "project_access": direct, "group_access": inherited,
            },
        });
        joined(body, paid)
    }

    fn item(&self, item: &Item, sigil: char, folder: &str) -> Value {
        let (assignee, short) = (self.someone(&item.assignee), format!("{sigil}{}", item.iid));
        json!({
            "id": item.id, "iid": item.iid, "project_id": self.world.project.id,
            "title": item.title, "description": item.description, "state": item.state.as_str(),
            "created_at": time(item.created_at), "updated_at": time(item.updated_at),
            "closed_at": item.closed_at.map(time), "closed_by": self.someone(&item.closed_by),
            "labels": item.labels, "milestone": null, "author": self.user(&item.author),
            "assignees": assignee.as_slice(), "assignee": assignee,
            "user_notes_count": item.comments().count(),
            "web_url": format!("{}/-/{folder}/{}", self.web_url(), item.iid),
            "references": { "short": short, "full": format!("{}{short}", self.world.project.path) },
        })
    }

    pub(super) fn issue(&self, issue: &Issue) -> Value {
        let folder = if self.world.quirks.work_item_urls { "work_items" } else { "issues" };
        let link = |iid| format!("{}/issues/{iid}", self.api_url());
        // Even Free has the count, and a closed issue keeps it.
        let blocked = self.world.issues.iter().filter(|it| it.blocked_by.contains(&issue.iid));
        let own = json!({
            "blocking_issues_count": blocked.filter(|it| it.state == State::Opened).count(),
            "issue_type": issue.issue_type, "confidential": issue.confidential, "moved_to_id": issue.moved_to_id,
            "_links": { "self": link(issue.iid), "closed_as_duplicate_of": issue.duplicate_of.map(link) },
        });
        joined(self.item(issue, '#', folder), own)
    }

    /// As a list gives it.
    pub(super) fn mr(&self, mr: &MergeRequest) -> Value {
        let status = if mr.rechecks_left > 0 {
            "unchecked"
        } else if mr.has_conflicts || self.world.conflicts_as_empty(mr) {
            "cannot_be_merged"
        } else {
            "can_be_merged"
        };
        let own = json!({
            "source_branch": mr.source_branch, "target_branch": mr.target_branch,
            "source_project_id": mr.source_project_id, "target_project_id": self.world.project.id,
            "draft": mr.is_draft(), "work_in_progress": mr.is_draft(), "sha": mr.sha,
            "reviewers": self.someone(&mr.reviewer).as_slice(),
            "merged_at": mr.merged_at.map(time), "merged_by": self.someone(&mr.merged_by),
            "merge_user": self.someone(&mr.merged_by).or_else(|| self.someone(&mr.auto_merge_by)),
            "merge_commit_sha": mr.merge_commit_sha,
            "squash_commit_sha": mr.merge_commit_sha.as_ref().filter(|_| mr.squash),
            "merge_when_pipeline_succeeds": mr.auto_merge_by.is_some(),
            "merge_status": status, "has_conflicts": status == "cannot_be_merged",
            "detailed_merge_status": self.world.merge_status(mr),
            "force_remove_source_branch": mr.remove_source_branch, "squash": mr.squash,
            "blocking_discussions_resolved": true,
        });
        joined(self.item(mr, '!', "merge_requests"), own)
    }

    pub(super) fn whole_mr(&self, mr: &MergeRequest) -> Value {
        let base = self.world.branches.get(&mr.target_branch).map(|branch| &branch.sha);
        let refs = base.zip(mr.sha.as_ref()).map(|(base, head)| {
            let fork = mr.compared.fork.as_ref().unwrap_or(base);
            json!({ "base_sha": fork, "start_sha": base, "head_sha": head })
        });
        let own = json!({
            "head_pipeline": mr.head_pipeline().map(|pipeline| self.pipeline(&mr.ref_of(pipeline), pipeline)),
            "changes_count": (!mr.diffs.is_empty()).then(|| mr.diffs.len().to_string()),
            "diff_refs": refs,
            "user": { "can_merge": self.world.may_merge(self.call.by(), mr.iid) },
        });
        joined(self.mr(mr), own)
    }
}
