//! `gtp list`
