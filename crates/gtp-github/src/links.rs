//! The other Issues that block a task, or that its brief shows.

use gtp_core::run::dependencies::Dependencies;
use gtp_core::run::github::{Place, Said, Talk};
use gtp_core::run::{Link, Linked};
use gtp_core::task::{Issue, ReadFailure, Verdict};
use gtp_http::{Error, fan_out, join};

use crate::endpoints::{failure, repo_path};
use crate::talk::Prose;
use crate::{GitHub, paging};

impl GitHub {
    /// The Issues that natively block this task's, as far as the token can see them.
    pub fn blockers(&self, verdict: &Verdict) -> Result<Vec<Issue>, ReadFailure> {
        let (repo, number) = (&verdict.repository.name, verdict.issue.url.number);
        let path = format!("{}/issues/{number}/dependencies/blocked_by", repo_path(repo));
        match self.issues(&path, repo).map_err(failure) {
            Err(failure) if failure.is_refusal() => Ok(Vec::new()),
            listed => listed,
        }
    }

    /// One that cannot be read is left out: `#123456` may be a colour.
    pub fn linked(&self, verdict: &Verdict, talk: &Talk) -> Vec<Linked> {
        let blockers = verdict.issue.has_blockers.then(|| self.blockers(verdict).ok()).flatten();
        let dependencies = Dependencies::of(verdict, &blockers.unwrap_or_default()).numbers();
        let read = |link: &Link| self.link(verdict, *link);
        fan_out(&talk.links(verdict, &dependencies), read).into_iter().flatten().collect()
    }

    fn link(&self, verdict: &Verdict, link: Link) -> Option<Linked> {
        let repo = &verdict.repository.name;
        let (path, url) =
            (format!("{}/issues/{}", repo_path(repo), link.number), repo.issue(link.number).to_string());
        let comments = || link.is_dependency.then(|| self.said_on(&path).ok()).flatten().unwrap_or_default();
        let (issue, mut said) = join(|| self.get::<Prose>(&path), comments);
        let issue = issue.ok()?.body;
        // A transferred Issue redirects to another repository, which may be a private one.
        if issue.pull_request.is_some() || !issue.url.as_ref()?.to_lowercase().ends_with(&path.to_lowercase())
        {
            return None;
        }
        let ([title, description], opening) = issue.opening()?;
        let opened_at = opening.at;
        said.push(opening);
        self.identify(verdict, &mut said).ok()?;
        let talk = Talk::new([&title, &description], said.pop()?, said, verdict.authors.as_ref());
        if talk.is_by_member() {
            return link.shown([&url, &title, &description], None, &talk.remarks());
        }
        let now = self.history(verdict, link.number).ok()?;
        link.shown([&url, &now.title, &now.description], now.last_edit.or(Some(opened_at)), &talk.remarks())
    }

    fn said_on(&self, issue: &str) -> Result<Vec<Said>, Error> {
        let said =
            |page: Vec<Prose>| Ok(Vec::from_iter(page.into_iter().filter_map(|it| it.said(&Place::Issue))));
        paging::read::<_, Said>(&format!("{issue}/comments"), None, |target| self.get(target)?.try_map(said))
    }
}
