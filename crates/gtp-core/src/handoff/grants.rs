//! The commands that a preset may run for a workflow, and those that it is denied.

use serde_json::Value;

use super::decision::Request;
use super::limits::{Operation, Skill};

const NO_MERGE: &str = "gh pr merge";

/// What is to be launched.
pub(super) struct Job<'a> {
    pub(super) skill: Skill,
    pub(super) operations: &'a [Operation],
    pub(super) agents: &'a [String],
    pub(super) data: Value,
    pub(super) request: &'a Request,
}

impl Job<'_> {
    /// There is nothing to push without a commit.
    pub(super) fn may(&self, operation: Operation) -> bool {
        self.operations.contains(&operation) || operation == Operation::Commit && self.may(Operation::Push)
    }

    /// The commands that the operations need. None is `gh api`, which can merge.
    pub(super) fn commands(&self) -> impl Iterator<Item = &'static str> {
        const READ: &[&str] = &[
            "gtp status",
            "gtp check",
            "gtp scope",
            "gtp gate",
            "gh issue view",
            "gh pr list",
            "gh pr view",
            "gh pr diff",
            "gh pr checks",
            "gh run view",
            "git status",
            "git diff",
            "git log",
            "git show",
        ];
        let has_agent =
            |name: &str| self.may(Operation::Review) && self.agents.iter().any(|agent| agent == name);
        let grants: [(bool, &[&str]); 10] = [
            (true, READ),
            (
                self.may(Operation::Commit),
                &[
                    "git fetch",
                    "git pull",
                    "git switch",
                    "git restore",
                    "git add",
                    "git rm",
                    "git mv",
                    "git commit",
                    "git merge",
                    "git rebase",
                    "mktemp",
                ],
            ),
            (self.may(Operation::Push), &["git push"]),
            (self.may(Operation::Comment), &["gtp draft", "gh issue comment", "gh pr comment"]),
            (self.may(Operation::OpenPr), &["gh pr create"]),
            (self.may(Operation::Review), &["gh pr edit"]),
            (has_agent("claude"), &["claude -p"]),
            (has_agent("codex"), &["codex exec"]),
            (has_agent("copilot"), &["copilot -p"]),
            (self.skill == Skill::AgentTeamRun, &["gtp loop"]),
        ];
        grants
            .into_iter()
            .filter(|(is_needed, _)| *is_needed)
            .flat_map(|(_, commands)| commands.iter().copied())
    }

    /// Patterns for a CLI whose `*` stands for any text: a forced push, or one to the default branch.
    pub(super) fn denied_patterns(&self) -> Vec<String> {
        let mut pushes =
            Vec::from(["*--force*", "-f*", "* -f*", "* +*", "*--mirror*", "*--all*"].map(String::from));
        for branch in self.default_branches() {
            for before in ["* ", "*:", "*refs/heads/"] {
                pushes.extend([format!("{before}{branch}"), format!("{before}{branch} *")]);
            }
        }
        let pushes =
            pushes.iter().filter(|_| self.may(Operation::Push)).map(|rest| format!("git push {rest}"));
        [format!("{NO_MERGE} *")].into_iter().chain(pushes).collect()
    }

    /// Prefixes for a CLI that can only allow a whole family of commands: the members that write and are not
    /// granted, and the usual spellings of those pushes.
    pub(super) fn denied_prefixes(&self) -> Vec<String> {
        const FAMILIES: [(&str, &str); 4] = [
            ("gtp", "draft init loop run"),
            (
                "gh pr",
                "checkout close comment create edit lock merge ready reopen revert review unlock update-branch",
            ),
            ("gh issue", "close comment create delete develop edit lock pin reopen transfer unlock unpin"),
            ("gh run", "cancel delete download rerun"),
        ];
        let members = FAMILIES
            .iter()
            .flat_map(|(family, verbs)| verbs.split(' ').map(move |verb| format!("{family} {verb}")));
        let mut denied = Vec::from_iter(members.filter(|member| self.commands().all(|it| it != member)));
        if self.may(Operation::Push) {
            let mut pushes =
                Vec::from(["--force", "--force-with-lease", "-f", "--mirror", "--all"].map(String::from));
            for branch in self.default_branches() {
                for start in ["origin ", "origin HEAD:", "-u origin "] {
                    pushes.push(format!("{start}{branch}"));
                }
            }
            denied.extend(pushes.iter().map(|rest| format!("git push {rest}")));
        }
        denied
    }

    /// A name that could end a rule early is not put into one.
    fn default_branches(&self) -> Vec<&str> {
        let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        let known = self.request.default_branch.as_deref().filter(is_plain);
        known.map_or(vec!["main", "master"], |name| vec![name])
    }
}
