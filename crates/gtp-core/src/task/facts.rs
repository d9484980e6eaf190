//! The conversation with whoever fetches: which reads come next, and the verdict once they are in.

use std::collections::BTreeSet;

use super::authors::Authors;
use super::forge::Comment;
use super::ledger::{Ledger, Replacing};
use super::lookup::Lookup;
use super::no_state::{NoState, Obstacle};
use super::preflight::{self, Preflight};
use super::query::{Answer, FailureKind, Query, ReadFailure};
use super::reads::Reads;
use super::rules;
use super::verdict::Verdict;
use super::wire::url::{IssueUrl, RepoName};

/// What has been read about one task.
///
/// Ask for [`next_round`](Self::next_round), [`record`](Self::record) the outcome of each query in it,
/// and repeat until there is none. A round's reads may be made together, but only after those of the
/// round before have ended: that order is what proves that the task held still. The last round asks
/// again for some things, and they must really be fetched again.
///
/// The facts are those of one moment. To see a later one, or to try again after a failure or a
/// [change](Self::has_changed), begin with new `Facts`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Facts {
    pub(super) issue: IssueUrl,
    pub(super) authors: Option<Authors>,
    pub(super) reads: Reads,
    draft: Option<Comment>,
    replacing: Option<Replacing>,
    reads_next_step: bool,
    spares_closed_branch: bool,
    /// The rounds given since the last outcome.
    unanswered: usize,
}

/// After this many rounds in a row with no outcome recorded, the caller has forgotten a query.
const MAX_UNANSWERED: usize = 50;

impl Facts {
    /// Nothing read yet.
    pub fn new(issue: IssueUrl) -> Self {
        let (reads, draft, replacing, reads_next_step, spares_closed_branch, unanswered) = Default::default();
        Self {
            issue,
            authors: None,
            reads,
            draft,
            replacing,
            reads_next_step,
            spares_closed_branch,
            unanswered,
        }
    }

    /// Reads the Carriers of anyone but `authors` as ordinary comments. Other readers still see them.
    /// With `None`, only those of confirmed outsiders are, as section 8 of `GTP.md` says.
    pub fn with_authors(self, authors: Option<Authors>) -> Self {
        Self { authors, ..self }
    }

    /// Also reads what [`preflight`](Self::preflight) needs to judge a comment that is not posted yet.
    /// Whatever has been read is forgotten, since the task may have moved while the comment was written.
    pub fn with_draft(self, body: &str) -> Self {
        let mut draft = preflight::unposted(body);
        draft.read_on(&self.issue.repo.host());
        Self { draft: Some(draft), reads: Reads::default(), ..self }
    }

    /// The preflight of a comment that was made from these facts just now, if it takes no further read.
    pub fn preflight_at_once(self, body: &str) -> Option<Preflight> {
        let facts = Self { reads: self.reads.clone(), ..self.with_draft(body) };
        facts.lacking().is_none().then(|| facts.preflight())
    }

    /// Also reads the PR's reviews, comments and checks, from which [`Verdict::next`] is told. Without
    /// them it rests on the Records alone. If one of these reads fails, that is only a notice.
    pub fn with_next_step(self) -> Self {
        Self { reads_next_step: true, ..self }
    }

    /// Gives a verdict where the protocol gives no state: the PR is closed, and its branch was deleted with it.
    pub fn sparing_closed_branch(self) -> Self {
        Self { spares_closed_branch: true, ..self }
    }

    /// Reads the task as if all that is in the way of a Record were replaced already. The verdict is then
    /// only fit to [draft](super::draft) that Record from.
    pub fn making_way_for(self, replacing: Replacing) -> Self {
        Self { replacing: Some(replacing), reads: Reads::default(), ..self }
    }

    /// The Issue, as it was asked for.
    pub fn issue(&self) -> &IssueUrl {
        &self.issue
    }

    /// The repository that queries are about: by its current name, once that is known.
    pub fn repository(&self) -> &RepoName {
        self.reads.current_name(&self.issue.repo)
    }

    /// The first answer to a query, if it had one.
    pub fn answer(&self, query: &Query) -> Option<&Answer> {
        self.reads.answer(query)
    }

    /// Takes the outcome of a read. A failure is a fact too: the rules decide whether it matters.
    ///
    /// Call it exactly once for each query of a round, after any retries of your own. A second outcome
    /// is taken for the closing read, and a query with none is [asked for again](Self::next_round). So record a
    /// 404 as [`FailureKind::NotFound`], and a query that you do not know as [`FailureKind::Malformed`].
    pub fn record(&mut self, query: Query, mut outcome: Result<Answer, ReadFailure>) {
        outcome.iter_mut().for_each(|answer| answer.read_on(&self.issue.repo.host()));
        self.reads.record(query, outcome);
        self.unanswered = 0;
    }

    /// The reads to make next, or `None` when it is time for the [`verdict`](Self::verdict).
    ///
    /// It also gives `None` once it has been called 50 times with no outcome recorded, so a loop that forgets
    /// a query ends. The verdict is then [`Obstacle::NotRead`], which names that query.
    pub fn next_round(&mut self) -> Option<Vec<Query>> {
        let round = self.lacking().filter(|_| self.unanswered < MAX_UNANSWERED)?;
        self.unanswered += 1;
        Some(round)
    }

    fn lacking(&self) -> Option<Vec<Query>> {
        let number = self.issue.number;
        let opening = [Query::Repository(self.issue.repo.clone()), Query::Issue(number)];
        let mut round = Vec::from_iter(opening.into_iter().filter(|query| self.reads.first(query).is_none()));
        if !round.is_empty() {
            // Reads made together are in no order, so these comments may be older than the Issue.
            round.push(Query::CommentsPreview(number));
            return Some(round);
        }

        // Every first read, with the draft and without, comes before any closing read.
        let (mut first, mut closing, mut welcome) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for draft in [None].into_iter().chain(self.draft.as_ref().map(Some)) {
            let lookup = self.lookup();
            let outcome =
                rules::judge(&lookup, |lookup| self.comments_so_far(lookup), draft, self.replacing.as_ref());
            welcome.extend(
                lookup
                    .welcome()
                    .into_iter()
                    .filter(|it| self.reads_next_step || matches!(it, Query::Permission(_))),
            );
            let has_comments = self.reads.first(&Query::Comments(number)).is_some();
            match outcome.as_ref().map_err(|no_state| &*no_state.obstacle) {
                _ if !has_comments || lookup.is_identifying() => first.extend(lookup.wanted()),
                Err(Obstacle::NotRead(_)) => first.extend(lookup.wanted()),
                // Closing reads could not bring a state. After a 404 they can show that the task changed.
                Err(Obstacle::Failed(_, failure)) if failure.kind != FailureKind::NotFound => {}
                _ => closing.extend(lookup.unclosed()),
            }
        }
        // The state does not depend on the welcome reads, so they join any round.
        welcome.extend(if first.is_empty() { closing } else { first });
        (!welcome.is_empty()).then(|| Vec::from_iter(welcome))
    }

    /// Where the task stands, or why that cannot be told. A draft plays no part in it.
    pub fn verdict(&self) -> Result<Verdict, NoState> {
        self.judge(None)
    }

    /// What posting the [draft](Self::with_draft) would do. Without a draft, as in a
    /// [`Snapshot`](super::Snapshot), nothing passes.
    pub fn preflight(&self) -> Preflight {
        let draft = self.draft.as_ref();
        Preflight::new(&self.reads, draft, self.verdict(), self.judge(draft))
    }

    /// Whether the task changed while it was being read, so that reading it afresh may succeed.
    pub fn has_changed(&self) -> bool {
        let has_changed = |draft| self.judge(draft).is_err_and(|no_state| no_state.is_change());
        has_changed(None) || self.draft.is_some() && has_changed(self.draft.as_ref())
    }

    pub(super) fn lookup(&self) -> Lookup<'_> {
        let mut lookup = Lookup::new(&self.issue, self.authors.as_ref(), &self.reads);
        lookup.spares_closed_branch = self.spares_closed_branch;
        lookup
    }

    fn judge(&self, draft: Option<&Comment>) -> Result<Verdict, NoState> {
        let lookup = self.lookup();
        let all = Query::Comments(self.issue.number);
        let outcome =
            rules::judge(&lookup, |lookup| lookup.comments(all.clone()), draft, self.replacing.as_ref());
        match (outcome, lookup.confirm_steady()) {
            (Ok(verdict), steady) => steady.map(|()| verdict),
            (Err(_), Err(unsteady)) if unsteady.is_change() => Err(unsteady),
            (Err(no_state), _) => {
                let (accepted, _) = lookup.sift(lookup.comments(all).unwrap_or_default());
                let ledger = Ledger::read(accepted, self.replacing.as_ref());
                Err(NoState { posters: lookup.posters(ledger.in_effect()), ..no_state })
            }
        }
    }

    /// The comments, or until they are in, the preview, which shows what else will be needed.
    fn comments_so_far<'a>(&self, lookup: &Lookup<'a>) -> Result<&'a [Comment], NoState> {
        let all = Query::Comments(self.issue.number);
        let preview = Query::CommentsPreview(self.issue.number);
        match (lookup.comments(all.clone()), self.answer(&preview)) {
            (Err(_), Some(_)) if self.reads.first(&all).is_none() => lookup.comments(preview),
            (comments, _) => comments,
        }
    }
}
