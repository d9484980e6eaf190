//! The options that the four drafts share, and the text that users type into them.

use std::path::PathBuf;

use clap::Args;
use gtp_core::task::{CommentUrl, ConditionId, IssueUrl, PastedUrl, Text, Version};
use gtp_term::{Problem, t, variable};

use crate::shared::options::AuthorsArg;

#[derive(Args)]
pub(super) struct Shared {
    /// Post the comment on the Issue, and print the state that follows
    #[arg(long, conflicts_with = "output", requires = "issue")]
    pub(super) post: bool,
    /// Write the comment to FILE, which must be new or an earlier draft, in place of stdout
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// The line that people see above the Record
    #[arg(long, value_name = "TEXT")]
    pub(super) summary: Option<String>,
    /// 1.2 can adopt an open PR, follow a merge and cite a commit status [default: GTP_PROTOCOL, else 1.0
    /// until the task has a 1.2 Record]
    #[arg(long, value_name = "VERSION")]
    protocol: Option<String>,
    #[command(flatten)]
    pub(super) authors: AuthorsArg,
}

impl Shared {
    /// The variable is only a default, but the option says what must be written.
    pub(super) fn allow_replacing(&self, replace: &Replace) -> Result<(), Problem> {
        if replace.replace && self.protocol.is_some() && self.protocol()? == Version::V1_0 {
            return Err(Problem::new(t!(
                "A 1.0 Record cannot replace anything.",
                "1.0 の Record では差し替えができません。"
            ))
            .hint(t!(
                "Leave out --protocol or --replace.",
                "--protocol か --replace のどちらかを外してください。"
            )));
        }
        Ok(())
    }

    /// The version that was asked for.
    pub(super) fn protocol(&self) -> Result<Version, Problem> {
        let Some(typed) = self.protocol.clone().or_else(|| variable("GTP_PROTOCOL")) else {
            return Ok(Version::V1_0);
        };
        typed.trim().parse().map_err(|_| {
            Problem::new(t!(
                "There is no GTP version \"{typed}\".",
                "GTP にバージョン「{typed}」はありません。"
            ))
            .hint(t!(
                "Give --protocol (or GTP_PROTOCOL) 1.0 or 1.2.",
                "--protocol（または GTP_PROTOCOL）には 1.0 か 1.2 を指定してください。"
            ))
        })
    }
}

#[derive(Args, Default)]
pub(super) struct Replace {
    /// Replace the standing Records of this type and of later ones, and your own broken Carriers (GTP 1.2).
    /// What you do not give is kept
    #[arg(long, requires = "issue")]
    pub(super) replace: bool,
    /// Replace this comment too, such as someone else's broken Carrier (repeats)
    #[arg(long, value_name = "URL", requires = "replace")]
    also_replace: Vec<String>,
}

impl Replace {
    pub(super) fn also(&self, issue: &IssueUrl) -> Result<Vec<CommentUrl>, Problem> {
        let one = |typed: &String| {
            match PastedUrl::on(typed, &issue.repo.host()) {
            Some(PastedUrl::Issue(on, Some(id))) if on.number == issue.number => Ok(issue.comment(id)),
            _ => Err(Problem::new(t!(
                "\"{typed}\" is not the URL of a comment on {issue}.",
                "「{typed}」は {issue} のコメントの URL ではありません。"
            ))
            .hint(t!(
                "Give --also-replace a URL that ends in #issuecomment-ID, as `gtp status` prints it.",
                "--also-replace には、`gtp status` に表示される #issuecomment-ID で終わる URL を指定してください。"
            ))),
        }
        };
        self.also_replace.iter().map(one).collect()
    }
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
