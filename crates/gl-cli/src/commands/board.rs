//! `gl board`

use gtp_core::Time;
use gtp_core::idd::workflow::board::{self, Board, Row};
use gtp_core::idd::workflow::integration::Pending;
use gtp_core::idd::workflow::sweep::Cause;
use gtp_core::idd::{Priority, Status, WaitReason};
use gtp_term::{Exit, Page, t};
use jiff::tz::TimeZone;
use serde_json::json;

use super::role::Mode;
use crate::context::Context;
use crate::words::{Failure, feedback, numbers, refusal, step, wait, write};

pub(crate) fn run(context: &Context) -> Result<Exit, Failure> {
    let board = Mode::default().session(&context.gitlab()?)?.decide(board::board)?;
    Ok(context.output.text(&page(context, &board), &json!(board))?)
}

/// An issue or an integration branch.
struct Entry {
    /// `None` for what needs a person.
    group: Option<String>,
    lead: String,
    title: String,
    lines: Vec<String>,
}

fn page(context: &Context, Board { issues, integrations, unmanaged, unchecked, .. }: &Board) -> Page {
    let mut entries = Vec::from_iter(issues.iter().map(of_issue).chain(integrations.iter().map(of_branch)));
    entries.sort_by_key(|entry| entry.group.is_some());
    let mut page = Page::new();
    if entries.is_empty() {
        page.text(context.aimed(&t!(
            "Nothing is under way. `gl request plan FILE` posts tasks.",
            "進行中のタスクはありません。タスクは `gl request plan FILE` で作成できます。"
        )));
    }
    for group in entries.chunk_by(|a, b| a.group == b.group) {
        let heading = group[0].group.clone().unwrap_or_else(|| t!("Needs a person", "人の対応が必要"));
        page.heading(format!("{heading} ({})", group.len()));
        for Entry { lead, title, lines, .. } in group {
            page.item(lead, title);
            for line in lines {
                page.item(" ".repeat(lead.len().max(5)), context.aimed(line));
            }
        }
    }
    if *unmanaged > 0 {
        page.gap().text(t!(
            "Not shown: {unmanaged} with no status: label.",
            "status: ラベルのないイシュー {unmanaged} 件は対象外のため、表示していません。"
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

/// How an issue in hand has fared.
fn history(row: &Row) -> Option<String> {
    let (status, rounds) = (row.status?, row.rework_rounds);
    let parts = [
        row.status_since.map(|at| t!("{status} since {at}", "{at} から {status}", at = local(at))),
        row.last_activity_at
            .map(|at| t!("last push or note {at}", "最後の push・コメントは {at}", at = local(at))),
        (row.attempts > 0).then(|| t!("attempts: {count}", "着手 {count} 回", count = row.attempts)),
        (rounds > 0).then(|| t!("sent back: {rounds} of 5", "差し戻し {rounds}/5 回")),
    ];
    Some(Vec::from_iter(parts.into_iter().flatten()).join(&t!(", ", "、"))).filter(|line| !line.is_empty())
}

fn local(time: Time) -> String {
    let exact = time.to_string();
    let at = exact.parse::<jiff::Timestamp>();
    at.map_or(exact.clone(), |at| {
        at.to_zoned_datetime(TimeZone::system()).strftime("%F %H:%M %Z").to_string()
    })
}

/// What it waits for, and what would end that. A queue's words would be those of one node.
fn state(row: &Row) -> (String, Option<String>) {
    let (iid, requester) = (row.wait.iid, &row.requester);
    if let Some(cause) = row.sweep_cause {
        let remedy = match (cause, &row.ended_mr) {
            (Cause::Closed, Some(mr)) => refusal::after_closed_mr(iid, row.status, mr.iid),
            (Cause::Pushed, _) => t!(
                "Do not merge it yet. @{requester} reviews it again with `gl review next`.",
                "まだマージしないでください。@{requester} が `gl review next` で再レビューします。"
            ),
            (Cause::ThreadOpen | Cause::PipelineFailed | Cause::Conflict, _) => t!(
                "Do not merge it yet. @{requester} sends it back with `gl review sweep`, or its worker takes it back with `gl work claim {iid}`.",
                "まだマージしないでください。@{requester} が `gl review sweep` で差し戻すか、作業者が `gl work claim {iid}` で再開します。"
            ),
            (Cause::Rejected, _) => t!(
                "Do not merge it. `gl review sweep` corrects its label.",
                "マージしないでください。`gl review sweep` でラベルが修正されます。"
            ),
            _ => t!(
                "@{requester} finishes it with `gl review sweep`.",
                "@{requester} が `gl review sweep` を実行すると完了になります。"
            ),
        };
        return (write::cause(cause), Some(remedy));
    }
    let state = match (row.wait.reason, row.status, row.lease_until, row.lease_expired_at) {
        (WaitReason::Lease, Some(Status::NeedsRework), Some(until), _) => t!(
            "it was sent back, and waits for its worker (lease until {until})",
            "差し戻され、作業の再開待ちです（担当期限 {until}）",
            until = local(until)
        ),
        (WaitReason::Lease, _, Some(until), _) => {
            t!(
                "it is being worked on (lease until {until})",
                "作業中です（担当期限 {until}）",
                until = local(until)
            )
        }
        (WaitReason::Worker, _, _, Some(end)) => {
            let take = t!(
                "Any worker can take it over with `gl work claim {iid}`.",
                "どの作業者でも `gl work claim {iid}` で引き継げます。"
            );
            return (
                t!("its worker's lease ran out at {end}", "担当期限が {end} に切れました", end = local(end)),
                Some(take),
            );
        }
        (WaitReason::Worker, Some(Status::NeedsClarification), ..) => {
            t!("it has an answer, and waits for a worker", "回答済みで、着手待ちです")
        }
        (WaitReason::Answer, ..) if row.wait.until.is_none() => t!(
            "a worker's question has had no answer for 24 hours, so any worker may go on",
            "質問に 24 時間以上回答がないため、どの作業者でも着手できます"
        ),
        (WaitReason::Review, ..) => {
            let judges =
                Vec::from_iter([requester].into_iter().chain(&row.reviewers).map(|name| format!("@{name}")));
            t!(
                "it waits for a review by {who}",
                "{who} のレビュー待ちです",
                who = judges.join(&t!(" or ", " または "))
            )
        }
        (WaitReason::NotClaimable, ..) => {
            t!("it is done, but has not been closed", "完了していますが、クローズされていません")
        }
        _ => wait::describe(&row.wait),
    };
    let remedy = match row.wait.reason {
        WaitReason::Answer | WaitReason::Proposal => Some(t!(
            "@{requester} reads it there, and answers with `gl request clarify {iid} --body TEXT`.",
            "@{requester} が内容を確認し、`gl request clarify {iid} --body TEXT` で回答します。"
        )),
        // Work that goes on needs no advice.
        WaitReason::Lease if row.status == Some(Status::InProgress) => None,
        _ => wait::remedy(&row.wait),
    };
    (state, remedy)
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
