//! `gl request integrate`

use gtp_core::idd::workflow::integration::Integration;
use gtp_term::{Exit, Page, Tone, t};
use serde_json::json;

use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::step::{Report, WriteMode};
use crate::words;
use crate::words::step::person_merges;

pub(super) fn run(context: &Context, branch: &str, mode: WriteMode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let Integration { target_branch, issues, unmerged, mr, is_merged, .. } = session.integrate(branch)?;
    let mut page = Page::new();
    let (mut next, issues_in) = (Vec::new(), words::numbers(&issues));
    page.text(t!(
        "The final MR of {branch}, into {target_branch}",
        "{branch} から {target_branch} への最終 MR"
    ))
    .tone(Tone::Strong);
    page.text(t!("Issues: {issues_in}", "対象のイシュー: {issues_in}"));
    match &mr {
        Some(mr) if is_merged => {
            page.text(t!("It has been merged: {url}", "マージ済みです: {url}", url = mr.url));
        }
        mr => next.extend(mr.as_ref().map(|mr| person_merges(&mr.url))),
    }
    if !unmerged.is_empty() {
        let unmerged = words::numbers(&unmerged);
        page.text(t!("Ended with nothing merged: {unmerged}", "マージせずに終了したイシュー: {unmerged}"))
            .tone(Tone::Caution);
    }
    let json = json!({ "branch": branch, "target_branch": target_branch, "issues": issues, "unmerged": unmerged, "mr": mr });
    mode.print(context, &session, Report { page, json, next, ..Report::default() })
}
