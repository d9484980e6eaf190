//! How a task's Contract has changed.

use gtp_core::task::{ContractChange, Term};
use gtp_term::t;

use super::some_of;

pub(crate) fn headline(change: &ContractChange) -> String {
    t!(
        "{by} replaced the Contract at {at}.",
        "{by} が {at} に Contract を差し替えました。",
        by = super::author(change.author.as_deref()),
        at = change.posted_at
    )
}

/// A line for each thing that differs. None is left out, since a person judges by them.
pub(crate) fn differences(change: &ContractChange) -> Vec<String> {
    let all = |entries: &[_]| Vec::from_iter(entries.chunks(10).map(some_of)).join(", ");
    let mut lines = Vec::from_iter(change.replaced_was_broken.then(|| {
        t!(
            "The earlier one was broken or edited, so all of the new terms are listed.",
            "元の Contract は形式不正または編集済みのため、新しい内容をすべて表示します。"
        )
    }));
    lines.extend(change.former_goal.iter().map(|goal| t!("The goal was: {goal}", "変更前の目的: {goal}")));
    if !change.scope_added.is_empty() {
        lines.push(t!(
            "Added to the scope: {paths}",
            "変更範囲に追加: {paths}",
            paths = all(&change.scope_added)
        ));
    }
    if !change.scope_dropped.is_empty() {
        lines.push(t!(
            "Dropped from the scope: {paths}",
            "変更範囲から削除: {paths}",
            paths = all(&change.scope_dropped)
        ));
    }
    lines.extend(
        change
            .conditions_dropped
            .iter()
            .map(term)
            .map(|it| t!("Condition dropped: {it}", "完了条件を削除: {it}")),
    );
    lines.extend(
        change
            .conditions_added
            .iter()
            .map(term)
            .map(|it| t!("Condition added: {it}", "完了条件を追加: {it}")),
    );
    lines.extend(change.agreed.iter().map(|it| {
        t!(
            "{by} agreed to that: {url}",
            "{by} が同意しました: {url}",
            by = super::author(it.by.as_deref()),
            url = it.url
        )
    }));
    if lines.is_empty() {
        lines.push(t!("The terms are the same.", "内容に変更はありません。"));
    }
    lines
}

fn term(term: &Term) -> String {
    let pin = term.evidence_name.as_ref().map(|name| format!(" = {name}")).unwrap_or_default();
    format!("{}: {} [{}{pin}]", term.id, term.text, term.evidence_kind)
}

pub(crate) fn by_worker() -> String {
    t!(
        "The worker has replaced someone else's Contract with its own.",
        "作業者が、他の人の定めた Contract を自分で差し替えています。"
    )
}

pub(crate) fn by_worker_advice() -> String {
    t!(
        "Whoever set the terms reads the changes. To accept them, that person replaces the Contract, and the worker then posts a new Start and Done.",
        "元の Contract を定めた人が変更点を確認してください。認める場合はその人が Contract を差し替え、その後に作業者が Start と Done を投稿し直します。"
    )
}

pub(crate) fn by_worker_warning() -> String {
    t!(
        "You are this task's worker, and someone else set its terms. The gate refuses a Contract that the worker gave itself, so ask that person to post it.",
        "あなたはこのタスクの作業者で、Contract を定めたのは別の人です。作業者が自分で差し替えた Contract はゲートを通過しないため、その人に投稿を依頼してください。"
    )
}
