//! Who reviews, from what the command and the state each say.

use std::collections::BTreeSet;

use super::selector::Selector;
use super::stop::Stop;

const NONE: &str = "none";

impl Selector {
    /// The command's choice, which is a list with commas.
    pub(super) fn typed(self, list: Option<&str>) -> Result<Option<Vec<String>>, Stop> {
        list.map(|list| self.check(list.split(','))).transpose()
    }

    /// The one choice that the command and the state add up to. It is empty if neither makes one.
    pub(super) fn choose(self, typed: Option<&str>, stored: Option<&[String]>) -> Result<Vec<String>, Stop> {
        let typed = self.typed(typed)?;
        let stored = stored.filter(|values| !values.is_empty());
        match (typed, stored.map(|values| self.check(values.iter().map(String::as_str))).transpose()?) {
            (Some(typed), Some(stored)) if BTreeSet::from_iter(&typed) != BTreeSet::from_iter(&stored) => {
                Err(Stop::SelectorConflict(self, stored))
            }
            (typed, stored) => Ok(typed.or(stored).unwrap_or_default()),
        }
    }

    fn check<'a>(self, values: impl Iterator<Item = &'a str>) -> Result<Vec<String>, Stop> {
        let values =
            indexmap::IndexSet::<String>::from_iter(values.map(|value| value.trim().to_ascii_lowercase()));
        let values = Vec::from_iter(values);
        if values == [NONE] || values.iter().all(|value| self.values().contains(&&**value)) {
            Ok(values)
        } else {
            Err(Stop::SelectorInvalid(self, values))
        }
    }
}
