//! Makes a binary's command reference from its help.

use crate::manual::root;
use crate::{Invocation, assert_generated};

/// Fails unless `docs/reference-NAME.md` holds the help of every command of `binary`.
pub fn check_reference(name: &str, binary: &Invocation) {
    let help = |path: &[String]| binary.clone().args(path).args(["-h"]).run().stdout;
    let top = help(&[]);
    let mut page = format!(
        "# `{name}` reference\n\nGenerated from the help by `UPDATE_DOCS=1 cargo test reference`. \
         The options in the first block go with every command.\n\n```text\n{top}```\n"
    );
    let shared = Vec::from_iter(top.lines().filter_map(flag));
    let mut pending = Vec::from_iter(commands(&top).rev().map(|command| vec![command]));
    while let Some(path) = pending.pop() {
        let text = help(&path);
        let heading = format!("{} `{name} {}`", "#".repeat(path.len() + 1), path.join(" "));
        page += &format!("\n{heading}\n\n```text\n{}\n```\n", without(&shared, &text));
        pending.extend(commands(&text).rev().map(|command| [&path[..], &[command]].concat()));
    }
    assert_generated(&root().join(format!("docs/reference-{name}.md")), &page);
}

/// The commands that a help text lists, under whatever headings, before its options.
fn commands(help: &str) -> impl DoubleEndedIterator<Item = String> {
    let rows = help.split("\nOptions:").next().unwrap_or_default().lines();
    let names = rows.filter_map(|row| Some(row.strip_prefix("  ")?.split_once("  ")?.0));
    names.filter(|name| name.starts_with(char::is_lowercase) && *name != "help").map(String::from)
}

/// The long flag of the option that this line begins.
fn flag(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace().take(2).take_while(|word| word.starts_with('-'));
    words.find(|word| word.starts_with("--")).filter(|_| !line.starts_with("       "))
}

/// A help text without some options, and without their heading if no other is left.
fn without(flags: &[&str], help: &str) -> String {
    let mut is_left_out = false;
    let lines = help.lines().filter(|line| {
        is_left_out = flag(line).map_or(is_left_out && line.starts_with(' '), |flag| flags.contains(&flag));
        !is_left_out
    });
    let text = Vec::from_iter(lines).join("\n");
    Vec::from_iter(text.split("\n\n").filter(|block| *block != "Options:")).join("\n\n")
}
