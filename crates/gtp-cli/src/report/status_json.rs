//! The JSON of `gtp status`. Its keys are a public interface: add, never rename.

use gtp_core::task::{Cause, Diagnostic, NextAction, NextStep, Posted, Verdict};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Suggestion, Unknown};
use crate::provenance::Provenance;
use crate::words::limits;

pub(crate) fn of_verdict(verdict: &Verdict, source: Provenance) -> Value {
    let contract = verdict.contract.as_ref().map(|contract| &contract.content);
    let observation =
        verdict.branch_head.as_ref().map_or(json!({}), |sha| json!({ "exists": true, "sha": sha }));
    json!({
        "gtp": "1.0",
        "command": "status",
        "issue_url": verdict.issue.url,
        "title": verdict.issue.title,
        "state": verdict.state,
        "halt_reason": verdict.halt_reason(),
        "outlook": verdict.outlook(),
        "details": Vec::from_iter(verdict.diagnostics.iter().filter_map(detail)),
        "next_action": verdict.next_action(),
        "next_step": verdict.next.step,
        "waits_for": verdict.next.step.waits_for(),
        "next_urls": verdict.next.urls,
        "next_command": next_command(verdict),
        "primary_url": verdict.primary_url(),
        "authority": "none",
        "acquisition": "complete",
        "replay": replay(Some(source)),
        "contract": record("contract", &verdict.contract),
        "start": record("start", &verdict.start),
        "done": record("done", &verdict.done),
        "stop": record("stop", &verdict.stop),
        "replaced": verdict.replaced,
        "contract_changes": verdict.contract_changes,
        "branch": verdict.branch.as_ref().map(|name| json!({ "name": name, "observation": observation })),
        "pr_candidate": verdict.pr_candidate,
        "bound_pr": verdict.bound_pr,
        "diagnostics": diagnostics(verdict),
        "notices": verdict.notices,
        "ignored": verdict.ignored,
        "acquisition_errors": [],
        "task_context": {
            "goal": contract.map(|contract| &contract.goal),
            "scope": contract.map_or(&[][..], |contract| contract.scope()),
            "handoff_url": verdict.issue.url,
            "branch": verdict.start.as_ref().map(|start| &start.content.branch),
            "pr": verdict.pr(),
            "conditions": conditions(verdict),
            "not_proven": limits::not_proven(Some(verdict)),
            "evidence_limits": limits::of_evidence(),
            "handoff_semantics": limits::of_prose(),
        },
    })
}

pub(crate) fn of_unknown(unknown: &Unknown, source: Option<Provenance>) -> Value {
    json!({
        "gtp": "1.0",
        "command": "status",
        "issue_url": unknown.issue_url,
        "title": null,
        "state": null,
        "halt_reason": null,
        "outlook": null,
        "details": [],
        "next_action": NextAction::RetryAcquisition,
        "next_step": NextStep::Inspect,
        "waits_for": NextStep::Inspect.waits_for(),
        "next_urls": [unknown.resource],
        "next_command": null,
        "primary_url": unknown.resource,
        "authority": "none",
        "acquisition": "incomplete",
        "replay": replay(source),
        "contract": null,
        "start": null,
        "done": null,
        "stop": null,
        "replaced": [],
        "contract_changes": [],
        "branch": null,
        "pr_candidate": null,
        "bound_pr": null,
        "diagnostics": [],
        "notices": [],
        "ignored": [],
        "acquisition_errors": [acquisition_error(unknown)],
        "task_context": {
            "goal": null,
            "scope": [],
            "handoff_url": unknown.issue_url,
            "branch": null,
            "pr": null,
            "conditions": {},
            "not_proven": limits::not_proven(None),
            "evidence_limits": limits::of_evidence(),
            "handoff_semantics": limits::of_prose(),
        },
    })
}

pub(crate) fn next_command(verdict: &Verdict) -> Option<String> {
    Suggestion::next(verdict).map(|suggestion| suggestion.line().to_owned())
}

pub(crate) fn acquisition_error(unknown: &Unknown) -> Value {
    let Unknown { code, resource, problem, .. } = unknown;
    let mut error =
        json!({ "code": code, "resource": resource, "message": problem.message, "hint": problem.hint });
    if let Some(status) = unknown.status {
        error["status"] = status.into();
    }
    error
}

pub(crate) fn diagnostics(verdict: &Verdict) -> Vec<Value> {
    let one = |diagnostic: &Diagnostic| {
        let urls = Vec::from_iter(diagnostic.urls());
        let mut value = json!({ "token": diagnostic.reason(), "urls": urls, "cause": diagnostic.cause() });
        if let Some(detail) = detail(diagnostic) {
            value["detail"] = detail;
        }
        value
    };
    verdict.diagnostics.iter().map(one).collect()
}

fn detail(diagnostic: &Diagnostic) -> Option<Value> {
    if let Cause::OutOfScope { paths, .. } = diagnostic.cause() {
        Some(json!({ "paths": paths }))
    } else {
        None
    }
}

fn replay(source: Option<Provenance>) -> Value {
    if let Some(Provenance::Replay { taken_at }) = source {
        json!({ "taken_at": taken_at })
    } else {
        Value::Null
    }
}

fn record<T: Serialize>(type_name: &str, posted: &Option<Posted<T>>) -> Option<Value> {
    posted.as_ref().map(|Posted { id, content, url, aliases, author, posted_at, version, .. }| {
        let observation = json!({ "url": url, "aliases": aliases, "comment_id": url.id, "created_at": posted_at });
        json!({ "gtp": version, "type": type_name, "id": id, "author": author, "observation": observation, "content": content })
    })
}

fn conditions(verdict: &Verdict) -> Map<String, Value> {
    let conditions = verdict.contract.iter().flat_map(|contract| contract.content.done_conditions.iter());
    let entries = conditions.map(|(id, condition)| {
        let url = verdict.evidence_for(id);
        let value = json!({
            "text": condition.text,
            "evidence_kind": condition.evidence_kind,
            "evidence_url": url,
            "evidence_name": url.and(verdict.earlier.evidence.get(id)),
            "evidence_status": if url.is_some() { "presented" } else { "not_presented" },
            "evidence_state": verdict.evidence.get(id),
        });
        (id.to_string(), value)
    });
    entries.collect()
}
