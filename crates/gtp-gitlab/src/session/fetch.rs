//! The request behind each of the workflow's reads.

use std::collections::BTreeSet;

use gtp_core::Time;
use gtp_core::idd::workflow::{Read, Reading};
use gtp_core::idd::{Marker, Status, lock};
use gtp_http::encode;
use serde_json::Value;

use crate::error::if_found;
use crate::{Error, GitLab, Noteable, Part, Row, Subject, shapes};

impl GitLab {
    pub(super) fn fetch(&self, read: &Read) -> Result<Reading, Error> {
        let issues = |query: &str| self.all(&Subject::Issues, query, shapes::issue).map(Reading::Issues);
        let labelled = |status: &Status| format!("labels={}", encode(&status.label()));
        Ok(match read {
            Read::Project => Reading::Project(self.project()?.clone()),
            Read::Me => Reading::User(self.me()?.clone()),
            Read::OpenIssues => issues("state=opened")?,
            Read::AllIssues => issues("state=all")?,
            Read::RecentlyDone => {
                let query = format!("state=closed&order_by=updated_at&{}", labelled(&Status::Done));
                let page = self.first_page(&Subject::Issues, &query)?;
                Reading::Issues(page.iter().map(shapes::issue).collect::<Result<_, _>>()?)
            }
            Read::ClosedWith(status) => issues(&format!("state=closed&{}", labelled(status)))?,
            Read::Issues(iids) => match iids[..] {
                [iid] => Reading::Issues(Vec::from_iter(if_found(self.issue(iid))?)),
                _ => issues(&format!(
                    "state=all{}",
                    String::from_iter(iids.iter().map(|iid| format!("&iids%5B%5D={iid}")))
                ))?,
            },
            Read::MrsSince(time) => {
                // A list gives the merge status as it was last worked out, unless it is asked to renew that.
                let since = format!("updated_after={}", encode(&time.to_string()));
                let query = format!("state=all&with_merge_status_recheck=true&{since}");
                Reading::Mrs(self.all(&Subject::MergeRequests, &query, shapes::mr)?)
            }
            Read::ClosedMrs => {
                let page = self.first_page(&Subject::MergeRequests, "state=closed&order_by=updated_at")?;
                Reading::Mrs(page.iter().map(shapes::mr).collect::<Result<_, _>>()?)
            }
            Read::Role(user) => Reading::Role(self.role(*user)?),
            Read::IsBot(user) => Reading::Flag(self.get(&Subject::User(*user))?["bot"] == true),
            Read::Notes(iid) => Reading::Notes(self.notes(*iid)?),
            Read::Reopenings(iid) => Reading::Times(self.reopenings(*iid)?),
            Read::Branch(name) => Reading::Branch(self.branch(name)?),
            Read::Pipelines(mr) => {
                Reading::Pipelines(self.pipelines(*mr)?.into_iter().map(|(it, _)| it).collect())
            }
            Read::Changes(mr) => {
                let first = self.reply::<Vec<Value>>(&Subject::mr(*mr, Part::Diffs), "per_page=1")?;
                Reading::Count(first.body.len() as u64)
            }
            Read::Paths(mr) => {
                let both =
                    self.diffs(*mr, |it| Ok(["old_path", "new_path"].map(|key| shapes::text(it, key))))?;
                Reading::Paths(Vec::from_iter(BTreeSet::from_iter(both.concat())))
            }
            Read::Discussions(mr) => {
                let all = self.all(&Subject::mr(*mr, Part::Threads), "", shapes::discussion)?;
                Reading::Discussions(all.into_iter().flatten().collect())
            }
            Read::FailedJobs(pipeline) => Reading::Jobs(self.failed_jobs_with_logs(*pipeline)?),
            Read::FailedNames(pipeline) => Reading::Jobs(self.failed_jobs(*pipeline)?),
            Read::BranchPipeline(name) => {
                let query = format!("ref={}&source=push&scope=finished&per_page=1", encode(name));
                let last = self.reply::<Vec<Value>>(&Subject::Pipelines, &query)?.body;
                Reading::Pipelines(last.iter().map(shapes::pipeline).collect::<Result<_, _>>()?)
            }
            Read::PipelineCount => {
                // With CI turned off, GitLab refuses the list.
                let any = self
                    .project()?
                    .has_ci
                    .then(|| self.reply::<Vec<Value>>(&Subject::Pipelines, "per_page=1"));
                Reading::Count(any.transpose()?.map_or(0, |first| first.body.len() as u64))
            }
            Read::Rechecked(mr) => {
                // This works the status out at once, for any reader. It answers 400 for a conflict and for
                // other obstacles alike, so the MR is asked which it was.
                drop(self.get(&Subject::mr(*mr, Part::MergeRef)));
                Reading::Mrs(vec![self.mr(*mr)?])
            }
            Read::LabelChanges(iid) => Reading::LabelChanges(self.label_changes(*iid)?),
            Read::Edits(iid, _) => {
                let notes = Subject::issue(*iid, Part::Notes);
                let edits = self.all(&notes, "sort=asc&activity_filter=only_activity", shapes::edit)?;
                Reading::Times(edits.into_iter().flatten().collect())
            }
            Read::LastCommit(name) => {
                let branch = self.get_branch(name)?;
                let date = branch.and_then(|it| it["commit"]["committed_date"].as_str()?.parse().ok());
                Reading::Times(Vec::from_iter(date))
            }
            Read::ProposedSince(time) => Reading::Numbers(self.proposed_since(*time)?),
            Read::Links(iid) => {
                // It has no pages.
                let all = self.reply::<Vec<Value>>(&Subject::issue(*iid, Part::Links), "")?.body;
                Reading::Links(
                    all.iter()
                        .filter_map(|it| shapes::blocking_link(it).transpose())
                        .collect::<Result<_, _>>()?,
                )
            }
            Read::DoneCount => {
                let query = format!("state=all&per_page=1&{}", labelled(&Status::Done));
                let first = self.reply::<Value>(&Subject::Issues, &query)?;
                Reading::Count(first.header("x-total").and_then(|total| total.parse().ok()).unwrap_or(0))
            }
            Read::Locks => {
                let query = format!("include_ancestor_groups=false&search={}", lock::ISSUE_PREFIX);
                let labels = self.all(&Subject::Labels, &query, |label| Ok(shapes::lock(label)))?;
                Reading::Locks(labels.into_iter().flatten().collect())
            }
        })
    }

    fn proposed_since(&self, time: Time) -> Result<Vec<u64>, Error> {
        // `after` is a day in the server's time zone, and leaves that day out.
        let time: jiff::Timestamp =
            time.to_string().parse().map_err(|error| Error::Malformed(format!("{error}")))?;
        let day = (time - jiff::SignedDuration::from_hours(48)).strftime("%F");
        let proposed = self.all(&Subject::Events, &format!("action=commented&after={day}"), |event| {
            let note = &event["note"];
            let is_proposal = Marker::all_in(&shapes::text(note, "body")).contains(&Marker::Proposal);
            Ok(note["noteable_iid"].as_u64().filter(|_| is_proposal && note["noteable_type"] == "Issue"))
        })?;
        Ok(proposed.into_iter().flatten().collect())
    }

    /// A server from before state events has no such endpoint, and writes a system note instead.
    fn reopenings(&self, iid: u64) -> Result<Vec<Time>, Error> {
        let (rows, key) = match if_found(self.all(&Subject::issue(iid, Part::StateEvents), "", Row::new))? {
            Some(events) => (events, "state"),
            None => (self.list_notes(Noteable::Issue(iid))?, "body"),
        };
        let reopenings =
            rows.iter().map(Row::json).filter(|row| row[key] == "reopened" && row["system"] != false);
        reopenings.map(|row| shapes::created_at(&row)).collect()
    }
}
