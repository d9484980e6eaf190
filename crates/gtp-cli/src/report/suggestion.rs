//! Commands to paste. Each works as it stands, or says which of its words must be filled in.

use std::path::Path;

use gtp_core::task::{
    Authors, Cause, Diagnostic, EvidenceKind, IssueUrl, NextAction, Outlook, Posters, Verdict,
};
use gtp_term::{Page, quoted, t};

use crate::git;
use crate::words::state;

pub(crate) struct Suggestion {
    line: String,
    /// The words to replace, and what each stands for.
    blanks: Vec<(&'static str, String)>,
}

/// `gtp WORDS TARGET`, heeding the same authors as the run that suggests it.
pub(crate) fn command(words: &str, target: &impl ToString, authors: Option<&Authors>) -> String {
    // A comma needs no quotes, and a list reads better without them.
    let logins = authors.map(|authors| Vec::from_iter(authors.logins().map(|it| quoted(&it))).join(","));
    let option = logins.map(|logins| format!(" --authors {logins}")).unwrap_or_default();
    format!("gtp {words} {}{option}", quoted(target))
}

impl Suggestion {
    /// The command for [`state::next_step`], if it has one.
    pub(crate) fn next(verdict: &Verdict) -> Option<Self> {
        let issue = &verdict.issue.url;
        if let Some(posters) = verdict.in_doubt() {
            return Some(Self::without_outsiders(issue, posters));
        }
        if state::is_hidden(verdict) {
            let own =
                verdict.ignored.iter().filter(|it| !it.is_by_outsider).filter_map(|it| it.author.as_deref());
            let wider = verdict.authors.iter().flat_map(Authors::logins).chain(own).collect();
            return Some(Self::new(command("status", issue, Some(&wider))));
        }
        let gtp = |words: &str, issue| Self::new(command(words, issue, verdict.authors.as_ref()));
        let draft = |kind| gtp(&format!("draft {kind}"), issue);
        let is_out_of_scope =
            matches!(verdict.diagnostics.first().map(Diagnostic::cause), Some(Cause::OutOfScope { .. }));
        let (kind, suggestion) = match (verdict.next_action(), verdict.outlook()) {
            (NextAction::PostContract, _) => ("contract", draft("contract").with_terms()),
            (NextAction::PostStart, _) => ("start", draft("start").with_branch(verdict)),
            (NextAction::PostDone, _) if !state::is_closed(verdict) => {
                ("done", draft("done").with_evidence(verdict))
            }
            (NextAction::ContinueWork, _) => return Some(gtp("scope", issue)),
            (NextAction::NoneStopped, _) => return Some(gtp("status", state::successor(verdict)?)),
            (_, Some(Outlook::Recoverable)) if is_out_of_scope => return Some(gtp("scope", issue)),
            (_, Some(Outlook::Recoverable | Outlook::StopOnly)) => {
                let meaning = t!(
                    "the number of the new Issue that the Stop is to name",
                    "Stop の引き継ぎ先にする新しい Issue の番号"
                );
                ("stop", draft("stop").with("--successor NUMBER").blank("NUMBER", meaning))
            }
            _ => return None,
        };
        let name = format!("gtp-{kind}-{}.md", issue.number);
        Some(suggestion.with(&format!("-o {}", quoted(&git::private_path(&name).unwrap_or(name)))))
    }

    /// The command that posts a draft.
    pub(crate) fn post(file: &Path, issue: Option<&IssueUrl>) -> Self {
        let on =
            |issue| Self::new(format!("gh issue comment {issue} --body-file {}", quoted(&file.display())));
        match issue {
            Some(issue) => on(quoted(issue)),
            None => on("ISSUE".to_owned())
                .blank("ISSUE", t!("the Issue's number or URL", "Issue の番号または URL")),
        }
    }

    pub(crate) fn show(&self, page: &mut Page) {
        page.line(format!("    {}", self.line));
        if !self.blanks.is_empty() {
            page.item("  ", t!("In that command, replace:", "コマンド中の次の部分は書き換えてください:"));
        }
        let width = self.blanks.iter().map(|(word, _)| word.len()).max().unwrap_or(0);
        for (word, meaning) in &self.blanks {
            page.item(format!("    {word:width$}  "), meaning);
        }
    }

    fn new(line: String) -> Self {
        Self { line, blanks: Vec::new() }
    }

    fn with(self, words: &str) -> Self {
        Self { line: format!("{} {words}", self.line), ..self }
    }

    fn blank(mut self, word: &'static str, meaning: String) -> Self {
        if self.blanks.iter().all(|(known, _)| *known != word) {
            self.blanks.push((word, meaning));
        }
        self
    }

    fn without_outsiders(issue: &IssueUrl, posters: &Posters) -> Self {
        if posters.insiders.logins().next().is_some() {
            return Self::new(command("status", issue, Some(&posters.insiders)));
        }
        let meaning =
            t!("the logins that you trust, with commas", "信頼する投稿者のログイン名（カンマ区切り）");
        Self::new(command("status", issue, None)).with("--authors LOGINS").blank("LOGINS", meaning)
    }

    fn with_terms(self) -> Self {
        self.with("--goal 'GOAL' --scope PATH --check ID='TEXT'")
            .blank("GOAL", t!("what the task is for", "タスクの目的"))
            .blank("PATH", t!(
                "a file that may change, or a directory with a final /. Repeat --scope for more",
                "変更してよいファイル、またはディレクトリ（末尾に /）。複数ある場合は --scope を繰り返します"
            ))
            .blank("ID", t!("a short name for a done condition, such as tests", "完了条件の短い名前（例: tests）"))
            .blank("TEXT", t!(
                "what a CI check must show. If a file is to show it, use --artifact in place of --check",
                "CI のチェックで確認する内容。ファイルで確認する条件には、--check の代わりに --artifact を使います"
            ))
    }

    fn with_branch(self, verdict: &Verdict) -> Self {
        if git::current_branch().is_some_and(|branch| branch != verdict.repository.default_branch) {
            return self;
        }
        self.with("--branch BRANCH")
            .blank("BRANCH", t!("the new branch, once it is pushed", "push した新しいブランチの名前"))
    }

    fn with_evidence(self, verdict: &Verdict) -> Self {
        let conditions = verdict.contract.iter().flat_map(|it| it.content.done_conditions.iter());
        conditions.fold(self, |suggestion, (id, condition)| {
            let (word, meaning) = match condition.evidence_kind {
                EvidenceKind::Check => ("CHECK_NAME", t!(
                    "the name of the CI check that shows the condition. Leave it as it is to have the checks listed",
                    "条件を確認する CI のチェック名。そのまま実行すると候補が表示されます"
                )),
                EvidenceKind::Artifact => ("PATH", t!(
                    "the file that shows the condition, from the repository's root",
                    "条件の根拠となるファイル（リポジトリのルートからの相対パス）"
                )),
            };
            suggestion.with(&format!("--evidence {id}={word}")).blank(word, meaning)
        })
    }
}
