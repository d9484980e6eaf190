//! A repository's settings for `run`. They are read from its default branch, so no agent's work changes them.

use serde::{Deserialize, Deserializer};

use super::permissions::is_plain_command;
use super::proof::TestPattern;
use crate::Language;
use crate::task::BranchName;

/// Every key is optional, and a flag of the same name wins.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub intake: Option<Filled>,
    pub base: Option<BranchName>,
    pub setup: Option<Filled>,
    pub verify: Option<Filled>,
    pub tests: Option<Vec<TestPattern>>,
    pub proof: Option<bool>,
    #[serde(default, deserialize_with = "plain_commands")]
    pub allow: Option<Vec<String>>,
    pub pr_labels: Option<Vec<Filled>>,
    pub pr_reviewers: Option<Vec<Filled>>,
    pub signoff: Option<bool>,
    pub approve_plan: Option<bool>,
    pub language: Option<Language>,
}

crate::macros::validated_string!(
    /// A text that is not blank.
    Filled,
    "a text with something in it",
    |text| !text.trim().is_empty() && !text.contains('\0')
);

/// What is wrong with the file, in the parser's words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsError {
    pub line: usize,
    pub message: String,
}

impl Settings {
    pub const PATH: &str = ".agents/run.toml";
    pub const MAX_BYTES: usize = 64 << 10;

    pub fn read(text: &str) -> Result<Self, SettingsError> {
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
            SettingsError {
                line: before.filter(|byte| **byte == b'\n').count() + 1,
                message: error.message().into(),
            }
        })
    }

    /// With the values of `other` where it has none.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            intake: self.intake.or(other.intake),
            base: self.base.or(other.base),
            setup: self.setup.or(other.setup),
            verify: self.verify.or(other.verify),
            tests: self.tests.or(other.tests),
            proof: self.proof.or(other.proof),
            allow: self.allow.or(other.allow),
            pr_labels: self.pr_labels.or(other.pr_labels),
            pr_reviewers: self.pr_reviewers.or(other.pr_reviewers),
            signoff: self.signoff.or(other.signoff),
            approve_plan: self.approve_plan.or(other.approve_plan),
            language: self.language.or(other.language),
        }
    }

    pub fn base(&self) -> Option<&str> {
        self.base.as_ref().map(BranchName::as_str)
    }

    /// What an agent may run. A CLI judges each part of a compound command by itself.
    pub fn commands(&self) -> Vec<String> {
        let verify = self.verify.iter().flat_map(|command| command.as_str().split(['&', '|', ';', '\n']));
        // A rule stands for all that begins with its words, so it can end before one that no rule may hold.
        let start = |part: &str| {
            Vec::from_iter(part.split_whitespace().take_while(|word| is_plain_command(word))).join(" ")
        };
        self.allow.iter().flatten().cloned().chain(verify.map(start).filter(|it| !it.is_empty())).collect()
    }
}

fn plain_commands<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    let all = Vec::<String>::deserialize(deserializer)?;
    match all.iter().find(|command| !is_plain_command(command)) {
        Some(odd) => Err(serde::de::Error::custom(format!(
            "{odd:?} is not the first words of a command, with no brackets, commas or `*`"
        ))),
        None => Ok(Some(all)),
    }
}
