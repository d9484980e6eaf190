//! `gl board`

use gtp_core::idd::Priority;
use gtp_core::idd::workflow::board::{self, Row};
use gtp_term::{Exit, Page, t};
use serde_json::json;

use super::role::Mode;
use crate::context::Context;
use crate::words::{Failure, wait};

pub(crate) fn run(context: &Context) -> Result<Exit, Failure> {
    let rows = Mode::default().session(&context.gitlab()?)?.decide(board::rows)?;
    let mut page = Page::new();
    if rows.is_empty() {
        page.text(t!(
            "No open issue has a status: label.",
            "status: ラベルの付いた未完了のイシューはありません。"
        ));
    }
    for group in rows.chunk_by(|a, b| heading(a) == heading(b)) {
        page.heading(format!("{} ({})", heading(&group[0]), group.len()));
        for row in group {
            let number = format!("  #{} ", row.wait.iid);
            let indent = " ".repeat(number.len());
            page.item(number, &row.title).item(&indent, wait::describe(&row.wait));
            if let Some(details) = details(row) {
                page.item(&indent, details);
            }
        }
    }
    Ok(context.output.text(&page, &json!({ "issues": rows }))?)
}

fn heading(row: &Row) -> String {
    match row.status {
        Some(status) if !row.needs_person => status.to_string(),
        _ => t!("Needs a person", "人の対応が必要"),
    }
}

fn details(row: &Row) -> Option<String> {
    let mut parts = Vec::from_iter(row.status.filter(|_| row.needs_person).map(|status| status.to_string()));
    parts.extend((row.priority != Priority::Normal).then(|| row.priority.label()));
    parts.extend(row.assignees.iter().map(|name| format!("@{name}")));
    parts.extend(row.owner.as_ref().map(|node| t!("node {node}", "ノード {node}")));
    parts.extend(row.mr.as_ref().map(|mr| mr.url.clone()));
    (!parts.is_empty()).then(|| parts.join(", "))
}
