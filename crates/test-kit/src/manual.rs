//! Runs the command lines that the documents show through a binary's argument parser.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Invocation, check_all};

/// What stands for a value in the documents, and a value that parses.
const PLACEHOLDERS: [(&str, &str); 4] = [
    ("SHELL", "bash"),
    ("N", "1"),
    ("BODY", "--body=text"),
    ("SHA", "0123456789abcdef0123456789abcdef01234567"),
];

/// The top of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The READMEs and the pages under `docs/`.
pub(crate) fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|page| page.unwrap().path());
    docs.chain(["README.md", "README.ja.md"].map(|name| root().join(name)))
        .filter(|page| page.extension() == Some("md".as_ref()))
        .collect()
}

/// Fails if `binary` refuses the arguments of a line that starts with `name`, in the README, `docs/` or `skills`.
pub fn check_command_lines(name: &str, binary: &Invocation, skills: impl IntoIterator<Item = String>) {
    let pages = pages().into_iter().map(|page| fs::read_to_string(page).unwrap()).chain(skills);
    let lines = BTreeSet::from_iter(pages.flat_map(|page| command_lines(name, &page)));
    let parse = |line: &String| {
        let words = shlex::split(line).ok_or(format!("{line}: an open quote"))?;
        let args = words[1..].iter().map(|word| {
            PLACEHOLDERS.iter().find(|(name, _)| name == word).map_or(word.as_str(), |(_, value)| value)
        });
        let run = binary.clone().args(args).run();
        let refused = run.stderr.contains("try '--help'") || run.stderr.contains("Usage:");
        if refused { Err(format!("{line}\n{run}")) } else { Ok(()) }
    };
    let slips = format!("`{name} nit`\n```sh\n{name} init \\\n --skils && {name} completions\n```");
    assert_eq!(command_lines(name, &slips).iter().filter(|line| parse(line).is_err()).count(), 3);
    check_all(&Vec::from_iter(lines), parse);
}

/// A line in a code span may leave arguments out, so it gets `--help`, which ends the parsing before any is missed.
fn command_lines(name: &str, page: &str) -> Vec<String> {
    let (mut lines, mut fence) = (Vec::new(), None);
    for line in page.replace("\\\n", "").lines().map(str::trim) {
        if let Some(language) = line.strip_prefix("```") {
            fence = fence.xor(Some(language != "text"));
        } else if fence == Some(true) {
            let commands = line.trim_start_matches("run: ").trim_start_matches("$ ").split(['&', '|', ';']);
            let commands = commands.filter_map(|command| command.split(" > ").next()?.split(" < ").next());
            lines.extend(commands.map(|command| command.trim().to_owned()));
        } else if fence.is_none() {
            let spans = line.split('`').skip(1).step_by(2).filter(|span| span.contains(' '));
            lines.extend(spans.map(|span| format!("{span} --help")));
        }
    }
    lines.retain(|line| line.split_once(' ').is_some_and(|(first, _)| first == name));
    lines
}
