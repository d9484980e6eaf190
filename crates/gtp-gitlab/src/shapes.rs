//! GitLab's JSON, and how it becomes the core's facts.

use gtp_core::Time;
use gtp_core::idd::workflow::Lock;
use gtp_core::idd::{self, MrState};
use serde::Deserialize;
use serde_json::Value;

use crate::Error;

fn decode<'a, T: Deserialize<'a>>(what: &str, json: &'a Value) -> Result<T, Error> {
    T::deserialize(json).map_err(|error| Error::malformed("GET", format!("{what}: {error}")))
}

#[derive(Deserialize)]
struct User {
    id: u64,
    username: String,
}

impl From<User> for idd::User {
    fn from(shape: User) -> Self {
        let mut user = Self::default();
        (user.id, user.username) = (shape.id, shape.username);
        user
    }
}

pub(crate) fn user(json: &Value) -> Result<idd::User, Error> {
    decode::<User>("a user", json).map(Into::into)
}

pub(crate) fn role(json: &Value) -> Result<idd::Role, Error> {
    decode("a member's access_level", &json["access_level"]).map(idd::Role)
}

pub(crate) fn project(json: &Value) -> Result<idd::Project, Error> {
    let mut project = idd::Project::default();
    project.id = decode("the project's id", &json["id"])?;
    project.default_branch = decode("the project's default_branch", &json["default_branch"])?;
    // An empty repository still names a default branch, and making any branch would first commit to that.
    project.default_branch.take_if(|_| json["empty_repo"] == true);
    let access =
        ["project_access", "group_access"].map(|kind| role(&json["permissions"][kind]).unwrap_or_default());
    project.is_private = json["visibility"] == "private";
    project.ci_config_path = Some(text(json, "ci_config_path")).filter(|path| !path.is_empty());
    project.own_role = access[0].max(access[1]);
    (project.url, project.clone_url) = (text(json, "web_url"), text(json, "http_url_to_repo"));
    Ok(project)
}

pub(crate) fn issue(json: &Value) -> Result<idd::Issue, Error> {
    #[derive(Deserialize)]
    struct Shape {
        iid: u64,
        title: String,
        state: String,
        labels: Vec<String>,
        author: User,
        #[serde(default)]
        assignees: Vec<User>,
        user_notes_count: Option<u64>,
        moved_to_id: Option<u64>,
        created_at: Time,
        updated_at: Time,
    }
    let shape: Shape = decode("an issue", json)?;
    let mut issue = idd::Issue::default();
    (issue.iid, issue.title, issue.url) = (shape.iid, shape.title, text(json, "web_url"));
    issue.description = text(json, "description");
    (issue.is_open, issue.is_moved) = (shape.state != "closed", shape.moved_to_id.is_some());
    issue.labels = shape.labels.into_iter().collect();
    issue.author = shape.author.into();
    issue.assignees = shape.assignees.into_iter().map(Into::into).collect();
    issue.note_count = shape.user_notes_count;
    (issue.created_at, issue.updated_at) = (shape.created_at, shape.updated_at);
    Ok(issue)
}

/// Nothing, for a note that GitLab wrote itself.
pub(crate) fn note(json: &Value) -> Result<Option<idd::Note>, Error> {
    #[derive(Deserialize)]
    struct Shape {
        id: u64,
        author: User,
        created_at: Time,
    }
    if json["system"] == true {
        return Ok(None);
    }
    let shape: Shape = decode("a note", json)?;
    let mut note = idd::Note::default();
    (note.id, note.author, note.created_at) = (shape.id, shape.author.into(), shape.created_at);
    note.body = text(json, "body");
    // Older servers call it `confidential`.
    note.is_internal = json["internal"] == true || json["confidential"] == true;
    Ok(Some(note))
}

/// Nothing, for one that holds only GitLab's own notes.
pub(crate) fn discussion(json: &Value) -> Result<Option<idd::Discussion>, Error> {
    let all = json["notes"].as_array().map_or(&[][..], Vec::as_slice);
    let mut discussion = idd::Discussion::default();
    discussion.id = text(json, "id");
    discussion.notes = all.iter().filter_map(|it| note(it).transpose()).collect::<Result<_, _>>()?;
    discussion.is_resolvable = all.iter().any(|note| note["resolvable"] == true);
    discussion.is_unresolved = is_unresolved(json);
    let position = &json["notes"][0]["position"];
    discussion.path = position["new_path"].as_str().or(position["old_path"].as_str()).map(str::to_owned);
    discussion.line = position["new_line"].as_u64().or(position["old_line"].as_u64());
    Ok(Some(discussion).filter(|it| !it.notes.is_empty()))
}

pub(crate) fn label_change(json: &Value) -> Result<idd::LabelChange, Error> {
    let mut change = idd::LabelChange::default();
    (change.user_id, change.label) = (json["user"]["id"].as_u64(), text(&json["label"], "name"));
    (change.is_added, change.at) = (json["action"] == "add", created_at(json)?);
    Ok(change)
}

pub(crate) fn mr(json: &Value) -> Result<idd::MergeRequest, Error> {
    #[derive(Deserialize)]
    struct Shape {
        iid: u64,
        title: String,
        state: String,
        source_branch: String,
        target_branch: String,
        sha: Option<String>,
        updated_at: Time,
        merged_at: Option<Time>,
        closed_at: Option<Time>,
    }
    let shape: Shape = decode("a merge request", json)?;
    let mut mr = idd::MergeRequest::default();
    (mr.iid, mr.title, mr.url, mr.sha) = (shape.iid, shape.title, text(json, "web_url"), shape.sha);
    mr.description = text(json, "description");
    (mr.source_branch, mr.target_branch) = (shape.source_branch, shape.target_branch);
    mr.is_from_fork = json["source_project_id"] != json["target_project_id"];
    mr.is_auto_merge_armed =
        json["merge_when_pipeline_succeeds"] == true || json["auto_merge_enabled"] == true;
    (mr.author_id, mr.note_count) = (json["author"]["id"].as_u64(), json["user_notes_count"].as_u64());
    let is_worked_out = json["merge_status"].as_str().is_none_or(|status| status == "cannot_be_merged");
    mr.has_conflicts = json["has_conflicts"] == true && is_worked_out;
    let (state, ended_at) = match &*shape.state {
        "merged" => (MrState::Merged, shape.merged_at),
        "closed" => (MrState::Closed, shape.closed_at),
        _ => (MrState::Open, None),
    };
    (mr.state, mr.ended_at) = (state, ended_at.unwrap_or(shape.updated_at));
    Ok(mr)
}

pub(crate) fn pipeline(json: &Value) -> Result<idd::Pipeline, Error> {
    let mut pipeline = idd::Pipeline::default();
    pipeline.id = decode("a pipeline's id", &json["id"])?;
    pipeline.status = decode("a pipeline's status", &json["status"])?;
    pipeline.url = json["web_url"].as_str().map(str::to_owned);
    pipeline.commits = vec![text(json, "sha")];
    pipeline.is_of_mr =
        json["source"] == "merge_request_event" || text(json, "ref").starts_with("refs/merge-requests/");
    Ok(pipeline)
}

/// Whether a pipeline ran on a trial merge of the MR, whose commit is not the MR's head.
pub(crate) fn is_of_trial_merge(pipeline: &Value) -> bool {
    let name = text(pipeline, "ref");
    name.starts_with("refs/merge-requests/") && !name.ends_with("/head")
}

pub(crate) fn is_unresolved(discussion: &Value) -> bool {
    let mut notes = discussion["notes"].as_array().into_iter().flatten();
    notes.any(|note| note["resolvable"] == true && note["resolved"] != true)
}

pub(crate) fn lock(label: &Value) -> Option<Lock> {
    Lock::of_label(label["id"].as_u64()?, label["name"].as_str()?, &text(label, "description"))
}

pub(crate) fn created_at(json: &Value) -> Result<Time, Error> {
    decode("created_at", &json["created_at"])
}

/// A string that may be null or missing.
pub(crate) fn text(json: &Value, key: &str) -> String {
    json[key].as_str().unwrap_or_default().to_owned()
}
