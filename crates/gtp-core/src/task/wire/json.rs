//! Strict JSON that remembers where each value stands, so that an error can point at it.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::flaw::{Flaw, Rule, step};

/// A valid Record is three levels deep.
const MAX_DEPTH: usize = 64;

pub(super) struct Node {
    pub(super) span: Range<usize>,
    pub(super) value: Value,
}

pub(super) enum Value {
    Null,
    /// A number or a boolean. No Record holds one.
    Scalar,
    String(String),
    Array(Vec<Node>),
    Object(Vec<Member>),
}

pub(super) struct Member {
    pub(super) key: String,
    pub(super) key_span: Range<usize>,
    pub(super) node: Node,
}

impl Node {
    pub(super) fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }
}

/// Parses `json`, which is a slice of `body`. Spans are offsets in `body`.
pub(super) fn parse(body: &str, json: &str) -> Result<Node, Flaw> {
    let parser = Parser { body };
    let raw: &RawValue = serde_json::from_str(json).map_err(|error| parser.syntax(json, &error))?;
    parser.node(raw.get(), 0)
}

/// Where `part`, a slice of `whole`, stands in it.
pub(super) fn span_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

struct Parser<'a> {
    body: &'a str,
}

impl Parser<'_> {
    fn node(&self, text: &str, depth: usize) -> Result<Node, Flaw> {
        let span = span_in(self.body, text);
        if depth == MAX_DEPTH && text.starts_with(['[', '{']) {
            let rule = Rule::Json(format!("nested more than {MAX_DEPTH} levels deep"));
            return Err(Flaw::new(rule, "$", span.start..span.start));
        }
        let value = match text.as_bytes().first() {
            Some(b'n') => Value::Null,
            Some(b'"') => Value::String(self.string(text)?),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(|e| self.syntax(text, &e))?;
                Value::Array(
                    items.iter().map(|item| self.node(item.get(), depth + 1)).collect::<Result<_, _>>()?,
                )
            }
            Some(b'{') => Value::Object(self.members(text, depth)?),
            _ => Value::Scalar,
        };
        Ok(Node { span, value })
    }

    fn string(&self, text: &str) -> Result<String, Flaw> {
        serde_json::from_str(text).map_err(|error| self.syntax(text, &error))
    }

    fn members(&self, text: &str, depth: usize) -> Result<Vec<Member>, Flaw> {
        let pairs = serde_json::Deserializer::from_str(text).deserialize_map(Pairs);
        let mut seen = HashSet::new();
        let mut members = Vec::new();
        for (raw_key, raw) in pairs.map_err(|error| self.syntax(text, &error))? {
            let (key, key_span) = (self.string(raw_key.get())?, span_in(self.body, raw_key.get()));
            let node = self.node(raw.get(), depth + 1)?;
            if !seen.insert(key.clone()) {
                // Other readers name the key alone, whatever its depth. The span tells the two apart.
                return Err(Flaw::new(Rule::UniqueKeys, format!("${}", step(&key)), key_span));
            }
            members.push(Member { key, key_span, node });
        }
        Ok(members)
    }

    fn syntax(&self, text: &str, error: &serde_json::Error) -> Flaw {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = (line + error.column().saturating_sub(1)).min(text.len());
        let offset = (0..=offset).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let at = span_in(self.body, text).start + offset;
        // serde_json counts lines from the start of `text`, which would mislead.
        let message = error.to_string();
        let complaint = message.rsplit_once(" at line ").map_or(&*message, |(complaint, _)| complaint);
        Flaw::new(Rule::Json(complaint.to_owned()), "$", at..at)
    }
}

/// An object's members as written, repeated keys included.
struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
