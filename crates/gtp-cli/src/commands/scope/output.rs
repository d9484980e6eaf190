//! The local changes beside a Contract's scope, as text and as JSON.

use std::collections::BTreeSet;

use gtp_core::task::{Contract, Posted, State, Verdict};
use gtp_term::{Page, Tone, t};
use serde_json::{Value, json};

use crate::shared::suggestion::{Suggestion, command};
use crate::words::{authors, short, some_of};

pub(super) struct Report<'a> {
    pub(super) verdict: &'a Verdict,
    pub(super) contract: &'a Posted<Contract>,
    pub(super) checked_out: Option<String>,
    pub(super) base: String,
    pub(super) merge_base: String,
    pub(super) changed: BTreeSet<String>,
    pub(super) outside: Vec<String>,
    /// How the command that restores a path starts in this checkout.
    pub(super) restore: String,
    /// Whether the checkout has work that the Done's commit lacks.
    pub(super) makes_done_stale: bool,
}

impl Report<'_> {
    pub(super) fn json(&self) -> Value {
        json!({
            "command": "scope",
            "issue_url": self.verdict.issue.url.to_string(),
            "state": self.verdict.state,
            "contract_url": self.contract.url.to_string(),
            "scope": self.contract.content.scope(),
            "base": self.base,
            "merge_base": self.merge_base,
            "changed": self.changed,
            "outside": self.outside,
            "makes_done_stale": self.makes_done_stale,
            "ignored": self.verdict.ignored,
            "authority": "none",
        })
    }

    pub(super) fn text(&self) -> Page {
        let (mut page, changed, outside) = (Page::new(), self.changed.len(), self.outside.len());
        if outside == 0 {
            page.text(t!(
                "Nothing is outside the scope (changed paths: {changed}).",
                "変更範囲外のパスはありません（変更されたパス: {changed} 件）。"
            ))
            .tone(Tone::Good);
        } else {
            page.text(t!(
                "Outside the scope ({outside} of {changed} changed):",
                "変更範囲外のパス（{changed} 件中 {outside} 件）:"
            ))
            .tone(Tone::Bad);
            for path in &self.outside {
                page.line(format!("  {path}"));
            }
        }
        let (base, at) = (&self.base, short(&self.merge_base));
        page.gap()
            .field(&t!("Scope", "変更範囲"), 9, some_of(self.contract.content.scope()))
            .field("Contract", 9, self.contract.url.to_string())
            .field(
                &t!("Since", "起点"),
                9,
                t!("{at}, the merge base with {base}", "{at}（{base} とのマージベース）"),
            );
        for caution in self.cautions() {
            page.gap().text(caution).tone(Tone::Caution);
        }
        if self.makes_done_stale {
            page.gap().text(t!(
                "The task has a Done, and pushing this work makes it stale. Once the checks of the push pass, replace it:",
                "このタスクには Done があり、この変更を push すると無効になります。push 後のチェックが通ったら、Done を差し替えてください:"
            )).tone(Tone::Caution);
            Suggestion::done(self.verdict, true).show(&mut page);
        }
        if outside > 0 {
            self.remedy(&mut page);
        }
        page
    }

    /// Why a clean result may mean less than it seems to.
    fn cautions(&self) -> impl Iterator<Item = String> {
        let (status, state) =
            (command("status", &self.verdict.issue.url, self.verdict.authors.as_ref()), self.verdict.state);
        let closed = (!matches!(state, State::Ready | State::InProgress)).then(|| {
            t!(
                "The task's state is {state}. Read `{status}` before you push.",
                "タスクの状態は {state} です。push の前に `{status}` を確認してください。"
            )
        });
        let branches = self.verdict.branch.as_ref().zip(self.checked_out.as_ref());
        let elsewhere = branches.filter(|(task, here)| task.as_str() != *here).map(|(task, here)| {
            t!(
                "These are the changes on {here}, but the task's branch is {task}.",
                "確認したのは {here} の変更ですが、タスクのブランチは {task} です。"
            )
        });
        closed
            .into_iter()
            .chain(elsewhere)
            .chain(self.verdict.in_doubt().map(authors::outsider))
            .chain(authors::ignored(&self.verdict.ignored))
    }

    fn remedy(&self, page: &mut Page) {
        let (restore, at) = (&self.restore, short(&self.merge_base));
        page.heading(t!("A PR with these paths halts the task. To put it right:", "このまま PR に含めるとタスクが halt します。対処方法:"))
            .item("- ", t!(
                "Move an untracked file away, or have git ignore it.",
                "未追跡のファイルは、別の場所へ移すか git の無視対象にします。"
            ))
            .item("- ", t!(
                "For any other, keep a copy if you need one, run this at the top of the checkout with its path in place of PATH, and commit:",
                "それ以外は、必要に応じてバックアップを取り、リポジトリのルートで次のコマンドを実行してコミットします（PATH は該当のパスに置き換えます）:"
            ))
            .line(format!("    {restore} --source={at} --staged --worktree -- PATH"))
            .item("- ", t!(
                "If the work needs them, ask whoever set the terms to widen the scope:",
                "作業に必要な変更なら、Contract を定めた人に次のコマンドで範囲を広げてもらいます:"
            ));
        Suggestion::widen(self.verdict, &self.outside).show(page);
    }
}
