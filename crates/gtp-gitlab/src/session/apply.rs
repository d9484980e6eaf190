//! The request behind each of the workflow's writes.

use gtp_core::idd::workflow::Write;
use gtp_core::idd::{Issue, MergeRequest, Premise};

use crate::{Error, GitLab, Noteable, shapes};

/// GitLab's reply to a write, where the rules need it as a fact.
pub(super) enum Written {
    Issue(Box<Issue>),
    Mr(Box<MergeRequest>),
    Nothing,
}

impl GitLab {
    /// `premise` is that of the step that the write belongs to. No issue is changed without one.
    pub(super) fn apply(&self, write: &Write, premise: Option<&Premise>) -> Result<Written, Error> {
        let mr = |json| Ok(Written::Mr(shapes::mr(&json)?.into()));
        match write {
            Write::Note { iid, text, after } => {
                self.post_note(Noteable::Issue(*iid), text, *after).map(|_| Written::Nothing)
            }
            Write::MrNote { iid, text, after } => {
                self.post_note(Noteable::Mr(*iid), text, *after).map(|_| Written::Nothing)
            }
            Write::Reply { iid, thread, text, after } => {
                self.post_reply(*iid, thread, text, *after).map(|()| Written::Nothing)
            }
            Write::Issue { iid, change, .. } => {
                let premise =
                    premise.ok_or_else(|| Error::Malformed("the change belongs to no step".into()))?;
                Ok(Written::Issue(shapes::issue(&self.put_issue(*iid, change, premise)?)?.into()))
            }
            Write::OpenIssue { new, after } => {
                Ok(Written::Issue(shapes::issue(&self.post_issue(new, *after)?)?.into()))
            }
            Write::Branch { name, from } => self.post_branch(name, from).map(|()| Written::Nothing),
            Write::OpenMr(new) => mr(match self.post_mr(new) {
                Err(error) if error.status() == Some(409) => self.find_open_mr(new)?.ok_or(error)?,
                opened => opened?,
            }),
            Write::Mr { iid, change } => mr(self.put_mr(*iid, change)?),
            Write::Unlock { id, .. } => self.delete_label(*id).map(|()| Written::Nothing),
        }
    }
}
