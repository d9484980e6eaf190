//! Why `gtp draft` cannot fill in a Record, and what to give it.

use gtp_core::task::draft::Refusal;
use gtp_core::task::{CheckRun, Conclusion, Verdict};
use gtp_term::{Page, Problem, t};

use super::{authors, quoted, some_of, state};

/// Says each refusal on stderr. `runs` are the Check Runs of the PR's head.
pub(crate) fn report(refusals: &[Refusal], verdict: &Verdict, runs: &[CheckRun]) {
    for refusal in refusals {
        explain(refusal, verdict, runs).report();
        let (id, choices) = match refusal {
            Refusal::NoCheck(id) => (id, runs),
            Refusal::SeveralChecks(id, choices) => (id, &choices[..]),
            _ => continue,
        };
        let mut page = Page::new();
        for run in choices {
            let is_unique = runs.iter().filter(|other| other.name == run.name).count() == 1;
            let value = if is_unique {
                run.name.clone()
            } else {
                verdict.repository.name.check_run(run.id).to_string()
            };
            let result = match &run.conclusion {
                Conclusion::Reached(conclusion) => conclusion,
                _ => run.status.as_deref().unwrap_or("-"),
            };
            page.line(format!("  --evidence {id}={}  # {}: {result}", quoted(&value), run.name));
        }
        page.remark();
    }
}

fn explain(refusal: &Refusal, verdict: &Verdict, runs: &[CheckRun]) -> Problem {
    let choose = || t!("Choose one:", "次のいずれかを指定してください:");
    let give_path = |id| {
        t!(
            "Give its path from the repository's root: --evidence {id}=PATH",
            "リポジトリのルートからの相対パスを指定してください: --evidence {id}=PATH"
        )
    };
    let (message, hint) = match refusal {
        Refusal::Unvouched(url) => return authors::unvouched(url),
        Refusal::UnknownCondition(id) => {
            let conditions = verdict.contract.iter().flat_map(|it| it.content.done_conditions.iter());
            let ids = some_of(&Vec::from_iter(conditions.map(|(id, _)| id)));
            (
                t!("The Contract has no condition {id}.", "Contract に条件 {id} はありません。"),
                t!("Its conditions are {ids}.", "条件は {ids} です。"),
            )
        }
        Refusal::OfferedTwice(id) => (
            t!("--evidence names {id} more than once.", "--evidence で {id} が複数回指定されています。"),
            t!("A condition has one piece of Evidence.", "Evidence は条件ごとに 1 つだけ指定できます。"),
        ),
        Refusal::NoCheck(id) if runs.is_empty() => (
            t!(
                "{id} needs a Check Run, and the PR's head commit has none.",
                "{id} には Check Run が必要ですが、PR の最新コミットに 1 つもありません。"
            ),
            t!(
                "Wait for CI to run. A commit status is not a Check Run.",
                "CI の実行を待ってください。コミットステータスは Check Run ではありません。"
            ),
        ),
        Refusal::NoCheck(id) => (
            t!(
                "No Check Run of the PR's head commit matches for {id}.",
                "{id} に該当する Check Run が PR の最新コミットにありません。"
            ),
            choose(),
        ),
        Refusal::SeveralChecks(id, _) => {
            (t!("Several Check Runs match for {id}.", "{id} に該当する Check Run が複数あります。"), choose())
        }
        Refusal::NoFile(id) => (t!("{id} needs a file.", "{id} にはファイルが必要です。"), give_path(id)),
        Refusal::FileOfOtherBranch(id) => (
            t!(
                "The URL for {id} shows a file that is not on the task's branch.",
                "{id} の URL はタスクのブランチ以外のファイルを指しています。"
            ),
            give_path(id),
        ),
        _ => (
            t!(
                "This Record is not the next step: the task's state is {state}. {reason}",
                "タスクの状態が {state} のため、この Record は今は投稿できません。{reason}",
                state = verdict.state,
                reason = state::reason(verdict)
            ),
            state::next_step(verdict),
        ),
    };
    Problem::new(message).hint(hint)
}
