//! `gtp gate`
