//! `gl init`

use clap::Args;
use gtp_term::{Exit, Install, git, t};
use serde_json::json;

use crate::context::Context;
use crate::exit::{DONE, FAILED};
use crate::words::Failure;

const EXAMPLE: &str = include_str!("../../assets/connections.yaml.example");
const SKILLS: &[(&str, &str)] = &[("gitlab-idd", include_str!("../../assets/skills/gitlab-idd/SKILL.md"))];

/// Create the workflow's labels, and write connections.yaml.example
///
/// Works at the root of the git checkout, else in the current folder. It changes no label or file that exists.
#[derive(Args)]
pub(crate) struct Init {
    /// Also install the Agent Skill under .agents/skills and .claude/skills
    #[arg(long)]
    skills: bool,
    /// Show what would be created, and create nothing
    #[arg(long)]
    dry_run: bool,
}

impl Init {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        let mut install = Install::new(&git::root().unwrap_or_else(|| ".".into()))?.dry_run(self.dry_run);
        install.file("connections.yaml.example", EXAMPLE);
        if self.skills {
            install.skills(SKILLS);
        }
        // The files help with setting up a connection, so they do not wait for one.
        let labels = self.labels(context);
        let mut page = install.page();
        if let Ok(labels) = &labels {
            let names = labels.join(", ");
            page.gap().text(if labels.is_empty() {
                t!("Every label exists.", "必要なラベルはそろっています。")
            } else if self.dry_run {
                t!("Labels to create: {names}", "作成予定のラベル: {names}")
            } else {
                t!("Labels created: {names}", "作成したラベル: {names}")
            });
        }
        if labels.is_ok() && !self.dry_run {
            let next =
                t!("`gl doctor` checks the rest of the set-up.", "残りの設定は `gl doctor` で確認できます。");
            page.gap().text(context.aimed(&next));
        }
        let (root, created) = (install.root().to_string_lossy(), labels.as_ref().ok());
        let json =
            json!({"dry_run": self.dry_run, "root": root, "files": install, "labels_created": created});
        let shown = context.output.text(&page, &json);
        labels?;
        shown?;
        Ok(if install.is_complete() { DONE } else { FAILED })
    }

    /// The names of those that were missing.
    fn labels(&self, context: &Context) -> Result<Vec<String>, Failure> {
        let gitlab = context.gitlab()?;
        let missing = gitlab.missing_labels()?;
        if !self.dry_run {
            gitlab.create_labels(&missing)?;
        }
        Ok(missing.into_iter().map(|label| label.name).collect())
    }
}
