//! Every endpoint that is written to, and how each write is read back when its reply is lost.

use std::time::{Duration, Instant};

use gtp_core::idd::{
    IssueChange, Markdown, MrChange, NewIssue, NewMr, Omission, Premise, Refusal, StateEvent, User,
};
use gtp_http::Method;
use serde_json::{Value, json};

use crate::error::if_found;
use crate::paging::Row;
use crate::{Action, Error, GitLab, MrFilter, Noteable, Part, Purpose, Subject, shapes};

const MAX_SENDS: usize = 3;
/// A write may still be running when its connection breaks, so it is looked for more than once.
const READ_BACK_PAUSES_MS: &[u64] = &[0, 300, 700];
/// After a timeout the write is very likely still running, so the search goes on for longer.
const READ_BACK_PAUSES_AFTER_TIMEOUT_MS: &[u64] = &[0, 300, 700, 2000, 4000, 8000];
const SLOW: Duration = Duration::from_secs(5);

impl GitLab {
    /// An equal issue that is no newer than `after` is an earlier one, not this.
    pub(crate) fn post_issue(&self, new: &NewIssue, after: u64) -> Result<Value, Error> {
        let body = fields([
            ("title", json!(new.title)),
            ("description", json!(new.description.as_str())),
            ("labels", labels(&new.labels)),
            ("assignee_ids", json!(new.assignee.as_ref().map(|user| [user.id]))),
        ]);
        let json = self.write(Method::Post, Subject::Issues, &body, || {
            let mine = format!("state=all&author_id={}", self.me()?.id);
            self.find_newer(&Subject::Issues, &mine, "iid", after, |json| {
                Ok(new.is_posted_as(&shapes::issue(json)?))
            })
        })?;
        require_nothing_dropped(new.dropped(&shapes::issue(&json)?), json)
    }

    pub(crate) fn put_issue(
        &self,
        iid: u64,
        change: &IssueChange,
        premise: &Premise,
    ) -> Result<Value, Error> {
        let assignee = |user: &Option<User>| [user.as_ref().map_or(0, |user| user.id)];
        let body = fields([
            ("title", json!(change.title)),
            ("description", json!(change.description.as_ref().map(Markdown::as_str))),
            ("add_labels", labels(&change.add_labels)),
            ("remove_labels", labels(&change.remove_labels)),
            ("assignee_ids", json!(change.assignee.as_ref().map(assignee))),
            ("state_event", json!(change.state.map(StateEvent::code))),
        ]);
        let json = self.write(Method::Put, Subject::issue(iid, Part::Whole), &body, || {
            let json = self.get_issue(iid)?;
            match shapes::issue(&json)? {
                issue if change.is_applied(&issue) => Ok(Some(json)),
                issue if premise.holds(&issue) => Ok(None),
                _ => Err(Refusal::MovedOn { iid }.into()),
            }
        })?;
        require_nothing_dropped(change.dropped(&shapes::issue(&json)?), json)
    }

    /// An equal note that is no newer than `after` is an earlier one, not this.
    pub(crate) fn post_note(&self, on: Noteable, text: &Markdown, after: u64) -> Result<Value, Error> {
        let read_back = || self.find_note(on, text, after);
        self.write(Method::Post, Subject::Item(on, Part::Notes), &json!({ "body": text.as_str() }), read_back)
    }

    /// An equal note that is no newer than `after` is an earlier one, not this.
    pub(crate) fn post_reply(&self, mr: u64, thread: &str, text: &Markdown, after: u64) -> Result<(), Error> {
        let replies = Subject::mr(mr, Part::Replies(thread.to_owned()));
        let read_back = || self.find_note(Noteable::Mr(mr), text, after);
        self.write(Method::Post, replies, &json!({ "body": text.as_str() }), read_back).map(drop)
    }

    fn find_note(&self, on: Noteable, text: &Markdown, after: u64) -> Result<Option<Value>, Error> {
        let me = self.me()?.id;
        self.find_newer(&Subject::Item(on, Part::Notes), "sort=desc", "id", after, |json| {
            Ok(shapes::note(json)?.is_some_and(|note| note.author.id == me && text.is_stored_as(&note.body)))
        })
    }

    pub(crate) fn post_mr(&self, new: &NewMr) -> Result<Value, Error> {
        let body = fields([
            ("title", json!(new.title)),
            ("description", json!(new.description.as_str())),
            ("source_branch", json!(new.source_branch)),
            ("target_branch", json!(new.target_branch)),
            ("remove_source_branch", json!(new.remove_source_branch.then_some(true))),
            ("squash", json!(new.keeps_commits.then_some(false))),
        ]);
        self.write(Method::Post, Subject::MergeRequests, &body, || self.find_open_mr(new))
    }

    pub(crate) fn find_open_mr(&self, new: &NewMr) -> Result<Option<Value>, Error> {
        let (state, source_branch) = ("opened".to_owned(), Some(new.source_branch.clone()));
        let open = self.list_mrs(&MrFilter { state, source_branch, source_branch_prefix: None })?;
        first(open.iter().map(Row::json), |json| Ok(new.is_open_as(&shapes::mr(json)?)))
    }

    pub(crate) fn put_mr(&self, iid: u64, change: &MrChange) -> Result<Value, Error> {
        let body = fields([
            ("title", json!(change.title())),
            ("description", json!(change.description.as_ref().map(Markdown::as_str))),
            ("state_event", json!(change.state.map(StateEvent::code))),
        ]);
        self.write(Method::Put, Subject::mr(iid, Part::Whole), &body, || {
            let json = self.get_mr(iid)?;
            Ok(change.is_applied(&shapes::mr(&json)?).then_some(json))
        })
    }

    /// Adds labels and reviewers to an MR, and gives those that it then lacks. GitLab drops them in silence.
    pub fn add_to_mr(
        &self,
        iid: u64,
        add_labels: &[String],
        reviewers: &[String],
    ) -> Result<Vec<String>, Error> {
        let all = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let users = Vec::from_iter(reviewers.iter().filter_map(|name| self.user_named(name).ok()));
        // The list that is sent takes the place of the MR's.
        let mut ids =
            Vec::from_iter(all(&self.get_mr(iid)?["reviewers"]).iter().filter_map(|it| it["id"].as_u64()));
        ids.extend(Vec::from_iter(users.iter().map(|user| user.id).filter(|id| !ids.contains(id))));
        let body = fields([("add_labels", labels(add_labels)), ("reviewer_ids", json!(ids))]);
        let mr = self.write(Method::Put, Subject::mr(iid, Part::Whole), &body, || Ok(None))?;
        let is = |value: &Value, name: &str| value.as_str().is_some_and(|it| it.eq_ignore_ascii_case(name));
        let labels = add_labels.iter().filter(|name| !all(&mr["labels"]).iter().any(|it| is(it, name)));
        let reviewers =
            reviewers.iter().filter(|name| !all(&mr["reviewers"]).iter().any(|it| is(&it["username"], name)));
        Ok(labels.chain(reviewers).cloned().collect())
    }

    pub(crate) fn put_resolved(&self, iid: u64, id: &str, resolved: bool) -> Result<Value, Error> {
        let thread = Subject::mr(iid, Part::Thread(id.to_owned()));
        self.write(Method::Put, thread, &json!({ "resolved": resolved }), || {
            first(self.list_discussions(iid, false)?.iter().map(Row::json), |it| {
                Ok(it["id"] == id && shapes::is_unresolved(it) != resolved)
            })
        })
    }

    /// A branch of that name counts as success, whoever made it.
    pub(crate) fn post_branch(&self, name: &str, from: &str) -> Result<(), Error> {
        let read_back = || Ok(self.branch(name)?.map(Value::from));
        let body = json!({ "branch": name, "ref": from });
        match self.write(Method::Post, Subject::Branches, &body, read_back) {
            Err(error) if error.status() == Some(400) && read_back()?.is_some() => Ok(()),
            // GitLab never names the branch in the way, and older servers blame `from`.
            Err(error) if error.status() == Some(400) => Err(self
                .branch_in_the_way(name)
                .map_or(error, |by| Error::BranchBlocked { name: name.into(), by })),
            outcome => outcome.map(drop),
        }
    }

    /// Makes a project label, unless there is one of that name. It gives the label that stands then.
    pub(crate) fn post_label(
        &self,
        name: &str,
        color: &str,
        description: &str,
    ) -> Result<Option<Value>, Error> {
        let read_back = || if_found(self.get(&Subject::Label(name.to_owned())));
        let body = json!({ "name": name, "color": color, "description": description });
        match self.write(Method::Post, Subject::Labels, &body, read_back) {
            // The loser of a close race may be told 400 in place of 409.
            Err(error) if matches!(error.status(), Some(400 | 409)) => read_back(),
            outcome => outcome.map(Some),
        }
    }

    /// By id, so that a newer label of the same name is never hit.
    pub(crate) fn delete_label(&self, id: u64) -> Result<(), Error> {
        let label = Subject::Label(id.to_string());
        let is_gone = || Ok(if_found(self.get(&label))?.is_none().then_some(Value::Null));
        if_found(self.write(Method::Delete, label.clone(), &Value::Null, is_gone)).map(drop)
    }

    /// Deletes a branch, which closes any open merge request from it.
    pub fn delete_branch(&self, name: &str) -> Result<(), Error> {
        let is_gone = || Ok(self.branch(name)?.is_none().then_some(Value::Null));
        self.write(Method::Delete, Subject::Branch(name.to_owned()), &Value::Null, is_gone).map(drop)
    }

    /// Sends a write. While its outcome is unknown, `read_back` gives its result if it took effect.
    fn write(
        &self,
        method: Method,
        subject: Subject,
        body: &Value,
        read_back: impl Fn() -> Result<Option<Value>, Error>,
    ) -> Result<Value, Error> {
        // A renamed project refuses writes by its old path.
        self.project()?;
        let action = match method {
            Method::Post => Action::Create,
            Method::Put | Method::Patch => Action::Update,
            Method::Delete => Action::Delete,
        };
        let (target, purpose) = (self.path(&subject)?, Purpose { action, subject });
        // A send that timed out may still land, whatever becomes of the later ones.
        let (mut sends, mut may_still_land) = (0, false);
        loop {
            sends += 1;
            let sent = Instant::now();
            let cause = match self.http.send(method, &target, body) {
                Ok(reply) => return Ok(reply.body),
                // A repeat can also be refused because the first has just taken effect.
                Err(cause) if sends == 1 && !cause.leaves_outcome_unknown() => {
                    return Err(Error::Request { purpose, cause });
                }
                Err(cause) => cause,
            };
            let has_timed_out = matches!(cause.status(), Some(408 | 504)) || sent.elapsed() > SLOW;
            for pause in if has_timed_out { READ_BACK_PAUSES_AFTER_TIMEOUT_MS } else { READ_BACK_PAUSES_MS } {
                std::thread::sleep(Duration::from_millis(*pause));
                match read_back() {
                    Ok(Some(result)) => return Ok(result),
                    Ok(None) => {}
                    Err(moved_on @ Error::Refused(_)) if !has_timed_out && !may_still_land => {
                        return Err(moved_on);
                    }
                    Err(_) => return Err(Error::OutcomeUnknown { purpose, cause }),
                }
            }
            may_still_land |= has_timed_out;
            if sends == MAX_SENDS || !cause.leaves_outcome_unknown() {
                return Err(if may_still_land {
                    Error::OutcomeUnknown { purpose, cause }
                } else {
                    Error::Request { purpose, cause }
                });
            }
        }
    }

    /// The highest `key` on the first page of a list that is newest first.
    pub(crate) fn newest(&self, list: &Subject, query: &str, key: &str) -> Result<u64, Error> {
        Ok(self.first_page(list, query)?.iter().filter_map(|row| row[key].as_u64()).max().unwrap_or(0))
    }

    fn find_newer(
        &self,
        list: &Subject,
        query: &str,
        key: &str,
        after: u64,
        fits: impl Fn(&Value) -> Result<bool, Error>,
    ) -> Result<Option<Value>, Error> {
        first(self.first_page(list, query)?, |row| Ok(row[key].as_u64() > Some(after) && fits(row)?))
    }
}

fn first(
    rows: impl IntoIterator<Item = Value>,
    fits: impl Fn(&Value) -> Result<bool, Error>,
) -> Result<Option<Value>, Error> {
    rows.into_iter().find_map(|row| fits(&row).map(|fits| fits.then_some(row)).transpose()).transpose()
}

/// An object of the fields that are not null.
fn fields<const N: usize>(all: [(&str, Value); N]) -> Value {
    all.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

fn labels(names: &[String]) -> Value {
    json!((!names.is_empty()).then(|| names.join(",")))
}

fn require_nothing_dropped(omissions: Vec<Omission>, issue: Value) -> Result<Value, Error> {
    if omissions.is_empty() {
        Ok(issue)
    } else {
        Err(Error::Dropped { url: shapes::text(&issue, "web_url"), omissions })
    }
}
