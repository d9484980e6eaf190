//! What the four drafts share. Each is checked against its Issue before anyone sees it.

use std::path::{Path, PathBuf};

use clap::Args;
use gtp_core::task::{Caution, Clearance, ConditionId, Content, Record, Text, draft, write_carrier};
use gtp_term::{Exit, Page, Problem, Tone, files, print_verbatim, t};

use crate::exit::{NO, YES};
use crate::options::AuthorsArg;
use crate::reader::Reader;
use crate::report::preflight;
use crate::words::{quoted, remedy};

#[derive(Args)]
pub(super) struct Shared {
    /// Write the comment to FILE in place of stdout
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
    pub(super) notes: Vec<String>,
    pub(super) allows_pending: bool,
}

impl Filled {
    pub(super) fn new(content: Content, summary: String) -> Self {
        Self { content, summary, notes: Vec::new(), allows_pending: false }
    }
}

impl Shared {
    pub(super) fn open(&self, issue: &str) -> Result<Reader, Problem> {
        Reader::open(issue, &self.authors).map_err(|unknown| unknown.problem)
    }

    pub(super) fn finish(&self, filled: Filled, reader: Option<&Reader>) -> Result<Exit, Problem> {
        let Filled { content, summary, mut notes, allows_pending } = filled;
        let body = carrier(self.summary.as_deref().unwrap_or(&summary), content)?;
        let mut page = Page::new();
        if let Some(reader) = reader {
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
            preflight::explain(&mut page, &checked, reader.issue(), reader.source());
            if checked.clearance != Clearance::Passed {
                page.remark();
                return Ok(preflight::exit_of(checked.clearance));
            }
            notes.extend(checked.cautions.iter().map(|caution| remedy::caution(caution).1));
        }
        for note in notes {
            page.item(t!("Note: ", "注意: "), note).tone(Tone::Caution);
        }
        match self.output.as_deref().filter(|file| *file != Path::new("-")) {
            Some(file) => {
                files::write(file, body)?;
                let issue = reader.map_or("ISSUE".to_owned(), |reader| quoted(reader.issue()));
                page.text(t!(
                    "It is written, and not posted. To post it:",
                    "書き出しました。未投稿です。投稿するには:"
                ));
                page.line(format!("  gh issue comment {issue} --body-file {}", quoted(&file.display())));
            }
            None => print_verbatim(&body)?,
        }
        page.remark();
        Ok(YES)
    }
}

fn carrier(summary: &str, content: Content) -> Result<String, Problem> {
    let id = uuid::Uuid::new_v4().to_string().parse().expect("a new UUID is of version 4");
    let body =
        write_carrier(&text("--summary", &draft::inert_summary(summary.trim()))?, &Record { id, content });
    Ok(body.expect("an inert summary is none of a Carrier's fixed lines"))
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
