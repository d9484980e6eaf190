//! Whose Records count.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The logins whose Carriers count, in any letter case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authors(BTreeSet<String>);

impl Authors {
    pub(super) fn contains(&self, login: &str) -> bool {
        self.0.iter().any(|known| known.eq_ignore_ascii_case(login))
    }
}

impl<S: Into<String>> FromIterator<S> for Authors {
    fn from_iter<I: IntoIterator<Item = S>>(logins: I) -> Self {
        Self(logins.into_iter().map(Into::into).collect())
    }
}
