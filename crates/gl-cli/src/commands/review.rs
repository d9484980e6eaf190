//! `gl review`

use clap::Subcommand;
use gtp_core::idd::Status;
use gtp_core::idd::workflow::integration;
use gtp_core::idd::workflow::review::{self, Capacity, Queue, Review, ReviewedMr};
use gtp_core::idd::workflow::sweep::Cause;
use gtp_gitlab::{Session, Swept};
use gtp_term::{Exit, Page, Tone, quoted, t};
use serde_json::{Value, json};

use super::role::{Mode, Report, WithBody, unless_idle};
use crate::context::Context;
use crate::input::{self, Body};
use crate::report::{self, LABEL};
use crate::words::step::{self, Act};
use crate::words::{Failure, numbers};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Sweep, then show what to review
    Next {
        /// Show this issue, even while its pipeline runs
        #[arg(value_name = "N", value_parser = input::iid)]
        iid: Option<u64>,
        #[command(flatten)]
        mode: Mode,
    },
    /// Finish your issues whose MRs have ended, send back those with feedback, withdraw stale approvals and unblock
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
            Self::Next { iid, mode } => next(context, iid, mode),
            Self::Sweep(mode) => sweep(context, mode),
            Self::Approve { issue, sha, body, mode } => {
                approve(context, issue.iid, sha.as_deref().map(str::trim), body, mode)
            }
            Self::Rework(args) => args.run(context, Act::Rework, review::rework),
            Self::Advise(args) => args.run(context, Act::Advise, review::advise),
        }
    }
}

fn approve(context: &Context, iid: u64, sha: Option<&str>, body: Body, mode: Mode) -> Result<Exit, Failure> {
    let (body, gitlab) = (body.read()?.unwrap_or_default(), context.gitlab()?);
    let mut session = mode.session(&gitlab)?;
    let step = session.step(iid, |facts, iid| review::approve(facts, iid, sha, &body))?;
    let (mut report, mr) =
        (mode.of_step(Act::Approve, &step), session.decide(|facts| review::mr_to_merge(facts, iid))?);
    if session.decide(|facts| review::needs_no_merge(facts, iid))? {
        report.next = vec![step::person_closes(iid, &mr.url)];
    } else {
        report.next.insert(0, step::person_merges(&mr.url));
    }
    report.json["mr"] = json!(mr);
    mode.print(context, &session, report)
}

fn sweep(context: &Context, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let (swept, mut page) = (session.sweep()?, Page::new());
    let mut next = after_sweep(&mut session, &swept)?;
    if session.written().is_empty() {
        page.text(t!("There is nothing to sweep.", "更新が必要なイシューはありません。"));
        next.push(t!(
            "A sweep finishes only the issues that you requested. `gl board` shows everyone's.",
            "sweep で完了にできるのは、自分が依頼したイシューだけです。全体の状況は `gl board` で確認できます。"
        ));
    }
    let json = json!({ "swept": report::swept_json(&swept) });
    mode.print(context, &session, Report { page, json, swept, next })
}

fn after_sweep(session: &mut Session, swept: &Swept) -> Result<Vec<String>, Failure> {
    let done = swept.iter().filter(|(_, status, _)| *status == Status::Done).map(|(iid, ..)| *iid).collect();
    let branches = session.decide(|facts| integration::completed_by(facts, &done))?;
    let of_branch = |branch: &String| {
        t!(
            "Every issue of {branch} is done. {open}",
            "{branch} のイシューがすべて完了しました。{open}",
            open = step::integrate(branch)
        )
    };
    let unmerged = swept.iter().filter(|(.., cause)| *cause == Cause::Closed).map(|(iid, ..)| {
        t!(
            "#{iid} ended with nothing merged, so what depends on it stays blocked. If it is still wanted, run {again}.",
            "#{iid} はマージせずに終了したため、これに依存するイシューは blocked のままです。やり直す場合は {again} を実行してください。",
            again = step::offer_again(*iid)
        )
    });
    Ok(unmerged.chain(branches.iter().map(of_branch)).collect())
}

fn next(context: &Context, only: Option<u64>, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let (swept, queue) = match only {
        Some(iid) => session.review_of(iid)?,
        None => session.review_queue()?,
    };
    let mut page = Page::new();
    page.text(summary(&queue)).tone(Tone::Strong);
    let reviews = Vec::from_iter(queue.reviews.iter().map(|review| of_review(&mut page, review)));
    report::skipped(&mut page, &queue.skipped);
    let mut next = Vec::from_iter(queue.reviews.iter().flat_map(verdicts));
    next.extend(after_sweep(&mut session, &swept)?);
    next.extend(other_turns(&queue));
    let questions = queue.awaiting_clarification.iter().map(|(iid, url)| json!({ "iid": iid, "url": url }));
    let json = json!({
        "reviews": reviews,
        "skipped": queue.skipped,
        "swept": report::swept_json(&swept),
        "awaiting_clarification": Value::from_iter(questions),
    });
    unless_idle(mode.print(context, &session, Report { page, json, swept, next }), queue.reviews.is_empty())
}

fn summary(Queue { reviews, ready, .. }: &Queue) -> String {
    let shown = numbers(&Vec::from_iter(reviews.iter().map(|review| review.iid)));
    match ready {
        0 => t!("There is nothing to review.", "レビュー待ちのイシューはありません。"),
        _ if reviews.is_empty() => t!(
            "There is nothing for this node to review ({ready} in the queue).",
            "このノードがレビューできるイシューはありません（レビュー待ちは全 {ready} 件）。"
        ),
        _ => t!(
            "To review now: {shown} ({ready} in the queue).",
            "今回のレビュー対象は {shown} です（レビュー待ちは全 {ready} 件）。"
        ),
    }
}

fn of_review(page: &mut Page, review: &Review) -> Value {
    let (iid, diff_command) = (review.iid, review.mr.as_ref().map(diff_command));
    page.heading(format!("#{iid} {}", review.title)).line(&review.url);
    if let Some(mr) = &review.mr {
        page.field("MR", LABEL, &mr.url).field(
            &t!("Commit", "コミット"),
            LABEL,
            mr.sha.as_deref().unwrap_or("-"),
        );
        page.field(
            &t!("Pipeline", "CI"),
            LABEL,
            if mr.pipeline == "none" { t!("none", "なし") } else { mr.pipeline.clone() },
        );
    } else {
        page.field("MR", LABEL, t!("none is open", "オープン中の MR はありません")).tone(Tone::Caution);
    }
    if review.is_commit_sent_back {
        page.item(
            "  ",
            t!("This is the very commit that was sent back.", "差し戻したときと同じコミットです。"),
        )
        .tone(Tone::Caution);
    }
    if review.no_changes {
        page.item("  ", t!("It was handed in as needing no changes.", "変更は不要として提出されています。"))
            .tone(Tone::Caution);
    }
    report::texts(page, &review.description, &review.acceptance, &review.notes, review.notes_left_out);
    report::feedback(page, &review.feedback);
    for thread in &review.answered_threads {
        report::thread(
            page.heading(t!("Answered, for a person to resolve", "返信済みのスレッド（人による解決待ち）")),
            thread,
        );
    }
    if let Some(command) = &diff_command {
        page.heading(t!(
            "To see the changes, run this in a clone",
            "差分を表示するコマンド（クローン内で実行）"
        ))
        .line(format!("  {command}"));
    }
    let mut json = json!(review);
    json["diff_command"] = json!(diff_command);
    json
}

/// Only those that would be accepted now.
fn verdicts(review: &Review) -> Vec<String> {
    let iid = review.iid;
    if review.role == Capacity::Advisor {
        return vec![t!(
            "#{iid} is someone else's request. Check the changes against its criteria, and say what you find with `gl review advise {iid} --body TEXT`.",
            "#{iid} はほかの人の依頼です。差分を受け入れ条件と照らし合わせ、結果を `gl review advise {iid} --body TEXT` で伝えてください。"
        )];
    }
    let approval = match review.mr.as_ref().and_then(|mr| mr.sha.as_ref()) {
        Some(sha) if review.can_approve => t!(
            "If the changes meet every criterion: `gl review approve {iid} --sha {sha}`",
            "受け入れ条件をすべて満たしている場合: `gl review approve {iid} --sha {sha}`",
            sha = quoted(sha)
        ),
        Some(_) if !review.feedback.is_empty() => t!(
            "#{iid} cannot be approved while it has feedback.",
            "#{iid} は、フィードバックが残っている間は承認できません。"
        ),
        Some(_) => t!(
            "#{iid} cannot be approved until its pipeline passes.",
            "#{iid} は、パイプラインが成功するまで承認できません。"
        ),
        None => t!("#{iid} has no commit to approve.", "#{iid} には承認できるコミットがありません。"),
    };
    let rework = if review.can_rework {
        t!(
            "To send it back: `gl review rework {iid} --body TEXT`",
            "差し戻す場合: `gl review rework {iid} --body TEXT`"
        )
    } else {
        t!(
            "It cannot be sent back again. If it still falls short, leave it to a person.",
            "差し戻しの回数は上限に達しています。問題が残っている場合は、人の判断を仰いでください。"
        )
    };
    vec![approval, rework]
}

fn other_turns(queue: &Queue) -> Vec<String> {
    let mut turns = Vec::from_iter(queue.awaiting_clarification.iter().map(|(iid, url)| {
        t!(
            "#{iid} has a question for you. Read it at {url} and answer with `gl request clarify {iid} --body TEXT`.",
            "#{iid} に質問が届いています。{url} を確認し、`gl request clarify {iid} --body TEXT` で回答してください。"
        )
    }));
    if !queue.awaiting_merge.is_empty() {
        let issues = numbers(&queue.awaiting_merge);
        turns.push(t!(
            "Approved, for a person to merge: {issues}",
            "承認済みでマージ待ちのイシュー: {issues}"
        ));
    }
    if queue.reviews.is_empty() || !queue.awaiting_merge.is_empty() {
        turns.push(t!(
            "`gl board` shows the MRs to merge, and any proposals to answer.",
            "マージ待ちの MR や回答待ちの提案は `gl board` で確認できます。"
        ));
    }
    turns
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
