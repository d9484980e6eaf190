//! `gtp init`

use clap::Args;
use gtp_term::{Exit, Install, Problem, print_json, t};
use serde_json::json;

use crate::exit::{CANNOT_TELL, YES};
use crate::git;

/// A copy of the repository's own, since a package holds only what is under its crate.
const PROTOCOL: &str = include_str!("../../assets/GTP.md");

const SKILLS: &[(&str, &str)] = &[
    ("gtp-task", include_str!("../../assets/skills/gtp-task/SKILL.md")),
    ("loop-controller-run", include_str!("../../assets/skills/loop-controller-run/SKILL.md")),
    ("fix-github-issue", include_str!("../../assets/skills/fix-github-issue/SKILL.md")),
    ("implement-from-plan", include_str!("../../assets/skills/implement-from-plan/SKILL.md")),
    ("multi-review", include_str!("../../assets/skills/multi-review/SKILL.md")),
    ("agent-team-run", include_str!("../../assets/skills/agent-team-run/SKILL.md")),
];

const EXAMPLES: &str = "Examples:
  gtp init
  gtp init --skills";

/// Adopt GTP: write GTP.md, and point AGENTS.md and any CLAUDE.md to it
///
/// Works at the root of the git checkout, else in the current folder, and never overwrites your own text.
/// Exits 2 if a file could not be read or written.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Init {
    /// Also install the Agent Skills under .agents/skills and .claude/skills
    #[arg(long)]
    skills: bool,
    /// Print JSON in place of the text
    #[arg(long)]
    json: bool,
}

impl Init {
    pub(crate) fn run(self) -> Result<Exit, Problem> {
        let mut install = Install::new(&git::root().unwrap_or_else(|| ".".into()))?;
        install.file("GTP.md", PROTOCOL);
        install.paragraph("AGENTS.md", adapter_paragraph());
        if install.root().join("CLAUDE.md").exists() {
            install.paragraph("CLAUDE.md", adapter_paragraph());
        }
        if self.skills {
            install.skills(SKILLS);
        }
        if self.json {
            let root = install.root().to_string_lossy();
            print_json(
                &json!({"gtp": "1.0", "command": "init", "authority": "none", "root": root, "files": install}),
            )?;
        } else {
            let mut page = install.page();
            if install.is_complete() && install.has_written() {
                page.gap().text(t!(
                    "Commit these files. Then open one Issue for each task, and give an agent its URL.",
                    "これらのファイルをコミットしてください。その後はタスクごとに Issue を 1 つ作成し、その URL をエージェントに渡します。"
                ));
            }
            page.print()?;
        }
        Ok(if install.is_complete() { YES } else { CANNOT_TELL })
    }
}

fn adapter_paragraph() -> &'static str {
    let mut fence = PROTOCOL.lines().skip_while(|line| *line != "```text");
    fence.nth(1).expect("GTP.md has a text fence")
}
