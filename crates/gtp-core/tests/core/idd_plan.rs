//! idd_plan
