//! `gtp scope`
