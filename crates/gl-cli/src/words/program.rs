//! How an advised command begins.

use std::fmt::{self, Display};
use std::sync::OnceLock;

use gtp_term::quoted;

/// `gl`, with this run's `--label-conn`. Write `{GL} board` in a message: pasted without the label, the
/// command would act on another project.
pub(crate) static GL: Program = Program { label: OnceLock::new() };

pub(crate) struct Program {
    label: OnceLock<String>,
}

impl Program {
    /// Like the language, the label is chosen once for the process.
    pub(crate) fn choose(&self, label: Option<&str>) {
        if let Some(label) = label {
            self.label.get_or_init(|| label.to_owned());
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.label.get() {
            Some(label) => write!(f, "gl --label-conn {}", quoted(label)),
            None => f.write_str("gl"),
        }
    }
}
