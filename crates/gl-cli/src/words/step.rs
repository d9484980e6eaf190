//! What a step on one issue has done, and whose turn comes next.

use gtp_core::idd::workflow::Step;
use gtp_term::t;

use super::GL;

/// What a command says of its step on one issue.
pub(crate) struct StepWords {
    /// What it has done, with no full stop.
    pub(crate) done: String,
    /// Whose turn comes next.
    pub(crate) next: Vec<String>,
}

/// `done` is [`StepWords::done`].
pub(crate) fn headline(step: &Step, done: String, is_dry_run: bool) -> String {
    let Step { iid, status, .. } = step;
    let did = if step.is_empty() {
        t!("This step on #{iid} was complete already", "#{iid} へのこの操作は実行済みです")
    } else if is_dry_run {
        return t!(
            "#{iid} would have status:{status}.",
            "実行すると、#{iid} は status:{status} になります。"
        );
    } else {
        done
    };
    t!("{did} (status:{status}).", "{did}（status:{status}）。")
}

pub(crate) fn person_merges(url: &str) -> String {
    t!("A person merges {url}", "人が GitLab でマージします: {url}")
}

pub(crate) fn integrate(branch: &str) -> String {
    let command = format!("`{GL} request integrate {}`", gtp_term::quoted(&branch));
    t!(
        "A Developer opens the final MR with {command}.",
        "Developer 以上のメンバーが {command} で最終 MR を作成します。"
    )
}

/// The command that puts a finished issue back in the queue.
pub(crate) fn offer_again(iid: u64) -> String {
    let labels = "--remove-labels status:done --add-labels status:open,assignee:any";
    format!("`{GL} update-issue {iid} --state-event reopen {labels}`")
}
