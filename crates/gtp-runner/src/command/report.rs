//! A run's summary, as text and as JSON.

use crate::pass::{Launched, Opened, Summary, Task, Waiting, Why};
use gtp_core::Language;
use gtp_core::run::{Errand, Failure, Halt, Outcome, Usage};
use gtp_core::task::WaitsFor;
use serde_json::{Value, json};

use super::words;
use gtp_term::{Lang, Page, Problem, Tone, t};

/// How many tasks with one reason are shown with their titles.
const SHOWN: usize = 20;
/// How many lines of an agent's text are shown. The forge has all of it.
const LINES: usize = 6;

/// One forge's words.
pub trait Wording {
    /// Why a task is not due.
    type Wait;
    /// What the forge did not do.
    type Error;

    /// The stable code of a wait.
    fn code(&self, wait: &Self::Wait) -> String;
    /// A wait, and what ends it. Tasks for which it reads the same are shown together.
    fn wait(&self, wait: &Self::Wait, who: WaitsFor) -> String;
    /// An error, and the next thing to do.
    fn error(&self, error: &Self::Error) -> Problem;
}

pub(super) fn text<W: Wording>(
    summary: &Summary<W::Wait, W::Error>,
    wording: &W,
    labels: &[String],
    is_dry_run: bool,
) -> Page {
    let mut page = Page::new();
    let count = summary.launches.iter().map(|it| it.launches).sum::<u32>();
    if !summary.launches.is_empty() {
        page.heading(match is_dry_run {
            true => t!("Would launch ({count})", "起動予定（{count} 件）"),
            false => t!("Launched ({count})", "起動（{count} 件）"),
        });
    } else if summary.troubles.is_empty()
        && summary.swept.iter().flatten().next().is_none()
        && summary.opened.iter().flatten().next().is_none()
    {
        page.text(t!("No agent has anything to do now.", "現在、エージェントが行う作業はありません。"));
        if summary.waiting.is_empty() && summary.posted.is_empty() && !labels.is_empty() {
            page.text(t!(
                "No open task has the label {all}.",
                "ラベル {all} が付いた未完了のタスクはありません。",
                all = labels.join(&t!(" and the label ", " とラベル "))
            ));
        } else if let Some(label) = summary.unused_intake.as_ref() {
            page.text(t!(
                "No open issue has the intake label {label}.",
                "intake のラベル {label} が付いたオープン中のイシューはありません。"
            ));
        }
    }
    for (task, launches) in grouped(summary.launches.iter().map(|launched| (launched.task.number, launched)))
    {
        page.item(format!("  #{task} "), &launches[0].task.title);
        launches.into_iter().for_each(|launched| launch(&mut page, launched));
    }
    let mut usage = Usage::default();
    summary.launches.iter().for_each(|launched| usage += launched.usage);
    if usage.tokens() > 0 {
        page.item("  ", t!("In all: {all}", "合計: {all}", all = usage.words(Lang::current().into())));
    }
    if let Some(swept) = summary.swept.as_ref().filter(|it| !it.is_empty()) {
        let all =
            Vec::from_iter(swept.iter().map(|(iid, to, cause)| format!("#{iid} {to} ({cause})"))).join(", ");
        page.gap().text(match is_dry_run {
            true => t!("The sweep would move: {all}", "sweep による移動予定: {all}"),
            false => t!("The sweep moved: {all}", "sweep による移動: {all}"),
        });
    }
    if let Some(opened) = summary.opened.as_ref().filter(|it| !it.is_empty()) {
        let count = opened.len();
        page.heading(match is_dry_run {
            true => t!("Would open ({count})", "作成予定（{count} 件）"),
            false => t!("Opened ({count})", "作成（{count} 件）"),
        });
        for Opened { branch, is_issue, url } in opened {
            page.item(
                "  ",
                match is_issue {
                    true => {
                        t!("An issue for the final MR of {branch}", "{branch} の最終 MR に対応するイシュー")
                    }
                    false => t!("The final MR of {branch}", "{branch} の最終 MR"),
                },
            );
            url.as_ref().map(|url| page.line(format!("    {url}")));
        }
    }
    if !summary.posted.is_empty() {
        let posted = summary.posted.iter().map(|(task, record)| format!("#{} {record}", task.number));
        page.gap().text(t!(
            "Records posted: {all}",
            "投稿した Record: {all}",
            all = Vec::from_iter(posted).join(", ")
        ));
    }
    for who in [WaitsFor::Person, WaitsFor::Ci, WaitsFor::Agent] {
        let all = Vec::from_iter(summary.waiting.iter().filter(|waiting| waiting.waits_for == who));
        if !all.is_empty() {
            page.heading(t!(
                "{who} ({count})",
                "{who}（{count} 件）",
                who = words::waits_for(who),
                count = all.len()
            ));
        }
        for (reason, tasks) in grouped(all.iter().map(|waiting| (why(waiting, wording), &waiting.task))) {
            page.item("  ", reason);
            for task in tasks.iter().take(SHOWN) {
                let is_final_mr = task.pull.as_ref().is_some_and(|(url, _)| *url == task.url);
                page.item(
                    format!("    {}{} ", if is_final_mr { '!' } else { '#' }, task.number),
                    &task.title,
                );
                if let Some((url, measured)) =
                    task.pull.as_ref().filter(|(_, it)| who == WaitsFor::Person || it.is_some())
                {
                    page.line(format!("      {url}"));
                    measured.map(|it| page.item("      ", it.words(Lang::current().into())));
                }
            }
            if let Some(more) = tasks.len().checked_sub(SHOWN).filter(|more| *more > 0) {
                page.item("    ", t!("and {more} more", "ほか {more} 件"));
            }
        }
    }
    if let Some(cut) = summary.cut {
        page.gap().text(words::cut(cut)).tone(Tone::Caution);
    }
    if is_dry_run && summary.troubles.is_empty() {
        page.gap().text(t!(
            "This was a dry run. To launch, give --runner and --yes.",
            "これはドライランです。起動するには --runner と --yes を指定してください。"
        ));
    }
    page
}

fn launch(page: &mut Page, launched: &Launched) {
    let Launched { job, outcome, log, kept, failure, question, halt, .. } = launched;
    let language = Language::from(Lang::current());
    let job = job.name(language);
    if *outcome == Outcome::Planned {
        page.item("    ", job);
        return;
    }
    page.item("    ", format!("{job}: {}", words::outcome(*outcome)));
    if outcome.is_failure() {
        page.tone(Tone::Caution);
    }
    if launched.is_resumed {
        page.item("    ", t!("This is an earlier run's work.", "以前の実行の作業を引き継ぎました。"));
    }
    if let launches @ 2.. = launched.launches {
        page.item("    ", t!("It took {launches} launches.", "{launches} 回起動しました。"));
    }
    let said =
        failure.as_ref().map(|it| it.words(language)).or(question.as_ref().map(|it| it.words(language)));
    if let Some((sentence, detail)) = said.or(halt.as_ref().map(words::halt)) {
        page.item("    ", sentence);
        let lines = Vec::from_iter(detail.lines().filter(|line| !line.trim().is_empty()));
        // A command says at its end what went wrong.
        let is_output =
            matches!(failure, Some(Failure::Unverified(_))) || matches!(halt, Some(Halt::Setup(_)));
        for line in
            lines.iter().skip(if is_output { lines.len().saturating_sub(LINES) } else { 0 }).take(LINES)
        {
            page.item("    | ", String::from_iter(line.chars().take(600)));
        }
    }
    for (label, path) in [(t!("Log", "ログ"), log), (t!("Work that was not pushed", "未 push の作業"), kept)]
    {
        if let Some(path) = path {
            page.line(format!("    {label}: {}", path.display()));
        }
    }
}

fn why<W: Wording>(waiting: &Waiting<W::Wait>, wording: &W) -> String {
    match &waiting.why {
        Why::NotDue(_) if waiting.task.awaits_yes => t!(
            "There is a plan or a wider scope to agree to. Reply `yes` on the issue, or say what you want instead.",
            "計画または変更範囲の追加が同意待ちです。イシューに「はい」と返信するか、希望する内容を書いてください。"
        ),
        Why::NotDue(wait) => wording.wait(wait, waiting.waits_for),
        Why::Busy => t!(
            "Another run holds it. The hold of a run that was killed ends soon after its --timeout.",
            "別の実行が処理中です。強制終了された実行のロックは、その --timeout の少し後に解除されます。"
        ),
        Why::Tried => t!(
            "The next run takes it up again, or asks a person if it has used up its attempts.",
            "次回の実行で再開します。試行回数が上限に達している場合は、人に質問します。"
        ),
        Why::NotReached => t!(
            "The run ended, or reached --max-launches or --max-tokens, before its turn.",
            "順番が来る前に実行が終了したか、--max-launches か --max-tokens に達しました。"
        ),
        Why::Would(Errand::Done) => t!("The run would post its Done.", "実行すると Done を投稿します。"),
        Why::Would(Errand::Offer) => t!(
            "A person closed its PR or MR, or committed outside its scope. The run would ask how to go on.",
            "PR または MR がクローズされたか、変更範囲外のコミットがあります。実行すると今後の進め方を確認します。"
        ),
        Why::Would(Errand::Finish) => t!(
            "Its MR is merged. The run would close the issue.",
            "MR はマージ済みです。実行するとイシューをクローズします。"
        ),
        Why::Would(Errand::Accept) => t!(
            "An offer has its yes. The run would carry it out.",
            "提案に同意がありました。実行するとその内容を反映します。"
        ),
    }
}

/// In the order in which each key first appears.
fn grouped<K: PartialEq, T>(items: impl Iterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in items {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// One that many tasks have met is told once.
pub(super) fn troubles(problems: &[(Option<&Task>, Problem)]) {
    for (problem, tasks) in grouped(problems.iter().map(|(task, problem)| (problem, task))) {
        let numbers =
            Vec::from_iter(tasks.into_iter().flatten().map(|task| format!("#{}", task.number))).join(", ");
        let message = if numbers.is_empty() {
            problem.message.clone()
        } else {
            format!("{numbers}: {}", problem.message)
        };
        Problem { message, ..problem.clone() }.report();
    }
}

pub(super) fn json<W: Wording>(
    summary: &Summary<W::Wait, W::Error>,
    wording: &W,
    problems: &[(Option<&Task>, Problem)],
    is_dry_run: bool,
) -> Value {
    let path = |path: &Option<std::path::PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let tasks = summary.launches.iter().map(|it| {
        json!({ "url": it.task.url, "job": it.job, "outcome": it.outcome, "launches": it.launches, "proof": it.proof, "usage": it.usage, "log": path(&it.log), "kept": path(&it.kept) })
    });
    let waiting = summary.waiting.iter().map(|it| {
        let reason = match &it.why {
            Why::NotDue(wait) => wording.code(wait),
            Why::Busy => "locked".to_owned(),
            Why::Tried => "next_run".to_owned(),
            Why::NotReached => "not_reached".to_owned(),
            Why::Would(errand) => errand.to_string(),
        };
        json!({ "url": it.task.url, "pull_url": it.task.pull.as_ref().map(|(url, _)| url), "waits_for": it.waits_for, "reason": reason })
    });
    let posted = summary.posted.iter().map(|(task, record)| json!({ "url": task.url, "record": record }));
    let errors =
        problems.iter().map(|(task, it)| json!({ "url": task.map(|task| &task.url), "message": it.message }));
    let mut json = json!({
        "dry_run": is_dry_run,
        "tasks": Value::from_iter(tasks),
        "waiting": Value::from_iter(waiting),
        "posted": Value::from_iter(posted),
        "errors": Value::from_iter(errors),
    });
    if let Some(opened) = &summary.opened {
        let kind = |it: &Opened| if it.is_issue { "issue" } else { "final_mr" };
        json["opened"] =
            opened.iter().map(|it| json!({ "kind": kind(it), "branch": it.branch, "url": it.url })).collect();
    }
    if let Some(swept) = &summary.swept {
        json["swept"] = swept
            .iter()
            .map(|(iid, to, cause)| json!({ "iid": iid, "status": to, "cause": cause }))
            .collect();
    }
    json
}
