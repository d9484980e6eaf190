//! Reading a description as its writer meant it.

pub(crate) mod dependencies;
#[cfg_attr(not(feature = "idd"), allow(dead_code, reason = "only GitLab's descriptions have sections"))]
pub(crate) mod lines;
pub(crate) mod stated;
pub(crate) mod structure;
