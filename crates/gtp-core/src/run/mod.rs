//! The rules of `gtp run` and `gl run` that are the same on every forge.

mod end;

pub use end::{End, MAX_RESULT_BYTES, Unusable};
