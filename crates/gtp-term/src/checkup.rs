//! The report of `gtp doctor` and `gl doctor`.
//!
//! ```
//! use gtp_term::Problem;
//! use gtp_term::checkup::{self, Check};
//!
//! let checks = [Check::failed("token", Problem::new("There is no token.").hint("Set one."))];
//! assert!(checkup::has_failed(&checks));
//! ```

use gtp_core::task::health::Outcome;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Page, Problem, Tone, t};

/// One line of the report.
#[derive(Serialize)]
pub struct Check {
    name: &'static str,
    outcome: Outcome,
    message: String,
    /// What to do about it, unless it has passed.
    pub hint: Option<String>,
}

impl Check {
    /// `name` is its stable code.
    pub fn new(name: &'static str, outcome: Outcome, message: String, hint: Option<String>) -> Self {
        Self { name, outcome, message, hint: hint.filter(|_| outcome != Outcome::Pass) }
    }

    /// One that has failed with this problem.
    pub fn failed(name: &'static str, Problem { message, hint }: Problem) -> Self {
        Self::new(name, Outcome::Fail, message, hint)
    }
}

/// Whether any has failed. A warning, or a check that could not be made, is no failure.
pub fn has_failed(checks: &[Check]) -> bool {
    checks.iter().any(|check| check.outcome == Outcome::Fail)
}

/// The report as JSON.
pub fn json(checks: &[Check]) -> Value {
    json!({"outcome": checks.iter().map(|check| check.outcome).max(), "checks": checks})
}

/// The report as text.
pub fn page(checks: &[Check]) -> Page {
    const WIDTH: usize = 7;
    let mut page = Page::new();
    for Check { name, outcome, message, hint } in checks {
        let (label, tone) = match outcome {
            Outcome::Pass => (t!("pass", "正常"), Tone::Good),
            Outcome::Warn => (t!("warn", "注意"), Tone::Caution),
            Outcome::Unknown => (t!("unknown", "不明"), Tone::Caution),
            Outcome::Fail => (t!("fail", "失敗"), Tone::Bad),
        };
        page.field(&label, WIDTH, format!("{name}: {message}")).tone(tone);
        if let Some(hint) = hint {
            page.field("", WIDTH, hint);
        }
    }
    page
}
