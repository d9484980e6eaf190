//! Which GitLab project the checkout's `origin` is. The token follows, so a mirror or a gateway must not be taken.

use gtp_core::{Remote, WebRoot};
use gtp_term::{Problem, t};

use super::clone_record;
use crate::words::GL;

/// `server` is the GitLab that the configuration names, if it names one.
pub(super) fn project(server: Option<&WebRoot>) -> Result<Option<Remote>, Problem> {
    let own = own()?;
    if let ([written, contacted], None) = (&own[..], server) {
        return Err(unclear(written, contacted));
    }
    let host = server.map_or("gitlab.com", WebRoot::host);
    Ok(clone_record::origins()?.find(|remote| remote.host() == host).or(own.into_iter().next()))
}

/// Where a file that came with the clone may send the user's token. An http(s) `origin` names its server itself.
pub(super) fn trusted() -> impl Iterator<Item = Remote> {
    let own = own().unwrap_or_default();
    let count = if own.first().is_some_and(Remote::is_http) { 1 } else { 2 };
    own.into_iter().take(count)
}

/// The best of what `origin` may stand for, unless that is on GitHub. If `insteadOf` leads to http(s) on
/// another host, that one follows: it may be a mirror, or where the GitLab really is.
fn own() -> Result<Vec<Remote>, Problem> {
    let mut found = clone_record::origins()?;
    let Some(best) = found.next().filter(|best| !best.is_github()) else { return Ok(Vec::new()) };
    let web = found.find(|other| other.is_http() && !other.is_github() && other.host() != best.host());
    Ok([best].into_iter().chain(web).collect())
}

fn unclear(written: &Remote, contacted: &Remote) -> Problem {
    let (host, other) = (written.host(), contacted.web_origin());
    Problem::new(t!(
        "`origin` is on {host}, but git's `insteadOf` sends it to {other}. Either could be your GitLab, so no token was sent.",
        "`origin` は {host} を指していますが、git の `insteadOf` により {other} に置き換えられています。どちらが GitLab か判断できないため、トークンは送っていません。"
    ))
    .hint(t!(
        "Name your GitLab in GITLAB_BASE_URL, or save the project's URL with `{GL} configure`.",
        "GITLAB_BASE_URL に GitLab を指定するか、プロジェクトの URL を `{GL} configure` で保存してください。"
    ))
}
