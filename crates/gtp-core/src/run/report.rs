//! What an agent returns. It is untrusted, and anything but the stated form is a failed attempt.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use super::brief::Brief;
use super::job::Job;
use super::outcome::Outcome;
use super::text::inert;
use crate::task::{ConditionId, Contract, EvidenceKind, GivenTerm, ScopeEntry, Terms, Text};

/// For a Contract or for Evidence, as JSON. Either has to fit in a comment.
const MAX_POSTED_BYTES: usize = 8 << 10;

#[derive(Default, Deserialize)]
#[serde(expecting = "an object with `outcome` and `text`")]
pub(super) struct Report {
    /// None for a word that is no outcome, so that the error can name those of the job.
    #[serde(deserialize_with = "if_known")]
    pub(super) outcome: Option<Outcome>,
    pub(super) text: Option<String>,
    pub(super) title: Option<String>,
    pub(super) description: Option<String>,
    pub(super) replies: Option<BTreeMap<String, String>>,
    pub(super) evidence: Option<BTreeMap<ConditionId, Text>>,
    /// What a question asks to have in the scope.
    pub(super) paths: Option<Vec<String>>,
    pub(super) contract: Option<Terms>,
}

impl Report {
    /// The error says what is wrong, in words for the next agent.
    pub(super) fn read(job: Job, json: &str) -> Result<Self, String> {
        let report: Self = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let allowed = job.outcomes();
        let Some(outcome) = report.outcome.filter(|outcome| allowed.contains(outcome)) else {
            let codes = Vec::from_iter(allowed.iter().map(|outcome| outcome.code())).join(", ");
            return Err(format!("the `outcome` of a {job} job is one of: {codes}"));
        };
        let is_blank = report.text.as_ref().is_none_or(|text| text.trim().is_empty());
        if is_blank && matches!(outcome, Outcome::Question | Outcome::Rework | Outcome::NoChange) {
            Err(format!("`{outcome}` needs a `text`"))
        } else {
            require_small("evidence", &report.evidence).map(|()| report)
        }
    }

    /// Where no check of the repository is known, any name may yet appear.
    pub(super) fn contract(self, Brief { checks, needs_evidence, .. }: &Brief) -> Result<Contract, String> {
        let mut terms = self.contract.ok_or("`finished` needs a `contract`")?;
        if let Some(entry) = terms.scope.iter().find(|it| it.is_everything() || it.reaches_automation()) {
            return Err(format!("`{entry}` is too risky a scope to run with nobody watching"));
        }
        let posted = |text: &Text| inert(text.as_str()).parse::<Text>().expect("it only gains joiners");
        terms.goal = posted(&terms.goal);
        for (id, GivenTerm { text, evidence_kind, evidence_name }) in &mut terms.done_conditions {
            *text = posted(text);
            let is_known = |name: &Text| checks.is_empty() || checks.iter().any(|it| it == name.as_str());
            let is_file = |name: &Text| name.as_str().parse().is_ok_and(|it: ScopeEntry| it.is_file());
            match (*evidence_kind, &*evidence_name) {
                _ if !needs_evidence => (*evidence_kind, *evidence_name) = (None, None),
                (None, _) => return Err(format!("`{id}` needs an `evidence_kind`")),
                (Some(EvidenceKind::Check), Some(name)) if !is_known(name) => {
                    return Err(format!("the repository runs no check `{name}`"));
                }
                (Some(EvidenceKind::Artifact), Some(name)) if !is_file(name) => {
                    return Err(format!("`{name}` is not the path of a file"));
                }
                _ => {}
            }
        }
        let contract = terms.contract().map_err(|error| format!("the contract has {error}"))?;
        require_small("contract", &contract).map(|()| contract)
    }
}

fn if_known<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Outcome>, D::Error> {
    Ok(String::deserialize(deserializer)?.parse().ok())
}

fn require_small(key: &str, value: &impl serde::Serialize) -> Result<(), String> {
    match serde_json::to_vec(value) {
        Ok(json) if json.len() <= MAX_POSTED_BYTES => Ok(()),
        _ => Err(format!("`{key}` is past the limit of {MAX_POSTED_BYTES} bytes")),
    }
}
