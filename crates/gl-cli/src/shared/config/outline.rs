//! A YAML document of any shape, with the line of each part.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Node(Spanned<Shape>);

enum Shape {
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    OtherScalar,
}

impl Node {
    pub(super) fn line(&self) -> u64 {
        self.0.defined.line()
    }

    /// Empty unless it is a string.
    pub(super) fn text(&self) -> &str {
        if let Shape::Text(text) = &self.0.value { text } else { "" }
    }

    pub(super) fn items(&self) -> &[Node] {
        if let Shape::List(items) = &self.0.value { items } else { &[] }
    }

    pub(super) fn pairs(&self) -> &[(Node, Node)] {
        if let Shape::Map(pairs) = &self.0.value { pairs } else { &[] }
    }

    pub(super) fn get(&self, name: &str) -> Option<&Node> {
        self.pairs().iter().find(|(key, _)| key.text() == name).map(|(_, value)| value)
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self.0.value, Shape::Text(_) | Shape::OtherScalar)
    }

    /// Every key and its value, at any depth.
    pub(super) fn all_pairs(&self) -> Vec<&(Node, Node)> {
        let below = self.items().iter().chain(self.pairs().iter().map(|(_, value)| value));
        self.pairs().iter().chain(below.flat_map(Self::all_pairs)).collect()
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyShape)
    }
}

struct AnyShape;

macro_rules! other_scalars {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<Shape, E> {
            Ok(Shape::OtherScalar)
        }
    )*};
}

impl<'de> Visitor<'de> for AnyShape {
    type Value = Shape;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    other_scalars!(visit_unit(), visit_none(), visit_bool(bool), visit_bytes(&[u8]), visit_f64(f64));
    other_scalars!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_str<E>(self, text: &str) -> Result<Shape, E> {
        Ok(Shape::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Shape::Map)
    }
}
