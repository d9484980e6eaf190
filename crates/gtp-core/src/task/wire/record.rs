//! The four Records. A value of these types is always valid, so writing one cannot fail.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use indexmap::{IndexMap, IndexSet};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::url::{CommentUrl, EvidenceUrl, IssueUrl, PullUrl};
use super::values::{BranchName, ConditionId, EvidenceKind, RecordId, ScopeEntry, Sha, Text};
use crate::InvalidValue;

pub(super) const VERSION: &str = "1.0";

/// One Record. Two are equal when their JSON is, whatever the order of its keys.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Record {
    /// Stays the same when the Record is posted again after a lost reply.
    pub id: RecordId,
    /// What the Record says.
    pub content: Content,
}

/// What a [`Record`] says. Protocol 1.0 has these four types and no other.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Content {
    /// What is to be done.
    Contract(Contract),
    /// Work begins.
    Start(Start),
    /// The work is claimed to be finished.
    Done(Done),
    /// The work is given up.
    Stop(Stop),
}

impl Content {
    /// The Record's `type`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Contract(_) => "contract",
            Self::Start(_) => "start",
            Self::Done(_) => "done",
            Self::Stop(_) => "stop",
        }
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Wire<'a, T> {
            gtp: &'a str,
            r#type: &'a str,
            id: &'a RecordId,
            #[serde(flatten)]
            fields: T,
        }
        let (gtp, r#type, id) = (VERSION, self.content.type_name(), &self.id);
        match &self.content {
            Content::Contract(fields) => Wire { gtp, r#type, id, fields }.serialize(serializer),
            Content::Start(fields) => Wire { gtp, r#type, id, fields }.serialize(serializer),
            Content::Done(fields) => Wire { gtp, r#type, id, fields }.serialize(serializer),
            Content::Stop(fields) => Wire { gtp, r#type, id, fields }.serialize(serializer),
        }
    }
}

/// The goal of a task, the paths that it may change, and what must be shown at the end.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Contract {
    /// What the task is for.
    pub goal: Text,
    scope: Vec<ScopeEntry>,
    /// What a Done must give Evidence for.
    pub done_conditions: ByCondition<Condition>,
}

impl Contract {
    /// Fails if the scope is empty. A repeated entry is kept once.
    pub fn new(
        goal: Text,
        scope: impl IntoIterator<Item = ScopeEntry>,
        done_conditions: ByCondition<Condition>,
    ) -> Result<Self, InvalidValue> {
        let scope = Vec::from_iter(IndexSet::<ScopeEntry>::from_iter(scope));
        if scope.is_empty() {
            return Err(InvalidValue::new("a scope with at least one entry"));
        }
        Ok(Self { goal, scope, done_conditions })
    }

    /// What the task may change.
    pub fn scope(&self) -> &[ScopeEntry] {
        &self.scope
    }

    /// Those of `paths` that the scope does not cover, sorted, each once.
    pub fn outside_scope<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let outside = paths.into_iter().filter(|path| !self.scope.iter().any(|entry| entry.covers(path)));
        BTreeSet::from_iter(outside).into_iter().map(str::to_owned).collect()
    }
}

/// One thing that must hold when the task is done.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Condition {
    /// The condition, for people.
    pub text: Text,
    /// How it is to be shown.
    pub evidence_kind: EvidenceKind,
}

/// Binds a Contract to the one branch that carries the work.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Start {
    /// The comment that holds the Contract.
    pub contract_ref: CommentUrl,
    /// The branch.
    pub branch: BranchName,
}

/// Claims that one commit of one PR meets every condition.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Done {
    /// The PR.
    pub pr_ref: PullUrl,
    /// The PR's head commit.
    pub head_sha: Sha,
    /// The Evidence for each condition.
    pub evidence: ByCondition<EvidenceUrl>,
}

/// Ends a task without finishing it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Stop {
    /// Nothing takes its place.
    Abandoned,
    /// This Issue takes its place.
    Superseded(IssueUrl),
}

impl Stop {
    /// The Issue that takes the task's place.
    pub fn successor(&self) -> Option<&IssueUrl> {
        match self {
            Self::Abandoned => None,
            Self::Superseded(issue) => Some(issue),
        }
    }
}

impl Serialize for Stop {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Stop", 2)?;
        fields.serialize_field("reason", self.successor().map_or("abandoned", |_| "superseded"))?;
        fields.serialize_field("successor_ref", &self.successor())?;
        fields.end()
    }
}

/// One value for each of one or more conditions. It keeps the written order, which equality ignores.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ByCondition<T>(IndexMap<ConditionId, T>);

impl<T> ByCondition<T> {
    /// Fails if there is no entry, or an id is repeated.
    pub fn new(entries: impl IntoIterator<Item = (ConditionId, T)>) -> Result<Self, InvalidValue> {
        let mut map = IndexMap::new();
        for (id, value) in entries {
            if map.insert(id, value).is_some() {
                return Err(InvalidValue::new("a set of conditions with distinct ids"));
            }
        }
        if map.is_empty() { Err(InvalidValue::new("at least one condition")) } else { Ok(Self(map)) }
    }

    /// The value for one condition.
    pub fn get(&self, id: &ConditionId) -> Option<&T> {
        self.0.get(id)
    }

    /// The entries in the order in which they were written.
    pub fn iter(&self) -> impl Iterator<Item = (&ConditionId, &T)> {
        self.0.iter()
    }

    pub(crate) fn sorted(&self) -> Vec<(&ConditionId, &T)> {
        let mut entries = Vec::from_iter(&self.0);
        entries.sort_by_key(|(id, _)| *id);
        entries
    }

    /// The ids that this has and `other` lacks.
    pub(crate) fn ids_not_in<U>(&self, other: &ByCondition<U>) -> Vec<ConditionId> {
        self.0.keys().filter(|id| other.get(id).is_none()).cloned().collect()
    }
}

impl<T: Hash> Hash for ByCondition<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.sorted().hash(state);
    }
}
