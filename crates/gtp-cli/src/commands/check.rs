//! `gtp check`

use std::path::{Path, PathBuf};

use clap::Args;
use gtp_core::task::{Carrier, read_carrier};
use gtp_term::{Exit, Problem, files};

use crate::args::TextAndJson;
use crate::report::check::Checked;
use crate::{CANNOT_TELL, NO, YES};

/// Four times what GitHub accepts in a comment.
const MAX_COMMENT_MIB: u64 = 1;

/// Check a comment before it is posted
///
/// Exits 0 if it is a valid Carrier, 1 if not, and 2 if it cannot be read.
#[derive(Args)]
pub(crate) struct Check {
    /// The whole comment, or - for stdin
    file: PathBuf,
    #[command(flatten)]
    output: TextAndJson,
}

impl Check {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        let (checked, exit) = match read_as_posted(&self.file) {
            Ok(body) => {
                let carrier = read_carrier(&body);
                let exit = if matches!(carrier, Carrier::Valid(_)) { YES } else { NO };
                (Checked::of(&self.file, &body, &carrier), exit)
            }
            Err(problem) => (Checked::unreadable(&problem), CANNOT_TELL),
        };
        let checked = checked.offline();
        self.output.print(&checked.text, &checked.json)?;
        Ok(exit)
    }
}

/// A byte order mark stays, since `gh` would post it too.
fn read_as_posted(file: &Path) -> Result<String, Problem> {
    String::from_utf8(files::read_bytes(file, MAX_COMMENT_MIB)?).map_err(|_| files::not_utf8(file))
}
