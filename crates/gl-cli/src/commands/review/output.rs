//! A review and a sweep, as text and JSON.

use gtp_core::idd::workflow::review::{Review, ReviewedMr};
use gtp_gitlab::Swept;
use gtp_term::{Page, Tone, quoted, t};
use serde_json::{Value, json};

use crate::shared::sections::{self, FIELD_WIDTH};

pub(super) fn of_review(page: &mut Page, review: &Review) -> Value {
    let (iid, diff_command) = (review.iid, review.mr.as_ref().map(diff_command));
    page.heading(format!("#{iid} {}", review.title)).line(&review.url);
    if let Some(mr) = &review.mr {
        page.field("MR", FIELD_WIDTH, &mr.url).field(
            &t!("Commit", "コミット"),
            FIELD_WIDTH,
            mr.sha.as_deref().unwrap_or("-"),
        );
        page.field(
            &t!("Pipeline", "CI"),
            FIELD_WIDTH,
            if mr.has_pipeline() { mr.pipeline.clone() } else { t!("none", "なし") },
        );
    } else {
        page.field("MR", FIELD_WIDTH, t!("none is open", "オープン中の MR はありません")).tone(Tone::Caution);
    }
    if review.is_commit_sent_back {
        page.item(
            "  ",
            t!("This is the very commit that was sent back.", "差し戻したときと同じコミットです。"),
        )
        .tone(Tone::Caution);
    }
    if review.no_changes {
        page.item("  ", t!("It was handed in as needing no changes.", "変更は不要として提出されています。"))
            .tone(Tone::Caution);
    }
    sections::issue_texts(
        page,
        &review.description,
        &review.acceptance,
        &review.notes,
        review.notes_left_out,
    );
    sections::feedback(page, &review.feedback);
    for thread in &review.answered_threads {
        sections::thread(
            page.heading(t!("Answered, for a person to resolve", "返信済みのスレッド（人による解決待ち）")),
            thread,
        );
    }
    if let Some(command) = &diff_command {
        page.heading(t!(
            "To see the changes, run this in a clone",
            "差分を表示するコマンド（クローン内で実行）"
        ))
        .line(format!("  {command}"));
    }
    let mut json = json!(review);
    json["diff_command"] = json!(diff_command);
    json
}

/// Full refs, so that no branch name can be taken for an option, and a single-branch clone gets both.
fn diff_command(mr: &ReviewedMr) -> String {
    let [target, source] =
        [&mr.target_branch, &mr.source_branch].map(|name| format!("refs/remotes/origin/{name}"));
    let fetch = |name, to| quoted(&format!("+refs/heads/{name}:{to}"));
    let (of_target, of_source) = (fetch(&mr.target_branch, &target), fetch(&mr.source_branch, &source));
    format!(
        "git fetch origin {of_target} {of_source} && git diff {}",
        quoted(&format!("{target}...{source}"))
    )
}

pub(super) fn swept_json(swept: &Swept) -> Value {
    swept.iter().map(|(iid, status, cause)| json!({ "iid": iid, "status": status, "cause": cause })).collect()
}
