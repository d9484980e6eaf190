//! The keys of a plan file that name accounts and labels.

use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::file::{Fields, PlanFile, one_line};
use super::flaw::{Flaw, Limit};
use crate::idd::sections::{is_account, is_none};
use crate::idd::status::STATUS;
use crate::idd::{User, lock};
use crate::task::{ScopeEntry, draft};

impl PlanFile {
    /// In lower case, since GitLab ignores the case.
    pub(super) fn accounts(&mut self, fields: &Fields<'_>, key: &'static str) -> Vec<String> {
        let mut names = Vec::new();
        for (typed, line) in self.names(fields, key) {
            let text = String::from_iter(typed.nfkc()).to_lowercase();
            // A space parts two mentions, but not a first name from a last.
            for name in text.split(" @").map(|name| name.trim().trim_start_matches('@')) {
                if is_account(name) && !is_none(name) && name != "all" {
                    self.accounts.entry(name.to_owned()).or_insert(line);
                    names.push(name.to_owned());
                } else if !is_none(name) {
                    self.findings.push(Flaw::BadAccount { typed: typed.clone() }.at(line));
                }
            }
        }
        names
    }

    pub(super) fn reviewers(&mut self, fields: &Fields<'_>, of_plan: &[String]) -> Vec<String> {
        without_repeats(of_plan.iter().cloned().chain(self.accounts(fields, "reviewers")))
    }

    pub(super) fn assignee(&mut self, fields: &Fields<'_>) -> Option<User> {
        let mut names = self.accounts(fields, "assignee");
        if names.len() > 1 {
            self.findings.push(Flaw::SeveralAssignees.at(fields.values["assignee"].line));
        }
        names.pop().map(|username| User { username, ..User::default() })
    }

    pub(super) fn labels(&mut self, fields: &Fields<'_>) -> Vec<String> {
        let reserved = [STATUS, "priority:", "assignee:", lock::ISSUE_PREFIX, lock::PLAN_PREFIX];
        without_repeats(self.names(fields, "labels").into_iter().map(|(typed, line)| {
            let name = one_line(typed.trim_start_matches('~'));
            let lower = String::from_iter(name.nfkc()).to_lowercase();
            if reserved.iter().any(|start| lower.starts_with(start)) {
                self.findings.push(Flaw::ReservedLabel { typed }.at(line));
            } else if matches!(&*lower, "" | "none" | "any") || name.chars().count() > 255 {
                self.findings.push(Flaw::BadLabel { typed }.at(line));
            }
            name
        }))
    }

    pub(super) fn scope(&mut self, fields: &Fields<'_>) -> Vec<String> {
        without_repeats(self.names(fields, "scope").into_iter().map(|(typed, line)| {
            let path = draft::repository_path(&typed);
            if path.parse::<ScopeEntry>().is_err()
                || path.contains(|c: char| c.is_control() || "`<".contains(c))
            {
                self.findings.push(Flaw::BadPath { typed }.at(line));
            }
            path
        }))
    }

    fn names(&mut self, fields: &Fields<'_>, key: &'static str) -> Vec<(String, usize)> {
        let names = self.list(fields, key, Limit::Names);
        self.findings.extend(names.last().and_then(|(_, line)| Limit::Names.check(names.len(), *line).err()));
        names
    }
}

fn without_repeats(names: impl Iterator<Item = String>) -> Vec<String> {
    Vec::from_iter(IndexSet::<String>::from_iter(names))
}
