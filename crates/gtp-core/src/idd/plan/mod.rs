//! Plans: a YAML file of small tasks, its checks, and the issues that it becomes.
//!
//! [`PlanFile::read`] takes the text, [`PlanFile::check`] names every problem or gives a [`Plan`], and a
//! [`Planting`] says what is still to be created or changed.
//!
//! To *plant* a plan is to make one issue for each of its tasks. A task that has its issue is [`Planted`].
//!
//! ```
//! use std::collections::BTreeMap;
//!
//! use gtp_core::idd::Language;
//! use gtp_core::idd::plan::{PlanFile, Planting};
//!
//! let yaml = "
//! tasks:
//!   - {id: route, title: Serve the CSV, acceptance: [It downloads], files: 1, lines: 20, depends_on: [rows]}
//!   - {id: rows, title: Write the rows, acceptance: [Commas are quoted], files: 2, lines: 45}
//! ";
//! let cited = BTreeMap::new(); // The plan names no existing issue.
//! let plan = PlanFile::read(yaml).check(&cited, &BTreeMap::new()).unwrap();
//!
//! // A task is posted after those that it depends on.
//! let planting = Planting::new(&plan, &cited);
//! let first = planting.next_issue(&"laptop".parse().unwrap(), Language::En).unwrap().unwrap();
//! assert_eq!(first.title, "Write the rows");
//! ```

mod check;
mod commas;
mod file;
mod flaw;
mod identity;
mod names;
mod planting;
mod revision;
mod text;
mod yaml;

pub use file::PlanFile;
pub use flaw::{Finding, Flaw, Limit};
pub use planting::{Difference, Planted, Planting};
pub use revision::{Action, Kept, Revision};

use super::forge::User;
use super::status::Priority;
use crate::macros::coded_enum;

coded_enum! {
    Size {
        /// Up to 2 files and 50 lines.
        S = "S",
        /// Up to 5 files and 200 lines.
        M = "M",
        /// Up to 10 files and 500 lines. It must be split.
        L = "L",
        /// Beyond that. It must be split.
        Xl = "XL",
    }
}

impl Size {
    /// The size by the larger of two estimates.
    pub fn of(files: u64, lines: u64) -> Self {
        match (files, lines) {
            (..=2, ..=50) => Self::S,
            (..=5, ..=200) => Self::M,
            (..=10, ..=500) => Self::L,
            _ => Self::Xl,
        }
    }
}

/// What a task waits for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Dependency {
    /// The task of the same plan with this id.
    Task(String),
    /// An issue that exists.
    Issue(u64),
}

/// One issue to be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// Its name within the plan.
    pub id: String,
    /// The title, on one line.
    pub title: String,
    /// The Markdown that goes before the sections.
    pub body: String,
    /// The acceptance criteria, each on one line.
    pub acceptance: Vec<String>,
    /// The paths that a run's agent may change, if they are limited.
    pub scope: Vec<String>,
    pub size: Size,
    pub priority: Priority,
    /// What it waits for, each once.
    pub dependencies: Vec<Dependency>,
    /// The files and lines that give its size.
    pub estimate: (u64, u64),
    /// The plan's reviewers and its own, each once and without `@`.
    pub reviewers: Vec<String>,
    /// The only account that is to take it. It has an id if [`PlanFile::check`] was given one.
    pub assignee: Option<User>,
    /// Its labels beside those of the workflow, each once.
    pub labels: Vec<String>,
}

/// A plan with no problem.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    name: String,
    has_feature: bool,
    tasks: Vec<Task>,
    derived_from: Option<u64>,
    target_branch: Option<String>,
}

impl Plan {
    /// The `PLAN` of its `plan-task:PLAN/ID` markers.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its tasks, each after those that it depends on and otherwise in the file's order.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The issue that it comes from.
    pub fn derived_from(&self) -> Option<u64> {
        self.derived_from
    }

    /// The branch that its work merges into, unless that is the project's default.
    pub fn target_branch(&self) -> Option<&str> {
        self.target_branch.as_deref()
    }
}

/// FNV-1a. It is stored in markers, so it must never change, which rules out the standard hasher.
fn digest(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}
