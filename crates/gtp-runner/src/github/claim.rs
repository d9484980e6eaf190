//! What a job's ruling becomes on GitHub.

use std::collections::BTreeMap;
use std::time::Duration;

use gtp_core::run::github::{self as rules, Handed, Talk};
use gtp_core::run::{Delivery, Message, PullText, Revision, Saved, hold_for};
use gtp_core::task::{Content, IssueUrl, Offer, PullUrl, Verdict};

use super::lock::RefLock;
use super::post::Posting;
use super::{Error, GitHubForge};
use crate::pass::{Claim, Trouble, random};
use crate::workspace::Update;
use gtp_local::git::GitError;

pub(super) struct Held<'a, 'l> {
    forge: &'a GitHubForge<'a>,
    lock: &'a mut RefLock<'l>,
    talk: Talk,
    /// The task at the launch.
    before: Verdict,
    /// The task when it was last read.
    now: Verdict,
    /// Makes this job's comment unlike any other, so that it is found if its reply is lost.
    id: u64,
    has_tried_to_post: bool,
    /// What a second try at handing in must not write again: the labels and reviewers, of which the PR did not
    /// take these, and each reply, with whether its thread has it.
    not_added: Option<Vec<String>>,
    replied: BTreeMap<String, bool>,
    /// The task with the Contract that the job has posted.
    pub(super) defined: Option<Verdict>,
    pub(super) pushed: Option<String>,
}

impl<'a, 'l> Held<'a, 'l> {
    pub(super) fn new(
        forge: &'a GitHubForge<'a>,
        lock: &'a mut RefLock<'l>,
        before: Verdict,
        talk: Talk,
    ) -> Self {
        let (now, id) = (before.clone(), random());
        Self {
            forge,
            lock,
            talk,
            before,
            now,
            id,
            has_tried_to_post: false,
            not_added: None,
            replied: BTreeMap::new(),
            defined: None,
            pushed: None,
        }
    }

    fn comment(&mut self, on: &IssueUrl, body: &str) -> Result<(), Error> {
        let (writer, body) = (self.forge.writer(), rules::signed(body, self.id));
        if std::mem::replace(&mut self.has_tried_to_post, true)
            && writer.find_comment(on, &body).map_err(Error::Read)?.is_some()
        {
            return Ok(());
        }
        self.forge.comment(on, &body).map(drop)
    }

    /// Brings the task's PR up to date, or opens it.
    fn pull(&self, revision: Revision) -> Result<PullUrl, Error> {
        let (Verdict { repository, issue, work_pull, .. }, writer) = (&self.now, self.forge.writer());
        let (issue, language) = ((issue.url.number, &*issue.title), self.forge.options.language);
        let Some(pull) = work_pull else {
            let PullText { title, body } = revision.of(&PullText::default(), issue, true, language);
            let branch = rules::branch(&self.now);
            return writer
                .open_pull(&repository.name, &branch, self.forge.base(&self.now), &title, &body)
                .map_err(Error::Write);
        };
        let (url, head) =
            (repository.name.pull(pull.number), self.pushed.as_deref().unwrap_or(pull.head.sha.as_str()));
        // GitHub has no conditional edit, so the text is read at the last moment.
        let [title, body] = writer.pull_text(&url).map_err(Error::Read)?;
        let old = PullText { title, body };
        let new = Revision { head, ..revision }.of(&old, issue, false, language);
        if new != old {
            let (title, body) = (
                (new.title != old.title).then_some(&*new.title),
                (new.body != old.body).then_some(&*new.body),
            );
            writer.edit_pull(&url, title, body).map_err(Error::Write)?;
        }
        Ok(url)
    }

    /// Gives a new PR its labels and reviewers, and names those that it does not take.
    fn invite(&mut self, pull: &PullUrl) -> Vec<String> {
        if self.not_added.is_none() && (self.now.work_pull.is_none() || !self.talk.has_handed_in()) {
            let (writer, [mut labels, mut reviewers]) =
                (self.forge.writer(), self.forge.options.for_new_pull());
            if !labels.is_empty() && writer.add_labels(pull, &labels).is_ok() {
                labels.clear();
            }
            reviewers.retain(|name| writer.request_review(pull, name).is_err());
            self.not_added = Some([labels, reviewers].concat());
        }
        self.not_added.clone().unwrap_or_default()
    }

    /// Whether the thread with this `id` has the reply now.
    fn reply(&mut self, pull: &PullUrl, id: &str, text: &str) -> bool {
        let Some((first, is_answered)) = self.talk.thread_of(id) else { return false };
        let post = || is_answered || self.forge.writer().reply(pull, first, &rules::reply(id, text)).is_ok();
        *self.replied.entry(id.to_owned()).or_insert_with(post)
    }
}

impl Claim<Error> for Held<'_, '_> {
    fn hold(&mut self) -> Result<Option<Duration>, Trouble<Error>> {
        Ok(self.lock.renew(None)?.then_some(hold_for(self.forge.options.timeout)))
    }

    fn confirm(&mut self) -> Result<bool, Error> {
        self.now = self.forge.judge(&self.forge.blank(self.before.issue.url.number))?;
        Ok(rules::may_push(&self.before, &self.now, &self.forge.options.selection)
            && self.forge.blocked(&self.now)?.is_none())
    }

    fn push(&mut self, update: Option<Update>) -> Result<bool, GitError> {
        let commit = update.as_ref().and_then(|it| it.to).map(str::to_owned);
        let is_held = self.lock.renew(update)?;
        self.pushed = commit.filter(|_| is_held).or(self.pushed.take());
        Ok(is_held)
    }

    fn deliver(&mut self, delivery: &Delivery, commit: Option<&str>, saved: &Saved) -> Result<bool, Error> {
        match delivery {
            Delivery::Contract(contract) => {
                let content = Content::Contract(*contract.clone());
                match self.forge.post(&self.now, content, Vec::new())? {
                    Posting::Posted(defined) => self.defined = Some(*defined),
                    Posting::Overtaken => {}
                    Posting::Unsafe => return Ok(false),
                }
            }
            Delivery::Work { text, evidence, replies, description, .. } => {
                self.pushed = commit.map(str::to_owned);
                let revision = Revision::new(delivery, commit, saved);
                let pull = self.pull(revision)?;
                let not_added = &self.invite(&pull);
                // A new PR has the text as its description.
                let mut said = Vec::from_iter(
                    (self.now.work_pull.is_some() || description.is_some()).then_some(&**text),
                );
                for (id, text) in replies {
                    if !(saved.seen.contains(id) && self.reply(&pull, id, text)) {
                        said.push(text);
                    }
                }
                let (text, measured) = (&said.join("\n\n"), revision.measured().zip(Some(revision.head)));
                let handed = Handed {
                    text,
                    evidence,
                    commit,
                    measured,
                    not_added,
                    launches: saved.launches,
                    seen: &saved.seen,
                };
                self.comment(&pull.repo.issue(pull.number), &handed.comment(self.forge.options.language))?;
            }
            Delivery::Verdict { .. } => return Ok(false),
        }
        Ok(true)
    }

    fn tell(&mut self, message: &Message, offer: Option<&Offer>) -> Result<(), Error> {
        let to = rules::addressee(&self.now, &self.talk, offer, self.forge.login()?);
        let (on, body) =
            (self.now.issue.url.clone(), rules::comment(message, offer, to, self.forge.options.language));
        let Some(body) = body else { return Ok(()) };
        self.comment(&on, &body)?;
        // The task's state needs neither of these, so their failure must not undo the job's end.
        if self.pushed.is_some() && self.now.work_pull.is_some() {
            let _ = self.pull(Revision::default());
        }
        if let Some((pull, echo)) = rules::echo(message, &self.before, self.forge.options.language) {
            let _ = self.forge.comment(&on.repo.issue(pull), &rules::signed(&echo, self.id));
        }
        Ok(())
    }
}
