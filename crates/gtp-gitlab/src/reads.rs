//! The reads. Those that `gl` prints give GitLab's JSON as it came.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use gtp_core::idd::{
    HeadPipeline, Issue, LabelChange, MergeRequest, Note, Pipeline, Role, Thread, User, folders_of_branch,
    has_branch_prefix,
};
use gtp_http::{encode, fan_out, join};
use serde_json::{Value, json};

use crate::client::query;
use crate::error::if_found;
use crate::{Error, GitLab, Noteable, Part, Row, Subject, shapes};

/// Until about GitLab 18.0, a larger page of an MR's diffs is answered with 500.
const DIFFS_PER_PAGE: usize = 30;

#[derive(Debug, Clone)]
pub struct IssueFilter {
    /// `opened`, `closed` or `all`.
    pub state: String,
    /// They have all of these.
    pub labels: Vec<String>,
    /// They have none of these.
    pub excluded_labels: Vec<String>,
    /// A username.
    pub assignee: Option<String>,
    /// A username.
    pub author: Option<String>,
}

#[derive(Debug, Clone)]
pub struct MrFilter {
    /// `opened`, `closed`, `merged` or `all`.
    pub state: String,
    /// The whole name of the source branch.
    pub source_branch: Option<String>,
    /// The start of that name.
    pub source_branch_prefix: Option<String>,
}

impl GitLab {
    /// The token's owner.
    pub fn current_user(&self) -> Result<Value, Error> {
        self.get(&Subject::TokenOwner)
    }

    /// A file of the default branch, if it has one. `HEAD` names that branch, where a tag could take its name.
    pub fn file(&self, path: &str) -> Result<Option<Vec<u8>>, Error> {
        self.project()?;
        let found = if_found(self.reply::<Value>(&Subject::File(path.to_owned()), "ref=HEAD"))?;
        let bytes = |file: Value| BASE64_STANDARD.decode(file["content"].as_str()?).ok();
        found
            .map(|it| bytes(it.body).ok_or_else(|| Error::Malformed(format!("{path} has no content"))))
            .transpose()
    }

    pub fn user_named(&self, name: &str) -> Result<User, Error> {
        let found = self.reply::<Value>(&Subject::Users, &format!("username={}", encode(name)))?.body;
        let user = found.get(0).map(shapes::user).transpose()?;
        user.filter(|user| user.username.eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::NoUser(name.to_owned()))
    }

    /// Issues, newest first.
    pub fn list_issues(&self, filter: &IssueFilter) -> Result<Vec<Row>, Error> {
        let query = query(&[
            ("state", Some(&*filter.state)),
            ("labels", Some(&filter.labels.join(","))),
            ("not[labels]", Some(&filter.excluded_labels.join(","))),
            ("assignee_username", filter.assignee.as_deref()),
            ("author_username", filter.author.as_deref()),
        ]);
        self.all(&Subject::Issues, &query, Row::new)
    }

    pub fn get_issue(&self, iid: u64) -> Result<Value, Error> {
        self.get(&Subject::issue(iid, Part::Whole))
    }

    /// An issue, as the rules see it.
    pub fn issue(&self, iid: u64) -> Result<Issue, Error> {
        shapes::issue(&self.get_issue(iid)?)
    }

    /// All notes, newest first.
    pub fn list_notes(&self, on: Noteable) -> Result<Vec<Row>, Error> {
        self.all(&Subject::Item(on, Part::Notes), "", Row::new)
    }

    /// The notes of an issue that count: those whose authors have a high enough role.
    pub fn thread(&self, iid: u64) -> Result<Thread, Error> {
        let notes = self.notes(iid)?;
        let roles = self.roles(notes.iter().map(|note| note.author.id))?;
        if roles.values().all(|role| *role != Role::default()) {
            return Ok(Thread::new(notes, |author| roles[&author.id]));
        }
        let (issue, changes) = join(|| self.issue(iid), || self.label_changes(iid));
        let (issue, changes) = (issue?, changes?);
        let listed = |author: &User| Some(roles[&author.id]).filter(|role| *role != Role::default());
        Ok(Thread::new(notes, |author| listed(author).unwrap_or_else(|| issue.role_shown(author, &changes))))
    }

    pub(crate) fn label_changes(&self, iid: u64) -> Result<Vec<LabelChange>, Error> {
        self.all(&Subject::issue(iid, Part::LabelEvents), "", shapes::label_change)
    }

    pub(crate) fn notes(&self, iid: u64) -> Result<Vec<Note>, Error> {
        let (list, query) = (Subject::issue(iid, Part::Notes), "sort=asc&activity_filter=only_comments");
        Ok(self.all(&list, query, shapes::note)?.into_iter().flatten().collect())
    }

    pub(crate) fn roles(&self, users: impl Iterator<Item = u64>) -> Result<BTreeMap<u64, Role>, Error> {
        let users = Vec::from_iter(BTreeSet::from_iter(users));
        fan_out(&users, |id| Ok((*id, self.role(*id)?))).into_iter().collect()
    }

    /// Any failure but "no member" is an error, so a role that cannot be read is never trusted.
    pub(crate) fn role(&self, user: u64) -> Result<Role, Error> {
        match if_found(self.get(&Subject::Member(user)))? {
            Some(member) => shapes::role(&member),
            // GitLab hides some members, even from themselves.
            None if user == self.me()?.id => Ok(self.project()?.own_role),
            None => Ok(Role::default()),
        }
    }

    /// Merge requests, newest first.
    pub fn list_mrs(&self, filter: &MrFilter) -> Result<Vec<Row>, Error> {
        let parameters =
            [("state", Some(&*filter.state)), ("source_branch", filter.source_branch.as_deref())];
        let mut mrs = self.all(&Subject::MergeRequests, &query(&parameters), Row::new)?;
        if let Some(prefix) = &filter.source_branch_prefix {
            mrs.retain(|mr| has_branch_prefix(&shapes::text(&mr.json(), "source_branch"), prefix));
        }
        Ok(mrs)
    }

    pub(crate) fn get_mr(&self, iid: u64) -> Result<Value, Error> {
        self.get(&Subject::mr(iid, Part::Whole))
    }

    /// A merge request, as the rules see it.
    pub fn mr(&self, iid: u64) -> Result<MergeRequest, Error> {
        shapes::mr(&self.get_mr(iid)?)
    }

    /// The diff of each file of a merge request.
    pub fn list_diffs(&self, iid: u64) -> Result<Vec<Row>, Error> {
        self.diffs(iid, Row::new)
    }

    pub(crate) fn diffs<T: Send>(
        &self,
        iid: u64,
        shape: impl Fn(&Value) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.all_in_pages_of(DIFFS_PER_PAGE, &Subject::mr(iid, Part::Diffs), "", shape)
    }

    /// The pipeline of a merge request's head, or an object with a `status` that says why there is none.
    pub fn get_head_pipeline(&self, iid: u64) -> Result<Value, Error> {
        let (mr, pipelines) = join(|| self.mr(iid), || self.pipelines(iid));
        let (mr, (pipelines, json)): (_, (Vec<_>, Vec<_>)) = (mr?, pipelines?.into_iter().unzip());
        let head = mr.head_pipeline(&pipelines);
        Ok(match pipelines.iter().position(|pipeline| head == HeadPipeline::Ran(pipeline)) {
            Some(index) => json[index].json(),
            None => json!({ "status": head.status(), "id": null, "web_url": null }),
        })
    }

    pub(crate) fn pipelines(&self, iid: u64) -> Result<Vec<(Pipeline, Row)>, Error> {
        let list = Subject::mr(iid, Part::Pipelines);
        let mut pipelines = self.all(&list, "", |json| Ok((shapes::pipeline(json)?, Row::new(json)?)))?;
        if let Some((newest, json)) =
            pipelines.iter_mut().max_by_key(|(pipeline, _)| (pipeline.is_of_mr, pipeline.id))
            && shapes::is_of_trial_merge(&json.json())
        {
            let commit = if_found(self.get(&Subject::Commit(newest.commits[0].clone())))?.unwrap_or_default();
            let parents = commit["parent_ids"].as_array().into_iter().flatten();
            newest.commits.extend(parents.filter_map(Value::as_str).map(str::to_owned));
        }
        Ok(pipelines)
    }

    pub fn list_discussions(&self, iid: u64, only_unresolved: bool) -> Result<Vec<Row>, Error> {
        let mut discussions = self.all(&Subject::mr(iid, Part::Threads), "", Row::new)?;
        discussions.retain(|discussion| !only_unresolved || shapes::is_unresolved(&discussion.json()));
        Ok(discussions)
    }

    /// The commit that a branch is at, if there is such a branch.
    pub(crate) fn branch(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(self.get_branch(name)?.map(|branch| shapes::text(&branch["commit"], "id")))
    }

    pub(crate) fn get_branch(&self, name: &str) -> Result<Option<Value>, Error> {
        if_found(self.get(&Subject::Branch(name.to_owned())))
    }

    /// A branch that is named as a folder of this one, or lies in a folder of this one's name.
    pub(crate) fn branch_in_the_way(&self, name: &str) -> Option<String> {
        let above = folders_of_branch(name).find(|folder| matches!(self.branch(folder), Ok(Some(_))));
        above.map(str::to_owned).or_else(|| {
            // The search ignores case, and git does not.
            let found =
                self.first_page(&Subject::Branches, &format!("search={}", encode(&format!("^{name}/"))));
            let mut names = found.ok()?.into_iter().map(|branch| shapes::text(&branch, "name"));
            names.find(|other| folders_of_branch(other).any(|folder| folder == name))
        })
    }

    pub fn list_issue_templates(&self) -> Result<Vec<Row>, Error> {
        self.all(&Subject::Templates, "", Row::new)
    }

    pub fn get_issue_template(&self, name: &str) -> Result<Value, Error> {
        self.get(&Subject::Template(name.to_owned()))
    }
}
