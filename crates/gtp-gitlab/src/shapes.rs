//! GitLab's JSON, and how it becomes the core's facts.

use gtp_core::Time;
use gtp_core::idd::lock::Lock;
use gtp_core::idd::{self, MrState};
use serde::Deserialize;
use serde_json::Value;

use crate::Error;

fn decode<'a, T: Deserialize<'a>>(what: &str, json: &'a Value) -> Result<T, Error> {
    T::deserialize(json).map_err(|error| Error::Malformed(format!("{what}: {error}")))
}

#[derive(Deserialize)]
struct User {
    id: u64,
    username: String,
}

impl From<User> for idd::User {
    fn from(shape: User) -> Self {
        Self { id: shape.id, username: shape.username }
    }
}

pub(crate) fn user(json: &Value) -> Result<idd::User, Error> {
    decode::<User>("a user", json).map(Into::into)
}

pub(crate) fn role(json: &Value) -> Result<idd::Role, Error> {
    decode("a member's access_level", &json["access_level"]).map(idd::Role)
}

pub(crate) fn project(json: &Value) -> Result<idd::Project, Error> {
    let access = |kind| role(&json["permissions"][kind]).unwrap_or_default();
    let default_branch: Option<String> = decode("the project's default_branch", &json["default_branch"])?;
    Ok(idd::Project {
        id: decode("the project's id", &json["id"])?,
        url: text(json, "web_url"),
        // An empty repository still names a default branch, and making any branch would first commit to that.
        default_branch: default_branch.filter(|_| json["empty_repo"] != true),
        clone_url: text(json, "http_url_to_repo"),
        own_role: access("project_access").max(access("group_access")),
        is_private: json["visibility"] == "private",
        has_ci: json["builds_access_level"] != "disabled",
        requires_pipeline: json["only_allow_merge_if_pipeline_succeeds"] == true,
        // No field names the tier, but this one is left out on Free.
        is_paid: json.get("issues_template").is_some(),
        ci_config_path: Some(text(json, "ci_config_path")).filter(|path| !path.is_empty()),
    })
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
    Ok(idd::Issue {
        iid: shape.iid,
        url: text(json, "web_url"),
        title: shape.title,
        description: text(json, "description"),
        is_open: shape.state != "closed",
        is_moved: shape.moved_to_id.is_some(),
        is_confidential: json["confidential"] == true,
        is_blocking: json["blocking_issues_count"].as_u64().is_some_and(|count| count > 0),
        labels: shape.labels.into_iter().collect(),
        author: shape.author.into(),
        assignees: shape.assignees.into_iter().map(Into::into).collect(),
        note_count: shape.user_notes_count,
        created_at: shape.created_at,
        updated_at: shape.updated_at,
    })
}

/// Nothing, for a link that only relates two issues.
pub(crate) fn blocking_link(json: &Value) -> Result<Option<idd::BlockingLink>, Error> {
    let is_blocker = json["link_type"] == "is_blocked_by";
    let link = idd::BlockingLink {
        is_blocker,
        project: decode("a linked issue's project_id", &json["project_id"])
            .map(Option::<u64>::unwrap_or_default)?,
        iid: decode("a linked issue's iid", &json["iid"])?,
        reference: json["references"]["full"].as_str().map_or_else(|| text(json, "web_url"), str::to_owned),
        is_open: json["state"] != "closed",
    };
    Ok((is_blocker || json["link_type"] == "blocks").then_some(link))
}

/// Nothing, for a note that GitLab wrote itself.
pub(crate) fn note(json: &Value) -> Result<Option<idd::Note>, Error> {
    #[derive(Deserialize)]
    struct Shape {
        id: u64,
        author: User,
        created_at: Time,
        updated_at: Option<Time>,
    }
    if json["system"] == true {
        return Ok(None);
    }
    let Shape { id, author, created_at, updated_at } = decode("a note", json)?;
    // Older servers call it `confidential`.
    let is_internal = json["internal"] == true || json["confidential"] == true;
    Ok(Some(idd::Note {
        id,
        author: author.into(),
        body: text(json, "body"),
        created_at,
        updated_at,
        is_internal,
    }))
}

/// When an issue's text was edited, if the note is GitLab's own about that. An edit that also ticks a box
/// leaves only the note about the box.
pub(crate) fn edit(json: &Value) -> Result<Option<Time>, Error> {
    const WORDS: [&str; 4] =
        ["changed the description", "changed title", "marked the checklist item", "marked the task"];
    let body = text(json, "body");
    (json["system"] == true && WORDS.iter().any(|it| body.contains(it))).then(|| created_at(json)).transpose()
}

/// Nothing, for one that holds only GitLab's own notes.
pub(crate) fn discussion(json: &Value) -> Result<Option<idd::Discussion>, Error> {
    let all = json["notes"].as_array().map_or(&[][..], Vec::as_slice);
    let position = &json["notes"][0]["position"];
    let is_on_old_side = position["new_line"].is_null() && position["old_line"].is_u64();
    let (line, path, commit) = match is_on_old_side {
        true => ("old_line", "old_path", "base_sha"),
        false => ("new_line", "new_path", "head_sha"),
    };
    let (start, line) = (position["line_range"]["start"][line].as_u64(), position[line].as_u64());
    let discussion = idd::Discussion {
        id: text(json, "id"),
        notes: all.iter().filter_map(|it| note(it).transpose()).collect::<Result<_, _>>()?,
        is_resolvable: all.iter().any(|note| note["resolvable"] == true),
        is_unresolved: is_unresolved(json),
        path: position[path].as_str().or(position["old_path"].as_str()).map(str::to_owned),
        line,
        start_line: start.filter(|_| start < line),
        is_on_old_side,
        commit: position[commit].as_str().map(str::to_owned),
    };
    Ok(Some(discussion).filter(|it| !it.notes.is_empty()))
}

pub(crate) fn label_change(json: &Value) -> Result<idd::LabelChange, Error> {
    let (user_id, label) = (json["user"]["id"].as_u64(), text(&json["label"], "name"));
    let username = text(&json["user"], "username");
    Ok(idd::LabelChange {
        user_id,
        username,
        label,
        is_added: json["action"] == "add",
        at: created_at(json)?,
    })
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
        created_at: Time,
        updated_at: Time,
        merged_at: Option<Time>,
        closed_at: Option<Time>,
    }
    let shape: Shape = decode("a merge request", json)?;
    let is_worked_out = json["merge_status"].as_str().is_none_or(|status| status == "cannot_be_merged");
    let (state, ended_at) = match &*shape.state {
        "merged" => (MrState::Merged, shape.merged_at),
        "closed" => (MrState::Closed, shape.closed_at),
        _ => (MrState::Open, None),
    };
    Ok(idd::MergeRequest {
        iid: shape.iid,
        url: text(json, "web_url"),
        title: shape.title,
        description: text(json, "description"),
        state,
        source_branch: shape.source_branch,
        target_branch: shape.target_branch,
        is_from_fork: json["source_project_id"] != json["target_project_id"],
        sha: shape.sha,
        is_auto_merge_armed: json["merge_when_pipeline_succeeds"] == true
            || json["auto_merge_enabled"] == true,
        created_at: shape.created_at,
        ended_at: ended_at.unwrap_or(shape.updated_at),
        author_id: json["author"]["id"].as_u64(),
        note_count: json["user_notes_count"].as_u64(),
        has_conflicts: json["has_conflicts"] == true && is_worked_out,
        is_unchecked: !is_worked_out && json["merge_status"] != "can_be_merged",
        is_squashed: json["squash_commit_sha"].is_string(),
        merge_status: text(json, "detailed_merge_status"),
    })
}

pub(crate) fn pipeline(json: &Value) -> Result<idd::Pipeline, Error> {
    Ok(idd::Pipeline {
        id: decode("a pipeline's id", &json["id"])?,
        url: json["web_url"].as_str().map(str::to_owned),
        status: decode("a pipeline's status", &json["status"])?,
        commits: vec![text(json, "sha")],
        updated_at: decode("a pipeline's updated_at", &json["updated_at"])?,
        is_of_mr: json["source"] == "merge_request_event"
            || text(json, "ref").starts_with("refs/merge-requests/"),
    })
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
    Some(Lock {
        id: label["id"].as_u64()?,
        name: text(label, "name"),
        description: text(label, "description"),
    })
}

pub(crate) fn created_at(json: &Value) -> Result<Time, Error> {
    decode("created_at", &json["created_at"])
}

/// A string that may be null or missing.
pub(crate) fn text(json: &Value, key: &str) -> String {
    json[key].as_str().unwrap_or_default().to_owned()
}
