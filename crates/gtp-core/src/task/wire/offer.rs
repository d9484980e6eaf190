//! An offer as a comment stores it, on either forge: as a hidden value, and in the words that the comment opens with.
//!
//! A person says yes to the words, so a value counts only beside its own. Both are a stored format.

use indexmap::IndexMap;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Deserializer, Serialize};

use super::record::{ByCondition, Condition, Contract};
use super::values::{ConditionId, EvidenceKind, ScopeEntry, Text};
use crate::guarded::is_guarded;
use crate::talk::offers::Move;
use crate::{InvalidValue, Language};

/// What the tool does if a person says yes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Offer {
    /// These terms become the task's. `about` is a digest of the issue's text that they were written for.
    Terms {
        #[serde(deserialize_with = "contract")]
        contract: Box<Contract>,
        about: String,
    },
    /// The scope gains these. If they `are_committed`, by a person, no agent waits for them.
    Scope { paths: Vec<ScopeEntry>, are_committed: bool },
    /// The work begins anew, in place of the PR or MR with this number.
    Retry(u64),
}

/// A Contract as an agent or an offer gives it.
#[derive(Deserialize)]
#[serde(expecting = "an object with `goal`, `scope` and `done_conditions`")]
pub(crate) struct Terms {
    pub(crate) goal: Text,
    pub(crate) scope: Vec<ScopeEntry>,
    pub(crate) done_conditions: IndexMap<ConditionId, Term>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `text` and `evidence_kind`")]
pub(crate) struct Term {
    pub(crate) text: Text,
    pub(crate) evidence_kind: Option<EvidenceKind>,
    pub(crate) evidence_name: Option<Text>,
}

impl Terms {
    pub(crate) fn contract(self) -> Result<Contract, InvalidValue> {
        let conditions = self.done_conditions.into_iter().map(|(id, term)| {
            let evidence_kind = term.evidence_kind.unwrap_or(EvidenceKind::Check);
            (id, Condition { text: term.text, evidence_kind, evidence_name: term.evidence_name })
        });
        Contract::new(self.goal, self.scope, ByCondition::new(conditions)?)
    }
}

fn contract<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<Contract>, D::Error> {
    Terms::deserialize(deserializer)?.contract().map(Box::new).map_err(serde::de::Error::custom)
}

impl Offer {
    /// The hidden value.
    pub fn value(&self) -> String {
        utf8_percent_encode(&serde_json::json!(self).to_string(), NON_ALPHANUMERIC).to_string()
    }

    pub(crate) fn decode(value: &str) -> Option<Self> {
        serde_json::from_slice(&Vec::from_iter(percent_decode_str(value))).ok()
    }

    /// The offer of this value and its words, if `text` opens with those. Nothing before them can hide them.
    pub(crate) fn read<'a>(value: &str, text: &'a str) -> Option<(Self, &'a str)> {
        let offer = Self::decode(value).filter(|offer| offer.is_safe(None))?;
        let words = [Language::En, Language::Ja].into_iter().find_map(|language| {
            let rest = text.strip_prefix(&offer.words(language))?;
            (rest.is_empty() || rest.starts_with("\n\n")).then(|| &text[..text.len() - rest.len()])
        })?;
        Some((offer, words))
    }

    /// All that a yes agrees to, as Markdown.
    pub fn words(&self, language: Language) -> String {
        let list = |paths: &[ScopeEntry]| {
            String::from_iter(paths.iter().map(|it| format!("\n- {}", code(it.as_str()))))
        };
        match self {
            Self::Terms { contract, .. } => {
                let conditions = String::from_iter(contract.done_conditions.iter().map(|(_, it)| {
                    let name = it.evidence_name.as_ref().map(|name| format!(" ({})", code(name.as_str())));
                    format!("\n- \u{2060}{}{}", plain(it.text.as_str()), name.unwrap_or_default())
                }));
                let (goal, scope) = (plain(contract.goal.as_str()), list(contract.scope()));
                language.pick(
                    format!("**Goal:** {goal}\n\n**It may change:**\n{scope}\n\n**It is done when:**\n{conditions}"),
                    format!("**目的**: {goal}\n\n**変更範囲**:\n{scope}\n\n**完了条件**:\n{conditions}"),
                )
            }
            Self::Scope { paths, .. } => {
                language.pick("**Add to the scope:**\n", "**変更範囲に追加するパス**:\n") + &list(paths)
            }
            Self::Retry(_) => {
                language.pick("**Another try, on a new branch.**", "**新しいブランチでやり直します。**")
            }
        }
    }

    /// The paths that it lets an agent change.
    pub fn paths(&self) -> &[ScopeEntry] {
        match self {
            Self::Terms { contract, .. } => contract.scope(),
            Self::Scope { paths, .. } => paths,
            Self::Retry(_) => &[],
        }
    }

    /// Whether the tool could have made it. A plan may name a guarded path, whose change is then never pushed.
    pub(crate) fn is_safe(&self, ci_path: Option<&str>) -> bool {
        let is_widening = matches!(self, Self::Scope { .. });
        !self.paths().iter().any(|it| {
            it.is_everything() || it.reaches_automation() || is_widening && is_guarded(it.as_str(), ci_path)
        })
    }

    /// No agent could be given a reply about a closed PR, so that offer lasts.
    pub(crate) fn into_move(self) -> Move<Self> {
        Move::Offer { lasts: matches!(self, Self::Retry(_)), offer: self }
    }
}

/// A joiner shows as nothing, and keeps HTML, a link, an entity, a formula or a mention from beginning.
fn plain(text: &str) -> String {
    String::from_iter(
        text.chars().flat_map(|c| [Some(c), "<]&\\@".contains(c).then_some('\u{2060}')]).flatten(),
    )
}

fn code(name: &str) -> String {
    let name = plain(&name.escape_debug().to_string());
    let fence = "`".repeat(name.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{name}{pad}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_offer_opens_only_beside_its_own_words() {
        let terms = r#"{"terms":{"about":"1f","contract":{"goal":"Greet <b>","scope":["src/"],"done_conditions":
            {"a":{"text":"It passes","evidence_kind":"check","evidence_name":"tests"}}}}}"#;
        let stored = [
            (
                terms,
                "**Goal:** Greet <\u{2060}b>\n\n**It may change:**\n\n- `src/`\n\n**It is done when:**\n\n- \u{2060}It passes (`tests`)",
            ),
            (
                terms,
                "**目的**: Greet <\u{2060}b>\n\n**変更範囲**:\n\n- `src/`\n\n**完了条件**:\n\n- \u{2060}It passes (`tests`)",
            ),
            (
                r#"{"scope":{"paths":["a","b`\n"],"are_committed":false}}"#,
                "**Add to the scope:**\n\n- `a`\n- `` b`\\\u{2060}n ``",
            ),
            (r#"{"scope":{"paths":["a"],"are_committed":true}}"#, "**変更範囲に追加するパス**:\n\n- `a`"),
            (r#"{"retry":2}"#, "**Another try, on a new branch.**"),
            (r#"{"retry":2}"#, "**新しいブランチでやり直します。**"),
        ];
        for (value, words) in stored {
            let text = format!("{words}\n\nSay yes.");
            let (offer, shown) = Offer::read(value, &text).expect(words);
            assert_eq!((Offer::decode(&offer.value()), shown), (Some(offer), words));
            for forged in [format!("<!--\n\n{text}"), format!("{words}x"), text.replacen("**", "", 2)] {
                assert_eq!(Offer::read(value, &forged), None, "{forged}");
            }
        }
        for path in [".", ".github/", ".agents/run.toml"] {
            let offer = Offer::Scope { paths: vec![path.parse().unwrap()], are_committed: false };
            assert_eq!(Offer::read(&offer.value(), &offer.words(Language::En)), None);
        }
    }
}
