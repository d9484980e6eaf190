//! The board as text: what needs a person, then the rest by status.

use gtp_core::idd::workflow::board::{Board, Row};
use gtp_core::idd::workflow::integration::Pending;
use gtp_core::idd::workflow::sweep::Cause;
use gtp_core::idd::{Priority, WaitReason};
use gtp_term::{Page, t};

use super::words::{history, state};
use crate::words::{GL, feedback, numbers, step};

/// An issue or an integration branch.
struct Entry {
    /// `None` for what needs a person.
    group: Option<String>,
    lead: String,
    title: String,
    lines: Vec<String>,
}

pub(super) fn page(Board { issues, integrations, unmanaged, unchecked, .. }: &Board) -> Page {
    let mut entries = Vec::from_iter(issues.iter().map(of_issue).chain(integrations.iter().map(of_branch)));
    entries.sort_by_key(|entry| entry.group.is_some());
    let mut page = Page::new();
    if entries.is_empty() {
        page.text(t!(
            "Nothing is under way. `{GL} request plan FILE` posts tasks.",
            "進行中のタスクはありません。タスクは `{GL} request plan FILE` で作成できます。"
        ));
    }
    for group in entries.chunk_by(|a, b| a.group == b.group) {
        let heading = group[0].group.clone().unwrap_or_else(|| t!("Needs a person", "人の対応が必要"));
        page.heading(format!("{heading} ({})", group.len()));
        for Entry { lead, title, lines, .. } in group {
            page.item(lead, title);
            for line in lines {
                page.item(" ".repeat(lead.len().max(5)), line);
            }
        }
    }
    if *unmanaged > 0 {
        page.gap().text(t!(
            "Not shown: {unmanaged} with no status: label. `gl run` lists those that it was handed.",
            "status: ラベルのないイシュー {unmanaged} 件は対象外のため、表示していません。`gl run` に任せたものは `gl run` で確認できます。"
        ));
    }
    if *unchecked > 0 {
        page.gap().text(t!(
            "The project's events could not be read, so {unchecked} open issues were not checked for a proposal.",
            "プロジェクトのイベントを読み取れなかったため、{unchecked} 件のイシューは提案の有無を確認していません。"
        ));
    }
    page
}

fn of_issue(row: &Row) -> Entry {
    let (state, remedy) = state(row);
    let mut details =
        Vec::from_iter(row.status.filter(|_| row.needs_person).map(|status| status.to_string()));
    details.extend((row.priority != Priority::Normal).then(|| row.priority.label()));
    details.extend(row.assignees.iter().map(|name| format!("@{name}")));
    details.extend(row.owner.as_ref().map(|node| t!("node {node}", "ノード {node}")));
    // The page on which the next thing is done.
    let is_about_mr = !row.needs_person || {
        use WaitReason::*;
        matches!(row.wait.reason, Merge | Stuck | Sweep | Review | CommentAfterApproval)
    };
    let mr = row.mr.as_ref().or(row.ended_mr.as_ref().filter(|_| row.sweep_cause.is_some()));
    details.extend(
        mr.filter(|_| is_about_mr).map(|mr| &mr.url).or(row.needs_person.then_some(&row.url)).cloned(),
    );
    let details = (!details.is_empty()).then(|| details.join(", "));
    let answered = row.answered_threads.iter().map(|thread| {
        t!(
            "an answered thread waits for a person to resolve it ({url})",
            "返信済みのスレッドが人による解決待ちです（{url}）",
            url = thread.url
        )
    });
    // The feedback says the same, and names its page.
    let is_repeated =
        matches!(row.sweep_cause, Some(Cause::ThreadOpen | Cause::PipelineFailed | Cause::Conflict));
    let of_mr = row.feedback.iter().map(feedback::with_page).chain(answered);
    Entry {
        group: row.status.filter(|_| !row.needs_person).map(|status| status.to_string()),
        lead: format!("  #{} ", row.wait.iid),
        title: row.title.clone(),
        lines: (!is_repeated)
            .then_some(state)
            .into_iter()
            .chain(of_mr)
            .chain([details, history(row), remedy].into_iter().flatten())
            .collect(),
    }
}

fn of_branch(pending: &Pending) -> Entry {
    let (branch, merged, unfinished) =
        (&pending.branch, numbers(&pending.merged), numbers(&pending.unfinished));
    let mut lines = vec![match &pending.mr {
        _ if !pending.needs_person => t!("it waits for {unfinished}", "{unfinished} の完了待ちです"),
        Some(_) if !pending.feedback.is_empty() => {
            t!("its final MR has feedback", "最終 MR にフィードバックがあります")
        }
        Some(_) => t!("its final MR waits for a person to merge", "最終 MR のマージ待ちです"),
        None => t!("all of its issues are done", "イシューはすべて完了しています"),
    }];
    lines.extend(pending.feedback.iter().map(feedback::with_page));
    lines.extend(
        (!merged.is_empty()).then(|| t!("merged into it: {merged}", "このブランチにマージ済み: {merged}")),
    );
    lines.extend(match &pending.mr {
        Some(mr) => Some(mr.url.clone()),
        None => pending.needs_person.then(|| step::integrate(branch)),
    });
    Entry {
        group: (!pending.needs_person).then(|| t!("Waiting for integration", "統合待ち")),
        lead: "  ".to_owned(),
        title: format!("{branch} -> {}", pending.target_branch),
        lines,
    }
}
