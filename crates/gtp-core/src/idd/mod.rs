//! Issue-driven development.

mod node;

pub use node::{Node, NodeId, Settings};
