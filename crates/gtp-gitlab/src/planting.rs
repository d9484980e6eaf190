//! The reads and writes that turn a plan into a branch and issues.

use std::collections::BTreeMap;

use gtp_core::idd::plan::{Plan, Planting};
use gtp_core::idd::{Issue, Language, NodeId};
use gtp_http::{fan_out, join};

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

    /// What of a plan exists already, and the branch that has to be made for the rest.
    pub fn survey<'a>(
        &self,
        plan: &'a Plan,
        cited: &'a BTreeMap<u64, Option<Issue>>,
    ) -> Result<(Planting<'a>, Option<&'a str>), Error> {
        let (project, me) = join(|| self.project(), || self.me());
        // A search may lag behind a write, so earlier issues come from the list.
        let mine = self.at(format_args!("issues?state=all&author_id={}", project.and(me)?.id));
        let target = || plan.target_branch().map_or(Ok(None), |name| self.branch(name));
        let (mine, target) = join(|| self.all(&mine, shapes::issue), target);
        let planting = Planting::new(plan, cited, &mine?);
        let branch = planting.branch_to_make(target?.is_some())?;
        if branch.is_some() {
            self.default_branch()?;
        }
        Ok((planting, branch))
    }

    /// Creates what [`GitLab::survey`] found missing. After a failure, `planting` holds what was made.
    pub fn plant(
        &self,
        planting: &mut Planting<'_>,
        branch: Option<&str>,
        node: &NodeId,
        language: Language,
    ) -> Result<(), Error> {
        if let Some(name) = branch {
            self.post_branch(name, self.default_branch()?)?;
        }
        while let Some(new) = planting.next_issue(node, language)? {
            // No earlier issue of mine has this marker, so any equal one is this one.
            planting.record(shapes::issue(&self.post_issue(&new, 0)?)?);
        }
        Ok(())
    }
}
