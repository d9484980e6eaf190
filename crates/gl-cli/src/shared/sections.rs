//! The parts of text and JSON that several commands print.

use gtp_core::idd::workflow::Said;
use gtp_core::idd::workflow::Write;
use gtp_core::idd::{Feedback, Marker, OpenThread, Wait};
use gtp_gitlab::Swept;
use gtp_term::{Page, Tone, t};
use serde_json::{Value, json};

use crate::words::{self, wait, write};

/// The most skipped issues that the text lists. The JSON has them all.
const SKIPS_SHOWN: usize = 20;
/// The columns that a field's name takes.
pub(crate) const FIELD_WIDTH: usize = 10;

/// An issue's description and comments.
pub(crate) fn issue_texts(
    page: &mut Page,
    description: &str,
    acceptance: &[String],
    notes: &[Said],
    left_out: usize,
) {
    quotation(page.heading(t!("Description", "説明")), description);
    if acceptance.is_empty() {
        let lack = t!(
            "It has no checklist under \"## Acceptance criteria\", so nothing says when it is done.",
            "「## 受け入れ条件」のチェックリストがないため、完了の基準が不明です。"
        );
        page.item("  ", lack).tone(Tone::Caution);
    }
    if left_out > 0 {
        page.gap().text(t!("Older comments left out: {left_out}", "省略した古いコメント: {left_out} 件"));
    }
    for Said { author, body, internal, .. } in notes {
        quotation(
            page.heading(t!("Comment by @{author}", "@{author} のコメント") + &internal_mark(*internal)),
            body,
        );
    }
}

/// What an MR needs, each with all that there is to read of it.
pub(crate) fn feedback(page: &mut Page, feedback: &[Feedback]) {
    for it in feedback {
        page.heading(t!("Feedback: {what}", "フィードバック: {what}", what = words::feedback::describe(it)))
            .tone(Tone::Caution);
        match it {
            Feedback::Thread(open) => thread(page, open),
            // It is among the notes.
            Feedback::Comment(_) => {}
            Feedback::Pipeline { url, jobs, .. } => {
                if let Some(url) = url {
                    page.line(format!("  {url}"));
                }
                for job in jobs {
                    page.line(t!(
                        "  Job {name}: {url}",
                        "  ジョブ {name}: {url}",
                        name = job.name,
                        url = job.url
                    ));
                    quotation(page, job.log.as_deref().unwrap_or_default());
                }
            }
            Feedback::Conflict { .. } => {}
        }
    }
}

pub(crate) fn thread(page: &mut Page, thread: &OpenThread) {
    page.line(format!("  {}{}", thread.url, internal_mark(thread.internal)));
    quotation(page, &thread.text);
}

fn internal_mark(is_internal: bool) -> String {
    if is_internal {
        t!(" (internal: do not repeat it)", "（内部メモ: 転載禁止）")
    } else {
        String::new()
    }
}

/// A text of many lines from GitLab, set off so that none of them passes for ours. The markers at its end
/// are left out, as on GitLab's page.
fn quotation(page: &mut Page, text: &str) {
    let is_marker = |line: &str| matches!(&Marker::all_in(line)[..], [marker] if marker.to_string() == line);
    let mut lines = Vec::from_iter(text.lines());
    while lines.pop_if(|line| line.trim().is_empty() || is_marker(line)).is_some() {}
    for line in lines {
        page.line(format!("  | {}", line.replace('\t', "    ")).trim_end());
    }
}

pub(crate) fn skipped(page: &mut Page, skipped: &[Wait]) {
    if !skipped.is_empty() {
        page.heading(t!("Skipped", "スキップしたイシュー"));
    }
    for waiting in skipped.iter().take(SKIPS_SHOWN) {
        page.item(format!("  #{} ", waiting.iid), wait::describe(waiting));
    }
    if let Some(more @ 1..) = skipped.len().checked_sub(SKIPS_SHOWN) {
        page.item(
            "  ",
            t!("… and {more} more, which --json lists", "… ほか {more} 件（--json ですべて表示できます）"),
        );
    }
}

pub(crate) fn next(page: &mut Page, steps: &[String]) {
    if !steps.is_empty() {
        page.heading(t!("What comes next", "次の手順"));
    }
    for step in steps {
        page.item("  - ", step);
    }
}

pub(crate) fn writes(page: &mut Page, writes: &[Write], swept: &Swept, is_dry_run: bool) {
    if is_dry_run {
        page.heading(match writes {
            [] => t!("Dry run: there would be nothing to change.", "ドライラン: 変更するものはありません。"),
            _ => t!(
                "Dry run: nothing was changed. It would:",
                "ドライランのため、何も変更していません。実行時の変更内容:"
            ),
        });
    } else if !writes.is_empty() {
        page.heading(t!("Changed in GitLab", "GitLab への変更"));
    }
    for it in writes {
        let what = write::describe(it, is_dry_run);
        let moved = swept.iter().find(
            |moved| matches!(it, Write::Issue { iid, status, .. } if (*iid, *status) == (moved.0, moved.1)),
        );
        page.item(
            "  - ",
            match moved {
                Some((.., cause)) => t!("{what}: {why}", "{what}（{why}）", why = write::cause(*cause)),
                None => what,
            },
        );
    }
}

pub(crate) fn writes_json(writes: &[Write]) -> Value {
    let of_write = |write: &Write| match write {
        Write::Note { iid, .. } => json!({ "action": "post_note", "iid": iid }),
        Write::Issue { iid, change, .. } if change.add_labels.is_empty() => {
            json!({ "action": "set_description", "iid": iid })
        }
        Write::Issue { iid, status, .. } => json!({ "action": "set_status", "iid": iid, "status": status }),
        Write::Branch { name, from } => json!({ "action": "create_branch", "branch": name, "from": from }),
        Write::OpenMr(new) => {
            json!({ "action": "create_mr", "source_branch": new.source_branch, "target_branch": new.target_branch })
        }
        Write::OpenIssue { .. } => json!({ "action": "create_issue" }),
        Write::Mr { iid, .. } => json!({ "action": "update_mr", "iid": iid }),
        Write::MrNote { iid, .. } => json!({ "action": "comment_on_mr", "iid": iid }),
        Write::Reply { iid, thread, .. } => json!({ "action": "reply", "iid": iid, "thread": thread }),
        Write::Unlock { iid, .. } => json!({ "action": "remove_lock", "iid": iid }),
    };
    writes.iter().map(of_write).collect()
}
