//! How a command ends: its exit code, and what it says when it cannot do its job.

use std::process::ExitCode;

/// An exit code. Each command says what its codes mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exit(pub u8);

impl From<Exit> for ExitCode {
    fn from(Exit(code): Exit) -> Self {
        code.into()
    }
}

/// What is wrong and where, and the next thing to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// What is wrong, and where.
    pub message: String,
    /// The next thing to do.
    pub hint: Option<String>,
}

impl Problem {
    /// A problem with no hint yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None }
    }

    /// Adds the next thing to do.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
