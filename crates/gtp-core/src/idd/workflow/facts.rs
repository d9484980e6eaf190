//! What has been read. Whatever a rule consults and lacks is noted, so the rules decide what is fetched.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use super::read::{Read, Reading};
use super::run::Run;
use crate::Time;
use crate::idd::lock::Lock;
use crate::idd::{
    BlockingLink, Discussion, Issue, Job, LabelChange, Language, MergeRequest, MrState, Node, Note, Pipeline,
    Project, Refusal, Role, Sections, Settings, Thread, User,
};

/// Why a rule gives no result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    /// It needs what [`Facts::take_wanted`] names.
    Unread,
    Refused(Refusal),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Like `collect`, but it looks at every item first, so that their reads share a round.
pub(super) fn each<T>(results: impl IntoIterator<Item = Result<T, Stop>>) -> Result<Vec<T>, Stop> {
    Vec::from_iter(results).into_iter().collect()
}

/// Nothing, in place of what could not be read.
pub(super) fn if_readable<T>(result: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match result {
        Err(Stop::Refused(Refusal::Unreadable)) => Ok(None),
        result => result.map(Some),
    }
}

/// What one node has read of one project.
#[derive(Debug)]
pub struct Facts {
    pub(super) node: Node,
    pub(super) settings: Settings,
    pub(super) language: Language,
    pub(super) now: Time,
    pub(super) run: Option<Run>,
    readings: BTreeMap<Read, Reading>,
    /// `None` for a number that no issue has.
    issues: BTreeMap<u64, Option<Known>>,
    /// The open ones among those that block an open issue.
    pub(super) blocking: BTreeSet<u64>,
    /// The issues that a step is about to be taken on.
    pub(super) at_stake: BTreeSet<u64>,
    wanted: RefCell<BTreeSet<Read>>,
}

/// An issue whose description is parsed when a rule first looks at it.
#[derive(Debug)]
struct Known(Issue, OnceCell<Sections>);

impl Known {
    fn with_sections(&self, project: &Project) -> (&Issue, &Sections) {
        (&self.0, self.1.get_or_init(|| Sections::read(&self.0.description, &project.url)))
    }
}

/// The payload of one variant of [`Reading`].
macro_rules! consult {
    ($facts:expr, $read:expr, $variant:ident) => {
        match $facts.consult($read) {
            Some(Reading::$variant(fact)) => Ok(fact),
            Some(Reading::Unreadable) => Err(Stop::Refused(Refusal::Unreadable)),
            _ => Err(Stop::Unread),
        }
    };
}

impl Facts {
    /// Nothing read yet. Notes are written in `language`.
    pub fn new(node: Node, settings: Settings, language: Language) -> Self {
        let (readings, issues) = (BTreeMap::new(), BTreeMap::new());
        let wanted = BTreeSet::from([Read::Project, Read::Me]).into();
        let (blocking, at_stake) = Default::default();
        Self {
            node,
            settings,
            language,
            now: Time::default(),
            run: None,
            readings,
            issues,
            blocking,
            at_stake,
            wanted,
        }
    }

    /// The same for `gl run`, whose launches share the node's id.
    #[must_use]
    pub fn for_run(self, run: Run) -> Self {
        Self { node: Node::shared(self.node.id), run: Some(run), ..self }
    }

    pub(super) fn run_id(&self) -> Option<&str> {
        self.run.as_ref().map(|run| &*run.id)
    }

    /// The reads that the rules lacked since the last call. They can be made together.
    pub fn take_wanted(&mut self) -> Vec<Read> {
        let (mut reads, mut iids) = (Vec::new(), Vec::new());
        for read in self.wanted.take() {
            match (read, reads.last()) {
                (Read::Issues(more), _) => iids.extend(more),
                // The earliest comes first, and holds the others.
                (Read::MrsSince(_), Some(Read::MrsSince(_))) => {}
                (read, _) => reads.push(read),
            }
        }
        reads.extend(iids.chunks(100).map(|page| Read::Issues(page.to_vec())));
        reads
    }

    /// Takes a reading, and the server's time when it was made.
    pub fn record(&mut self, read: Read, mut reading: Reading, now: Time) {
        self.now = self.now.max(now);
        if let Read::Issues(iids) = &read {
            self.issues.extend(iids.iter().map(|iid| (*iid, None)));
        }
        if let Reading::Issues(issues) = &mut reading {
            issues.drain(..).for_each(|issue| self.record_issue(issue));
        }
        self.readings.insert(read, reading);
    }

    /// Takes an issue as a write left it.
    pub fn record_issue(&mut self, issue: Issue) {
        self.blocking.extend((issue.is_open && issue.is_blocking).then_some(issue.iid));
        self.issues.insert(issue.iid, Some(Known(issue, OnceCell::new())));
    }

    /// Takes an MR as a write left it.
    pub fn record_mr(&mut self, mr: &MergeRequest) {
        let is_listed =
            |reading: &Reading| matches!(reading, Reading::Mrs(mrs) if mrs.iter().any(|it| it.iid == mr.iid));
        if mr.state == MrState::Open && !self.readings.values().any(is_listed) {
            // No pipeline has had the time to end on an MR that was opened just now.
            self.readings.insert(Read::Pipelines(mr.iid), Reading::Pipelines(Vec::new()));
        }
        for reading in self.readings.values_mut() {
            if let Reading::Mrs(mrs) = reading {
                mrs.retain(|old| old.iid != mr.iid);
                mrs.push(mr.clone());
            }
        }
    }

    /// Has the rules read what they would otherwise spare, since a step on this issue rests on it.
    pub fn look_closely(&mut self, iid: u64) {
        self.at_stake.insert(iid);
    }

    /// Has an issue read again, and whatever a rule then consults of its notes, MRs and branches.
    /// Call it once the issue's lock is held.
    pub fn read_again(&mut self, iid: u64) {
        self.want(Read::Issues(vec![iid]));
        let is_outdated = |read: &Read| match read {
            Read::Notes(of) | Read::LabelChanges(of) | Read::Links(of) => *of == iid,
            _ => matches!(
                read,
                Read::MrsSince(_) | Read::Branch(_) | Read::Changes(_) | Read::Paths(_) | Read::Rechecked(_)
            ),
        };
        self.readings.retain(|read, _| !is_outdated(read));
    }

    /// Has the locks read again, if a rule consults them. Call it after a lost race.
    pub fn forget_locks(&mut self) {
        self.readings.remove(&Read::Locks);
    }

    /// Has the reads of a rule that will be run later join this round, which saves a round then.
    pub fn prefetch<T>(&self, rule: impl FnOnce(&Self) -> Result<T, Stop>) {
        drop(rule(self));
    }

    /// Has a read join this round, since a rule is about to consult it.
    pub(super) fn anticipate(&self, read: Read) {
        self.consult(read);
    }

    pub(super) fn project(&self) -> Result<&Project, Stop> {
        consult!(self, Read::Project, Project)
    }

    pub(super) fn default_branch(&self) -> Result<&str, Stop> {
        Ok(self.project()?.require_default_branch()?)
    }

    pub(super) fn me(&self) -> Result<&User, Stop> {
        consult!(self, Read::Me, User)
    }

    /// GitLab would ignore the labels of a lower role, and the rules its notes.
    pub(super) fn require_role(&self, needed: Role) -> Result<(), Stop> {
        if self.role(self.me()?)? >= needed { Ok(()) } else { Err(Refusal::RoleTooLow { needed }.into()) }
    }

    fn role(&self, user: &User) -> Result<Role, Stop> {
        let own = if user.id == self.me()?.id { self.project()?.own_role } else { Role::default() };
        // No rule asks for more. A lower one may be raised by a group that the project leaves out.
        if own >= Role::DEVELOPER {
            return Ok(own);
        }
        let role = own.max(*consult!(self, Read::Role(user.id), Role)?);
        // Whoever sees a private project has some role in it. GitLab will refuse what that does not allow.
        let is_untold = role == Role::default() && user.id == self.me()?.id && self.project()?.is_private;
        Ok(if is_untold { Role::DEVELOPER } else { role })
    }

    /// A user's role, or for one whom GitLab hides from this account, what `issue` shows of it.
    pub(super) fn role_on(&self, user: &User, issue: Option<&Issue>) -> Result<Role, Stop> {
        match (self.role(user)?, issue) {
            (Role(0), Some(issue)) => Ok(issue.role_shown(user, self.label_changes(issue.iid)?)),
            (role, _) => Ok(role),
        }
    }

    /// Every issue known once `list` has been read, by number.
    pub(super) fn issues(&self, list: Read) -> Result<impl Iterator<Item = (&Issue, &Sections)>, Stop> {
        consult!(self, list, Issues)?;
        let project = self.project()?;
        Ok(self.issues.values().flatten().map(move |known| known.with_sections(project)))
    }

    pub(super) fn issue(&self, iid: u64) -> Result<Option<(&Issue, &Sections)>, Stop> {
        let known = self.issues.get(&iid).ok_or_else(|| self.want(Read::Issues(vec![iid])))?;
        let project = self.project()?;
        Ok(known.as_ref().map(|known| known.with_sections(project)))
    }

    pub(super) fn notes(&self, iid: u64) -> Result<&[Note], Stop> {
        // Most notes that matter are this account's, so its role need not wait for them.
        self.prefetch(|facts| facts.role(facts.me()?));
        consult!(self, Read::Notes(iid), Notes).map(Vec::as_slice)
    }

    pub(super) fn has_read(&self, read: &Read) -> bool {
        self.readings.contains_key(read)
    }

    pub(super) fn thread(&self, issue: &Issue) -> Result<Thread, Stop> {
        let notes = self.notes(issue.iid)?;
        let role = |user: &User| self.role_on(user, Some(issue));
        each(notes.iter().map(|note| role(&note.author)))?;
        let mut thread = Thread::new(notes.iter().cloned(), |user| role(user).unwrap_or_default());
        each(
            thread
                .words_to_a_run()
                .map(|it| self.is_bot(&it.note.author).map(|is_bot| it.is_by_bot = is_bot)),
        )?;
        Ok(thread)
    }

    pub(super) fn is_bot(&self, user: &User) -> Result<bool, Stop> {
        Ok(user.is_token_bot() || if_readable(consult!(self, Read::IsBot(user.id), Flag))? == Some(&true))
    }

    pub(super) fn mrs_since(&self, time: Time) -> Result<&[MergeRequest], Stop> {
        let earliest = self
            .readings
            .range(Read::MrsSince(Time::default())..=Read::MrsSince(time.max(Time::default())))
            .next();
        consult!(self, earliest.map_or(Read::MrsSince(time), |(read, _)| read.clone()), Mrs)
            .map(Vec::as_slice)
    }

    pub(super) fn closed_mrs(&self) -> Result<&[MergeRequest], Stop> {
        consult!(self, Read::ClosedMrs, Mrs).map(Vec::as_slice)
    }

    pub(super) fn reopenings(&self, iid: u64) -> Result<&[Time], Stop> {
        consult!(self, Read::Reopenings(iid), Times).map(Vec::as_slice)
    }

    pub(super) fn branch(&self, name: &str) -> Result<Option<&str>, Stop> {
        consult!(self, Read::Branch(name.to_owned()), Branch).map(Option::as_deref)
    }

    pub(super) fn pipelines(&self, mr: u64) -> Result<&[Pipeline], Stop> {
        consult!(self, Read::Pipelines(mr), Pipelines).map(Vec::as_slice)
    }

    pub(super) fn discussions(&self, mr: &MergeRequest) -> Result<&[Discussion], Stop> {
        if mr.note_count == Some(0) {
            return Ok(&[]);
        }
        consult!(self, Read::Discussions(mr.iid), Discussions).map(Vec::as_slice)
    }

    pub(super) fn failed_jobs(&self, pipeline: u64) -> Result<&[Job], Stop> {
        consult!(self, Read::FailedJobs(pipeline), Jobs).map(Vec::as_slice)
    }

    pub(super) fn failed_names(&self, pipeline: u64) -> Result<&[Job], Stop> {
        consult!(self, Read::FailedNames(pipeline), Jobs).map(Vec::as_slice)
    }

    pub(super) fn branch_pipeline(&self, branch: &str) -> Result<Option<&Pipeline>, Stop> {
        consult!(self, Read::BranchPipeline(branch.to_owned()), Pipelines).map(|all| all.first())
    }

    pub(super) fn rechecked(&self, mr: u64) -> Result<Option<&MergeRequest>, Stop> {
        consult!(self, Read::Rechecked(mr), Mrs).map(|all| all.first())
    }

    pub(super) fn label_changes(&self, iid: u64) -> Result<&[LabelChange], Stop> {
        consult!(self, Read::LabelChanges(iid), LabelChanges).map(Vec::as_slice)
    }

    pub(super) fn links(&self, iid: u64) -> Result<&[BlockingLink], Stop> {
        consult!(self, Read::Links(iid), Links).map(Vec::as_slice)
    }

    pub(super) fn edits(&self, issue: &Issue) -> Result<&[Time], Stop> {
        consult!(self, Read::Edits(issue.iid, issue.updated_at), Times).map(Vec::as_slice)
    }

    pub(super) fn last_commit(&self, branch: &str) -> Result<Option<Time>, Stop> {
        consult!(self, Read::LastCommit(branch.to_owned()), Times).map(|times| times.first().copied())
    }

    pub(super) fn proposed_since(&self, time: Time) -> Result<&[u64], Stop> {
        consult!(self, Read::ProposedSince(time), Numbers).map(Vec::as_slice)
    }

    pub(super) fn has_changes(&self, mr: &MergeRequest) -> Result<bool, Stop> {
        Ok(self.count(Read::Changes(mr.iid))? > 0)
    }

    pub(super) fn paths(&self, mr: &MergeRequest) -> Result<&[String], Stop> {
        consult!(self, Read::Paths(mr.iid), Paths).map(Vec::as_slice)
    }

    pub(super) fn count(&self, read: Read) -> Result<u64, Stop> {
        consult!(self, read, Count).copied()
    }

    pub(super) fn locks(&self) -> Result<&[Lock], Stop> {
        consult!(self, Read::Locks, Locks).map(Vec::as_slice)
    }

    fn consult(&self, read: Read) -> Option<&Reading> {
        self.readings.get(&read).or_else(|| {
            self.want(read);
            None
        })
    }

    fn want(&self, read: Read) -> Stop {
        self.wanted.borrow_mut().insert(read);
        Stop::Unread
    }
}
