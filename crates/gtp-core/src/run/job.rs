//! What an agent is launched for, and all that goes with that: what it may do, is told and returns.

use super::outcome::Outcome;
use super::permissions::{Permissions, READ_GIT};
use crate::Language;
use crate::macros::coded_enum;

/// Copilot and Gemini have no tool that removes or moves a file, and these cannot leave the clone.
const EDIT_GIT: [&str; 2] = ["git rm", "git mv"];
const DENIED: [&str; 3] = ["gh", "glab", "git push"];

coded_enum! {
    /// What an agent is launched for. Its code names its parts of `prompt.md`.
    Job {
        /// Say what an issue's task is.
        Contract = "contract",
        /// Change files.
        Work = "work",
        /// Judge a change.
        Review = "review",
    }
}

coded_enum! {
    /// A step that needs no agent.
    Errand {
        Done = "post_done",
        /// Offer another try, or a scope that holds a person's commit.
        Offer = "post_offer",
        /// Carry out an offer.
        Accept = "offer_accepted",
        /// End a GitLab issue whose MR a person has merged.
        Finish = "mr_merged",
    }
}

/// What a pass does next for a task.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Launch(Job),
    Errand(Errand),
}

impl Job {
    /// Whether its result is the files that it changes. Any other job only reads.
    pub fn edits(self) -> bool {
        self == Self::Work
    }

    /// `allow` holds the user's own commands.
    pub fn permissions(self, allow: &[String]) -> Permissions {
        let git = READ_GIT.into_iter().chain(EDIT_GIT.into_iter().filter(|_| self.edits()));
        Permissions {
            edits: self.edits(),
            commands: git.chain(allow.iter().map(|command| command.trim())).map(String::from).collect(),
            denied: DENIED.map(String::from).into(),
            ..Permissions::default()
        }
    }

    /// What its agent may return.
    pub(super) fn outcomes(self) -> &'static [Outcome] {
        use Outcome::*;
        match self {
            Self::Contract | Self::Work => &[Finished, NoChange, Question, GaveUp],
            Self::Review => &[Approve, Rework, Question, GaveUp],
        }
    }

    pub fn name(self, language: Language) -> String {
        let japanese = match self {
            Self::Contract => "タスク定義",
            Self::Work => "作業",
            Self::Review => "レビュー",
        };
        language.pick(self.code(), japanese)
    }
}
