//! `gtp loop`
