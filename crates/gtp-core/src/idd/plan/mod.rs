//! Plans: a YAML file of small tasks, its checks, and the issues that it becomes.
//!
//! [`PlanFile::read`] takes the text, [`PlanFile::check`] names every problem or gives a [`Plan`], and a
//! [`Planting`] says what is still to be created.

mod check;
mod file;
mod flaw;
mod planting;
mod yaml;

pub use file::PlanFile;
pub use flaw::{Finding, Flaw, Limit};
pub use planting::{Planted, Planting};

use super::status::Priority;
use crate::macros::coded_enum;

coded_enum! {
    /// How large a task is.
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
#[non_exhaustive]
pub struct Task {
    /// Its name within the plan.
    pub id: String,
    /// The title, on one line.
    pub title: String,
    /// The Markdown that goes before the sections.
    pub body: String,
    /// The acceptance criteria, each on one line.
    pub acceptance: Vec<String>,
    /// Its size.
    pub size: Size,
    /// Its priority.
    pub priority: Priority,
    /// What it waits for, each once.
    pub dependencies: Vec<Dependency>,
}

/// A plan with no problem.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    name: String,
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
