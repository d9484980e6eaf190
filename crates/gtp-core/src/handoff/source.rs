//! What a state is built from.

use std::path::Path;

use super::state::{LoopState, Workflow};
use crate::task::{Host, IssueUrl, PullUrl, RepoName};

/// What a person points the loop at. There is one for each [`Scope`](super::Scope) of `loop-state.v1`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// One Issue.
    Issue(IssueUrl),
    /// One pull request.
    Pull(PullUrl),
    /// The path of a plan, and the repository that it is for.
    Document(String, Option<RepoName>),
    /// Every open task of a repository.
    Repository(RepoName),
}

impl Source {
    /// A name that is fit for a folder or a workflow.
    pub fn name(&self) -> String {
        let name = match self {
            Self::Issue(issue) => format!("issue-{}", issue.number),
            Self::Pull(pull) => format!("pr-{}", pull.number),
            Self::Document(path, _) => {
                format!("doc-{}", Path::new(path.trim_start_matches("./")).with_extension("").display())
            }
            Self::Repository(repo) => format!("repo-{repo}"),
        };
        name.chars().take(80).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
    }

    /// Whether a state that is there already may have come from it.
    pub fn fits(&self, state: &LoopState) -> bool {
        let mut workflows = state.workflows.iter();
        let names = |key: &str, workflow: &Workflow| {
            workflow.next_invocation.args.get(key)?.as_str().map(str::to_owned)
        };
        let is_home = |repo| state.handoff.repository.as_ref().is_none_or(|home| home.is_same_name(repo));
        match self {
            _ if state.workflows.is_empty() => true,
            Self::Issue(url) => workflows
                .filter_map(Workflow::issue)
                .any(|it| it.number == url.number && it.repo.is_same_name(&url.repo)),
            Self::Pull(url) => workflows
                .filter_map(|it| Host::parse_stored::<PullUrl>(&names("pr", it)?).ok())
                .any(|it| it.number == url.number && it.repo.is_same_name(&url.repo)),
            Self::Document(path, repo) => {
                repo.as_ref().is_none_or(is_home)
                    && workflows.any(|it| names("doc", it).as_ref() == Some(path))
            }
            Self::Repository(repo) => is_home(repo),
        }
    }
}
