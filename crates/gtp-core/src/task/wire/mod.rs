//! The wire format: what may be written in a comment, whatever the Issue around it holds.

pub(super) mod carrier;
pub(super) mod flaw;
pub(super) mod host;
mod json;
pub(super) mod mark;
pub(super) mod offer;
pub(super) mod paste;
pub(super) mod record;
mod schema;
mod suggest;
pub(super) mod url;
pub(super) mod values;
pub(super) mod version;
