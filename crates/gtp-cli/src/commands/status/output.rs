//! What `gtp status` prints: six lines for scripts, one screen for a person, and the core's JSON.

use gtp_core::task::{EvidenceKind, EvidenceState, NextAction, Posted, State, Verdict, status};
use gtp_term::{Page, Tone, t};
use serde_json::{Value, json};

use crate::shared::standing::{FAULTS_SHOWN, advise, contract_changes, faults, head, head_of, more_in_json};
use crate::shared::suggestion::next_command;
use crate::shared::unknown::Unknown;
use crate::words;
use crate::words::authors;
use crate::words::provenance::Provenance;

const LABEL: usize = 8;
const STEP: usize = 12;

pub(super) fn json(verdict: &Verdict, source: Provenance) -> Value {
    let mut json = status::of_verdict(verdict, words::language());
    json["next_command"] = next_command(verdict).into();
    with_replay(json, Some(source))
}

pub(super) fn json_of_unknown(unknown: &Unknown, source: Option<Provenance>) -> Value {
    with_replay(status::of_error(unknown.issue_url.as_deref(), &unknown.error, words::language()), source)
}

fn with_replay(mut json: Value, source: Option<Provenance>) -> Value {
    if let Some(Provenance::Replay { taken_at }) = source {
        json["replay"] = json!({ "taken_at": taken_at });
    }
    json
}

pub(super) fn text(verdict: &Verdict, source: Provenance) -> Page {
    let mut page = head_of(verdict);
    replay_note(&mut page, Some(source));
    task(&mut page, verdict);
    progress(&mut page, verdict);
    conditions(&mut page, verdict);
    contract_changes(&mut page, verdict);
    faults(&mut page, verdict);
    notices(&mut page, verdict);

    page.heading(t!("What to do next", "次にすること"));
    advise(&mut page, verdict);
    page.heading(t!("Not proven", "証明されていないこと"));
    for limit in status::not_proven(Some(verdict), words::language()) {
        page.item("  - ", limit);
    }
    page
}

pub(super) fn text_of_unknown(unknown: &Unknown, source: Option<Provenance>) -> Page {
    let stop_work = t!(
        "unknown. This is not a halt, but do not act on a guess.",
        "不明。halt ではありませんが、推測で進めないでください。"
    );
    let action = t!(
        "{action} (read the task again once the reason is gone)",
        "{action}（原因が解消したら再実行する）",
        action = NextAction::RetryAcquisition
    );
    let mut page = head(
        &t!("unknown", "不明"),
        Tone::Caution,
        &stop_work,
        &action,
        &unknown.error.message,
        &unknown.error.resource,
    );
    replay_note(&mut page, source);
    if let Some(hint) = &unknown.error.hint {
        page.heading(t!("What to do next", "次にすること")).item("  ", hint);
    }
    page
}

fn replay_note(page: &mut Page, source: Option<Provenance>) {
    if let Some(Provenance::Replay { taken_at }) = source {
        let note = t!(
            "This is a replay of facts saved at {taken_at}. GitHub was not read.",
            "{taken_at} に保存したスナップショットによる判定です。GitHub は参照していません。"
        );
        page.gap().text(note).tone(Tone::Caution);
    }
}

fn task(page: &mut Page, verdict: &Verdict) {
    let issue = &verdict.issue;
    page.heading(format!("{}#{} {}", issue.url.repo, issue.url.number, issue.title).trim_end());
    if let Some(contract) = &verdict.contract {
        page.field(&t!("Goal", "目的"), LABEL, contract.content.goal.as_str());
        let entries = contract.content.scope().iter().map(|entry| match entry.as_str() {
            "." => t!(". (the whole repository)", ".（リポジトリ全体）"),
            path => path.to_owned(),
        });
        page.field(&t!("Scope", "変更範囲"), LABEL, Vec::from_iter(entries).join(", "));
    }
}

fn progress(page: &mut Page, verdict: &Verdict) {
    fn by<T>(posted: &Posted<T>) -> String {
        words::author(posted.author.as_deref())
    }
    if verdict.state == State::Unmanaged {
        return;
    }
    let contract =
        verdict.contract.as_ref().map(|it| t!("task defined by {by}", "{by} がタスクを定義", by = by(it)));
    let start = verdict.start.as_ref().map(|it| {
        t!(
            "{by} began on the branch {branch}",
            "{by} がブランチ {branch} で着手",
            by = by(it),
            branch = it.content.branch
        )
    });
    let done = verdict.done.as_ref().map(|it| {
        t!(
            "{by} claims that {sha} is finished",
            "{by} がコミット {sha} で完了を報告",
            by = by(it),
            sha = words::short(&it.content.head_sha)
        )
    });
    let merged = verdict
        .pull
        .as_ref()
        .and_then(|pull| pull.merged_at)
        .map(|at| t!("merged at {at}", "{at} にマージ済み"));
    let steps = [
        ("Contract", contract, t!("defines the task", "タスクの定義")),
        ("Start", start, t!("names the branch", "ブランチの宣言")),
        ("PR", verdict.pr().map(ToString::to_string), t!("holds the change", "変更の提出")),
        ("Done", done, t!("claims completion, with Evidence", "Evidence 付きの完了報告")),
        ("Merge", merged, t!("by a person", "人によるマージ")),
    ];

    page.heading(t!("Progress", "進捗"));
    // A task that is halted or stopped is not waiting for its later steps, and they may not have been read.
    let is_under_way = matches!(verdict.state, State::Ready | State::InProgress);
    for (name, fact, purpose) in &steps {
        match fact {
            Some(fact) => page.field(&format!("[x] {name}"), STEP, fact),
            None if is_under_way => {
                page.field(&format!("[ ] {name}"), STEP, t!("not yet ({purpose})", "未完了（{purpose}）"))
            }
            None => continue,
        };
    }
    if let Some(stop) = &verdict.stop {
        let fact = match stop.content.successor() {
            Some(next) => {
                t!("{by} replaced the task with {next}", "{by} が {next} に引き継ぎ", by = by(stop))
            }
            None => t!("{by} abandoned the task", "{by} がタスクを中止", by = by(stop)),
        };
        page.field("[x] Stop", STEP, fact);
    } else if steps.iter().all(|(_, fact, _)| fact.is_none()) {
        page.item("  ", t!("No Record is in effect.", "有効な Record はありません。"));
    }
    if let count @ 1.. = verdict.replaced.len() {
        page.item(
            "  ",
            t!("Earlier Records that were replaced: {count}", "差し替え済みの Record: {count} 件"),
        );
    }
}

fn conditions(page: &mut Page, verdict: &Verdict) {
    let Some(contract) = &verdict.contract else { return };
    page.heading(t!("Done conditions", "完了条件"));
    for (id, condition) in contract.content.done_conditions.iter() {
        let url = verdict.evidence_for(id);
        let (mark, tone, finding) = match (verdict.evidence.get(id), condition.evidence_kind) {
            (Some(EvidenceState::Holds), EvidenceKind::Check) => {
                ('x', Tone::Good, t!("check passed", "チェック成功"))
            }
            (Some(EvidenceState::Holds), EvidenceKind::Artifact) => {
                ('x', Tone::Good, t!("file exists", "ファイルあり"))
            }
            (Some(EvidenceState::Pending), _) => {
                ('~', Tone::Caution, t!("check still running", "チェック実行中"))
            }
            (Some(_), _) => ('!', Tone::Bad, t!("Evidence rejected", "Evidence 不成立")),
            (None, _) if url.is_some() => ('?', Tone::Plain, t!("offered, not verified", "提示済み・未検証")),
            (None, EvidenceKind::Check) => {
                (' ', Tone::Plain, t!("needs a passing check", "成功したチェックが必要"))
            }
            (None, EvidenceKind::Artifact) => (' ', Tone::Plain, t!("needs a file", "ファイルが必要")),
        };
        let cited = verdict.earlier.evidence.get(id).filter(|_| url.is_some()).map(String::as_str);
        let name = cited.or(contract.content.evidence_name(id).map(|name| name.as_str()));
        let finding = name.map_or(finding.clone(), |name| format!("{finding}: {name}"));
        page.item(
            format!("  [{mark}] "),
            t!("{id}: {text} ({finding})", "{id}: {text}（{finding}）", text = condition.text),
        )
        .tone(tone);
        if let Some(url) = url {
            page.line(format!("      {url}"));
        }
    }
}

fn notices(page: &mut Page, verdict: &Verdict) {
    if verdict.notices.is_empty() && verdict.ignored.is_empty() {
        return;
    }
    page.heading(t!("Worth knowing", "注意"));
    let mut group = |text: String, urls: Vec<String>| {
        page.item("  - ", text).tone(Tone::Caution);
        for url in urls.iter().take(FAULTS_SHOWN) {
            page.line(format!("    {url}"));
        }
        more_in_json(page, urls.len());
    };
    for same in verdict.notices.chunk_by(|a, b| a.kind == b.kind) {
        group(words::notice(same[0].kind), same.iter().map(|notice| notice.url.clone()).collect());
    }
    if let Some(text) = authors::ignored(&verdict.ignored) {
        group(text, verdict.ignored.iter().map(|it| it.url.to_string()).collect());
    }
}
