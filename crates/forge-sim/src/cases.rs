//! Conformance case files, one JSON object a line, and the rule by which a result matches a case.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::github::World;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Case {
    pub name: String,
    #[serde(flatten)]
    pub input: Input,
    /// The keys that the command's JSON must hold.
    pub expected: Value,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged, expecting = "either `issue_url` and a valid `world`, or `body`")]
pub enum Input {
    /// For `gtp status`.
    History { issue_url: String, world: Box<World> },
    /// For `gtp check`.
    Comment { body: String },
}

impl Case {
    /// The Issue URL and the world, if this is a history.
    pub fn history(&self) -> Option<(&str, &World)> {
        match &self.input {
            Input::History { issue_url, world } => Some((issue_url, world)),
            Input::Comment { .. } => None,
        }
    }

    /// The exit code that goes with the expected JSON.
    pub fn exit_code(&self) -> i32 {
        match (&self.input, &self.expected["state"], &self.expected["schema_valid"]) {
            (Input::History { .. }, Value::Null, _) => 2,
            (Input::History { .. }, _, _) | (Input::Comment { .. }, _, Value::Bool(true)) => 0,
            (Input::Comment { .. }, _, _) => 1,
        }
    }

    /// How a run departs from this case; empty if it matches.
    pub fn judge(&self, exit_code: Option<i32>, json: &Value) -> Vec<String> {
        let mut found = differences(&self.expected, json);
        if exit_code != Some(self.exit_code()) {
            found.push(format!("exit code: expected {}, got {exit_code:?}", self.exit_code()));
        }
        found
    }
}

pub fn load(path: impl AsRef<Path>) -> io::Result<Vec<Case>> {
    let path = path.as_ref();
    let text = fs::read_to_string(path)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))?;
    let parse = |(index, line): (usize, &str)| {
        serde_json::from_str(line)
            .map_err(|error| io::Error::other(format!("{}:{}: {error}", path.display(), index + 1)))
    };
    text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(parse).collect()
}

/// One line for each place where `actual` fails to match `expected`.
///
/// It must hold every expected key with an equal value, at every depth, and may hold more. Arrays have
/// the same length and order, except that `errors` is in any order.
pub fn differences(expected: &Value, actual: &Value) -> Vec<String> {
    let mut found = Vec::new();
    compare("$", expected, actual, &mut found);
    found
}

fn compare(path: &str, expected: &Value, actual: &Value, found: &mut Vec<String>) {
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => {
            for (key, expected) in expected {
                match actual.get(key) {
                    Some(actual) => compare(&format!("{path}.{key}"), expected, actual, found),
                    None => found.push(format!("{path}.{key}: expected {expected}, but the key is missing")),
                }
            }
        }
        (Value::Array(wanted), Value::Array(got)) if wanted.len() == got.len() => {
            if !path.ends_with(".errors") {
                for (index, (expected, actual)) in wanted.iter().zip(got).enumerate() {
                    compare(&format!("{path}[{index}]"), expected, actual, found);
                }
            } else if !can_pair(wanted, got) {
                found.push(format!("{path}: expected, in any order, {expected}, got {actual}"));
            }
        }
        _ if expected == actual => {}
        _ => found.push(format!("{path}: expected {expected}, got {actual}")),
    }
}

/// Whether each expected item can have an actual item of its own. One item may fit several, since
/// extra keys are allowed, so this is a bipartite matching.
fn can_pair(expected: &[Value], actual: &[Value]) -> bool {
    fn place(item: usize, fits: &[Vec<bool>], owners: &mut [Option<usize>], seen: &mut [bool]) -> bool {
        (0..owners.len()).any(|slot| {
            let taken = fits[item][slot]
                && !std::mem::replace(&mut seen[slot], true)
                && owners[slot].is_none_or(|owner| place(owner, fits, owners, seen));
            if taken {
                owners[slot] = Some(item);
            }
            taken
        })
    }
    let fits: Vec<Vec<bool>> =
        expected.iter().map(|e| actual.iter().map(|a| differences(e, a).is_empty()).collect()).collect();
    let mut owners = vec![None; actual.len()];
    (0..expected.len()).all(|item| place(item, &fits, &mut owners, &mut vec![false; actual.len()]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn extra_keys_match_and_missing_ones_do_not() {
        assert!(differences(&json!({"a": [{"b": 1}]}), &json!({"a": [{"b": 1, "c": 2}], "d": 3})).is_empty());
        assert_eq!(
            differences(&json!({"a": null}), &json!({})),
            ["$.a: expected null, but the key is missing"]
        );
        assert_eq!(differences(&json!({"a": [1]}), &json!({"a": [1, 1]})), ["$.a: expected [1], got [1,1]"]);
    }

    #[test]
    fn only_errors_may_change_order() {
        assert_eq!(differences(&json!({"urls": [1, 2]}), &json!({"urls": [2, 1]})).len(), 2);
        let expected = json!({"errors": [{"code": 1}, {"code": 1, "path": 2}]});
        let fits = json!({"errors": [{"code": 1, "path": 2}, {"code": 1, "path": 3}]});
        assert!(differences(&expected, &fits).is_empty());
        let one_for_both = json!({"errors": [{"code": 1, "path": 2}, {"code": 9}]});
        assert_eq!(differences(&expected, &one_for_both).len(), 1);
    }
}
