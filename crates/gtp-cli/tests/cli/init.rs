//! `gtp init`
