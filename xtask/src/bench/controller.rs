//! A dry run of `gtp loop` over a large state file.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use super::Bench;

const WORKFLOWS: usize = 1000;

pub(super) fn dry_run(bench: &mut Bench) -> Result<()> {
    let state = json!({
        "schema": "loop-state.v1", "scope": "repo",
        "handoff": {"repository": "acme/app", "allowed_skills": ["fix-github-issue"]},
        "workflows": Value::from_iter((1..=WORKFLOWS).map(workflow)),
    });
    let file = bench.stage.folder.path().join("loop-state.json");
    fs::write(&file, format!("{state:#}"))?;

    let state = format!("state={}", file.display());
    let args = ["loop", &state, "target=all", "runner=claude", "dry-run", "--json"].map(String::from);
    let each = (1..=WORKFLOWS).map(|issue| json!({"id": format!("issue-{issue}"), "outcome": "would_run"}));
    let figures = bench.ours(&args, 11, &json!({"workflows": Value::from_iter(each)}))?;
    bench.at_most("ms", figures.median.as_secs_f64() * 1e3, 100.0);
    bench.at_most("requests", figures.log.request_count() as f64, 0.0);
    Ok(())
}

fn workflow(issue: usize) -> Value {
    let url = format!("https://github.com/acme/app/issues/{issue}");
    json!({
        "id": format!("issue-{issue}"), "risk": "low", "requires_confirmation": false,
        "requested_operations": ["read", "edit", "commit", "push", "comment", "open_pr"],
        "observed": {"issue_url": url, "state": "ready", "next_action": "post_start"},
        "next_invocation": {"skill": "fix-github-issue", "args": {"issue": url}},
    })
}
