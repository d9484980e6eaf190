//! The four Records. A value of these types is always valid, so writing one cannot fail.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use indexmap::{IndexMap, IndexSet};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::url::{CommentUrl, EvidenceUrl, IssueUrl, PullUrl};
use super::values::{BranchName, ConditionId, EvidenceKind, RecordId, ScopeEntry, Sha, Text};
use super::version::RecordType;
use crate::InvalidValue;

/// One Record. Two are equal when their JSON is, whatever the order of its keys.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Record {
    /// Stays the same when the Record is posted again after a lost reply.
    pub id: RecordId,
    /// What the Record says.
    pub content: Content,
}

/// What a [`Record`] says. The protocol has these four types and no other.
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
        self.record_type().code()
    }

    /// The Record's `type`, as a value.
    pub fn record_type(&self) -> RecordType {
        match self {
            Self::Contract(_) => RecordType::Contract,
            Self::Start(_) => RecordType::Start,
            Self::Done(_) => RecordType::Done,
            Self::Stop(_) => RecordType::Stop,
        }
    }
}

/// The goal of a task, the paths that it may change, and what must be shown at the end.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Contract {
    /// What the task is for.
    pub goal: Text,
    scope: Vec<ScopeEntry>,
    /// What a Done must give Evidence for.
    pub done_conditions: ByCondition<Condition>,
    pins: BTreeMap<ConditionId, Text>,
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
        Ok(Self { goal, scope, done_conditions, pins: BTreeMap::new() })
    }

    /// Pins a condition to the one check name or path that may be its Evidence, which needs GTP 1.2.
    /// Fails if there is no such condition.
    pub fn pin(&mut self, id: ConditionId, name: Text) -> Result<(), InvalidValue> {
        self.done_conditions.get(&id).ok_or(InvalidValue::new("a condition of the Contract"))?;
        self.pins.insert(id, name);
        Ok(())
    }

    /// The name or path that a condition is [pinned](Self::pin) to.
    pub fn evidence_name(&self, id: &ConditionId) -> Option<&Text> {
        self.pins.get(id)
    }

    pub(super) fn has_pins(&self) -> bool {
        !self.pins.is_empty()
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

impl Serialize for Contract {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Pinned<'a> {
            #[serde(flatten)]
            condition: &'a Condition,
            #[serde(skip_serializing_if = "Option::is_none")]
            evidence_name: Option<&'a Text>,
        }
        let pinned = |(id, condition)| (id, Pinned { condition, evidence_name: self.evidence_name(id) });
        let conditions: IndexMap<_, _> = self.done_conditions.iter().map(pinned).collect();
        let mut fields = serializer.serialize_struct("Contract", 3)?;
        fields.serialize_field("goal", &self.goal)?;
        fields.serialize_field("scope", &self.scope)?;
        fields.serialize_field("done_conditions", &conditions)?;
        fields.end()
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
