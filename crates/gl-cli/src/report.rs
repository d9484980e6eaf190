//! The parts of text and JSON that several role commands print.

use gtp_core::idd::Wait;
use gtp_core::idd::workflow::Write;
use gtp_gitlab::Swept;
use gtp_term::{Page, t};
use serde_json::{Value, json};

use crate::words::wait;

/// The JSON has them all.
const SKIPS_SHOWN: usize = 20;
pub(crate) const LABEL: usize = 10;

/// A text of many lines from GitLab, set off so that none of them passes for ours.
pub(crate) fn quotation(page: &mut Page, text: &str) {
    for line in text.trim_end().lines() {
        page.line(format!("  | {}", line.replace('\t', "    ")).trim_end());
    }
}

pub(crate) fn skipped(page: &mut Page, skipped: &[Wait]) {
    if !skipped.is_empty() {
        page.heading(t!("Skipped", "見送り"));
    }
    for waiting in skipped.iter().take(SKIPS_SHOWN) {
        page.item(format!("  #{} ", waiting.iid), wait::describe(waiting));
    }
    if let Some(more @ 1..) = skipped.len().checked_sub(SKIPS_SHOWN) {
        page.item("  ", t!("… and {more} more in the JSON", "… ほか {more} 件は JSON にあります"));
    }
}

pub(crate) fn swept_json(swept: &Swept) -> Value {
    swept.iter().map(|(iid, status)| json!({ "iid": iid, "status": status })).collect()
}

pub(crate) fn writes(page: &mut Page, writes: &[Write], is_dry_run: bool) {
    if is_dry_run {
        page.heading(match writes {
            [] => t!("Dry run: there would be nothing to write.", "ドライラン: 書き込むものはありません。"),
            _ => t!(
                "Dry run: nothing was written. It would:",
                "ドライラン: 書き込みはしていません。実行すると:"
            ),
        });
    } else if !writes.is_empty() {
        page.heading(t!("Written", "書き込み"));
    }
    for write in writes {
        page.item("  - ", describe(write).0);
    }
}

pub(crate) fn writes_json(writes: &[Write]) -> Value {
    writes.iter().map(|write| describe(write).1).collect()
}

fn describe(write: &Write) -> (String, Value) {
    match write {
        Write::Note { iid, .. } => (
            t!("post a note on #{iid}", "#{iid} にコメントを投稿"),
            json!({ "action": "post_note", "iid": iid }),
        ),
        Write::Issue { iid, status, .. } => (
            t!("set #{iid} to {status}", "#{iid} を {status} に変更"),
            json!({ "action": "set_status", "iid": iid, "status": status }),
        ),
        Write::Branch { name, from } => (
            t!("make the branch {name} from {from}", "{from} からブランチ {name} を作成"),
            json!({ "action": "create_branch", "branch": name, "from": from }),
        ),
        Write::OpenMr(new) => (
            t!("open an MR into {target}", "{target} への MR を作成", target = new.target_branch),
            json!({ "action": "create_mr", "source_branch": new.source_branch, "target_branch": new.target_branch }),
        ),
        Write::Mr { iid, .. } => (
            t!("describe !{iid} and mark it ready", "!{iid} の説明を更新し Draft を解除"),
            json!({ "action": "update_mr", "iid": iid }),
        ),
        Write::Unlock { iid, .. } => (
            t!("remove a lock left on #{iid}", "#{iid} に残ったロックを削除"),
            json!({ "action": "remove_lock", "iid": iid }),
        ),
        other => (format!("{other:?}"), json!({ "action": "other" })),
    }
}
