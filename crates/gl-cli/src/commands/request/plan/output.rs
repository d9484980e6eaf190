//! A plan as a table or as JSON, with what has become of each task.

use gtp_core::idd::Issue;
use gtp_core::idd::plan::{Dependency, Plan, Planted, Planting, Task};
use gtp_term::{Exit, Page, Tone, escape, t};
use serde_json::{Value, json};
use textwrap::core::display_width;

use super::outcome::{self, Outcome};
use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::sections;
use crate::words::GL;

const WIDTH: usize = 80;
const GAP: &str = "  ";
const TITLE: usize = 1;
/// The most that a column other than the title takes.
const NARROW: usize = 16;

pub(super) struct Report<'a> {
    pub(super) plan: &'a Plan,
    /// What the project holds, if it was asked.
    pub(super) planting: Option<&'a Planting<'a>>,
    pub(super) new_branch: Option<&'a str>,
    pub(super) run: Run,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Run {
    /// Neither `--yes` nor `--dry-run`.
    Preview,
    Dry,
    Written,
}

impl Report<'_> {
    pub(super) fn print(&self, context: &Context) -> Result<Exit, Failure> {
        let outcomes = self.plan.tasks().iter().filter_map(|task| Some(Outcome::of(self.planting?, task)));
        let outcomes = outcomes.collect::<Result<Vec<_>, _>>().map_err(gtp_gitlab::Error::from)?;
        let mut page = self.page(&outcomes);
        if self.run == Run::Written {
            let next = t!(
                "Workers take the tasks with `{GL} work claim`, and `{GL} board` shows how they stand.",
                "作業者が `{GL} work claim` で着手します。進捗は `{GL} board` で確認できます。"
            );
            sections::next(&mut page, &[next]);
        }
        Ok(context.output.text(&page, &self.json(&outcomes))?)
    }

    fn target_branch(&self) -> Option<&str> {
        self.planting.map_or(self.plan.target_branch(), |planting| planting.target_branch())
    }

    fn merged_branch(&self) -> Option<&str> {
        self.plan.target_branch().filter(|_| self.target_branch().is_none())
    }

    fn removed(&self) -> Vec<(&str, &Issue)> {
        self.planting.map(Planting::removed).unwrap_or_default()
    }

    fn json(&self, outcomes: &[Outcome]) -> Value {
        let removed = self.removed().into_iter();
        let removed = removed.map(|(id, issue)| json!({ "id": id, "iid": issue.iid, "url": issue.url }));
        let tasks = self.plan.tasks().iter().enumerate().map(|(place, task)| {
            let planted = self.planting.filter(|_| self.run != Run::Preview).and_then(|it| it.issue_of(task));
            let depends_on = task.dependencies.iter().map(|dependency| match dependency {
                Dependency::Task(id) => json!(id),
                Dependency::Issue(iid) => json!(iid),
            });
            json!({
                "id": task.id,
                "title": task.title,
                "size": task.size,
                "priority": task.priority,
                "acceptance": task.acceptance,
                "scope": task.scope,
                "depends_on": Value::from_iter(depends_on),
                "reviewers": task.reviewers,
                "assignee": task.assignee.as_ref().map(|user| &user.username),
                "labels": task.labels,
                "outcome": outcomes.get(place).map(Outcome::json),
                "issue": planted.map(|Planted { issue, is_new, differs, .. }| json!({
                    "iid": issue.iid,
                    "url": issue.url,
                    "status": issue.status(),
                    "created": is_new,
                    "differs": differs,
                })),
            })
        });
        json!({
            "plan": self.planting.map_or(self.plan.name(), |planting| planting.name()),
            "derived_from": self.plan.derived_from(),
            "target_branch": self.target_branch(),
            "merged_branch": self.merged_branch(),
            "new_branch": self.new_branch,
            "applied": self.run == Run::Written,
            "tasks": Value::from_iter(tasks),
            "removed": Value::from_iter(removed),
            "problems": [],
        })
    }

    fn page(&self, outcomes: &[Outcome]) -> Page {
        let mut page = table(self.plan.tasks());
        if self.run != Run::Written {
            self.plan.tasks().iter().for_each(|task| details(&mut page, task));
        }
        let default = t!("the project's default", "プロジェクトのデフォルト");
        let name = self.target_branch().unwrap_or(&default);
        page.gap().text(match (self.new_branch, self.run) {
            (None, _) => t!("Target branch: {name}", "ターゲットブランチ: {name}"),
            (_, Run::Written) => {
                t!("Target branch: {name} (created)", "ターゲットブランチ: {name}（作成しました）")
            }
            _ => t!("Target branch: {name} (to be created)", "ターゲットブランチ: {name}（作成予定）"),
        });
        if let Some(iid) = self.plan.derived_from() {
            page.text(match self.merged_branch() {
                Some(name) => t!(
                    "Derived from: #{iid}, whose branch {name} has been merged and deleted",
                    "派生元: #{iid}（ブランチ {name} はマージ後に削除済み）"
                ),
                None => t!("Derived from: #{iid}", "派生元: #{iid}"),
            });
        }
        let is_known = !self.removed().is_empty() || outcomes.iter().any(Outcome::is_known);
        if is_known || self.run != Run::Preview {
            outcomes.iter().for_each(|it| it.show(&mut page, self.run == Run::Written));
            self.removed().into_iter().for_each(|(id, issue)| outcome::removed(&mut page, id, issue));
        }
        let ending = match self.run {
            Run::Written => return page,
            Run::Dry => {
                t!("This was a dry run. Nothing was created.", "ドライランのため、何も作成していません。")
            }
            Run::Preview if !is_known => t!(
                "Nothing was created. Add --yes to create it.",
                "何も作成していません。作成するには --yes を付けてください。"
            ),
            Run::Preview if self.planting.is_some_and(Planting::has_writes) => t!(
                "Nothing was changed. Add --yes to apply it.",
                "何も変更していません。反映するには --yes を付けてください。"
            ),
            Run::Preview => t!("There is nothing for --yes to do.", "--yes で反映するものはありません。"),
        };
        page.gap().text(ending);
        page
    }
}

/// Each criterion has its own line, since a comma in `[a, b]` makes two.
fn details(page: &mut Page, task: &Task) {
    page.heading(&task.id);
    task.acceptance.iter().for_each(|criterion| _ = page.item("  [ ] ", criterion));
    let assignee = Vec::from_iter(task.assignee.iter().map(|user| user.username.clone()));
    for (key, names) in [
        ("scope", &task.scope),
        ("assignee", &assignee),
        ("reviewers", &task.reviewers),
        ("labels", &task.labels),
    ] {
        if !names.is_empty() {
            page.item(format!("  {key}: "), names.join(", "));
        }
    }
}

fn table(tasks: &[Task]) -> Page {
    let head = [
        "ID".into(),
        t!("Title", "タイトル"),
        t!("Size", "規模"),
        t!("Priority", "優先度"),
        t!("Depends on", "依存"),
    ];
    let rows = Vec::from_iter([head].into_iter().chain(tasks.iter().map(row)));
    let mut widths: [usize; 5] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0);
        if column == TITLE { widest } else { widest.min(NARROW) }
    });
    let others = widths.iter().sum::<usize>() - widths[TITLE] + GAP.len() * (widths.len() - 1);
    widths[TITLE] = widths[TITLE].min(WIDTH - others);

    let mut page = Page::new();
    for (index, row) in rows.iter().enumerate() {
        let cells = Vec::from_iter(row.iter().zip(widths).map(|(text, width)| textwrap::wrap(text, width)));
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let padded = cells.iter().zip(widths).map(|(cell, width)| {
                let text = cell.get(line).map_or("", |text| &**text);
                format!("{text}{:1$}{GAP}", "", width.saturating_sub(display_width(text)))
            });
            page.line(String::from_iter(padded).trim_end());
            page.tone(if index == 0 { Tone::Strong } else { Tone::Plain });
        }
    }
    page
}

fn row(task: &Task) -> [String; 5] {
    let names = task.dependencies.iter().map(|dependency| match dependency {
        Dependency::Task(id) => id.clone(),
        Dependency::Issue(iid) => format!("#{iid}"),
    });
    let names = if task.dependencies.is_empty() { "-".into() } else { Vec::from_iter(names).join(", ") };
    [task.id.clone(), escape(&task.title).into(), task.size.to_string(), task.priority.to_string(), names]
}
