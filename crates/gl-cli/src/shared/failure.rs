//! Why a command failed.

use gtp_core::idd::Refusal;
use gtp_gitlab::Error;
use gtp_term::Problem;

use crate::words::refusal::refused;

/// Any cause of a failure, so that `?` can take them all.
pub(crate) enum Failure {
    Worded(Problem),
    /// Its words depend on the connection that was used.
    OfGitLab(Error),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Worded(problem)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Worded(refused(&refusal))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::OfGitLab(error)
    }
}
