//! GitHub's REST API, read-only, over a mutable [`World`].

mod bodies;
mod paging;
mod refusals;
mod routes;
mod story;
mod world;

pub use refusals::{
    bad_credentials, not_accessible, primary_rate_limit, saml_required, secondary_rate_limit,
};
pub use story::carrier;
pub use world::{CheckRun, Comment, Entry, Field, File, Issue, IssueRef, Pull, Repo, State, World};
