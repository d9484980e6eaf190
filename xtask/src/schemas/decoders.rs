//! GitHub's own examples and recorded responses, served on loopback to our real client and decoders.

use anyhow::{Context, Result, ensure};
use forge_sim::cases::differences;
use forge_sim::{Request, Response, Server};
use gtp_core::task::{Query, RepoName};
use gtp_github::GitHub;
use gtp_http::Getter;
use serde_json::{Value, json};

use super::Octokit;

const API: &str = "https://api.github.com";

#[derive(Clone, Copy, Debug)]
enum Kind {
    Repository,
    Issue,
    Comments,
    Branch,
    Pulls,
    Pull,
    Files,
    CheckRun,
    Entry,
}

/// Where samples come from: a route under `/repos/{owner}/{repo}` or a recording's name, and, if each
/// item of a list is a sample of its own, a JSON pointer to that list.
const SOURCES: &[(&str, Option<&str>, Kind)] = &[
    ("", None, Kind::Repository),
    ("/issues/{issue_number}", None, Kind::Issue),
    ("/issues", Some(""), Kind::Issue),
    ("/issues/{issue_number}/sub_issues", Some(""), Kind::Issue),
    ("/issues/{issue_number}/comments", None, Kind::Comments),
    ("/issues/comments", None, Kind::Comments),
    ("/branches/{branch}", None, Kind::Branch),
    ("/pulls", None, Kind::Pulls),
    ("/pulls/{pull_number}", None, Kind::Pull),
    ("/pulls/{pull_number}/files", None, Kind::Files),
    ("/check-runs/{check_run_id}", None, Kind::CheckRun),
    ("/commits/{ref}/check-runs", Some("/check_runs"), Kind::CheckRun),
    ("/contents/{path}", None, Kind::Entry),
    ("recording get-repository", None, Kind::Repository),
    ("recording get-content", None, Kind::Entry),
    ("recording paginate-issues", Some(""), Kind::Issue),
];

/// Returns the number of failures.
pub(super) fn check(octokit: &Octokit) -> Result<usize> {
    let samples = octokit.ask(&["samples".as_ref()])?;
    let mut outcomes = Vec::new();
    for &(source, list, kind) in SOURCES {
        let (route, before) = (format!("/repos/{{owner}}/{{repo}}{source}"), outcomes.len());
        // A body that is a string was recorded in the raw media type, which gtp never asks for.
        let wanted = |s: &&Value| (s["route"] == route || s["source"] == source) && !s["body"].is_string();
        for sample in samples.iter().filter(wanted) {
            let bodies = match list {
                Some(list) => {
                    sample["body"].pointer(list).and_then(Value::as_array).context("no list")?.clone()
                }
                None => vec![sample["body"].clone()],
            };
            for body in bodies {
                let ((repo, query), expected) = (question(kind, &body)?, answer(kind, &body));
                let reply = json!({"status": 200, "headers": sample["headers"], "body": body});
                let found = differences(&expected, &read(vec![reply], &repo, &query)?);
                outcomes.push((format!("{kind:?} from {} {source}", sample["source"]), found));
            }
        }
        ensure!(outcomes.len() > before, "the packages hold no sample for {source:?}");
    }
    outcomes.push(("the recorded rename".into(), rename(&samples)?));
    outcomes.push(("the recorded pages".into(), pages(&samples)?));

    let failures: Vec<_> = outcomes.iter().filter(|(_, found)| !found.is_empty()).collect();
    for (label, found) in &failures {
        println!("FAIL {label}\n    {}", found.join("\n    "));
    }
    let (right, total) = (outcomes.len() - failures.len(), outcomes.len());
    println!("decoders: {right} of {total} of GitHub's examples and recordings give the right facts");
    Ok(failures.len())
}

fn recording(samples: &[Value], name: &str) -> Vec<Value> {
    samples.iter().filter(|sample| sample["source"] == format!("recording {name}")).cloned().collect()
}

fn rename(samples: &[Value]) -> Result<Vec<String>> {
    let calls = recording(samples, "rename-repository");
    let expected = answer(Kind::Repository, &calls.last().context("no recorded rename")?["body"]);
    let former: RepoName = serde_json::from_value(json!("octokit-fixture-org/rename-repository"))?;
    Ok(differences(&expected, &read(calls, &former, &Query::Repository(former.clone()))?))
}

/// The only recorded pages are of Issues, which have every field that is read of a comment.
fn pages(samples: &[Value]) -> Result<Vec<String>> {
    let calls = recording(samples, "paginate-issues");
    ensure!(calls.len() > 1, "no recorded pages");
    let items: Value = calls.iter().filter_map(|call| call["body"].as_array()).flatten().cloned().collect();
    let (repo, query) = question(Kind::Comments, &items)?;
    Ok(differences(&answer(Kind::Comments, &items), &read(calls, &repo, &query)?))
}

/// The read to which `body` is the reply.
fn question(kind: Kind, body: &Value) -> Result<(RepoName, Query)> {
    let owned_by = body["repository_url"].as_str().and_then(|url| url.split("/repos/").nth(1));
    let repo = body["full_name"].as_str().or(owned_by).unwrap_or("octocat/Hello-World");
    let query = match kind {
        Kind::Repository => json!({ "repository": repo }),
        Kind::Issue => json!({"issue": body["number"]}),
        Kind::Comments => json!({"comments": 1347}),
        Kind::Branch => json!({"branch": body["name"]}),
        Kind::Pulls => json!({"pulls_from": "new-topic"}),
        Kind::Pull => json!({"pull": body["number"]}),
        Kind::Files => json!({"files": 1347}),
        Kind::CheckRun => json!({"check_run": body["id"]}),
        Kind::Entry => {
            json!({"entry": {"sha": "a1".repeat(20), "path": body["path"].as_str().unwrap_or("lib")}})
        }
    };
    Ok((serde_json::from_value(json!(repo))?, serde_json::from_value(query)?))
}

/// The facts in `body`, in the shape in which the core serializes an answer.
fn answer(kind: Kind, body: &Value) -> Value {
    let each =
        |fact: &dyn Fn(&Value) -> Value| body.as_array().into_iter().flatten().map(fact).collect::<Value>();
    let side =
        |side: &Value| json!({"repo_id": side["repo"]["id"], "branch": side["ref"], "sha": side["sha"]});
    let pull = |pull: &Value| {
        json!({
            "number": pull["number"], "created_at": pull["created_at"], "merged_at": pull["merged_at"],
            "head": side(&pull["head"]), "base": side(&pull["base"]), "is_open": pull["state"] == "open",
            "changed_files": pull["changed_files"],
        })
    };
    let comment = |comment: &Value| {
        json!({
            "id": comment["id"], "created_at": comment["created_at"], "updated_at": comment["updated_at"],
            "author": comment["user"]["login"], "association": comment["author_association"],
        })
    };
    let file = |file: &Value| json!({"path": file["filename"], "previous_path": file["previous_filename"]});
    match kind {
        Kind::Repository => json!({"repository": {
            "id": body["id"], "name": body["full_name"], "default_branch": body["default_branch"],
        }}),
        Kind::Issue => json!({"issue": {
            "url": body["html_url"], "title": body["title"], "is_open": body["state"] == "open",
            "is_pull_request": body.get("pull_request").is_some(), "comment_count": body["comments"],
            "created_at": body["created_at"], "updated_at": body["updated_at"],
        }}),
        Kind::Comments => json!({"comments": each(&comment)}),
        Kind::Branch => json!({"branch": body["commit"]["sha"]}),
        Kind::Pulls => json!({"pulls": each(&pull)}),
        Kind::Pull => json!({"pull": pull(body)}),
        Kind::Files => json!({"files": each(&file)}),
        Kind::CheckRun => json!({"check_run": {
            "id": body["id"], "name": body["name"], "head_sha": body["head_sha"], "status": body["status"],
            "conclusion": {"reached": body["conclusion"]}, "completed_at": body["completed_at"],
        }}),
        Kind::Entry => json!({"entry": body["type"].as_str().unwrap_or("dir")}),
    }
}

/// Makes one read of a server that replays `calls`: the one recorded for the target, else for
/// the page number.
fn read(calls: Vec<Value>, repo: &RepoName, query: &Query) -> Result<Value> {
    let server = Server::bind(
        move |request: &Request| {
            let page = request.param("page").and_then(|page| page.parse().ok()).unwrap_or(1_usize);
            let recorded = calls.iter().find(|call| call["target"] == request.target);
            let Some(call) = recorded.or(calls.get(page.wrapping_sub(1))) else {
                return Response::new(404, "no such page was recorded");
            };
            let origin = format!("http://{}", request.header("host").unwrap_or_default());
            let mut response =
                Response::json(call["status"].as_u64().unwrap_or_default() as u16, &call["body"]);
            for name in ["link", "location"] {
                if let Some(value) = call["headers"][name].as_str() {
                    response = response.with_header(name, value.replace(API, &origin));
                }
            }
            response
        },
        0,
    )?;
    Ok(match GitHub::new(Getter::new(server.url().parse()?, None)).read(repo, query) {
        Ok(answer) => serde_json::to_value(answer)?,
        Err(failure) => json!(failure.to_string()),
    })
}
