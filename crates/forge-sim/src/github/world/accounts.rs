//! Who people are, and what their tokens may do.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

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

/// The roles in a repository, and the rules of its default branch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Access {
    /// Login to `admin`, `maintain`, `write`, `triage` or `read`. It is apart from a comment's association,
    /// which shows a private member as an outsider.
    pub roles: BTreeMap<String, String>,
    pub rulesets: Vec<Ruleset>,
    /// The classic protection, as GitHub shows it to an administrator.
    pub protection: Option<Value>,
}

/// A ruleset with one rule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Ruleset {
    /// Its `type`, and any `parameters`.
    pub rule: Value,
    /// The logins that are exempt.
    pub bypass: Vec<String>,
}
