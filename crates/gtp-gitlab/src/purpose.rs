//! What a request is for. Its path follows from that, and so do the words for its failure.

use gtp_http::encode;

/// A name that no URL can hold.
pub(crate) struct BadName(pub(crate) String);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Purpose {
    pub action: Action,
    pub subject: Subject,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Read,
    /// Adds one to the subject, which is a list.
    Create,
    Update,
    Delete,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Project,
    Token,
    TokenOwner,
    Users,
    User(u64),
    Member(u64),
    Issues,
    MergeRequests,
    Item(Noteable, Part),
    Branches,
    Branch(String),
    ProtectedBranches,
    PushRules,
    /// By its path.
    File(String),
    Commit(String),
    /// The jobs of this pipeline.
    Jobs(u64),
    /// Those that trigger other pipelines.
    Bridges(u64),
    Pipelines,
    JobLog(u64),
    Events,
    Labels,
    /// By its name or its id.
    Label(String),
    Templates,
    Template(String),
}

/// An issue or a merge request, where the API treats them alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noteable {
    Issue(u64),
    Mr(u64),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    Whole,
    Notes,
    Diffs,
    /// The trial merge, which GitLab keeps apart from every branch.
    MergeRef,
    Pipelines,
    Threads,
    Thread(String),
    /// The replies in this thread.
    Replies(String),
    LabelEvents,
    StateEvents,
    Links,
}

impl Subject {
    pub(crate) fn issue(iid: u64, part: Part) -> Self {
        Self::Item(Noteable::Issue(iid), part)
    }

    pub(crate) fn mr(iid: u64, part: Part) -> Self {
        Self::Item(Noteable::Mr(iid), part)
    }

    /// Whether it names one thing in the project. If not, a 404 is about the project itself.
    pub fn names_item(&self) -> bool {
        matches!(self, Self::Item(..) | Self::Branch(_) | Self::Template(_))
    }

    pub(crate) fn path(&self, project: &str) -> Result<String, BadName> {
        Ok(match self {
            Self::Project => project.to_owned(),
            Self::Token => "/personal_access_tokens/self".to_owned(),
            Self::TokenOwner => "/user".to_owned(),
            Self::Users => "/users".to_owned(),
            Self::User(user) => format!("/users/{user}"),
            Self::Member(user) => format!("{project}/members/all/{user}"),
            Self::Issues => format!("{project}/issues"),
            Self::MergeRequests => format!("{project}/merge_requests"),
            Self::Item(Noteable::Issue(iid), part) => format!("{project}/issues/{iid}{}", part.path()?),
            Self::Item(Noteable::Mr(iid), part) => format!("{project}/merge_requests/{iid}{}", part.path()?),
            Self::Branches => format!("{project}/repository/branches"),
            Self::Branch(name) => format!("{project}/repository/branches/{}", segment(name)?),
            Self::ProtectedBranches => format!("{project}/protected_branches"),
            Self::PushRules => format!("{project}/push_rule"),
            Self::File(path) => format!("{project}/repository/files/{}", segment(path)?),
            Self::Commit(sha) => format!("{project}/repository/commits/{}", segment(sha)?),
            Self::Jobs(pipeline) => format!("{project}/pipelines/{pipeline}/jobs"),
            Self::Bridges(pipeline) => format!("{project}/pipelines/{pipeline}/bridges"),
            Self::Pipelines => format!("{project}/pipelines"),
            Self::JobLog(job) => format!("{project}/jobs/{job}/trace"),
            Self::Events => format!("{project}/events"),
            Self::Labels => format!("{project}/labels"),
            Self::Label(name) => format!("{project}/labels/{}", segment(name)?),
            Self::Templates => format!("{project}/templates/issues"),
            Self::Template(name) => format!("{project}/templates/issues/{}", segment(name)?),
        })
    }
}

impl Part {
    fn path(&self) -> Result<String, BadName> {
        Ok(match self {
            Self::Whole => String::new(),
            Self::Notes => "/notes".to_owned(),
            Self::Diffs => "/diffs".to_owned(),
            Self::Pipelines => "/pipelines".to_owned(),
            Self::MergeRef => "/merge_ref".to_owned(),
            Self::Threads => "/discussions".to_owned(),
            Self::Thread(id) => format!("/discussions/{}", segment(id)?),
            Self::Replies(id) => format!("/discussions/{}/notes", segment(id)?),
            Self::LabelEvents => "/resource_label_events".to_owned(),
            Self::Links => "/links".to_owned(),
            Self::StateEvents => "/resource_state_events".to_owned(),
        })
    }
}

/// A URL has no way to say `.` or `..` as a name: they would lead elsewhere.
fn segment(name: &str) -> Result<String, BadName> {
    if matches!(name, "" | "." | "..") { Err(BadName(name.to_owned())) } else { Ok(encode(name).to_string()) }
}
