//! A state: what it means, and what to do in it.

use gtp_core::task::{Cause, IssueUrl, NextAction, Outlook, State, Verdict};
use gtp_term::t;

use super::{authors, cause};

pub(crate) fn must_stop(state: State) -> String {
    match state {
        State::Halt => t!("yes. A person must look first.", "必要。まず人が確認してください。"),
        State::Done | State::Stopped => t!("yes. The task has ended.", "必要。このタスクは終了しています。"),
        State::Unmanaged | State::Ready | State::InProgress => t!("no", "不要"),
    }
}

pub(crate) fn next_action(action: NextAction) -> String {
    let meaning = match action {
        NextAction::PostContract => t!("define the task", "タスクを定義する"),
        NextAction::PostStart => t!("name the branch and begin", "ブランチを宣言して着手する"),
        NextAction::ContinueWork => t!("do the work and open a PR", "作業して PR を作成する"),
        NextAction::PostDone => {
            t!("claim completion once the PR is final", "PR が仕上がったら完了を報告する")
        }
        NextAction::RetryAcquisition => {
            t!("read the task again once the reason is gone", "原因が解消したら再実行する")
        }
        NextAction::AwaitMerge => t!("a person decides whether to merge", "人がマージを判断する"),
        NextAction::InspectHalt => t!("look into the halt", "halt の原因を確認する"),
        NextAction::NoneDone | NextAction::NoneStopped => t!("nothing is left to do", "残りの作業なし"),
    };
    t!("{action} ({meaning})", "{action}（{meaning}）")
}

pub(crate) fn reason(verdict: &Verdict) -> String {
    match verdict.next_action() {
        NextAction::PostContract if !verdict.ignored.is_empty() => t!(
            "The Issue's Records are all by people whom --authors (or GTP_AUTHORS) leaves out.",
            "この Issue の Record は、すべて --authors（または GTP_AUTHORS）の対象外です。"
        ),
        NextAction::PostDone | NextAction::AwaitMerge if is_closed(verdict) => {
            t!("The PR is closed and was not merged.", "PR はマージされずにクローズされています。")
        }
        NextAction::PostContract => {
            t!("The Issue has no GTP Record.", "この Issue には GTP の Record がありません。")
        }
        NextAction::PostStart => t!(
            "The task is defined, and nobody has started it.",
            "タスクは定義済みで、まだ誰も着手していません。"
        ),
        NextAction::ContinueWork => {
            t!("Work has started, and there is no PR yet.", "着手済みで、PR はまだありません。")
        }
        NextAction::PostDone => t!(
            "The PR is within scope, and completion is not claimed yet.",
            "PR の変更は範囲内ですが、完了はまだ報告されていません。"
        ),
        NextAction::RetryAcquisition => t!(
            "Completion is claimed, but a check has not finished.",
            "完了は報告済みですが、終わっていないチェックがあります。"
        ),
        NextAction::AwaitMerge => t!(
            "Every condition has its Evidence, and the PR is not merged.",
            "すべての条件に Evidence があり、PR は未マージです。"
        ),
        NextAction::NoneDone => t!(
            "Every condition has its Evidence, and the PR is merged.",
            "すべての条件に Evidence があり、PR はマージ済みです。"
        ),
        NextAction::NoneStopped => t!("A Stop ended the task.", "Stop によりタスクは終了しました。"),
        NextAction::InspectHalt => {
            let first = verdict.diagnostics.first();
            first
                .map(|first| format!("{}: {}", first.reason(), cause::describe(first.cause())))
                .unwrap_or_default()
        }
    }
}

pub(crate) fn outlook(verdict: &Verdict) -> Option<String> {
    Some(match verdict.outlook()? {
        _ if verdict.in_doubt().is_some() => t!(
            "Perhaps. An outsider's Record may be the cause, and --authors can leave it out.",
            "続行できる可能性があります。外部ユーザーの Record が原因であれば、--authors で除外できます。"
        ),
        Outlook::Recoverable => {
            t!(
                "Perhaps. Changing the branch lifts this halt. Any Evidence is examined only after that.",
                "続行できる可能性があります。ブランチを修正すればこの halt は解消します。Evidence はその後に検証されます。"
            )
        }
        Outlook::StopOnly => t!(
            "No, the task cannot be finished on this Issue. A Stop ends it cleanly, and the commits can be used again.",
            "続行できません。Stop を投稿すればタスクを正しく終了できます。コミットは再利用できます。"
        ),
        _ => t!(
            "No. The task had already ended, and no further Record lifts the halt.",
            "続行できません。タスクはすでに終了しており、Record を追加しても halt は解消しません。"
        ),
    })
}

pub(crate) fn successor(verdict: &Verdict) -> Option<&IssueUrl> {
    verdict.stop.as_ref()?.content.successor()
}

pub(crate) fn is_closed(verdict: &Verdict) -> bool {
    verdict.pull.as_ref().is_some_and(|pull| !pull.is_open)
}

/// Whether the Issue looks unmanaged only because `--authors` leaves out one of the repository's own people.
pub(crate) fn is_hidden(verdict: &Verdict) -> bool {
    verdict.state == State::Unmanaged && verdict.ignored.iter().any(|it| !it.is_by_outsider)
}

pub(crate) fn next_step(verdict: &Verdict) -> String {
    if let Some(posters) = verdict.in_doubt() {
        let first = authors::settle_first(posters);
        return if verdict.state == State::Halt {
            t!(
                "{first} If that lifts the halt, no Stop is needed.",
                "{first}それで halt が解消すれば、Stop は不要です。"
            )
        } else {
            first
        };
    }
    match verdict.next_action() {
        NextAction::PostContract if is_hidden(verdict) => t!(
            "Post nothing yet. Add the people who were left out to --authors (or GTP_AUTHORS), and read the task again.",
            "まだ何も投稿しないでください。対象外になっている投稿者を --authors（または GTP_AUTHORS）に追加し、状態を確認し直してください。"
        ),
        NextAction::PostContract => t!(
            "Post a Contract: a comment that fixes the goal, the paths that may change and the done conditions.",
            "Contract（目的・変更範囲・完了条件を定めるコメント）を投稿してください。"
        ),
        NextAction::PostStart => t!(
            "Push a new branch, then post a Start that names it. Open the PR only after the Start.",
            "新しいブランチを push し、そのブランチを指定した Start を投稿してください。PR は Start の投稿後に作成します。"
        ),
        NextAction::ContinueWork => t!(
            "Work on the branch, within the scope, and open one PR from it. `gtp scope` checks the changes before a push.",
            "ブランチ上で変更範囲内の作業を進め、PR を 1 つ作成してください。push の前に `gtp scope` で変更範囲を確認できます。"
        ),
        NextAction::PostDone | NextAction::AwaitMerge if is_closed(verdict) => {
            t!(
                "Reopen the PR, or post a Stop. A second PR from the branch would not count.",
                "PR を再オープンするか、Stop を投稿してください。同じブランチから PR を作り直すことはできません。"
            )
        }
        NextAction::PostDone => t!(
            "When review is over and the checks pass, post a Done with the Evidence. Do not merge before that.",
            "レビューが終わりチェックが通ったら、Evidence を添えて Done を投稿してください。それまではマージしないでください。"
        ),
        NextAction::RetryAcquisition => t!(
            "Wait for the check to finish, then run this again.",
            "チェックの終了を待ってから、再実行してください。"
        ),
        NextAction::AwaitMerge => t!(
            "A person reads the PR and the Evidence, and merges on GitHub if satisfied. Push nothing more: that would make the Done stale.",
            "PR と Evidence を人が確認し、問題がなければ GitHub でマージします。これ以上 push すると Done が無効になります。"
        ),
        NextAction::NoneDone => t!(
            "Nothing. Post no further Record here.",
            "ありません。これ以上 Record を投稿しないでください。"
        ),
        NextAction::NoneStopped if successor(verdict).is_some() => t!(
            "Close any open PR of this task without merging it, and go on in the Issue that took it over.",
            "このタスクのオープン中の PR はマージせずにクローズし、引き継ぎ先の Issue で作業を続けてください。"
        ),
        NextAction::NoneStopped => t!(
            "Nothing here. Post no further Record, and close any open PR of this task without merging it.",
            "この Issue での作業はありません。Record は追加せず、オープン中の PR はマージせずにクローズしてください。"
        ),
        NextAction::InspectHalt if verdict.outlook() == Some(Outlook::Recoverable) && is_closed(verdict) => {
            t!(
                "Reopen the PR first. {rest}",
                "まず PR を再オープンしてください。{rest}",
                rest = way_out(verdict)
            )
        }
        NextAction::InspectHalt => way_out(verdict),
    }
}

fn way_out(verdict: &Verdict) -> String {
    match (verdict.outlook(), verdict.diagnostics.first().map(|first| first.cause())) {
        (Some(Outlook::Recoverable), Some(Cause::HeadMoved { claimed, .. })) => t!(
            "A person chooses. To drop the later commits, put the branch back at {claimed}. To keep them, open a new Issue and post a Stop here that names it.",
            "どちらにするかは人が判断してください。Done の後のコミットを破棄する場合は、ブランチを {claimed} に戻します。残す場合は新しい Issue を作成し、それを引き継ぎ先とする Stop をここに投稿します。"
        ),
        (Some(Outlook::Recoverable), _) => t!(
            "Undo the changes to those paths and push. If they are needed, open a new Issue with a wider scope and post a Stop here that names it.",
            "該当パスの変更を取り消して push してください。必要な変更なら、範囲を広げた新しい Issue を作成し、それを引き継ぎ先とする Stop をここに投稿します。"
        ),
        (Some(Outlook::StopOnly), _) => t!(
            "Do not edit or delete a Record, and merge nothing more. Open a new Issue, post a Stop here that names it, and go on there from a new branch.",
            "Record の編集・削除や、これ以上のマージはしないでください。新しい Issue を作成し、それを引き継ぎ先とする Stop をここに投稿して、新しいブランチで作業を続けてください。"
        ),
        _ => t!(
            "Post no further Record. Say what happened in an ordinary comment, and open a new Issue for any work that remains.",
            "Record は追加しないでください。経緯を通常のコメントに残し、残りの作業は新しい Issue で行います。"
        ),
    }
}
