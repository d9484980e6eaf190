//! Offering another try, and carrying out an offer that has its yes.

use gtp_core::run::github::{self as rules, Due, Hold};
use gtp_core::task::{RecordType, Replacing, Verdict, draft};

use super::lock::RefLock;
use super::{Error, GitHubForge};
use crate::pass::{Crew, Task, Trouble, Visit, random};

impl GitHubForge<'_> {
    pub(super) fn offer_retry(&self, verdict: &Verdict) -> Result<Visit, Error> {
        let talk = self.source.github.talk(verdict).map_err(Error::Read)?;
        if let Some(body) = rules::retry_comment(verdict, &talk, self.options.language) {
            self.comment(&verdict.issue.url, &rules::signed(&body, random()))?;
        }
        Ok(Visit::Moved)
    }

    /// What is due, but for an outsider's text.
    pub(super) fn next(&self, verdict: &Verdict) -> Result<Result<Due, Hold>, Error> {
        match rules::due(verdict, &self.options.selection) {
            Ok(Due::Accept) => {
                rules::on_yes(verdict, || self.source.github.talk(verdict)).map(Ok).map_err(Error::Read)
            }
            due => Ok(due),
        }
    }

    /// Gives the task with the offer carried out, unless it has moved on by itself.
    pub(super) fn accept(
        &self,
        task: &Task,
        crew: &Crew<GitHubForge>,
        verdict: &Verdict,
        lock: &mut RefLock,
    ) -> Result<Option<Verdict>, Trouble<Error>> {
        let is_unsafe = || Trouble::Forge(Error::Unsafe(RecordType::Contract));
        let content = rules::carry_out(verdict).ok_or_else(is_unsafe)?;
        let mut replaces = Vec::new();
        if verdict.contract.is_some() {
            let replacing = Replacing::new(content.record_type());
            let basis = self.judge(&self.blank(task.number).making_way_for(replacing.clone()));
            replaces = draft::replacement(&basis.map_err(Trouble::Forge)?, &replacing)
                .map_err(|_| is_unsafe())?
                .named;
        }
        self.record(task, crew, verdict, content, replaces, lock)
    }
}
