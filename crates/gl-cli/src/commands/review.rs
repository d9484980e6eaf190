//! `gl review`

use clap::Subcommand;
use gtp_core::idd::workflow::review::{self, Capacity, Review, ReviewedMr};
use gtp_term::{Exit, Page, Tone, quoted, t};
use serde_json::{Value, json};

use super::role::{Mode, WithBody, unless_idle};
use crate::context::Context;
use crate::input::Body;
use crate::report::{self, LABEL};
use crate::words::Failure;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Sweep, then show what to review
    Next(Mode),
    /// Finish your issues whose MRs have ended, withdraw stale approvals, unblock and remove dead locks
    Sweep(Mode),
    /// Approve the work on your own request, and ask a person to merge
    Approve {
        #[command(flatten)]
        issue: super::Issue,
        /// The commit that you reviewed. It refuses if the MR is at another
        #[arg(long)]
        sha: Option<String>,
        #[command(flatten)]
        body: Body,
        #[command(flatten)]
        mode: Mode,
    },
    /// Send the work on your own request back
    Rework(WithBody),
    /// Leave advice on someone else's request, and change nothing
    Advise(WithBody),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Next(mode) => next(context, mode),
            Self::Sweep(mode) => sweep(context, mode),
            Self::Approve { issue, sha, body, mode } => {
                let (body, sha) = (body.read()?.unwrap_or_default(), sha.as_deref().map(str::trim));
                mode.run_step(context, issue.iid, |facts, iid| review::approve(facts, iid, sha, &body))
            }
            Self::Rework(args) => args.run(context, review::rework),
            Self::Advise(args) => args.run(context, review::advise),
        }
    }
}

fn sweep(context: &Context, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let (swept, mut page) = (session.sweep()?, Page::new());
    if session.written().is_empty() {
        page.text(t!("There is nothing to sweep.", "整理するものはありません。"));
    }
    mode.print(context, &session, page, json!({ "swept": report::swept_json(&swept) }))
}

fn next(context: &Context, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let ((swept, queue), mut page) = (session.review_queue()?, Page::new());
    if queue.reviews.is_empty() {
        page.text(t!("There is nothing to review.", "レビューするものはありません。"));
    }
    let reviews = Vec::from_iter(queue.reviews.iter().map(|review| of_review(&mut page, review)));
    if !queue.awaiting_clarification.is_empty() {
        page.heading(t!("Questions for you (gl request clarify)", "あなたへの質問（gl request clarify）"));
    }
    let mut questions = Vec::new();
    for (iid, url) in &queue.awaiting_clarification {
        page.line(format!("  #{iid} {url}"));
        questions.push(json!({ "iid": iid, "url": url }));
    }
    report::skipped(&mut page, &queue.skipped);
    let json = json!({
        "reviews": reviews,
        "skipped": queue.skipped,
        "swept": report::swept_json(&swept),
        "awaiting_clarification": questions,
    });
    unless_idle(mode.print(context, &session, page, json), queue.reviews.is_empty())
}

fn of_review(page: &mut Page, review: &Review) -> Value {
    let (iid, diff_command) = (review.iid, review.mr.as_ref().map(diff_command));
    page.heading(format!("#{iid} {}", review.title)).line(&review.url);
    if let Some(mr) = &review.mr {
        page.field("MR", LABEL, &mr.url).field(&t!("Head", "先頭"), LABEL, mr.sha.as_deref().unwrap_or("-"));
        page.field(&t!("Pipeline", "CI"), LABEL, &mr.pipeline);
    } else {
        page.field("MR", LABEL, t!("none is open", "開いている MR なし")).tone(Tone::Caution);
    }
    report::quotation(page.heading(t!("Description", "説明")), &review.description);
    if let Some(command) = &diff_command {
        page.heading(t!("The changes, in a clone", "変更の確認（クローン内で実行）"))
            .line(format!("  {command}"));
    }
    page.heading(t!("Then", "判断したら"));
    match (review.role, review.mr.as_ref().and_then(|mr| mr.sha.as_ref())) {
        (Capacity::Advisor, _) => page.line(format!("  gl review advise {iid} --body TEXT")),
        (Capacity::Requester, sha) => {
            if let Some(sha) = sha {
                page.line(format!("  gl review approve {iid} --sha {}", quoted(sha)));
            }
            page.line(format!("  gl review rework {iid} --body TEXT"))
        }
    };
    let mut json = json!(review);
    json["diff_command"] = json!(diff_command);
    json
}

/// Full refs, so that no branch name can be taken for an option, and a single-branch clone gets both.
fn diff_command(mr: &ReviewedMr) -> String {
    let [target, source] =
        [&mr.target_branch, &mr.source_branch].map(|name| format!("refs/remotes/origin/{name}"));
    let fetch = |name, to| quoted(&format!("+refs/heads/{name}:{to}"));
    let (of_target, of_source) = (fetch(&mr.target_branch, &target), fetch(&mr.source_branch, &source));
    format!(
        "git fetch origin {of_target} {of_source} && git diff {}",
        quoted(&format!("{target}...{source}"))
    )
}
