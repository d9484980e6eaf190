//! What `gtp doctor` and `gl doctor` share.

use crate::macros::coded_enum;

coded_enum! {
    /// How a check came out, from best to worst.
    Outcome {
        /// All is well.
        Pass = "pass",
        /// The workflow runs, with a gap.
        Warn = "warn",
        /// What would tell could not be read.
        Unknown = "unknown",
        /// The workflow cannot run.
        Fail = "fail",
    }
}

impl Outcome {
    /// For something that the workflow can run without: whether it is in place, if that is known.
    pub fn of_safeguard(is_in_place: Option<bool>) -> Self {
        match is_in_place {
            Some(true) => Self::Pass,
            Some(false) => Self::Warn,
            None => Self::Unknown,
        }
    }
}
