//! What each of a reviewer's steps says.

use gtp_term::t;

use crate::words::GL;
use crate::words::step::StepWords;

pub(super) fn approved(iid: u64) -> StepWords {
    StepWords {
        done: t!("Approved #{iid}", "#{iid} を承認しました"),
        next: vec![t!(
            "After the merge, `{GL} review sweep` finishes #{iid} and unblocks what waits for it.",
            "マージ後に `{GL} review sweep` を実行すると、#{iid} が完了になり、後続のイシューに着手できるようになります。"
        )],
    }
}

pub(super) fn sent_back(iid: u64) -> StepWords {
    StepWords {
        done: t!("Sent #{iid} back", "#{iid} を差し戻しました"),
        next: vec![t!(
            "Its worker takes it up again with `{GL} work claim {iid}`.",
            "作業者が `{GL} work claim {iid}` で作業を再開します。"
        )],
    }
}

pub(super) fn advised(iid: u64) -> StepWords {
    StepWords {
        done: t!("Left your advice on #{iid}", "#{iid} にレビューコメントを投稿しました"),
        next: vec![t!(
            "Its requester sees this in `{GL} review next`, and gives the verdict.",
            "このコメントは依頼者の `{GL} review next` に表示されます。承認するかどうかは依頼者が判断します。"
        )],
    }
}

pub(super) fn person_closes(iid: u64, mr_url: &str) -> String {
    t!(
        "Nothing needs merging. A person closes #{iid} and its empty MR, {mr_url}, which completes it for what waits for it.",
        "マージは不要です。人が #{iid} と空の MR（{mr_url}）をクローズすると完了になり、後続のイシューに着手できます。"
    )
}
