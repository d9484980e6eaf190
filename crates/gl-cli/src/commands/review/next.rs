//! `gl review next`

use gtp_core::idd::workflow::review::{Capacity, Queue, Review};
use gtp_term::{Exit, Page, Tone, quoted, t};
use serde_json::{Value, json};

use super::output::{of_review, swept_json};
use super::sweep::after_sweep;
use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::sections;
use crate::shared::step::{Report, WriteMode, unless_idle};
use crate::words::{GL, numbers};

pub(super) fn run(context: &Context, only: Option<u64>, mode: WriteMode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let (swept, queue) = match only {
        Some(iid) => session.review_of(iid)?,
        None => session.review_queue()?,
    };
    let mut page = Page::new();
    page.text(summary(&queue)).tone(Tone::Strong);
    let reviews = Vec::from_iter(queue.reviews.iter().map(|review| of_review(&mut page, review)));
    sections::skipped(&mut page, &queue.skipped);
    let mut next = Vec::from_iter(queue.reviews.iter().flat_map(verdicts));
    next.extend(after_sweep(&mut session, &swept)?);
    next.extend(other_turns(&queue));
    let questions = queue.awaiting_clarification.iter().map(|(iid, url)| json!({ "iid": iid, "url": url }));
    let json = json!({
        "reviews": reviews,
        "skipped": queue.skipped,
        "swept": swept_json(&swept),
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

/// The commands that give a verdict. Only those that would be accepted now are advised.
fn verdicts(review: &Review) -> Vec<String> {
    let iid = review.iid;
    if review.role == Capacity::Advisor {
        return vec![t!(
            "#{iid} is someone else's request. Check the changes against its criteria, and say what you find with `{GL} review advise {iid} --body TEXT`.",
            "#{iid} はほかの人の依頼です。差分を受け入れ条件と照らし合わせ、結果を `{GL} review advise {iid} --body TEXT` で伝えてください。"
        )];
    }
    let approval = match review.mr.as_ref().and_then(|mr| mr.sha.as_ref()) {
        Some(sha) if review.can_approve => t!(
            "If the changes meet every criterion: `{GL} review approve {iid} --sha {sha}`",
            "受け入れ条件をすべて満たしている場合: `{GL} review approve {iid} --sha {sha}`",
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
            "To send it back: `{GL} review rework {iid} --body TEXT`",
            "差し戻す場合: `{GL} review rework {iid} --body TEXT`"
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
            "#{iid} has a question for you. Read it at {url} and answer with `{GL} request clarify {iid} --body TEXT`.",
            "#{iid} に質問が届いています。{url} を確認し、`{GL} request clarify {iid} --body TEXT` で回答してください。"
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
            "`{GL} board` shows the MRs to merge, and any proposals to answer.",
            "マージ待ちの MR や回答待ちの提案は `{GL} board` で確認できます。"
        ));
    }
    turns
}
