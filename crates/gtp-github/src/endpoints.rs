//! The request behind each of the core's queries, and what its failure means.

use gtp_core::Time;
use gtp_core::task::{
    Answer, Comment, FailureKind, Issue, IssueUrl, PullRequest, PullUrl, Query, ReadFailure, RepoName,
    Repository, Required, Sha, WorkflowRun,
};
use gtp_http::{Allowance, Error, Limit, Reply, encode, join};
use jiff::fmt::rfc2822::DateTimeParser;
use serde::de::DeserializeOwned;

use crate::paging::{self, PER_PAGE};
use crate::{GitHub, shapes};

/// GitHub lists no more of a PR's files than this.
pub(crate) const MAX_LISTED_FILES: u64 = 3000;
/// As a Record, a Carrier can take twelve times its bytes.
pub(crate) const MAX_CARRIERS_MIB: usize = 8;
const MAX_CARRIERS: Limit = Limit::CarriersMib(MAX_CARRIERS_MIB);

const VERSION: (&str, &str) = ("X-GitHub-Api-Version", "2022-11-28");
const JSON: (&str, &str) = ("Accept", "application/vnd.github+json");
/// Files of 1 to 100 MB are only described under this media type, and their content is left out.
const OBJECT: (&str, &str) = ("Accept", "application/vnd.github.object+json");
/// Replies may be cached for a minute, so a read that is repeated to detect a change would never see one.
pub(crate) const FRESH: (&str, &str) = ("Cache-Control", "no-cache");

impl GitHub {
    /// Answers one query about `repo`.
    pub fn read(&self, repo: &RepoName, query: &Query) -> Result<Answer, ReadFailure> {
        self.read_counted(repo, query, None)
    }

    /// A PR, and the repository that it would merge into.
    pub fn read_pull(&self, url: &PullUrl) -> Result<(Repository, PullRequest), ReadFailure> {
        let (repository, pull) = join(|| self.repository(&url.repo), || self.pull(&url.repo, url.number));
        Ok((repository.map_err(failure)?, pull.map_err(failure)?))
    }

    pub(crate) fn repository(&self, name: &RepoName) -> Result<Repository, Error> {
        let mut repository: Repository = self.one::<shapes::Repository, _>(&repo_path(name))?;
        repository.name = repository.name.on(&name.host());
        Ok(repository)
    }

    /// A list of Issues, which are on the same host as `repo`.
    pub(crate) fn issues(&self, path: &str, repo: &RepoName) -> Result<Vec<Issue>, Error> {
        let (mut issues, host) = (self.all::<shapes::Issue, Issue>(path, None)?, repo.host());
        issues.iter_mut().for_each(|issue| issue.url.repo = issue.url.repo.on(&host));
        Ok(issues)
    }

    /// The login of the token's user. GitHub does not tell for an App's token or that of Actions.
    pub fn login(&self) -> Result<String, ReadFailure> {
        Ok(self.get::<shapes::User>("/user").map_err(failure)?.body.login)
    }

    /// The sub-issues of an Issue. On an Enterprise Server that lacks the feature there are none.
    pub fn sub_issues(&self, url: &IssueUrl) -> Result<Vec<Issue>, ReadFailure> {
        let issue = format!("{}/issues/{}", repo_path(&url.repo), url.number);
        match self.issues(&format!("{issue}/sub_issues"), &url.repo) {
            // Elsewhere a 404 may be lost access, and a parent would be launched as if it had no children.
            Err(Error::Status { status: 404, .. })
                if self.is_on_enterprise_server(&issue).map_err(failure)? =>
            {
                Ok(Vec::new())
            }
            listed => listed.map_err(failure),
        }
    }

    pub(crate) fn read_counted(
        &self,
        repo: &RepoName,
        query: &Query,
        items: Option<u64>,
    ) -> Result<Answer, ReadFailure> {
        self.answer(repo, query, items).map_err(failure)
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn answer(&self, repo: &RepoName, query: &Query, items: Option<u64>) -> Result<Answer, Error> {
        let base = repo_path(repo);
        Ok(match query {
            Query::Repository(name) => Answer::Repository(self.repository(name)?),
            Query::Issue(n) => Answer::Issue(self.one::<shapes::Issue, _>(&format!("{base}/issues/{n}"))?),
            Query::CommentsPreview(n) => {
                let target = format!("{base}/issues/{n}/comments?per_page={PER_PAGE}");
                Answer::Comments(self.comments(&target, &Allowance::new(MAX_CARRIERS))?.body)
            }
            Query::Comments(n) => {
                let carriers = Allowance::new(MAX_CARRIERS);
                let page = |target: &str| self.comments(target, &carriers);
                Answer::Comments(paging::read(&format!("{base}/issues/{n}/comments"), items, page)?)
            }
            Query::Branch(name) => {
                let branch: shapes::Branch =
                    self.get(&format!("{base}/branches/{}", encode(name.as_str())))?.body;
                // A renamed branch redirects, and so can `master` where there never was one.
                if branch.name != name.as_str() {
                    return Err(Error::Status {
                        status: 404,
                        message: format!("the name now leads to {}", branch.name),
                    });
                }
                Answer::Branch(branch.commit.sha)
            }
            Query::PullsFrom(name) => {
                // Without the owner, GitHub drops the filter and lists every PR.
                let head = format!("{}:{}", encode(repo.owner()), encode(name.as_str()));
                Answer::Pulls(
                    self.all::<shapes::Pull, _>(&format!("{base}/pulls?state=all&head={head}"), None)?,
                )
            }
            Query::Pull(n) => Answer::Pull(self.pull(repo, *n)?),
            Query::Files(n) => {
                let page = |target: &str| self.get::<Vec<shapes::File>>(target);
                Answer::Files(paging::read_shrinking(&format!("{base}/pulls/{n}/files"), items, page)?)
            }
            Query::CheckRun(id) => {
                let run = self.one::<shapes::CheckRun, _>(&format!("{base}/check-runs/{id}"));
                Answer::CheckRun(run.or_else(|error| self.job_instead(&base, *id, error))?)
            }
            Query::CheckRunsOf(sha) | Query::AllCheckRunsOf(sha) => {
                let filter = if matches!(query, Query::AllCheckRunsOf(_)) { "?filter=all" } else { "" };
                let page = |target: &str| self.get::<shapes::CheckRuns>(target);
                let runs = paging::read(&format!("{base}/commits/{sha}/check-runs{filter}"), None, page);
                let jobs = |error| self.jobs_instead(&base, sha, filter, error).map(Answer::Jobs);
                runs.map(Answer::CheckRuns).or_else(jobs)?
            }
            Query::StatusesOf(sha) => Answer::Statuses(
                self.all::<shapes::Status, _>(&format!("{base}/commits/{sha}/statuses"), None)?,
            ),
            Query::WorkflowRunsOf(sha) => Answer::WorkflowRuns(self.workflow_runs(&base, sha)?),
            Query::Protection(name) => Answer::Required(
                self.one::<shapes::Guarded, _>(&format!("{base}/branches/{}", encode(name)))?,
            ),
            Query::Rules(name) => {
                let rules = self
                    .all::<shapes::Rule, Vec<_>>(&format!("{base}/rules/branches/{}", encode(name)), None)?;
                Answer::Required(Required { is_protected: !rules.is_empty(), names: rules.concat() })
            }
            Query::Reviews(n) => {
                Answer::Reviews(self.all::<shapes::Review, _>(&format!("{base}/pulls/{n}/reviews"), None)?)
            }
            Query::LineComments(n) => Answer::LineComments(
                self.all::<shapes::Comment, _>(&format!("{base}/pulls/{n}/comments"), None)?,
            ),
            Query::Entry { sha, path } => {
                let target = format!("{base}/contents/{}?ref={sha}", encode_segments(path));
                Answer::Entry(self.http.get::<shapes::Entry>(&target, &[VERSION, OBJECT, FRESH])?.body.0)
            }
            Query::Permission(_) if !self.has_token() => {
                return Err(Error::Status { status: 403, message: "it takes a token".to_owned() });
            }
            Query::Permission(login) => {
                let target = format!("{base}/collaborators/{}/permission", encode(login));
                Answer::Permission(self.one::<shapes::Permission, _>(&target)?)
            }
            Query::Elsewhere(other, query) => self.answer(other, query, None)?,
            _ => return Err(Error::Malformed(format!("this version of gtp-github cannot read {query:?}"))),
        })
    }

    /// `base` is the repository's path.
    pub(crate) fn workflow_runs(&self, base: &str, sha: &Sha) -> Result<Vec<WorkflowRun>, Error> {
        let page =
            |target: &str| self.get::<shapes::WorkflowRuns>(target)?.try_map(|it| Ok(it.workflow_runs));
        paging::read(&format!("{base}/actions/runs?head_sha={sha}"), None, page)
    }

    pub(crate) fn pull(&self, repo: &RepoName, number: u64) -> Result<PullRequest, Error> {
        let reply = self.get::<shapes::Pull>(&format!("{}/pulls/{number}", repo_path(repo)))?;
        let date = reply.header("date").and_then(|it| DateTimeParser::new().parse_timestamp(it).ok());
        let mut pull = PullRequest::from(reply.body);
        pull.activity.read_at = date.and_then(|date| Time::from_unix(date.as_second()));
        Ok(pull)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, target: &str) -> Result<Reply<T>, Error> {
        self.http.get(target, &[VERSION, JSON, FRESH])
    }

    /// One page, which keeps no ordinary comment's body. It stops at the limit on Carriers.
    fn comments(&self, target: &str, carriers: &Allowance) -> Result<Reply<Vec<Comment>>, Error> {
        carriers.spend(0)?;
        self.get::<Vec<shapes::Comment>>(target)?.try_map(|page| {
            let comments = page.into_iter().map(Comment::from);
            comments.map(|comment| carriers.spend(comment.kept_bytes()).map(|()| comment)).collect()
        })
    }

    fn one<Shape: DeserializeOwned + Into<T>, T>(&self, target: &str) -> Result<T, Error> {
        Ok(self.get::<Shape>(target)?.body.into())
    }
}

pub(crate) fn repo_path(repo: &RepoName) -> String {
    format!("/repos/{}", encode_segments(repo.as_str()))
}

pub(crate) fn encode_segments(path: &str) -> String {
    Vec::from_iter(path.split('/').map(|segment| encode(segment).to_string())).join("/")
}

pub(crate) fn failure(error: Error) -> ReadFailure {
    let kind = match error {
        Error::RateLimited { .. } => FailureKind::RateLimited,
        Error::Status { status: 401, .. } => FailureKind::Unauthorized,
        Error::Status { status: 403, .. } => FailureKind::Forbidden,
        Error::Status { status: 404 | 410, .. } => FailureKind::NotFound,
        Error::Status { .. } => FailureKind::Server,
        Error::Network(_) => FailureKind::Network,
        Error::InvalidProxy(_) => FailureKind::InvalidProxy,
        Error::UnknownCa => FailureKind::UnknownCa,
        Error::CaAsServer => FailureKind::CaAsServer,
        Error::InvalidCertificate(_) => FailureKind::InvalidCertificate,
        Error::TooLarge(_) => FailureKind::TooLarge,
        Error::Redirects(_) | Error::OtherOrigin(_) => FailureKind::Redirected,
        _ => FailureKind::Malformed,
    };
    let mut failure = ReadFailure::new(kind, error.to_string());
    failure.status = error.status();
    if let Error::RateLimited { until, .. } = error {
        failure.retry_at = until.and_then(Time::from_unix);
    }
    failure
}
