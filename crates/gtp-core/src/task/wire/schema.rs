//! From JSON to a Record, reporting the errors on the way.

use std::collections::HashSet;
use std::ops::Range;
use std::str::FromStr;

use super::flaw::{Flaw, Rule, step};
use super::json::{Member, Node, Value};
use super::record::{ByCondition, Condition, Content, Contract, Done, Record, Start, Stop, VERSION};
use super::suggest;
use super::values::ScopeEntry;

pub(super) fn record(root: &Node) -> Result<Record, Vec<Flaw>> {
    let mut check = Check::default();
    match check.record(&Slot { path: "$".to_owned(), span: root.span.clone(), node: Some(root) }) {
        Some(record) if check.flaws.is_empty() => Ok(record),
        _ => Err(check.flaws),
    }
}

/// A place for a value. A missing one is judged as `null` is.
struct Slot<'a> {
    path: String,
    span: Range<usize>,
    node: Option<&'a Node>,
}

impl<'a> Slot<'a> {
    fn value(&self) -> &'a Value {
        self.node.map_or(&Value::Null, |node| &node.value)
    }

    fn as_str(&self) -> Option<&'a str> {
        self.node?.as_str()
    }

    fn members(&self) -> &'a [Member] {
        if let Value::Object(members) = self.value() { members } else { &[] }
    }

    fn child(&self, suffix: &str, node: Option<&'a Node>) -> Self {
        let span = node.map_or(self.span.start..self.span.start + 1, |node| node.span.clone());
        Self { path: format!("{}{suffix}", self.path), span, node }
    }

    fn field(&self, name: &str) -> Self {
        let member = self.members().iter().find(|member| member.key == name);
        self.child(&format!(".{name}"), member.map(|member| &member.node))
    }
}

#[derive(Default)]
struct Check {
    flaws: Vec<Flaw>,
}

impl Check {
    fn record(&mut self, root: &Slot) -> Option<Record> {
        self.require(matches!(root.value(), Value::Object(_)), root, Rule::Object)?;
        type Reader = fn(&mut Check, &Slot) -> Option<Content>;
        let (own_fields, content): (&[&str], Reader) = match root.field("type").as_str() {
            Some("contract") => (&["goal", "scope", "done_conditions"], Self::contract),
            Some("start") => (&["contract_ref", "branch"], Self::start),
            Some("done") => (&["pr_ref", "head_sha", "evidence"], Self::done),
            Some("stop") => (&["reason", "successor_ref"], Self::stop),
            _ => (&[], |check, root| check.reject(&root.field("type"), Rule::RecordType)),
        };
        self.fields(root, &[&["gtp", "type", "id"], own_fields].concat());
        let version = root.field("gtp");
        self.require(version.as_str() == Some(VERSION), &version, Rule::Version);
        let id = self.parse(&root.field("id"), Rule::RecordId);
        let content = content(self, root);
        Some(Record { id: id?, content: content? })
    }

    fn contract(&mut self, root: &Slot) -> Option<Content> {
        let goal = self.parse(&root.field("goal"), Rule::Text);
        let scope = self.scope(&root.field("scope"));
        let conditions = self.by_condition(&root.field("done_conditions"), Self::condition);
        Contract::new(goal?, scope?, conditions?).ok().map(Content::Contract)
    }

    fn scope(&mut self, slot: &Slot) -> Option<Vec<ScopeEntry>> {
        let items = if let Value::Array(items) = slot.value() { items.as_slice() } else { &[] };
        self.require(!items.is_empty(), slot, Rule::FilledArray)?;
        let mut seen = HashSet::new();
        let entry = |(index, item)| {
            let item = slot.child(&format!("[{index}]"), Some(item));
            let entry: ScopeEntry = self.parse(&item, Rule::ScopeEntry)?;
            self.require(seen.insert(entry.clone()), &item, Rule::UniqueScope).map(|()| entry)
        };
        Some(items.iter().enumerate().filter_map(entry).collect())
    }

    fn condition(&mut self, slot: &Slot) -> Option<Condition> {
        self.require(matches!(slot.value(), Value::Object(_)), slot, Rule::Object)?;
        self.fields(slot, &["text", "evidence_kind"]);
        let text = self.parse(&slot.field("text"), Rule::Text);
        let evidence_kind = self.parse(&slot.field("evidence_kind"), Rule::EvidenceKind);
        Some(Condition { text: text?, evidence_kind: evidence_kind? })
    }

    fn start(&mut self, root: &Slot) -> Option<Content> {
        let contract_ref = self.parse(&root.field("contract_ref"), Rule::CommentUrl);
        let branch = self.parse(&root.field("branch"), Rule::Branch);
        Some(Content::Start(Start { contract_ref: contract_ref?, branch: branch? }))
    }

    fn done(&mut self, root: &Slot) -> Option<Content> {
        let pr_ref = self.parse(&root.field("pr_ref"), Rule::PullUrl);
        let head_sha = self.parse(&root.field("head_sha"), Rule::Sha);
        let evidence =
            self.by_condition(&root.field("evidence"), |check, url| check.parse(url, Rule::EvidenceUrl));
        Some(Content::Done(Done { pr_ref: pr_ref?, head_sha: head_sha?, evidence: evidence? }))
    }

    fn stop(&mut self, root: &Slot) -> Option<Content> {
        let (reason, successor) = (root.field("reason"), root.field("successor_ref"));
        let stop = match reason.as_str() {
            Some("abandoned") => {
                let is_null = matches!(successor.value(), Value::Null);
                self.require(is_null, &successor, Rule::NoSuccessor).map(|()| Stop::Abandoned)
            }
            Some("superseded") => self.parse(&successor, Rule::IssueUrl).map(Stop::Superseded),
            _ => self.reject(&reason, Rule::StopReason),
        };
        stop.map(Content::Stop)
    }

    fn by_condition<T>(
        &mut self,
        slot: &Slot,
        read: impl Fn(&mut Self, &Slot) -> Option<T>,
    ) -> Option<ByCondition<T>> {
        self.require(!slot.members().is_empty(), slot, Rule::FilledObject)?;
        let entry = |member: &Member| {
            let value = slot.child(&step(&member.key), Some(&member.node));
            let id = member.key.parse().ok();
            if id.is_none() {
                let flaw = Flaw::new(Rule::ConditionId, &value.path, member.key_span.clone());
                self.report(flaw, |rule| suggest::value(rule, Some(&member.key)));
            }
            id.zip(read(self, &value))
        };
        ByCondition::new(slot.members().iter().filter_map(entry)).ok()
    }

    fn fields(&mut self, object: &Slot, names: &[&str]) {
        let missing: Vec<&str> =
            names.iter().copied().filter(|name| object.field(name).node.is_none()).collect();
        for member in object.members().iter().filter(|member| !names.contains(&member.key.as_str())) {
            let flaw = Flaw::new(
                Rule::KnownField,
                object.path.clone() + &step(&member.key),
                member.key_span.clone(),
            );
            self.report(flaw, |_| suggest::field(&member.key, &missing));
        }
        for name in missing {
            self.reject::<()>(&object.field(name), Rule::RequiredField);
        }
    }

    fn parse<T: FromStr>(&mut self, slot: &Slot, rule: Rule) -> Option<T> {
        slot.as_str().and_then(|text| text.parse().ok()).or_else(|| self.reject(slot, rule))
    }

    fn require(&mut self, holds: bool, slot: &Slot, rule: Rule) -> Option<()> {
        if holds { Some(()) } else { self.reject(slot, rule) }
    }

    fn reject<T>(&mut self, slot: &Slot, rule: Rule) -> Option<T> {
        let flaw = Flaw::new(rule, &slot.path, slot.span.clone());
        self.report(flaw, |rule| suggest::value(rule, slot.node?.as_str()));
        None
    }

    fn report(&mut self, flaw: Flaw, suggest: impl FnOnce(&Rule) -> Option<String>) {
        if self.flaws.len() < Flaw::MOST {
            let suggestion = suggest(&flaw.rule);
            self.flaws.push(flaw.suggesting(suggestion));
        }
    }
}
