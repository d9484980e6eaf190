//! `gtp draft`
