//! The project's pipelines, their jobs and the jobs' logs.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::bodies::time;
use super::{Reply, View};
use crate::Response;
use crate::gitlab::refusals::{allow, message, no_route};
use crate::gitlab::{Job, MergeRequest, Pipeline, REPORTER, Source};

pub(super) fn route(view: &View, path: &[&str]) -> Reply {
    let View { world, call } = view;
    allow(world.project.public || call.user.level >= REPORTER)?;
    let mut all = world.mrs.iter().flat_map(|mr| mr.pipelines.iter().map(move |it| (mr, it)));
    let missing = || message(404, "404 Not found");
    match path {
        ["pipelines"] => list(view, all.collect()),
        ["pipelines", id, rest @ ..] => {
            let (mr, pipeline) = all.find(|(_, it)| it.id.to_string() == *id).ok_or_else(missing)?;
            let scopes = call.list("scope");
            let wanted = |job: &&Job| scopes.as_ref().is_none_or(|scopes| scopes.contains(&job.status));
            match rest {
                [] => Ok(Response::json(200, &view.pipeline(mr, pipeline))),
                ["jobs"] => view.page(pipeline.jobs.iter().rev().filter(wanted), |job| view.job(job)),
                _ => Err(no_route()),
            }
        }
        ["jobs", id, "trace"] => {
            let job = all.flat_map(|(_, it)| &it.jobs).find(|job| job.id.to_string() == *id);
            Ok(Response::new(200, trace(job.ok_or_else(missing)?)).with_header("Content-Type", "text/plain"))
        }
        _ => Err(no_route()),
    }
}

fn list(view: &View, mut rows: Vec<(&MergeRequest, &Pipeline)>) -> Reply {
    let call = view.call;
    for field in ["status", "sha", "ref", "source"] {
        if let Some(wanted) = call.text(field) {
            rows.retain(|(mr, it)| view.pipeline(mr, it)[field] == wanted);
        }
    }
    if let Some(time) = call.parsed::<Timestamp>("updated_after")? {
        rows.retain(|(_, it)| it.updated_at >= time);
    }
    let by_update = call.one_of("order_by", &["id", "updated_at"])? == Some("updated_at");
    rows.sort_by_key(|(_, it)| (by_update.then_some(it.updated_at), it.id));
    if call.one_of("sort", &["asc", "desc"])? != Some("asc") {
        rows.reverse();
    }
    view.page(rows, |(mr, it)| view.pipeline(mr, it))
}

/// A section's marker ends in a carriage return, not a newline, and the runner has the last word.
fn trace(job: &Job) -> String {
    let section = |name: &str, title: &str, text: &str| {
        let start = format!("section_start:1785574800:{name}\r\x1b[0K\x1b[0K\x1b[36;1m{title}\x1b[0;m\n");
        format!("{start}{text}section_end:1785574801:{name}\r\x1b[0K")
    };
    let script = format!("\x1b[32;1m$ ./ci {}\x1b[0;m\n{}\n", job.name, job.log.trim_end());
    let verdict = match job.status.as_str() {
        "failed" => "\x1b[31;1mERROR: Job failed: exit code 1\n\x1b[0;m\n",
        "success" => "\x1b[32;1mJob succeeded\x1b[0;m\n",
        _ => "",
    };
    [
        "\x1b[0KRunning with gitlab-runner 18.0.0\x1b[0;m\n",
        &section("step_script", "Executing \"step_script\" stage of the job script", &script),
        &section("cleanup_file_variables", "Cleaning up project directory and file based variables", ""),
        verdict,
    ]
    .concat()
}

impl View<'_> {
    pub(super) fn pipeline(&self, mr: &MergeRequest, pipeline: &Pipeline) -> Value {
        let (source, reference) = match pipeline.source {
            Source::Push => ("push", mr.source_branch.clone()),
            Source::MergeRequest => ("merge_request_event", format!("refs/merge-requests/{}/head", mr.iid)),
        };
        json!({
            "id": pipeline.id, "project_id": self.world.project.id, "sha": pipeline.sha,
            "ref": reference, "status": pipeline.status, "source": source,
            "created_at": time(pipeline.created_at), "updated_at": time(pipeline.updated_at),
            "web_url": format!("{}/-/pipelines/{}", self.web_url(), pipeline.id),
        })
    }

    fn job(&self, job: &Job) -> Value {
        json!({
            "id": job.id, "name": job.name, "stage": "test", "status": job.status,
            "allow_failure": job.allow_failure, "web_url": format!("{}/-/jobs/{}", self.web_url(), job.id),
        })
    }
}
