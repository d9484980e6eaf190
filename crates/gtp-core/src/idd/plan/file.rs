//! The keys of a plan file, and what each may hold.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use super::flaw::{Finding, Flaw, Limit};
use super::yaml::{self, Node, Value};
use super::{Size, Task, commas};
use crate::idd::Priority;

const PLAN_KEYS: &[&str] = &["feature", "derived_from", "reviewers", "tasks"];
const TASK_KEYS: &[&str] = &[
    "id",
    "title",
    "body",
    "acceptance",
    "scope",
    "files",
    "lines",
    "priority",
    "depends_on",
    "reviewers",
    "assignee",
    "labels",
];

/// A plan as far as it could be read, before the checks that need other tasks or the project.
#[derive(Debug, Clone, Default)]
pub struct PlanFile {
    pub(super) feature: Option<String>,
    /// The number and its line.
    pub(super) derived_from: Option<(u64, usize)>,
    pub(super) entries: Vec<Entry>,
    /// Each name, with the first line that has it.
    pub(super) accounts: BTreeMap<String, usize>,
    pub(super) findings: Vec<Finding>,
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub(super) line: usize,
    /// Its dependencies are not filled in.
    pub(super) task: Task,
    /// Each as typed, with its line.
    pub(super) depends_on: Vec<(String, usize)>,
}

/// The keys that have a value, and where their mapping starts.
pub(super) struct Fields<'a> {
    line: usize,
    pub(super) values: BTreeMap<&'static str, &'a Node>,
}

impl PlanFile {
    /// Reads the YAML. Its problems wait for [`PlanFile::check`], which names them with all the others.
    pub fn read(text: &str) -> Self {
        let mut file = Self::default();
        let outcome = match yaml::parse(unfenced(text.trim_start_matches('\u{feff}')), &mut file.findings) {
            Ok(Some(root)) => file.plan(&root),
            Ok(None) => Err(Flaw::Missing { key: "tasks" }.at(1)),
            Err(finding) => Err(finding),
        };
        file.findings.extend(outcome.err());
        file
    }

    fn plan(&mut self, root: &Node) -> Result<(), Finding> {
        let fields = self.fields(root, PLAN_KEYS)?;
        if let Some((typed, line)) = self.text(&fields, "feature") {
            let name = typed.strip_prefix("feature/").unwrap_or(typed);
            if !is_feature(name) {
                self.findings.push(Flaw::BadFeature { typed: typed.to_owned() }.at(line));
            }
            self.feature = Some(name.to_owned());
        }
        self.derived_from = self.number(&fields, "derived_from");
        if let (Some(_), Some(parent)) = (&self.feature, fields.values.get("derived_from")) {
            self.findings.push(Flaw::FeatureAndParent.at(parent.line));
        }
        let reviewers = self.accounts(&fields, "reviewers");
        let tasks = fields.values.get("tasks").ok_or(Flaw::Missing { key: "tasks" }.at(fields.line))?;
        Limit::Tasks.check(tasks.items().len(), tasks.line)?;
        for node in tasks.items() {
            match self.fields(node, TASK_KEYS) {
                Ok(fields) => self.task(&fields, &reviewers),
                Err(finding) => self.findings.push(finding),
            }
            let count = self.entries.iter().map(|entry| entry.depends_on.len()).sum();
            Limit::Dependencies.check(count, node.line).inspect_err(|_| self.entries.clear())?;
        }
        Ok(())
    }

    fn task(&mut self, fields: &Fields<'_>, reviewers: &[String]) {
        for key in ["id", "title", "acceptance", "files", "lines"] {
            if !fields.values.contains_key(key) {
                self.findings.push(Flaw::Missing { key }.at(fields.line));
            }
        }
        let (id, line) = self.text(fields, "id").unwrap_or(("", fields.line));
        if !id.is_empty() && !is_name(id) {
            self.findings.push(Flaw::BadId { typed: id.to_owned() }.at(line));
        }
        let (title, title_line) = self.text(fields, "title").unwrap_or_default();
        let title = one_line(title);
        self.findings.extend(Limit::Title.check(title.chars().count(), title_line).err());
        let body = self.text(fields, "body").unwrap_or_default().0.to_owned();
        let acceptance = fields.values.get("acceptance").map(|node| self.criteria(node)).unwrap_or_default();
        let bytes = body.len() + acceptance.iter().map(String::len).sum::<usize>();
        self.findings.extend(Limit::TaskBytes.check(bytes, fields.line).err());
        let (size, estimate) = self.size(fields);
        let task = Task {
            id: id.to_owned(),
            title,
            body,
            acceptance,
            scope: self.scope(fields),
            size,
            estimate,
            priority: self.priority(fields),
            dependencies: Vec::new(),
            reviewers: self.reviewers(fields, reviewers),
            assignee: self.assignee(fields),
            labels: self.labels(fields),
        };
        let depends_on = self.list(fields, "depends_on", Limit::Dependencies);
        self.entries.push(Entry { line, task, depends_on });
    }

    fn criteria(&mut self, node: &Node) -> Vec<String> {
        // A block of text holds one a line.
        let lines = node.text().map(|block| block.lines().filter(|it| !it.trim().is_empty()));
        let typed: Vec<_> = match lines {
            Some(lines) => lines
                .take(Limit::Criteria.most() + 1)
                .map(|text| (Some(text.to_owned()), node.line))
                .collect(),
            None => {
                node.items().iter().map(|it| (it.sentence().filter(|_| !it.is_empty()), it.line)).collect()
            }
        };
        self.findings.extend(Limit::Criteria.check(typed.len(), node.line).err());
        let bytes: usize = typed.iter().flat_map(|(text, _)| text).map(String::len).sum();
        // This takes quadratic time, and a task past a limit is refused anyway.
        if typed.len() <= Limit::Criteria.most() && bytes <= Limit::TaskBytes.most() {
            self.findings.extend(commas::in_sentences(node.items()));
        }
        let mut criteria = Vec::new();
        for (text, line) in typed {
            let text = one_line(&text.unwrap_or_default());
            let text =
                ["- ", "[ ]"].iter().fold(&*text, |text, mark| text.strip_prefix(mark).unwrap_or(text));
            match text.trim() {
                "" => self.findings.push(Flaw::NotText { key: "acceptance" }.at(line)),
                text => criteria.push(text.to_owned()),
            }
        }
        criteria
    }

    fn size(&mut self, fields: &Fields<'_>) -> (Size, (u64, u64)) {
        let [files, lines] = ["files", "lines"].map(|key| self.number(fields, key).unwrap_or_default());
        let size = Size::of(files.0, lines.0);
        if size > Size::M {
            let line = if Size::of(files.0, 0) == size { files.1 } else { lines.1 };
            self.findings.push(Flaw::TooLarge { size }.at(line));
        }
        (size, (files.0, lines.0))
    }

    fn priority(&mut self, fields: &Fields<'_>) -> Priority {
        let (typed, line) = self.text(fields, "priority").unwrap_or(("normal", 0));
        typed.to_lowercase().trim_start_matches("priority:").parse().unwrap_or_else(|_| {
            self.findings.push(Flaw::BadPriority { typed: typed.to_owned() }.at(line));
            Priority::Normal
        })
    }

    /// The names in a list or between commas, each with its line.
    pub(super) fn list(
        &mut self,
        fields: &Fields<'_>,
        key: &'static str,
        limit: Limit,
    ) -> Vec<(String, usize)> {
        let mut names = Vec::new();
        for node in fields.values.get(key).map_or(&[][..], |node| node.items()) {
            match node.text() {
                Some(_) if node.is_empty() => {}
                Some(text) => {
                    let typed = text.split([',', '、', '，']).map(str::trim).filter(|name| !name.is_empty());
                    // One past the limit is enough to refuse the plan.
                    let room = limit.most() + 1 - names.len();
                    names.extend(typed.take(room).map(|name| (name.to_owned(), node.line)));
                }
                None => self.findings.push(Flaw::NotText { key }.at(node.line)),
            }
        }
        names
    }

    fn fields<'a>(&mut self, node: &'a Node, known: &'static [&'static str]) -> Result<Fields<'a>, Finding> {
        let Value::Map(pairs) = &node.value else { return Err(Flaw::NotKeys { known }.at(node.line)) };
        let (mut values, (pairs, split)) = (BTreeMap::new(), commas::in_values(pairs));
        self.findings.extend(split);
        for pair in pairs {
            let (key, line) = (pair[0].text().unwrap_or("?").to_owned(), pair[0].line);
            match known.iter().find(|name| **name == key) {
                Some(name) if values.contains_key(name) => {
                    self.findings.push(Flaw::DuplicateKey { key }.at(line))
                }
                Some(name) => drop(values.insert(*name, &pair[1])),
                None => self.findings.push(Flaw::UnknownKey { key, known }.at(line)),
            }
        }
        values.retain(|_, value| !value.is_empty());
        Ok(Fields { line: node.line, values })
    }

    fn text<'a>(&mut self, fields: &Fields<'a>, key: &'static str) -> Option<(&'a str, usize)> {
        let node = *fields.values.get(key)?;
        if node.text().is_none() {
            self.findings.push(Flaw::NotText { key }.at(node.line));
        }
        Some((node.text()?, node.line))
    }

    fn number(&mut self, fields: &Fields<'_>, key: &'static str) -> Option<(u64, usize)> {
        let node = fields.values.get(key)?;
        let typed = node.text().unwrap_or("…");
        if number(typed).is_none() {
            self.findings.push(Flaw::NotNumber { key, typed: typed.to_owned() }.at(node.line));
        }
        Some((number(typed)?, node.line))
    }
}

/// A plan that was copied with its code fence. The first line stays as an empty one, for the line numbers.
fn unfenced(text: &str) -> &str {
    let inner = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    inner.map_or(text, |inner| inner.trim_start_matches(|c| c != '\n'))
}

/// `17`, `#17` or `＃１７`.
pub(super) fn number(typed: &str) -> Option<u64> {
    String::from_iter(typed.nfkc()).trim_start_matches('#').parse().ok()
}

pub(super) fn one_line(text: &str) -> String {
    Vec::from_iter(
        text.split(|c: char| " \u{a0}".contains(c) || c.is_control()).filter(|word| !word.is_empty()),
    )
    .join(" ")
}

/// A name stands in a marker, which `--` could end.
fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().count() <= 64
        && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && !text.contains("--")
}

/// Git must take it, and `feature/issue-N` is a work branch.
fn is_feature(name: &str) -> bool {
    let is_work = name.strip_prefix("issue-").is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    is_name(name) && !is_work && !name.contains("..") && !name.ends_with('.') && !name.ends_with(".lock")
}
