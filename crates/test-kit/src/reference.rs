//! Makes a binary's command reference from its help.

use std::collections::{BTreeMap, BTreeSet};

use crate::manual::root;
use crate::{Invocation, assert_generated};

/// An option that this many commands describe in the same words is described once.
const SHARED_BY: usize = 3;

/// Fails unless `docs/reference-NAME.md` holds the help of every command of `binary`.
pub fn check_reference(name: &str, binary: &Invocation) {
    let top = Help::of(binary, vec![name.to_owned()]);
    let common = Vec::from_iter(top.rows());
    let shared = shared_options(&top, &common);
    let mut page = format!(
        "# `{name}` reference\n\n{}. This page is generated from the help by `UPDATE_DOCS=1 cargo test reference`.\n\
         {}\n## Options of every command\n\n{}\n## Shared options\n\nA command takes these if its section names them.\n\n{}",
        top.about,
        fenced(&top.notes),
        bullets(common.iter().copied()),
        bullets(shared.iter().copied()),
    );
    for (heading, commands) in &top.groups {
        page += &format!("\n## {heading}\n");
        page.extend(commands.iter().flat_map(Help::family).map(|help| help.section(&common, &shared)));
    }
    assert_generated(&root().join(format!("docs/reference-{name}.md")), &page);
}

/// What `-h` prints for one command, and for those under it.
#[derive(Default)]
struct Help {
    path: Vec<String>,
    about: String,
    usage: String,
    groups: Vec<(String, Vec<Help>)>,
    lists: Vec<List>,
    /// The examples, and any other text at the end.
    notes: Vec<String>,
}

/// Arguments or options under one heading.
struct List {
    heading: String,
    rows: Vec<Row>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    term: String,
    text: String,
}

impl Help {
    fn of(binary: &Invocation, path: Vec<String>) -> Self {
        let text = binary.clone().args(&path[1..]).args(["-h"]).run().stdout;
        let mut blocks = text.trim_end().split("\n\n");
        let about = blocks.next().unwrap().replace('\n', " ");
        let usage = blocks.next().and_then(|block| block.strip_prefix("Usage: ")).expect(&text).to_owned();
        let mut help = Self { path, about, usage, ..Self::default() };
        for block in blocks {
            let (heading, body) = block.split_once(":\n").unwrap_or_default();
            if heading.to_lowercase().ends_with("commands") {
                let names = rows(body).into_iter().map(|row| row.term).filter(|name| name != "help");
                let commands = names.map(|name| Self::of(binary, [&help.path[..], &[name]].concat()));
                help.groups.push((heading.to_owned(), commands.collect()));
            } else if heading == "Arguments" || body.trim_start().starts_with('-') {
                help.lists.push(List { heading: heading.to_owned(), rows: rows(body) });
            } else {
                help.notes.push(block.to_owned());
            }
        }
        help
    }

    /// This command, and then all those under it.
    fn family(&self) -> Vec<&Self> {
        let children = self.groups.iter().flat_map(|(_, commands)| commands);
        [self].into_iter().chain(children.flat_map(Self::family)).collect()
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.lists.iter().flat_map(|list| &list.rows)
    }

    fn section(&self, common: &[&Row], shared: &[&Row]) -> String {
        let name = self.path.join(" ");
        let mut text = format!("\n{} `{name}`\n\n{}.", "#".repeat(self.path.len() + 1), self.about);
        let flags = self.rows().filter(|row| shared.contains(row)).filter_map(Row::flag);
        let flags = Vec::from_iter(flags.map(|flag| format!("`{flag}`")));
        if !flags.is_empty() {
            text += &format!(" Shared options: {}.", flags.join(", "));
        }
        text.push('\n');
        if self.groups.is_empty() && self.usage != format!("{name} [OPTIONS]") {
            text += &fenced(&[self.usage.replace(" [OPTIONS]", "")]);
        }
        let mut list = String::new();
        for List { heading, rows } in &self.lists {
            let own = bullets(rows.iter().filter(|row| !row.is_among(common) && !shared.contains(row)));
            if !own.is_empty() && !["Arguments", "Options"].contains(&heading.as_str()) {
                list += &format!("\n{heading}:\n\n");
            }
            list += &own;
        }
        if !list.is_empty() {
            text += &format!("\n{}", list.trim_start());
        }
        text + &fenced(&self.notes)
    }
}

impl Row {
    /// The long flag, if this is an option.
    fn flag(&self) -> Option<&str> {
        self.term.split([' ', '[']).find(|word| word.starts_with("--"))
    }

    fn is_among(&self, options: &[&Self]) -> bool {
        self.flag().is_some() && options.iter().any(|option| option.flag() == self.flag())
    }
}

fn shared_options<'a>(top: &'a Help, common: &[&Row]) -> Vec<&'a Row> {
    let mut counts = BTreeMap::<_, usize>::new();
    for row in top.family().into_iter().flat_map(Help::rows).filter(|row| !row.is_among(common)) {
        if let Some(flag) = row.flag() {
            *counts.entry((flag, row)).or_default() += 1;
        }
    }
    counts.retain(|_, count| *count >= SHARED_BY);
    let flags = BTreeSet::from_iter(counts.keys().map(|(flag, _)| flag));
    assert_eq!(flags.len(), counts.len(), "a section names a shared option by its flag alone: {flags:?}");
    counts.into_keys().map(|(_, row)| row).collect()
}

/// The rows of a list in a help text. A line that is indented further than an option goes on with the last row.
fn rows(list: &str) -> Vec<Row> {
    let unwrapped = list.replace("\n       ", "  ");
    let rows = unwrapped.lines().map(|line| {
        let (term, text) = line.trim().split_once("  ").expect(line);
        Row { term: term.to_owned(), text: Vec::from_iter(text.split_whitespace()).join(" ") }
    });
    rows.collect()
}

fn bullets<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    rows.map(|Row { term, text }| format!("- `{term}`: {text}\n")).collect()
}

fn fenced(blocks: &[String]) -> String {
    if blocks.is_empty() { String::new() } else { format!("\n```text\n{}\n```\n", blocks.join("\n\n")) }
}
