//! The commands that read or write one thing about merge requests, and print GitLab's JSON.

use clap::{ArgGroup, Args, Subcommand};
use gtp_core::idd::{Markdown, MrChange, NewMr, StateEvent};
use gtp_gitlab::{MrFilter, Noteable};
use gtp_term::{Exit, Problem, t};
use serde_json::json;

use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::input::{self, Body, Description};

#[derive(Args)]
pub(crate) struct Mr {
    /// The merge request's number
    #[arg(value_name = "N", value_parser = input::mr_iid)]
    iid: u64,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List merge requests, newest first
    ListMrs {
        /// Only those from this branch
        #[arg(long, value_name = "NAME")]
        source_branch: Option<String>,
        /// Only those from a branch that starts like this. A final digit matches no longer number
        #[arg(long, value_name = "PREFIX")]
        source_branch_prefix: Option<String>,
        /// Only those in this state
        #[arg(long, default_value = "opened", value_parser = ["opened", "closed", "merged", "all"])]
        state: String,
    },
    /// Open a merge request
    CreateMr {
        /// The title
        #[arg(long, allow_hyphen_values = true)]
        title: String,
        /// The branch with the work
        #[arg(long, value_name = "NAME")]
        source_branch: String,
        /// The branch to merge into [default: the project's default branch]
        #[arg(long, value_name = "NAME")]
        target_branch: Option<String>,
        #[command(flatten)]
        description: Description,
        /// Open it as a draft
        #[arg(long)]
        draft: bool,
        /// Have a merge delete the source branch
        #[arg(long)]
        remove_source_branch: bool,
    },
    /// Change a merge request
    #[command(group(ArgGroup::new("change").required(true).multiple(true).args(["description", "description_file"])))]
    UpdateMr {
        #[command(flatten)]
        mr: Mr,
        #[command(flatten)]
        description: Description,
        /// Mark it as ready. Refused while auto-merge is armed
        #[arg(long, group = "change")]
        no_draft: bool,
        /// Close or reopen it
        #[arg(long, value_name = "EVENT", value_parser = input::state_event(), group = "change")]
        state_event: Option<StateEvent>,
    },
    /// Post a comment on a merge request
    #[command(mut_group("text", input::required))]
    AddMrComment {
        #[command(flatten)]
        mr: Mr,
        #[command(flatten)]
        body: Body,
    },
    /// List the diff of each file of a merge request
    GetMrChanges(Mr),
    /// Show the pipeline of a merge request's head
    GetMrPipeline(Mr),
    /// List the threads of a merge request
    GetMrDiscussions {
        #[command(flatten)]
        mr: Mr,
        /// Only those that are not resolved
        #[arg(long)]
        unresolved: bool,
    },
    /// Resolve a thread
    ///
    /// The last one is refused while auto-merge is armed.
    ResolveMrDiscussion {
        #[command(flatten)]
        mr: Mr,
        /// The thread's id
        id: String,
        /// Open it again instead
        #[arg(long)]
        unresolve: bool,
    },
    /// Delete a branch
    DeleteBranch {
        /// The branch
        name: String,
    },
    /// Always refused: only a person merges
    MergeMr {
        #[command(flatten)]
        mr: Mr,
        /// Accepted and ignored
        #[arg(long)]
        squash: bool,
        /// Accepted and ignored
        #[arg(long)]
        remove_source_branch: bool,
    },
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        let gitlab = context.gitlab()?;
        let result = match self {
            Self::ListMrs { source_branch, source_branch_prefix, state } => {
                let filter = MrFilter { state, source_branch, source_branch_prefix };
                return Ok(context.output.list(&gitlab.list_mrs(&filter)?)?);
            }
            Self::CreateMr {
                title,
                source_branch,
                target_branch,
                description,
                draft,
                remove_source_branch,
            } => {
                let description = Markdown::new(&description.read()?.unwrap_or_default())?;
                let target_branch = target_branch
                    .filter(|name| !name.is_empty())
                    .map_or_else(|| gitlab.default_branch().map(str::to_owned), Ok)?;
                let mut new = NewMr {
                    title,
                    description,
                    source_branch,
                    target_branch,
                    remove_source_branch,
                    keeps_commits: false,
                };
                if draft {
                    new.make_draft();
                }
                gitlab.create_mr(&new)?
            }
            Self::UpdateMr { mr, description, no_draft, state_event } => {
                let description =
                    description.read_replacement()?.as_deref().map(Markdown::new).transpose()?;
                gitlab.update_mr(mr.iid, MrChange::new(description, state_event), no_draft)?
            }
            Self::AddMrComment { mr, body } => {
                gitlab.add_note(Noteable::Mr(mr.iid), &Markdown::new(&body.read()?.unwrap_or_default())?)?
            }
            Self::GetMrChanges(mr) => return Ok(context.output.list(&gitlab.list_diffs(mr.iid)?)?),
            Self::GetMrPipeline(mr) => gitlab.get_head_pipeline(mr.iid)?,
            Self::GetMrDiscussions { mr, unresolved } => {
                return Ok(context.output.list(&gitlab.list_discussions(mr.iid, unresolved)?)?);
            }
            Self::ResolveMrDiscussion { mr, id, unresolve } => {
                gitlab.resolve_discussion(mr.iid, &id, !unresolve)?
            }
            Self::DeleteBranch { name } => {
                gitlab.delete_branch(&name)?;
                json!({ "deleted": true, "branch": name })
            }
            Self::MergeMr { mr, .. } => {
                // The refusal stands whether or not the MR can be read.
                let url = gitlab.mr(mr.iid).map_or_else(|_| format!("!{}", mr.iid), |mr| mr.url);
                let problem = Problem::new(t!(
                    "gl never merges. Only a person does.",
                    "gl ではマージできません。マージは必ず人が行います。"
                ));
                return Err(problem
                    .hint(t!("Ask a person to merge {url}", "権限のある人にマージを依頼してください: {url}"))
                    .into());
            }
        };
        Ok(context.output.json(&result)?)
    }
}
