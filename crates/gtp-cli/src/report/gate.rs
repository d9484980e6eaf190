//! The output of `gtp gate`.
