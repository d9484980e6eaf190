//! Follows a tutorial as its reader would, with the commands taken from the page itself.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use tempfile::TempDir;

use crate::root;

/// Printed after each step, so that the output can be split.
const END_OF_STEP: &str = "--- end of step ---\n";

/// A page whose `sh` blocks run in order in one shell, which stops at the first command that fails.
///
/// - A `text` block shows all that the `sh` block before it prints. `…` in it stands for any part of one line.
/// - A block that begins with `cargo ` is left out. The test supplies what it would build or start.
/// - Nothing after the comment `<!-- tutorial ends -->` is run.
#[must_use]
pub struct Tutorial {
    page: String,
    /// Holds the shell's `HOME`, its first folder and the programs that the test supplies.
    folder: TempDir,
}

struct Step {
    commands: String,
    shown: Option<String>,
}

impl Tutorial {
    /// `page` is a path from the top of the repository.
    pub fn new(page: &str) -> Self {
        let (text, folder) = (fs::read_to_string(root().join(page)).unwrap(), TempDir::new().unwrap());
        for name in ["bin", "home", "start"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        Self { page: text.split("<!-- tutorial ends -->").next().unwrap().into(), folder }
    }

    /// Puts a binary first on the `PATH`, under its own name.
    pub fn program(self, binary: impl AsRef<Path>) -> Self {
        let link = self.folder.path().join("bin").join(binary.as_ref().file_name().unwrap());
        std::os::unix::fs::symlink(binary, link).unwrap();
        self
    }

    /// Swaps something that the page fixes, such as a port or a folder, for the test's own.
    #[track_caller]
    pub fn replace(mut self, on_the_page: &str, in_the_test: &str) -> Self {
        assert!(self.page.contains(on_the_page), "the page does not have {on_the_page}");
        self.page = self.page.replace(on_the_page, in_the_test);
        self
    }

    /// Fails if a command fails, or prints something other than what the page shows.
    pub fn follow(self) {
        let (steps, folder) = (steps(&self.page), self.folder.path());
        assert!(steps.iter().any(|step| step.shown.is_some()), "the page shows no output");
        let script = steps.iter().map(|step| format!("{}printf %s '{END_OF_STEP}'\n", step.commands));
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([folder.join("bin")].into_iter().chain(env::split_paths(&path))).unwrap();
        let output = Command::new("sh")
            .args(["-euc", &format!("exec 2>&1\n{}", String::from_iter(script))])
            .env_clear()
            .env("PATH", path)
            .env("HOME", folder.join("home"))
            .env("TZ", "UTC")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(folder.join("start"))
            .stdin(Stdio::null())
            .output()
            .unwrap();

        let printed = String::from_utf8_lossy(&output.stdout);
        let mut wrong = Vec::new();
        for (Step { commands, shown }, printed) in steps.iter().zip(printed.split(END_OF_STEP)) {
            if let Some(shown) = shown.as_ref().filter(|shown| !fits(shown, printed)) {
                wrong.push(format!("{commands}--- the page shows\n{shown}--- but it prints\n{printed}"));
            }
        }
        if !output.status.success() {
            let (step, last) = printed.split(END_OF_STEP).enumerate().last().unwrap();
            wrong.push(format!("{}--- {}\n{last}", steps[step].commands, output.status));
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    }
}

fn steps(page: &str) -> Vec<Step> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(page);
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event {
            let text = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            blocks.push((language, String::from_iter(text)));
        }
    }
    let mut steps: Vec<Step> = Vec::new();
    for (language, text) in blocks {
        match (&*language, steps.last_mut()) {
            ("sh", _) => steps.push(Step { commands: text, shown: None }),
            ("text", Some(Step { shown: shown @ None, .. })) => *shown = Some(text),
            ("text", _) => panic!("no command prints this:\n{text}"),
            _ => {}
        }
    }
    steps.retain(|step| !step.commands.starts_with("cargo "));
    steps
}

fn fits(shown: &str, printed: &str) -> bool {
    shown.lines().count() == printed.lines().count()
        && shown.lines().zip(printed.lines()).all(|(shown, printed)| line_fits(shown, printed))
}

fn line_fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    printed.strip_prefix(start).is_some_and(|printed| {
        (0..=printed.len()).any(|skipped| printed.get(skipped..).is_some_and(|end| line_fits(rest, end)))
    })
}

#[test]
fn an_ellipsis_stands_for_part_of_one_line() {
    assert!(fits("at … by …\nend\n", "at 12 by me\nend\n"));
    for printed in ["at 12\nend\n", "at 12 by me\n", "at 12 by me\nend\nmore\n", "at 12 by me\nended\n"] {
        assert!(!fits("at … by …\nend\n", printed), "{printed}");
    }
}
