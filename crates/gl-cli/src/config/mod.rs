//! Which project to use, with which token, as which node.

use gtp_core::idd::{Node, Settings};
use gtp_http::{Root, Token};
use gtp_term::Problem;

pub(crate) struct Connection {
    /// Ends in `/api/v4`.
    pub(crate) api: Root,
    /// Such as `group/sub/app`, not encoded.
    pub(crate) project: String,
    pub(crate) token: Token,
}

pub(crate) fn connection(_label: Option<&str>) -> Result<Connection, Problem> {
    Err(Problem::new("not built yet"))
}

pub(crate) fn settings() -> Result<Settings, Problem> {
    Err(Problem::new("not built yet"))
}

pub(crate) fn node() -> Result<Node, Problem> {
    Err(Problem::new("not built yet"))
}
