//! The text and the JSON of `gtp list`. The JSON's keys are a public interface: add, never rename.

use gtp_core::task::survey::{Group, Row, Survey};
use gtp_core::task::{FailureKind, NextAction, NoState, Verdict};
use gtp_term::{Page, Tone, t};
use serde_json::{Value, json};

use super::status_json::acquisition_error;
use super::{Unknown, command, show_notes};
use crate::provenance::Provenance;
use crate::words::{authors, cause, no_state};

/// The longest code that a row begins with.
const CODE: usize = "conflicting_records".len();

pub(crate) fn text(survey: &Survey, source: Provenance) -> Page {
    let mut page = Page::new();
    let urgent = survey.tasks.iter().filter(|row| row.group().needs_person()).count();
    page.text(survey.repository.name.as_str()).tone(Tone::Strong);
    page.text(t!(
        "Listed: {listed}. Need a person: {urgent}. Issues with no Record: {unmanaged}.",
        "タスク {listed} 件（うち要対応 {urgent} 件）、Record のない Issue {unmanaged} 件",
        listed = survey.tasks.len(),
        unmanaged = survey.unmanaged
    ));
    show_notes(&mut page, authors::ignored(&survey.ignored));

    let digits = survey.tasks.iter().map(|row| row.issue.url.number.to_string().len()).max().unwrap_or(0);
    let indent = " ".repeat(digits + 5);
    for rows in survey.tasks.chunk_by(|a, b| a.group() == b.group()) {
        let (title, tone) = heading(rows[0].group());
        page.heading(title).tone(tone);
        for row in rows {
            let lead = format!("  #{:<digits$}  {:CODE$}  ", row.issue.url.number, code(row.seen()));
            page.item(lead, &row.issue.title);
            details(&mut page, &indent, row, source);
        }
    }
    if let Some(first) = survey.tasks.first().and_then(Row::seen) {
        page.gap().text(t!(
            "To see what a task needs, as for the first:",
            "各タスクで次にすることは、次のように確認できます:"
        ));
        page.line(format!("  {} --brief", command("status", &first.issue.url, first.authors.as_ref())));
    }

    let gaps = survey.tasks.iter().filter_map(|row| row.verdict.as_ref().err());
    if let Some(limit) =
        gaps.chain(survey.gap.as_ref().map(|(_, gap)| gap)).find(|no_state| is_rate_limit(no_state))
    {
        let problem = no_state::explain(&survey.repository.name.issue(0), limit, source);
        page.heading(t!("This list is incomplete", "この一覧は不完全です")).tone(Tone::Caution);
        page.item("  ", problem.message);
        page.item(
            "  ",
            t!(
                "Any state above may have changed while it was being read.",
                "上記の状態は、読み取り中に変わった可能性があります。"
            ),
        );
        page.item("  ", problem.hint.unwrap_or_default());
    }
    page
}

fn heading(group: Group) -> (String, Tone) {
    match group {
        Group::Halted => (t!("Halted", "要確認（halt）"), Tone::Bad),
        Group::Unreadable => (t!("Could not be read", "読み取り不可"), Tone::Caution),
        Group::AwaitingMerge => (t!("Awaiting a person's merge", "マージ待ち"), Tone::Good),
        Group::UnderWay => (t!("Under way", "進行中"), Tone::Strong),
        _ => (t!("Ended", "終了"), Tone::Strong),
    }
}

/// The most telling word: why it halted, how it ended, or what comes next.
fn code(verdict: Option<&Verdict>) -> &'static str {
    let Some(verdict) = verdict else { return "?" };
    match (verdict.halt_reason(), verdict.next_action()) {
        (Some(reason), _) => reason.code(),
        (_, NextAction::NoneDone | NextAction::NoneStopped) => verdict.state.code(),
        (_, action) => action.code(),
    }
}

fn details(page: &mut Page, indent: &str, row: &Row, source: Provenance) {
    if let Some(posters) = row.seen().and_then(Verdict::in_doubt) {
        page.item(indent, authors::outsider(posters)).tone(Tone::Caution);
    }
    match (row.seen(), &row.verdict) {
        (Some(verdict), _) if row.group().needs_person() => {
            if let Some(fault) = verdict.diagnostics.first() {
                page.item(indent, cause::describe(fault.cause()));
            }
            page.line(format!("{indent}{}", verdict.primary_url()));
        }
        // A rate limit is explained once, at the end.
        (None, Err(no_state)) if !is_rate_limit(no_state) => {
            let problem = no_state::explain(&row.issue.url, no_state, source);
            page.item(indent, problem.message).item(indent, problem.hint.unwrap_or_default());
        }
        _ => {}
    }
}

fn is_rate_limit(no_state: &NoState) -> bool {
    no_state.failure().is_some_and(|failure| failure.kind == FailureKind::RateLimited)
}

pub(crate) fn json(survey: &Survey, source: Provenance) -> Value {
    let tasks = survey.tasks.iter().map(|row| task(row, source)).collect();
    let error = survey.gap.as_ref().map(|(issue, gap)| acquisition_error(&Unknown::of(issue, gap, source)));
    document(Some(survey), tasks, error)
}

pub(crate) fn json_of_unknown(unknown: &Unknown) -> Value {
    document(None, Vec::new(), Some(acquisition_error(unknown)))
}

fn document(survey: Option<&Survey>, tasks: Vec<Value>, error: Option<Value>) -> Value {
    json!({
        "gtp": "1.0",
        "command": "list",
        "repository": survey.map(|survey| &survey.repository.name),
        "tasks": tasks,
        "unmanaged": survey.map(|survey| survey.unmanaged),
        "ignored": survey.map_or(&[][..], |survey| &survey.ignored),
        "authority": "none",
        "acquisition": if error.is_none() { "complete" } else { "incomplete" },
        "acquisition_errors": error.as_slice(),
    })
}

fn task(row: &Row, source: Provenance) -> Value {
    let (seen, no_state) = (row.seen(), row.verdict.as_ref().err());
    let error = no_state.map(|no_state| acquisition_error(&Unknown::of(&row.issue.url, no_state, source)));
    json!({
        "issue_url": row.issue.url,
        "title": row.issue.title,
        "state": seen.map(|verdict| verdict.state),
        "halt_reason": seen.and_then(Verdict::halt_reason),
        "next_action": seen.map_or(NextAction::RetryAcquisition, Verdict::next_action),
        "primary_url": seen.map(Verdict::primary_url).or(no_state.map(|it| it.resource.clone())),
        "needs_person": row.group().needs_person(),
        "acquisition": match (no_state, seen) {
            (None, _) => "complete",
            (_, Some(_)) => "unconfirmed",
            (_, None) => "incomplete",
        },
        "acquisition_errors": error.as_slice(),
    })
}
