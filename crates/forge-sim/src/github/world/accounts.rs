//! Who people are, and what their tokens may do.

use serde::{Deserialize, Serialize};

use super::is_default;

/// The default is the repository's owner.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct User {
    pub login: String,
    /// Such as `OWNER`, `MEMBER` or `NONE`.
    pub association: String,
}

impl User {
    pub fn new(login: &str, association: &str) -> Self {
        Self { login: login.into(), association: association.into() }
    }
}

impl Default for User {
    fn default() -> Self {
        Self::new("owner", "OWNER")
    }
}

/// What a token stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Account {
    #[serde(flatten)]
    pub user: User,
    /// Its writes answer 403.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// An App's token or the Actions token, which `/user` answers with 403.
    #[serde(default, skip_serializing_if = "is_default")]
    pub app: bool,
}
