//! What an agent's brief needs and no verdict reads: prose, the output of checks, and their names.

use std::collections::BTreeMap;

use gtp_core::Time;
use gtp_core::run::github::{Lines, Place, Said, Talk};
use gtp_core::task::{
    Check, CheckRun, CommitStatus, Conclusion, PullRequest, Query, ReadFailure, RepoName, Repository, Sha,
    Verdict,
};
use gtp_http::{Error, fan_out, join};
use serde::Deserialize;

use crate::endpoints::{failure, repo_path};
use crate::{GitHub, paging, shapes};

const LOG_BYTES: usize = 8 << 10;
const RECENT_PULLS: usize = 3;

#[derive(Deserialize)]
pub(crate) struct Prose {
    id: u64,
    /// Only of an Issue.
    #[serde(default)]
    title: String,
    body: Option<String>,
    /// A pending review has none.
    #[serde(alias = "submitted_at")]
    created_at: Option<Time>,
    updated_at: Option<Time>,
    user: Option<shapes::User>,
    author_association: Option<String>,
    path: Option<String>,
    line: Option<u64>,
    original_line: Option<u64>,
    start_line: Option<u64>,
    original_start_line: Option<u64>,
    side: Option<String>,
    diff_hunk: Option<String>,
    in_reply_to_id: Option<u64>,
    pull_request_review_id: Option<u64>,
    pub(crate) url: Option<String>,
    pub(crate) pull_request: Option<serde::de::IgnoredAny>,
}

impl Prose {
    pub(crate) fn said(self, place: &Place) -> Option<Said> {
        let thread = Place::Thread(self.in_reply_to_id.unwrap_or(self.id));
        let place = if self.path.is_some() { thread } else { place.clone() };
        let mut said = Said::new(place, self.id, self.created_at?, &self.body.unwrap_or_default());
        // Once a push has changed its lines, it has only the original ones.
        let (start, end) = match self.line {
            Some(_) => (self.start_line, self.line),
            None => (self.original_start_line, self.original_line),
        };
        let (is_old, hunk) = (self.side.as_deref() == Some("LEFT"), self.diff_hunk.unwrap_or_default());
        said.lines = self.path.map(|path| Lines { path, start, end, is_old, hunk });
        said.is_by_bot = self.user.as_ref().is_some_and(shapes::User::is_bot);
        (said.author, said.association) = (self.user.map(|user| user.login), self.author_association);
        said.updated_at = self.updated_at;
        Some(said)
    }

    /// An Issue's title and description, and who opened it when.
    pub(crate) fn opening(mut self) -> Option<([String; 2], Said)> {
        Some(([self.title.clone(), self.body.take().unwrap_or_default()], self.said(&Place::Issue)?))
    }
}

impl GitHub {
    /// The Issue's description, and what was said on it and on the task's PR and those of its earlier tries.
    pub fn talk(&self, verdict: &Verdict) -> Result<Talk, ReadFailure> {
        let base = repo_path(&verdict.repository.name);
        let issue = format!("{base}/issues/{}", verdict.issue.url.number);
        let of_pull = |number: u64| {
            [
                (format!("{base}/issues/{number}/comments"), Place::Pull),
                (format!("{base}/pulls/{number}/reviews"), Place::Review),
                (format!("{base}/pulls/{number}/comments"), Place::Pull),
            ]
        };
        let mut lists = vec![(format!("{issue}/comments"), Place::Issue)];
        lists.extend(verdict.work_pull.iter().flat_map(|pull| of_pull(pull.number)));
        let current = lists.len();
        lists.extend(Talk::earlier_tries(verdict).iter().copied().flat_map(of_pull));
        let read = |(path, place): &(String, Place)| {
            let said = |it: Prose| Some(((it.id, it.pull_request_review_id), it.said(place)?));
            let said = |page: Vec<Prose>| Ok(Vec::from_iter(page.into_iter().filter_map(said)));
            paging::read::<_, ((u64, Option<u64>), Said)>(path, None, |target| {
                self.get(target)?.try_map(said)
            })
        };
        let (issue, said) = join(|| self.get::<Prose>(&issue), || fan_out(&lists, read));
        let opening = issue.map_err(failure)?.body.opening();
        let ([title, description], opening) =
            opening.ok_or_else(|| failure(Error::Malformed("the Issue has no `created_at`".into())))?;
        let said = said.into_iter().collect::<Result<Vec<_>, _>>().map_err(failure)?;
        let reviews =
            lists.iter().zip(&said).filter(|((_, place), _)| *place == Place::Review).flat_map(|it| it.1);
        let submitted = BTreeMap::from_iter(reviews.map(|((id, _), review)| (*id, review.at)));
        let current = said[..current].iter().map(Vec::len).sum();
        let mut all = Vec::from_iter(said.into_iter().flatten().map(|((_, review), mut said)| {
            // A line comment's own time is when it was drafted.
            said.at = review.and_then(|id| submitted.get(&id)).map_or(said.at, |at| said.at.max(*at));
            said
        }));
        all.push(opening);
        self.identify(verdict, &mut all)?;
        let opening = all.pop().expect("it was just pushed");
        let (closed, authors) = (all.split_off(current), verdict.authors.as_ref());
        Ok(Talk::new([&title, &description], opening, all, authors).after(closed, authors))
    }

    pub(crate) fn identify(&self, verdict: &Verdict, all: &mut [Said]) -> Result<(), ReadFailure> {
        let ask = |query: &Query| match self.read(&verdict.repository.name, query) {
            Err(failure) if failure.is_refusal() => Ok(None),
            answer => answer.map(Some),
        };
        Said::identify(all, verdict.authors.as_ref(), |queries| fan_out(queries, ask).into_iter().collect())
    }

    /// What a Check Run reports, and its log up to the failure if it is a job of Actions. Whatever cannot be
    /// read is left out: a log expires, and needs a permission of its own.
    pub fn check_output(&self, repo: &RepoName, run: u64) -> String {
        let base = repo_path(repo);
        let (report, log) = join(
            || self.get::<serde_json::Value>(&format!("{base}/check-runs/{run}")),
            || self.http.get_log(&format!("{base}/actions/jobs/{run}/logs"), LOG_BYTES),
        );
        let report = report.map(|reply| reply.body).unwrap_or_default();
        let parts = ["title", "summary", "text"].map(|key| report["output"][key].as_str());
        Vec::from_iter(parts.into_iter().chain([log.as_deref().ok()]).flatten()).join("\n\n")
    }

    /// The checks that ran for the newest PRs. The default branch has others too, such as deploys and schedules.
    pub fn recent_checks(
        &self,
        repository: &Repository,
        into: Option<&str>,
    ) -> Result<Vec<Check>, ReadFailure> {
        let base = repo_path(&repository.name);
        let into = into.map(|branch| format!("&base={}", gtp_http::encode(branch))).unwrap_or_default();
        let pulls =
            self.get::<Vec<shapes::Pull>>(&format!("{base}/pulls?state=all&per_page={RECENT_PULLS}{into}"));
        let commits =
            Vec::from_iter(pulls.map_err(failure)?.body.into_iter().map(|it| PullRequest::from(it).head.sha));
        let of_commit = |sha: &Sha| -> Result<_, Error> {
            let (runs, statuses) = join(
                || self.get::<shapes::CheckRuns>(&format!("{base}/commits/{sha}/check-runs?per_page=100")),
                || self.all::<shapes::Status, CommitStatus>(&format!("{base}/commits/{sha}/statuses"), None),
            );
            // A token may read one kind and not the other.
            let mut runs = match runs {
                Err(error @ Error::Status { status: 403, .. }) => {
                    self.jobs_instead(&base, sha, "", error).unwrap_or_default()
                }
                runs => Vec::from_iter(runs?.body.into_iter().map(CheckRun::from)),
            };
            runs.retain(|run| run.conclusion != Conclusion::Reached("skipped".into()));
            Ok(Check::all(&repository.name, sha, &runs, &statuses.unwrap_or_default(), None))
        };
        Ok(fan_out(&commits, of_commit).into_iter().collect::<Result<Vec<_>, _>>().map_err(failure)?.concat())
    }
}
