//! idd_sections
