//! `gtp draft contract`

use clap::{ArgGroup, Args};
use gtp_core::task::{self, ByCondition, Condition, Content, EvidenceKind, ScopeEntry, draft};
use gtp_term::{Exit, Problem, t};

use super::shared::{Filled, Shared, condition_id, text};

const EXAMPLES: &str = r"Examples:
  gtp draft contract 42 --goal 'Export orders as CSV' \
      --scope src/export/ --scope docs/export.md \
      --check tests='The export tests pass' \
      --artifact manual='The manual lists every column' -o ../contract.md";

/// Define a task: its goal, the paths that may change and its done conditions
#[derive(Args)]
#[command(group(ArgGroup::new("conditions").required(true).multiple(true)))]
#[command(after_help = EXAMPLES)]
pub(super) struct Contract {
    /// The Issue to check the draft against
    issue: Option<String>,
    /// What the task is for, in one line
    #[arg(long, value_name = "TEXT")]
    goal: String,
    /// A file, a directory ending in /, or . for everything, from the repository's root (repeats)
    #[arg(long, value_name = "PATH", required = true)]
    scope: Vec<String>,
    /// A condition that a Check Run shows (repeats)
    #[arg(long, value_name = "ID=TEXT", group = "conditions")]
    check: Vec<String>,
    /// A condition that a file shows (repeats)
    #[arg(long, value_name = "ID=TEXT", group = "conditions")]
    artifact: Vec<String>,
    #[command(flatten)]
    shared: Shared,
}

impl Contract {
    pub(super) fn run(self) -> Result<Exit, Problem> {
        let scope = self.scope.iter().map(|typed| scope_entry(typed)).collect::<Result<Vec<_>, _>>()?;
        let contract = task::Contract::new(text("--goal", &self.goal)?, scope, self.conditions()?)
            .map_err(|error| Problem::new(format!("--scope: {error}")))?;
        let summary = t!(
            "Contract: the goal, scope and done conditions of this task.",
            "Contract: このタスクの目的・変更範囲・完了条件を定めます。"
        );
        let reader = self.issue.as_deref().map(|issue| self.shared.open(issue)).transpose()?;
        self.shared.finish(Filled::new(Content::Contract(contract), summary), reader.as_ref())
    }

    fn conditions(&self) -> Result<ByCondition<Condition>, Problem> {
        let mut conditions = Vec::new();
        for (option, all, evidence_kind) in [
            ("--check", &self.check, EvidenceKind::Check),
            ("--artifact", &self.artifact, EvidenceKind::Artifact),
        ] {
            for typed in all {
                let (id, value) = typed.split_once('=').ok_or_else(|| {
                    Problem::new(t!(
                        "{option} \"{typed}\" has no `=`.",
                        "{option}「{typed}」に `=` がありません。"
                    ))
                    .hint(t!(
                        "Give an id and a text: {option} 'tests=The tests pass'",
                        "id と説明を指定してください: {option} 'tests=テストが通る'"
                    ))
                })?;
                conditions.push((condition_id(id)?, Condition { text: text(option, value)?, evidence_kind }));
            }
        }
        ByCondition::new(conditions).map_err(|_| {
            Problem::new(t!("Two conditions have the same id.", "同じ id の条件が 2 つあります。"))
                .hint(t!("Give each an id of its own.", "条件ごとに別の id を付けてください。"))
        })
    }
}

fn scope_entry(typed: &str) -> Result<ScopeEntry, Problem> {
    draft::repository_path(typed).parse().map_err(|_| {
        Problem::new(t!("\"{typed}\" cannot be in a scope.", "「{typed}」は変更範囲に指定できません。")).hint(t!(
            "Give a file, a directory ending in /, or `.`, from the repository's root, with no wildcard or `..`.",
            "ファイル、ディレクトリ（末尾に /）、`.` のいずれかを、リポジトリのルートからの相対パスで指定してください。ワイルドカードと `..` は使えません。"
        ))
    })
}
