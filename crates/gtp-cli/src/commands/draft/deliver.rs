//! Where a checked draft goes: to stdout, to a file, or onto its Issue.

use std::io::{IsTerminal, stdout};
use std::path::Path;

use gtp_core::task::draft::Replacement;
use gtp_core::task::{CommentUrl, FailureKind, IssueUrl, MARKER, RecordType, State, Verdict};
use gtp_github::{WriteError, Writer};
use gtp_term::{Exit, Page, Problem, Tone, print_verbatim, t};

use super::options::Shared;
use crate::exit::{NO, YES};
use crate::shared::notes::show_notes;
use crate::shared::reader::Reader;
use crate::shared::suggestion::{Suggestion, command};
use crate::shared::{output_file, standing};
use crate::words;
use crate::words::{changes, no_state};

pub(super) fn say_what_changes(
    page: &mut Page,
    replacement: &Replacement,
    projected: &Verdict,
    login: Option<&str>,
) {
    if !replacement.in_the_way.is_empty() {
        page.text(t!("It replaces:", "次のコメントを差し替えます:"));
    }
    for replaced in &replacement.in_the_way {
        let kind = replaced.record_type.map_or("?", |it| it.code());
        page.line(format!("  {kind:8}  {}", replaced.url));
    }
    let is_new = |url: &CommentUrl| replacement.in_the_way.iter().any(|it| it.url.id == url.id);
    for change in projected.contract_changes.iter().filter(|change| is_new(&change.replaced)) {
        page.text(t!("Compared with {url}:", "{url} からの変更点:", url = change.replaced));
        for difference in changes::differences(change) {
            page.item("  - ", difference);
        }
    }
    // Terms that are kept become the user's own, whoever brought them in.
    let history = projected.contract_changes.iter().rev().skip_while(|change| is_new(&change.replaced));
    let by_others = history.take_while(|change| change.author.as_deref() != login);
    for change in by_others
        .filter(|_| replacement.in_the_way.iter().any(|it| it.record_type == Some(RecordType::Contract)))
    {
        page.text(t!(
            "It builds on this change: {change}",
            "次の変更を引き継ぎます: {change}",
            change = changes::headline(change)
        ))
        .tone(Tone::Caution);
        for difference in changes::differences(change) {
            page.item("  - ", difference);
        }
    }
}

/// `page` has what is to be said on stderr so far.
pub(super) fn hand_over(
    shared: &Shared,
    body: &str,
    issue: Option<&IssueUrl>,
    mut page: Page,
) -> Result<Exit, Problem> {
    if let Some(file) = shared.output.as_deref().filter(|file| *file != Path::new("-")) {
        show_notes(&mut page, output_file::write(file, body, MARKER)?);
        page.text(t!(
            "The draft is written, and not posted. To post it:",
            "下書きを保存しました。まだ投稿されていません。投稿するには次を実行します:"
        ));
        Suggestion::post(file, issue).show(&mut page);
    } else {
        // In a pipe, the next command may be the one that posts it.
        if stdout().is_terminal() {
            page.text(t!(
                "The comment above is not posted. Paste it on the Issue, or run this again with --post.",
                "上のコメントはまだ投稿されていません。Issue に貼り付けるか、--post を付けて再実行してください。"
            ));
        }
        print_verbatim(body)?;
    }
    page.remark();
    Ok(YES)
}

pub(super) fn post(writer: &Writer, reader: &Reader, issue: &IssueUrl, body: &str) -> Result<Exit, Problem> {
    let url = writer.post_comment(issue, body).map_err(|error| not_posted(issue, &error))?;
    let mut page = Page::new();
    page.line(t!("Posted: {url}", "投稿しました: {url}")).tone(Tone::Good);
    page.print()?;
    let verdict = reader.verdict().map_err(|unread| {
        Problem::new(t!(
            "The Record is posted, but the state after it could not be read: {why}",
            "Record は投稿されましたが、投稿後の状態を読み取れませんでした: {why}",
            why = unread.message
        ))
        .hint(t!(
            "Run `{status}`.",
            "`{status}` を実行してください。",
            status = command("status", issue, None)
        ))
    })?;
    standing::in_brief(&verdict).print()?;
    // Someone else's Record may have landed between the check and the post.
    Ok(if verdict.state == State::Halt { NO } else { YES })
}

pub(super) fn posted_already(
    url: &CommentUrl,
    author: Option<&str>,
    verdict: &Verdict,
) -> Result<Exit, Problem> {
    let mut page = Page::new();
    page.line(t!(
        "Posted already: {url} (by {by})",
        "投稿済みです: {url}（投稿者 {by}）",
        by = words::author(author)
    ))
    .tone(Tone::Good);
    page.print()?;
    standing::in_brief(verdict).print().map(|()| YES)
}

fn not_posted(issue: &IssueUrl, error: &WriteError) -> Problem {
    let WriteError::Refused(failure) = error else {
        return Problem::new(t!(
            "GitHub did not confirm the post ({error}), and the Record was not found on {issue} afterwards.",
            "GitHub から投稿の確認が得られず（{error}）、その後 {issue} にも Record は見つかりませんでした。"
        ))
        .hint(t!(
            "Run the same command again. It never adds a second Record.",
            "同じコマンドを再実行してください。Record が二重になることはありません。"
        ));
    };
    let hint = match failure.kind {
        FailureKind::Unauthorized | FailureKind::RateLimited => no_state::failed("", failure, true).hint,
        _ => None,
    };
    Problem::new(t!(
        "GitHub refused the post, so nothing is posted ({failure}).",
        "GitHub が投稿を拒否したため、何も投稿されていません（{failure}）。"
    ))
    .hint(hint.unwrap_or_else(|| {
        t!(
            "The token must be allowed to write Issues, and the Issue must not be locked. Without --post, the comment is printed for you to paste.",
            "トークンに Issues の書き込み権限があり、Issue がロックされていないことを確認してください。--post を外すと、貼り付け用のコメントが表示されます。"
        )
    }))
}
