//! What an issue says of itself when a run has posted it for the feedback on a final MR.

use super::forge::{Issue, MergeRequest};
use super::marker::Marker;
use crate::run::digest;

const PIPELINE: &str = "pipeline-";
const CONFLICT: &str = "conflict-";

/// The marker `final-mr:MR:LAUNCHES:CAUSE,…`. This is a stored format.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Mending {
    pub(super) mr: u64,
    /// How many launches the issues before it have had since a person's last word.
    pub(super) launches: u32,
    pub(super) causes: Vec<String>,
}

impl Mending {
    /// A job that is run again stays in its pipeline, and so is the same cause.
    pub(super) fn pipeline(mr: &MergeRequest, url: Option<&str>) -> String {
        format!("{PIPELINE}{}", digest([mr.sha.as_deref(), url].into_iter().flatten()))
    }

    pub(super) fn conflict(mr: &MergeRequest) -> String {
        format!("{CONFLICT}{}", digest(&mr.sha))
    }

    pub(super) fn has_pipeline(&self) -> bool {
        self.causes.iter().any(|it| it.starts_with(PIPELINE))
    }

    pub(super) fn has_conflict(&self) -> bool {
        self.causes.iter().any(|it| it.starts_with(CONFLICT))
    }

    pub(super) fn marker(&self) -> Marker {
        Marker::FinalMr(format!("{}:{}:{}", self.mr, self.launches, self.causes.join(",")))
    }

    fn read(marker: &Marker) -> Option<Self> {
        let Marker::FinalMr(value) = marker else { return None };
        let mut parts = value.splitn(3, ':');
        let (mr, launches) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Self { mr, launches, causes: crate::talk::ids(parts.next()?) })
    }
}

impl Issue {
    /// Anyone who can open an issue can type the marker.
    pub(super) fn mending(&self) -> Option<Mending> {
        let markers = self.is_for_final_mr().then(|| Marker::all_in(&self.description))?;
        markers.iter().find_map(Mending::read)
    }
}
