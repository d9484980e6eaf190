//! planting
