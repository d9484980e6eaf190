//! What each of a worker's steps says.

use gtp_term::t;

use crate::words::step::StepWords;
use crate::words::{GL, wait};

pub(super) fn asked(iid: u64) -> StepWords {
    StepWords {
        done: t!("Asked your question on #{iid}", "#{iid} に質問を投稿しました"),
        next: after_question(iid),
    }
}

pub(super) fn proposed(iid: u64) -> StepWords {
    StepWords {
        done: t!("Posted your proposal on #{iid}", "#{iid} に提案を投稿しました"),
        next: after_question(iid),
    }
}

pub(super) fn released(iid: u64) -> StepWords {
    StepWords {
        done: t!("Gave #{iid} back", "#{iid} の担当を解除しました"),
        next: vec![t!(
            "Any worker can take it, and goes on from what you pushed.",
            "ほかの作業者が着手できます。push 済みの内容は引き継がれます。"
        )],
    }
}

pub(super) fn submitted(iid: u64) -> StepWords {
    StepWords {
        done: t!("Submitted #{iid} for review", "#{iid} を提出しました"),
        next: vec![t!(
            "Its requester reviews it with `{GL} review next`.",
            "依頼者が `{GL} review next` でレビューします。"
        )],
    }
}

pub(super) fn replied(iid: u64) -> StepWords {
    StepWords {
        done: t!("Replied on the MR of #{iid}", "#{iid} の MR のスレッドに返信しました"),
        next: vec![t!(
            "A person reads your reply, and resolves the thread.",
            "人が返信を確認し、スレッドを解決します。"
        )],
    }
}

fn after_question(iid: u64) -> Vec<String> {
    vec![
        wait::how_to_answer(iid),
        t!(
            "After the answer, or 24 hours without one, `{GL} work claim {iid}` takes it.",
            "回答が届くか、回答がないまま 24 時間たつと、`{GL} work claim {iid}` で着手できます。"
        ),
    ]
}
