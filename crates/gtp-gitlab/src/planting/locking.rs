//! Taking, watching and giving back the labels that let a run of a plan write.

use std::time::{Duration, Instant};

use gtp_core::idd::Refusal;
use gtp_core::idd::plan::{Standing, Turn};
use gtp_core::idd::workflow::lock::WRITE_WITHIN;
use serde_json::Value;

use crate::client::segment;
use crate::error::if_found;
use crate::writes::LOCK_COLOR;
use crate::{Error, GitLab, shapes};

const BIDS: usize = 8;
const PAUSE: Duration = Duration::from_millis(400);

pub(super) struct HeldLock<'a> {
    gitlab: &'a GitLab,
    label: u64,
    since: Instant,
    last_write: Instant,
}

impl HeldLock<'_> {
    /// Refuses if another run may have taken this one for dead.
    pub(super) fn before_write(&mut self) -> Result<(), Error> {
        let was_silent = self.last_write.elapsed() > Turn::PATIENCE / 2;
        if self.since.elapsed() > WRITE_WITHIN
            || was_silent && self.gitlab.label(&self.label.to_string())?.is_none()
        {
            return Err(Refusal::PlanLocked { until: None }.into());
        }
        self.last_write = Instant::now();
        Ok(())
    }
}

impl GitLab {
    /// Does `work` under a lock. After a write that may still land, the lock is left to expire.
    pub(super) fn under_lock(
        &self,
        turn: &Turn,
        work: impl FnOnce(&mut HeldLock) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (since, label) = (Instant::now(), self.take_lock(turn)?);
        match work(&mut HeldLock { gitlab: self, label, since, last_write: since }) {
            unknown @ Err(Error::OutcomeUnknown { .. }) => unknown,
            outcome => outcome.and(self.delete_label(label)),
        }
    }

    pub(super) fn remove_if_stale(&self, turn: &Turn) -> Result<(), Error> {
        match self.label(&turn.name)? {
            Some((id, text)) if turn.judge(&text, self.now()?, None)? == Standing::Stale => {
                self.delete_label(id)
            }
            _ => Ok(()),
        }
    }

    fn take_lock(&self, turn: &Turn) -> Result<u64, Error> {
        for _ in 0..BIDS {
            let mut standing =
                self.post_label(&turn.name, LOCK_COLOR, &turn.description)?.and_then(id_and_text);
            let (since, mut before) = (Instant::now(), None);
            while let Some((id, text)) = standing {
                let is_over = since.elapsed() > Turn::PATIENCE;
                let has_moved =
                    is_over.then(|| self.latest_change().map(|it| Some(it) != before)).transpose()?;
                match turn.judge(&text, self.now()?, has_moved)? {
                    Standing::Won => return Ok(id),
                    Standing::Stale => self.delete_label(id)?,
                    _ if before.is_none() => before = Some(self.latest_change()?),
                    _ => std::thread::sleep(PAUSE),
                }
                // A new holder gets a wait of its own.
                standing = self.label(&turn.name)?.filter(|(standing, _)| *standing == id);
            }
        }
        Err(Refusal::PlanLocked { until: None }.into())
    }

    fn label(&self, name_or_id: &str) -> Result<Option<(u64, String)>, Error> {
        let label = if_found(self.get(&self.at(format_args!("labels/{}", segment(name_or_id)?))))?;
        Ok(label.and_then(id_and_text))
    }

    /// The issue that changed last.
    fn latest_change(&self) -> Result<Value, Error> {
        self.get(&self.at("issues?state=all&order_by=updated_at&per_page=1"))
    }
}

fn id_and_text(label: Value) -> Option<(u64, String)> {
    Some((label["id"].as_u64()?, shapes::text(&label, "description")))
}
