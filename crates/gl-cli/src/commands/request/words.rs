//! What each of a requester's steps says.

use gtp_term::t;

use crate::words::GL;
use crate::words::step::StepWords;

pub(super) fn answered(iid: u64) -> StepWords {
    StepWords {
        done: t!("Answered on #{iid}", "#{iid} に回答しました"),
        next: vec![t!(
            "A worker takes it with `{GL} work claim`, which shows your answer.",
            "作業者が `{GL} work claim` で着手すると、この回答が表示されます。"
        )],
    }
}

pub(super) fn released(iid: u64) -> StepWords {
    StepWords {
        done: t!("Took #{iid} from its worker", "#{iid} の担当を解除しました"),
        next: vec![t!(
            "Any worker can take it, and is told that the branch holds earlier work.",
            "ほかの作業者が着手できます。push 済みの内容があることは、着手時に表示されます。"
        )],
    }
}
