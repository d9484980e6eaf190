//! The reads and writes that turn a plan into a branch and issues.

mod locking;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};

use gtp_core::idd::plan::{Plan, Planting, Task, Turn};
use gtp_core::idd::{Issue, Language, NodeId, User};
use gtp_http::{encode, fan_out, join};

use self::locking::HeldLock;
use crate::error::if_found;
use crate::{Error, GitLab, shapes};

impl GitLab {
    /// These issues, with `None` for each that does not exist.
    pub fn cited_issues(&self, iids: &[u64]) -> Result<BTreeMap<u64, Option<Issue>>, Error> {
        // Without the project, every issue would seem not to exist.
        let read = || fan_out(iids, |iid| Ok((*iid, if_found(self.issue(*iid))?)));
        let (project, issues) = join(|| self.project(), read);
        project.and(issues.into_iter().collect())
    }

    /// These accounts, with `None` for each that does not exist.
    pub fn cited_accounts(&self, names: &[String]) -> Result<BTreeMap<String, Option<User>>, Error> {
        let read = |name: &String| match self.user_named(name) {
            Err(Error::NoUser(_)) => Ok((name.clone(), None)),
            user => Ok((name.clone(), Some(user?))),
        };
        fan_out(names, read).into_iter().collect()
    }

    /// What of a plan exists already, and the branch that has to be made for the rest.
    pub fn survey<'a>(
        &self,
        plan: &'a Plan,
        cited: &'a BTreeMap<u64, Option<Issue>>,
    ) -> Result<(Planting<'a>, Option<&'a str>), Error> {
        let (project, me) = join(|| self.project(), || self.me());
        let default = project.and_then(|it| me.and(Ok(it)))?.default_branch.as_deref();
        let mut planting = Planting::new(plan, cited, &[]);
        let target = || plan.target_branch().map_or(Ok(None), |name| self.branch(name));
        // A search may lag behind a write, so earlier issues come from the list.
        let (issues, target) = join(|| self.marked_issues(""), target);
        self.record_issues(&mut planting, issues?)?;
        let has_target = target?.is_some();
        if let (Some(name), Some(default), false) =
            (plan.derived_from().and(plan.target_branch()), default, has_target)
        {
            let list = self.at(format_args!("merge_requests?state=merged&source_branch={}", encode(name)));
            planting.see_final_mrs(&self.all(&list, shapes::mr)?, default);
        }
        let outdated =
            Vec::from_iter(plan.tasks().iter().filter_map(|task| planting.outdated(task)).cloned());
        self.record_notes(&mut planting, &outdated)?;
        let branch = planting.branch_to_make(has_target)?;
        if branch.is_some() {
            self.default_branch()?;
        }
        Ok((planting, branch))
    }

    /// Creates what [`GitLab::survey`] found missing, and changes what it found outdated, under the plan's
    /// lock. After a failure, `planting` holds what was done.
    pub fn plant(
        &self,
        planting: &mut Planting<'_>,
        branch: Option<&str>,
        node: &NodeId,
        language: Language,
    ) -> Result<(), Error> {
        let turn = Turn::of_plan(planting.name(), node, RandomState::new().hash_one(()), self.now()?);
        if !planting.has_writes() {
            return self.remove_if_stale(&turn);
        }
        let recent = format!("&updated_after={}", encode(&Planting::recently(self.now()?).to_string()));
        self.under_lock(&turn, |held| {
            self.record_issues(planting, self.marked_issues(&recent)?)?;
            if let Some(name) = branch {
                self.post_branch(name, self.default_branch()?)?;
            }
            for task in planting.plan().tasks() {
                if let Some(iid) = planting.outdated(task).map(|issue| issue.iid) {
                    self.under_lock(&turn.of_issue(iid), |_| self.revise(planting, task, iid, held))?;
                } else if planting.issue_of(task).is_none()
                    && let Some(new) = planting.next_issue(node, language)?
                {
                    held.before_write()?;
                    // No earlier issue of mine has this marker, so any equal one is this one.
                    planting.record(shapes::issue(&self.post_issue(&new, 0)?)?);
                }
            }
            // A run that takes no lock may have posted the same.
            self.record_issues(planting, self.marked_issues(&recent)?)
        })
    }

    fn revise(
        &self,
        planting: &mut Planting<'_>,
        task: &Task,
        iid: u64,
        held: &mut HeldLock,
    ) -> Result<(), Error> {
        let fresh = vec![self.issue(iid)?];
        self.record_notes(planting, &fresh)?;
        self.record_issues(planting, fresh)?;
        if let Some(revision) = planting.revision(task)?.filter(|it| it.kept.is_none()) {
            held.before_write()?;
            let issue = shapes::issue(&self.update_issue(iid, revision.change)?)?;
            planting.record_change(task, issue, revision.differences);
        }
        Ok(())
    }

    fn marked_issues(&self, filter: &str) -> Result<Vec<Issue>, Error> {
        let list = self.at(format_args!("issues?state=all{filter}"));
        let marked = self.all(&list, |json| Ok(Some(shapes::issue(json)?).filter(Planting::is_marked)))?;
        Ok(marked.into_iter().flatten().collect())
    }

    fn record_issues(&self, planting: &mut Planting<'_>, issues: Vec<Issue>) -> Result<(), Error> {
        let me = self.me()?;
        let others =
            BTreeSet::from_iter(issues.iter().map(|issue| issue.author.id).filter(|id| *id != me.id));
        let roles = fan_out(&Vec::from_iter(others), |id| Ok((*id, self.role(*id)?)));
        let roles: BTreeMap<_, _> = roles.into_iter().collect::<Result<_, Error>>()?;
        planting.see(issues, me, |author| roles[&author.id]);
        Ok(())
    }

    fn record_notes(&self, planting: &mut Planting<'_>, issues: &[Issue]) -> Result<(), Error> {
        let iids = Vec::from_iter(issues.iter().filter(|it| it.note_count != Some(0)).map(|it| it.iid));
        for (iid, thread) in iids.iter().zip(fan_out(&iids, |iid| self.thread(*iid))) {
            planting.see_notes(*iid, &thread?);
        }
        Ok(())
    }
}
