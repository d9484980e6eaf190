//! What the four drafts share. Each is checked against its Issue before anyone sees it.

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

use clap::Args;
use gtp_core::task::draft::Refusal;
use gtp_core::task::{
    Caution, CheckRun, ConditionId, Content, IssueUrl, MARKER, Record, Text, Verdict, write_carrier,
};
use gtp_term::{Exit, Page, Problem, print_verbatim, t};

use crate::exit::{NO, YES};
use crate::options::AuthorsArg;
use crate::reader::Reader;
use crate::report::{Suggestion, preflight, show_notes};
use crate::words::{authors, refusal, remedy};
use crate::{output_file, slips};

#[derive(Args)]
pub(super) struct Shared {
    /// Write the comment to FILE, which must be new or an earlier draft, in place of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The line that people see above the Record
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    #[command(flatten)]
    authors: AuthorsArg,
}

/// A Record that is filled in and not checked yet.
pub(super) struct Filled {
    pub(super) content: Content,
    /// Holds none of the user's text, since GitHub renders it as Markdown.
    pub(super) summary: String,
    /// What it says that the user did not type, and when to post it.
    pub(super) reminder: Option<String>,
    pub(super) allows_pending: bool,
}

impl Filled {
    pub(super) fn new(content: Content, summary: String) -> Self {
        Self { content, summary, reminder: None, allows_pending: false }
    }
}

impl Shared {
    pub(super) fn open(&self, issue: &str) -> Result<Reader, Problem> {
        Reader::open(issue, &self.authors).map_err(|unknown| unknown.problem)
    }

    pub(super) fn finish(&self, filled: Filled, reader: Option<&Reader>) -> Result<Exit, Problem> {
        let Filled { content, summary, reminder, allows_pending } = filled;
        let body = carrier(self.summary.as_deref().unwrap_or(&summary), content.clone())?;
        let mut page = Page::new();
        let (notes, exit) = match reader {
            Some(reader) => {
                let checked = reader.preflight(&body);
                let pending = checked.cautions.iter().find(|it| matches!(it, Caution::PendingCheck(_)));
                if let Some(pending) = pending.filter(|_| !allows_pending) {
                    let hint = t!(
                        "Run this again when it has finished, or take the risk with --allow-pending.",
                        "チェックの終了後に再実行してください。リスクを承知で進める場合は --allow-pending を付けます。"
                    );
                    Problem::new(remedy::caution(pending).1).hint(hint).report();
                    return Ok(NO);
                }
                let notes = preflight::notes(&checked, &content);
                preflight::explain(&mut page, &checked, reader.issue(), reader.source(), &notes);
                (notes, preflight::exit_of(checked.clearance))
            }
            None => (slips::of(&content, None), YES),
        };
        show_notes(&mut page, notes.into_iter().map(|(_, note)| note));
        if exit == YES {
            if let Some(reminder) = reminder {
                page.text(reminder);
            }
            self.deliver(&body, reader.map(Reader::issue), &mut page)?;
        }
        page.remark();
        Ok(exit)
    }

    fn deliver(&self, body: &str, issue: Option<&IssueUrl>, page: &mut Page) -> Result<(), Problem> {
        let Some(file) = self.output.as_deref().filter(|file| *file != Path::new("-")) else {
            // In a pipe, the next command may be the one that posts it.
            if stdout().is_terminal() {
                page.text(t!(
                    "The comment above is not posted. Paste it on the Issue, or run this again with -o FILE.",
                    "上のコメントはまだ投稿されていません。Issue に貼り付けるか、-o FILE を付けて再実行してください。"
                ));
            }
            return print_verbatim(body);
        };
        show_notes(page, output_file::write(file, body, MARKER)?);
        page.text(t!(
            "The draft is written, and not posted. To post it:",
            "下書きを保存しました。まだ投稿されていません。投稿するには次を実行します:"
        ));
        Suggestion::post(file, issue).show(page);
        Ok(())
    }
}

/// Says why no Record can be filled in. `runs` are the Check Runs of the PR's head.
pub(super) fn refuse(refusals: &[Refusal], verdict: &Verdict, runs: &[CheckRun]) -> Exit {
    refusal::report(refusals, verdict, runs);
    let mut page = Page::new();
    if matches!(refusals, [Refusal::NotNow | Refusal::Unvouched(_)]) {
        Suggestion::next(verdict).inspect(|suggestion| suggestion.show(&mut page));
    }
    show_notes(&mut page, authors::ignored(&verdict.ignored));
    page.remark();
    NO
}

fn carrier(summary: &str, content: Content) -> Result<String, Problem> {
    let id = uuid::Uuid::new_v4().to_string().parse().expect("a new UUID is of version 4");
    Ok(write_carrier(&text("--summary", summary)?, &Record { id, content }))
}

pub(super) fn text(option: &str, typed: &str) -> Result<Text, Problem> {
    typed.trim().parse().map_err(|_| {
        Problem::new(t!(
            "The text of {option} is empty, or holds a line break or another control character.",
            "{option} の値が空か、改行などの制御文字を含んでいます。"
        ))
        .hint(t!("Give one line of text.", "1 行のテキストを指定してください。"))
    })
}

pub(super) fn condition_id(typed: &str) -> Result<ConditionId, Problem> {
    typed.trim().parse().map_err(|_| {
        let example = ConditionId::from_name(typed).map_or("unit_tests".to_owned(), |id| id.to_string());
        Problem::new(t!("\"{typed}\" is not a condition id.", "「{typed}」は条件の id として使えません。"))
            .hint(t!(
                "Put an id of lower-case letters, digits and `_` before the `=`, such as {example}.",
                "`=` の前に、英小文字・数字・`_` からなる id を書いてください（例: {example}）。"
            ))
    })
}
