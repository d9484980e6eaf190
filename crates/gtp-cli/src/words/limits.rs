//! What a verdict does not establish.

use gtp_core::task::{State, Verdict};
use gtp_term::t;

pub(crate) fn not_proven(verdict: Option<&Verdict>) -> Vec<String> {
    let Some(verdict) = verdict else {
        return vec![t!(
            "Anything about the task: it could not be read.",
            "タスクに関する一切の事項（読み取れなかったため）。"
        )];
    };
    let first = match verdict.state {
        State::Unmanaged => {
            t!("That no work is under way outside GTP.", "GTP の外で作業が進んでいないこと。")
        }
        State::Halt | State::Stopped => t!("That any of the work is finished.", "作業が完了していること。"),
        State::Ready | State::InProgress if verdict.done.is_none() => {
            t!(
                "That any condition holds: no Evidence has been offered.",
                "完了条件の成立（Evidence はまだ提示されていません）。"
            )
        }
        State::Ready | State::InProgress | State::Done => {
            t!(
                "That the checks and files really show what the conditions say.",
                "チェックやファイルの中身が、本当に条件の内容を示していること。"
            )
        }
    };
    vec![
        first,
        t!(
            "Code quality, who really acted, and that no comment was deleted.",
            "コードの品質、実際の操作者、コメントが削除されていないこと。"
        ),
    ]
}

pub(crate) fn of_evidence() -> [String; 2] {
    [
        t!(
            "A Check Run shows that something succeeded on a commit, not what it tested.",
            "Check Run が示すのはそのコミットでの成功だけで、何を検証したかは示しません。"
        ),
        t!(
            "An artifact shows that a file exists at a commit, not that its content is true.",
            "artifact が示すのはファイルの存在だけで、内容の正しさは示しません。"
        ),
    ]
}

pub(crate) fn of_prose() -> String {
    t!(
        "The meaning of the Issue's prose and ordinary comments is not judged.",
        "Issue 本文や通常のコメントの意味は判定していません。"
    )
}
