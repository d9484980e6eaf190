//! The output of `gtp list`.
