//! `gl review approve`

use gtp_core::idd::workflow::review;
use gtp_term::Exit;
use serde_json::json;

use super::words;
use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::input::Body;
use crate::shared::step::WriteMode;
use crate::words::step;

pub(super) fn run(
    context: &Context,
    iid: u64,
    sha: Option<&str>,
    body: Body,
    mode: WriteMode,
) -> Result<Exit, Failure> {
    let (body, gitlab) = (body.read()?.unwrap_or_default(), context.gitlab()?);
    let mut session = mode.session(&gitlab)?;
    let step = session.step(iid, |facts, iid| review::approve(facts, iid, sha, &body))?;
    let (mut report, mr) =
        (mode.of_step(words::approved, &step), session.decide(|facts| review::mr_to_merge(facts, iid))?);
    if session.decide(|facts| review::needs_no_merge(facts, iid))? {
        report.next = vec![words::person_closes(iid, &mr.url)];
    } else {
        report.next.insert(0, step::person_merges(&mr.url));
    }
    report.json["mr"] = json!(mr);
    mode.print(context, &session, report)
}
