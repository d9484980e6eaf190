//! A plan as a table or as JSON, with what has become of each task.

use gtp_core::idd::plan::{Dependency, Plan, Planted, Planting, Task};
use gtp_term::{Exit, Page, Problem, Tone, escape, t};
use serde_json::{Value, json};
use textwrap::core::display_width;

use crate::context::Context;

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
    pub(super) is_written: bool,
}

impl Report<'_> {
    pub(super) fn print(&self, context: &Context) -> Result<Exit, Problem> {
        let mut page = self.page();
        if self.is_written {
            let next = t!(
                "Workers take the tasks with `gl work claim`, and `gl board` shows how they stand.",
                "作業者が `gl work claim` で着手します。進捗は `gl board` で確認できます。"
            );
            crate::report::next(&mut page, context, &[next]);
        }
        context.output.text(&page, &self.json())
    }

    fn planted(&self, task: &Task) -> Option<&Planted> {
        self.planting?.issue_of(task)
    }

    fn json(&self) -> Value {
        let tasks = self.plan.tasks().iter().map(|task| {
            let planted = self.planted(task);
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
                "depends_on": Value::from_iter(depends_on),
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
            "plan": self.plan.name(),
            "derived_from": self.plan.derived_from(),
            "target_branch": self.plan.target_branch(),
            "new_branch": self.new_branch,
            "applied": self.is_written,
            "tasks": Value::from_iter(tasks),
            "problems": [],
        })
    }

    fn page(&self) -> Page {
        let mut page = table(self.plan.tasks());
        let default = t!("the project's default", "プロジェクトのデフォルト");
        let name = self.plan.target_branch().unwrap_or(&default);
        page.gap().text(match (self.new_branch, self.is_written) {
            (None, _) => t!("Target branch: {name}", "ターゲットブランチ: {name}"),
            (_, true) => t!("Target branch: {name} (created)", "ターゲットブランチ: {name}（作成しました）"),
            (_, false) => {
                t!("Target branch: {name} (to be created)", "ターゲットブランチ: {name}（作成予定）")
            }
        });
        if let Some(iid) = self.plan.derived_from() {
            page.text(t!("Derived from: #{iid}", "派生元: #{iid}"));
        }
        for task in self.plan.tasks().iter().filter(|_| self.planting.is_some()) {
            outcome(&mut page, task, self.planted(task));
        }
        if !self.is_written {
            page.gap().text(match self.planting {
                None => t!(
                    "Nothing was created. Add --yes to create it.",
                    "何も作成していません。作成するには --yes を付けてください。"
                ),
                Some(_) => {
                    t!("This was a dry run. Nothing was created.", "ドライランのため、何も作成していません。")
                }
            });
        }
        page
    }
}

fn outcome(page: &mut Page, task: &Task, planted: Option<&Planted>) {
    let lead = format!("{}: ", task.id);
    let Some(Planted { issue, is_new, differs, .. }) = planted else {
        page.item(lead, t!("to be created", "作成予定"));
        return;
    };
    let status = issue.status().map_or_else(|| t!("no status", "ステータスなし"), |it| it.to_string());
    let done = if *is_new { t!("created", "作成") } else { t!("exists", "作成済み") };
    page.item(lead, format!("{done} #{} ({status}) {}", issue.iid, issue.url));
    if *differs {
        let text = t!(
            "Its title or criteria differ from the plan's, and were left as they are. If this is a new task, give it another id.",
            "タイトルか受け入れ条件がプランと異なりますが、変更していません。新しいタスクなら別の id を付けてください。"
        );
        page.item("  ", text).tone(Tone::Caution);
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
