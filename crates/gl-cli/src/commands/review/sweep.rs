//! `gl review sweep`

use gtp_core::idd::Status;
use gtp_core::idd::workflow::integration;
use gtp_core::idd::workflow::sweep::Cause;
use gtp_gitlab::{Session, Swept};
use gtp_term::{Exit, Page, t};
use serde_json::json;

use super::output::swept_json;
use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::step::{Report, WriteMode};
use crate::words::{GL, step};

pub(super) fn run(context: &Context, mode: WriteMode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let (swept, mut page) = (session.sweep()?, Page::new());
    let mut next = after_sweep(&mut session, &swept)?;
    if session.written().is_empty() {
        page.text(t!("There is nothing to sweep.", "更新が必要なイシューはありません。"));
        next.push(t!(
            "A sweep finishes only the issues that you requested. `{GL} board` shows everyone's.",
            "sweep で完了にできるのは、自分が依頼したイシューだけです。全体の状況は `{GL} board` で確認できます。"
        ));
    }
    let json = json!({ "swept": swept_json(&swept) });
    mode.print(context, &session, Report { page, json, swept, next })
}

pub(super) fn after_sweep(session: &mut Session, swept: &Swept) -> Result<Vec<String>, Failure> {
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
