//! A brief as an agent gets it. The wording is in `prompt.md`, in parts that each follow a `<!-- name -->`.

use serde_json::json;

use super::brief::{Brief, Feedback, FeedbackKind, Side};
use super::job::Job;
use super::outcome::Outcome;
use super::text::fence;

/// What tells an agent how the repository wants its work done.
pub const GUIDES: &str = "AGENTS.md CLAUDE.md CONTRIBUTING.md CONTRIBUTING.rst CONTRIBUTING .github/CONTRIBUTING.md \
    docs/CONTRIBUTING.md project-dod.md .claude/project-dod.md .github/pull_request_template.md \
    .github/PULL_REQUEST_TEMPLATE.md pull_request_template.md PULL_REQUEST_TEMPLATE.md docs/pull_request_template.md \
    .gitlab/merge_request_templates/Default.md .gitlab/merge_request_templates/default.md";

const PARTS: &str = include_str!("prompt.md");

/// How an agent returns its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reporting {
    /// In the result file.
    ByFile,
    /// At the end of its last message, since it may write nothing outside its clone.
    ByMessage,
}

impl Brief {
    /// The JSON for a program's stdin, and the Markdown that is its `prompt`. Both are bounded in size.
    pub fn render(&self, result_file: &str, reporting: Reporting) -> (String, String) {
        let (brief, left_out) = self.bounded();
        let prompt = brief.prompt(left_out, result_file, reporting);
        let mut json = json!(brief);
        (json["prompt"], json["result_file"]) = (prompt.as_str().into(), result_file.into());
        (format!("{json}\n"), prompt)
    }

    fn prompt(&self, left_out: usize, result_file: &str, reporting: Reporting) -> String {
        let has = |kind| self.feedback.iter().any(|it| it.kind == kind);
        let parts = [
            (self.job.code(), true),
            ("evidence kinds", self.job == Job::Contract && self.needs_evidence),
            ("no checks", self.job == Job::Contract && self.needs_evidence && self.checks.is_empty()),
            ("scope", self.job.edits() && self.scope.is_some()),
            ("verify", self.job.edits() && self.verify.is_some()),
            ("conflict", has(FeedbackKind::Conflict)),
            ("outside", has(FeedbackKind::Scope)),
            ("size", has(FeedbackKind::Size)),
            ("filters", self.has_filters),
            ("submodules", self.has_submodules),
            ("commands", reporting == Reporting::ByMessage && !self.commands.is_empty()),
            ("guides", !self.guides.is_empty()),
            ("data", true),
        ];
        let mut prompt =
            String::from_iter(parts.into_iter().filter(|(_, applies)| *applies).map(|(name, _)| part(name)));
        let code = |all: &[String]| Vec::from_iter(all.iter().map(|it| format!("`{it}`"))).join(", ");
        prompt = prompt.replace("{guides}", &code(&self.guides)).replace("{commands}", &code(&self.commands));
        prompt = prompt.replace("{verify}", self.verify.as_deref().unwrap_or_default());
        let mut section = |heading: &str, lines: &[String]| {
            if !lines.is_empty() {
                prompt += &format!("## {heading}\n\n{}\n\n", fence("data", &lines.join("\n")));
            }
        };
        section("Issue", &[self.issue.title.clone(), String::new(), self.issue.description.clone()]);
        for (heading, lines) in self.linked.iter().map(super::links::Linked::section) {
            section(&heading, &lines);
        }
        section("Criteria", &self.criteria);
        section("Scope", self.scope.as_deref().unwrap_or_default());
        section("Checks that the repository runs", &self.checks);
        if !self.feedback.is_empty() {
            prompt += "## Feedback, oldest first\n\n";
        }
        if self.feedback.iter().any(|it| it.untrusted) || self.linked.iter().any(|it| it.untrusted) {
            prompt += part("untrusted");
        }
        if left_out > 0 {
            prompt += &format!("{left_out} entries are left out.\n\n");
        }
        prompt.extend(self.feedback.iter().map(entry));
        prompt += &match reporting {
            Reporting::ByFile => part("result by file").replace("{result_file}", result_file),
            Reporting::ByMessage => part("result by message").to_owned(),
        };
        let evidence =
            if self.needs_evidence { r#", "evidence_kind": "…", "evidence_name": "…""# } else { "" };
        prompt += &part(&format!("result of {}", self.job)).replace("{evidence}", evidence);
        if self.job.edits() {
            prompt += part(if self.is_described { "reply" } else { "description" });
        }
        if self.job.edits() && self.needs_evidence {
            prompt += part("evidence");
        }
        if self.job.edits()
            && self.feedback.iter().any(|it| it.kind == FeedbackKind::Thread && it.id.is_some())
        {
            prompt += part("replies");
        }
        if self.job.outcomes().contains(&Outcome::NoChange) {
            prompt += part("no change");
        }
        prompt + part("result of any")
    }
}

/// A name or a path is someone's text too, so it stands inside the fence.
fn entry(feedback: &Feedback) -> String {
    let Feedback {
        kind, text, author, name, path, line, start_line, side, code, internal, untrusted, ..
    } = feedback;
    let start = start_line.map(|start| format!("{start} to ")).unwrap_or_default();
    let side = if *side == Some(Side::Old) { ", before the change" } else { "" };
    let line = line.map(|line| format!("{start}{line}{side}"));
    let code = code.as_ref().map(|code| format!("\n{code}\n"));
    let id = feedback.id.clone().filter(|_| *kind == FeedbackKind::Thread);
    let facts =
        [("Id", &id), ("By", author), ("Check", name), ("File", path), ("Line", &line), ("Code", &code)];
    let facts = facts.iter().filter_map(|(label, fact)| Some(format!("{label}: {}\n", fact.as_ref()?)));
    let internal = if *internal { ", internal" } else { "" };
    let untrusted = if *untrusted { ", untrusted" } else { "" };
    format!("### {kind}{internal}{untrusted}\n\n{}\n\n", fence("data", &(String::from_iter(facts) + text)))
}

fn part(name: &str) -> &'static str {
    let mut parts = PARTS.split("<!-- ").filter_map(|part| part.split_once(" -->"));
    let (_, text) = parts.find(|(found, _)| *found == name).expect("prompt.md has every part");
    text.trim_start_matches(['\r', '\n'])
}
