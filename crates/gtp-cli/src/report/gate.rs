//! The answer of `gtp gate` as text, Markdown and JSON. The JSON's keys are a public interface: add,
//! never rename.

use gtp_core::task::gate::{Decision, Reason};
use gtp_core::task::{PullUrl, Verdict};
use gtp_term::{Page, Problem, Tone, t};
use serde_json::{Value, json};

use super::status_json::{acquisition_error, diagnostics};
use super::{Suggestion, Unknown};
use crate::words::{authors, cause, state};

const LABEL: usize = 8;

pub(crate) struct Report<'a> {
    outcome: Result<&'a Decision, &'a Unknown>,
    pr: Option<&'a PullUrl>,
    why: Problem,
}

impl<'a> Report<'a> {
    pub(crate) fn of(decision: &'a Decision, pr: Option<&'a PullUrl>) -> Self {
        Self { outcome: Ok(decision), pr, why: explain(decision) }
    }

    pub(crate) fn of_unknown(unknown: &'a Unknown) -> Self {
        Self { outcome: Err(unknown), pr: None, why: unknown.problem.clone() }
    }

    pub(crate) fn text(&self) -> Page {
        let mut page = Page::new();
        let (headline, tone) = self.headline();
        page.line(headline).tone(tone);
        let mut page = self.body(page);
        page.gap().text(no_authority());
        page
    }

    /// Whatever may hold someone else's words goes in the fenced block.
    pub(crate) fn markdown(&self) -> String {
        format!("\n### {}\n\n{}\n{}\n", self.headline().0, self.body(Page::new()).fenced(), no_authority())
    }

    /// Adds all that stands between the headline and the last line.
    fn body(&self, mut page: Page) -> Page {
        page.text(&self.why.message).gap();
        for (label, value) in self.fields() {
            page.field(&label, LABEL, value);
        }
        if let Some(hint) = &self.why.hint {
            page.heading(t!("What to do next", "次にすること")).item("  ", hint);
            self.suggestion().inspect(|suggestion| suggestion.show(&mut page));
        }
        page
    }

    pub(crate) fn json(&self) -> Value {
        let task = |verdict: &Verdict| {
            json!({
                "issue_url": verdict.issue.url,
                "title": verdict.issue.title,
                "state": verdict.state,
                "halt_reason": verdict.halt_reason(),
                "next_action": verdict.next_action(),
                "primary_url": verdict.primary_url(),
                "bound_pr": verdict.bound_pr,
                "diagnostics": diagnostics(verdict),
                "notices": verdict.notices,
                "ignored": verdict.ignored,
            })
        };
        let decision = self.outcome.ok();
        json!({
            "gtp": "1.0",
            "command": "gate",
            "passed": decision.is_some_and(Decision::passes),
            "reason": decision.map_or("unreadable", |decision| decision.reason.code()),
            "message": self.why.message,
            "hint": self.why.hint,
            "pr_url": self.pr,
            "head_sha": decision.and_then(Decision::head_sha),
            "tasks": Vec::from_iter(decision.iter().flat_map(|decision| &decision.tasks).map(task)),
            "ignored": decision.map_or(&[][..], |decision| &decision.ignored),
            "authority": "none",
            "acquisition": if decision.is_some() { "complete" } else { "incomplete" },
            "acquisition_errors": self.outcome.err().map(acquisition_error).as_slice(),
        })
    }

    /// For the refusals that the task's own next step answers.
    fn suggestion(&self) -> Option<Suggestion> {
        let decision = self.outcome.ok()?;
        let is_next_step = matches!(
            decision.reason,
            Reason::NoTask | Reason::NoDone | Reason::Halted | Reason::OutsideAuthor
        );
        let task = decision.tasks.iter().find(|task| task.in_doubt().is_some()).or(decision.tasks.first());
        Suggestion::next(task.filter(|_| is_next_step)?)
    }

    fn headline(&self) -> (String, Tone) {
        match self.outcome.map(|decision| (decision.passes(), decision.reason)) {
            Ok((true, reason)) => (t!("Gate: passed ({reason})", "ゲート: 通過（{reason}）"), Tone::Good),
            Ok((false, reason)) => (t!("Gate: refused ({reason})", "ゲート: 不通過（{reason}）"), Tone::Bad),
            Err(_) => {
                (t!("Gate: could not tell (unreadable)", "ゲート: 判定不能（unreadable）"), Tone::Caution)
            }
        }
    }

    fn fields(&self) -> Vec<(String, String)> {
        let decision = match self.outcome {
            Ok(decision) => decision,
            Err(unknown) => {
                let unread = unknown.issue_url.as_ref().unwrap_or(&unknown.resource);
                return vec![(t!("Not read", "対象"), unread.clone())];
            }
        };
        let mut fields = Vec::from_iter(self.pr.map(|pr| ("PR".to_owned(), pr.to_string())));
        fields.extend(decision.head_sha().map(|sha| ("Head".to_owned(), sha.to_string())));
        for task in &decision.tasks {
            fields.push(("Issue".to_owned(), format!("{} ({})", task.issue.url, task.state)));
            fields.push((t!("Title", "タイトル"), task.issue.title.clone()));
            fields.extend(task.contract.as_ref().map(|it| (t!("Goal", "目的"), it.content.goal.to_string())));
            if matches!(decision.reason, Reason::Halted | Reason::CheckPending) {
                fields.push((t!("See", "参照"), task.primary_url()));
            }
            // A notice that is the reason for the refusal has been told already.
            let kinds = task.notices.chunk_by(|a, b| a.kind == b.kind).map(|same| same[0].kind);
            for kind in kinds.filter(|kind| kind.code() != decision.reason.code()) {
                fields.push((t!("Note", "注意"), cause::notice(kind)));
            }
        }
        fields.extend(authors::ignored(&decision.ignored).map(|note| (t!("Note", "注意"), note)));
        fields
    }
}

fn no_authority() -> String {
    t!(
        "The gate permits nothing. A person decides whether to merge.",
        "この判定はマージの許可ではありません。マージするかどうかは人が判断します。"
    )
}

/// Why, and how to put it right.
fn explain(decision: &Decision) -> Problem {
    let branch = decision.pull.as_ref().map_or("", |pull| &pull.head.branch);
    let Some(task) = decision.tasks.first() else {
        let none = Problem::new(t!(
            "No task in force has a Start that names the branch {branch}.",
            "ブランチ {branch} を Start で宣言している有効なタスクがありません。"
        ));
        return if decision.passes() {
            none
        } else {
            none.hint(t!(
                "Post a Contract and a Start on an Issue, then open a PR from that Start's new branch. If PRs need no task here, pass --allow-unmanaged.",
                "Issue に Contract と Start を投稿し、その Start の新しいブランチから PR を作成してください。タスクのない PR を認める場合は --allow-unmanaged を指定します。"
            ))
        };
    };
    let (message, hint) = match decision.reason {
        Reason::OutsideAuthor => {
            return authors::unvouched(
                decision.tasks.iter().flat_map(Verdict::unvouched).next().unwrap_or_default(),
            );
        }
        Reason::SeveralTasks => (
            t!(
                "{count} Issues have a Start that names the branch {branch}.",
                "{count} 件の Issue がブランチ {branch} を Start で宣言しています。",
                count = decision.tasks.len()
            ),
            t!(
                "A Stop posted now does not free this PR. Close it, stop the unfinished tasks, and go on in a new Issue from a branch with a new name.",
                "今から Stop を投稿してもこの PR はゲートを通過できません。PR をクローズし、未完了のタスクに Stop を投稿したうえで、新しい Issue と新しい名前のブランチで続けてください。"
            ),
        ),
        Reason::ForkPr => (
            t!(
                "This PR is from a fork. Its branch only shares the name {branch} with the task's.",
                "この PR はフォークからのものです。ブランチ名 {branch} は同じですが、タスクのブランチではありません。"
            ),
            t!(
                "Do not merge it for this task. A task's PR comes from the branch in the task's own repository.",
                "このタスクの PR としてはマージしないでください。タスクの PR は同じリポジトリのブランチから作成します。"
            ),
        ),
        Reason::OtherPr => (
            t!(
                "The task's PR is {own}, not this one.",
                "このタスクの PR は {own} で、この PR ではありません。",
                own = task.pr().map(ToString::to_string).unwrap_or_default()
            ),
            t!(
                "Close this PR. Further work needs a new Issue and a branch with a new name.",
                "この PR はクローズしてください。追加の作業には新しい Issue と新しい名前のブランチが必要です。"
            ),
        ),
        Reason::PrClosed => (
            t!("The PR is closed and was not merged.", "PR はマージされずにクローズされています。"),
            t!("Reopen the PR, or post a Stop.", "PR を再オープンするか、Stop を投稿してください。"),
        ),
        Reason::NoDone if task.pull.is_some() => (
            t!(
                "No Done is posted. A merge now would halt the task for good.",
                "Done が未投稿です。今マージすると、このタスクは完了できなくなります。"
            ),
            t!(
                "When review is over and the checks pass, whoever did the work posts a Done. Then run the gate again.",
                "レビューが終わりチェックが通ったら、作業者が Done を投稿します。その後でゲートを再実行してください。"
            ),
        ),
        _ => (state::reason(task), state::next_step(task)),
    };
    Problem::new(message).hint(hint)
}
