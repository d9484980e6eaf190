//! What a step on one issue has done, and whose turn comes next.

use gtp_core::idd::workflow::Step;
use gtp_term::t;

/// The commands that take one step on one issue.
#[derive(Clone, Copy)]
pub(crate) enum Act {
    Ask,
    Propose,
    Release,
    Submit,
    Clarify,
    Approve,
    Rework,
    Advise,
    Reply,
    Free,
}

impl Act {
    pub(crate) fn headline(self, step: &Step, is_dry_run: bool) -> String {
        let Step { iid, status, .. } = step;
        let did = match self {
            _ if step.is_empty() => {
                t!("This step on #{iid} was complete already", "#{iid} へのこの操作は実行済みです")
            }
            _ if is_dry_run => {
                return t!(
                    "#{iid} would have status:{status}.",
                    "実行すると、#{iid} は status:{status} になります。"
                );
            }
            Self::Ask => t!("Asked your question on #{iid}", "#{iid} に質問を投稿しました"),
            Self::Propose => t!("Posted your proposal on #{iid}", "#{iid} に提案を投稿しました"),
            Self::Release => t!("Gave #{iid} back", "#{iid} の担当を解除しました"),
            Self::Submit => t!("Submitted #{iid} for review", "#{iid} を提出しました"),
            Self::Clarify => t!("Answered on #{iid}", "#{iid} に回答しました"),
            Self::Approve => t!("Approved #{iid}", "#{iid} を承認しました"),
            Self::Rework => t!("Sent #{iid} back", "#{iid} を差し戻しました"),
            Self::Advise => t!("Left your advice on #{iid}", "#{iid} にレビューコメントを投稿しました"),
            Self::Reply => t!("Replied on the MR of #{iid}", "#{iid} の MR のスレッドに返信しました"),
            Self::Free => t!("Took #{iid} from its worker", "#{iid} の担当を解除しました"),
        };
        t!("{did} (status:{status}).", "{did}（status:{status}）。")
    }

    pub(crate) fn next(self, iid: u64) -> Vec<String> {
        let once_answered = || {
            t!(
                "After the answer, or 24 hours without one, `gl work claim {iid}` takes it.",
                "回答が届くか、回答がないまま 24 時間たつと、`gl work claim {iid}` で着手できます。"
            )
        };
        vec![match self {
            Self::Ask | Self::Propose => return vec![super::wait::how_to_answer(iid), once_answered()],
            Self::Release => t!(
                "Any worker can take it, and goes on from what you pushed.",
                "ほかの作業者が着手できます。push 済みの内容は引き継がれます。"
            ),
            Self::Free => t!(
                "Any worker can take it, and is told that the branch holds earlier work.",
                "ほかの作業者が着手できます。push 済みの内容があることは、着手時に表示されます。"
            ),
            Self::Reply => t!(
                "A person reads your reply, and resolves the thread.",
                "人が返信を確認し、スレッドを解決します。"
            ),
            Self::Submit => t!(
                "Its requester reviews it with `gl review next`.",
                "依頼者が `gl review next` でレビューします。"
            ),
            Self::Clarify => t!(
                "A worker takes it with `gl work claim`, which shows your answer.",
                "作業者が `gl work claim` で着手すると、この回答が表示されます。"
            ),
            Self::Approve => t!(
                "After the merge, `gl review sweep` finishes #{iid} and unblocks what waits for it.",
                "マージ後に `gl review sweep` を実行すると、#{iid} が完了になり、後続のイシューに着手できるようになります。"
            ),
            Self::Rework => t!(
                "Its worker takes it up again with `gl work claim {iid}`.",
                "作業者が `gl work claim {iid}` で作業を再開します。"
            ),
            Self::Advise => t!(
                "Its requester sees this in `gl review next`, and gives the verdict.",
                "このコメントは依頼者の `gl review next` に表示されます。承認するかどうかは依頼者が判断します。"
            ),
        }]
    }
}

pub(crate) fn person_merges(url: &str) -> String {
    t!("A person merges {url}", "人が GitLab でマージします: {url}")
}

pub(crate) fn person_closes(iid: u64, mr_url: &str) -> String {
    t!(
        "Nothing needs merging. A person closes #{iid} and its empty MR, {mr_url}, which completes it for what waits for it.",
        "マージは不要です。人が #{iid} と空の MR（{mr_url}）をクローズすると完了になり、後続のイシューに着手できます。"
    )
}

pub(crate) fn integrate(branch: &str) -> String {
    let command = format!("`gl request integrate {}`", gtp_term::quoted(&branch));
    t!(
        "A Developer opens the final MR with {command}.",
        "Developer 以上のメンバーが {command} で最終 MR を作成します。"
    )
}

/// The command that puts a finished issue back in the queue.
pub(crate) fn offer_again(iid: u64) -> String {
    let labels = "--remove-labels status:done --add-labels status:open,assignee:any";
    format!("`gl update-issue {iid} --state-event reopen {labels}`")
}
