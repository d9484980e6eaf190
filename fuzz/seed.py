#!/usr/bin/env python3
"""Fills fuzz/corpus from the acceptance data, the core's tests and the loop's guide."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def read(pattern):
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern))]


def cases(name):
    return [json.loads(line) for line in read(f"acceptance/{name}.jsonl")[0].split("\n") if line]


def literals(test):
    """The string literals of a test file that are JSON strings too."""
    source = read(f"crates/gtp-core/tests/core/{test}.rs")[0].replace("'\"'", "")
    for literal in re.findall(r'"(?:[^"\\]|\\.)*"', source, re.S):
        try:
            yield json.loads(literal)
        except ValueError:
            pass


def snapshots():
    """What `gtp status --save` writes for each story, against the simulator."""
    subprocess.run(["cargo", "build", "-q", "--workspace"], cwd=ROOT, check=True)
    built = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
    for story in cases("stories"):
        serve = [built / "forge-sim", "github", ROOT / "acceptance/stories.jsonl", "--case", story["name"]]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as sim, tempfile.TemporaryDirectory() as home:
            try:
                saved, env = Path(home, "saved.json"), {"GTP_API_URL": sim.stdout.readline().strip()}
                assert env["GTP_API_URL"].startswith("http://127.0.0.1"), "the simulator did not start"
                status = [built / "gtp", "status", story["issue_url"], "--save", saved]
                subprocess.run(status, env={**env, "PATH": home}, cwd=home, capture_output=True)
                if saved.exists():
                    yield json.dumps({**json.loads(saved.read_bytes()), "taken_at": "2026-08-02T00:00:00Z"})
            finally:
                sim.terminate()


def plans():
    task = {"id": "a", "title": "T", "files": 1, "lines": 1, "depends_on": 7}
    for text in literals("idd_plan"):
        yield "tasks:\n- id: a\n  files: 1\n  lines: 1\n  " + text.replace("\n", "\n  ")
    for text in literals("idd_sections"):
        yield json.dumps({"tasks": [{**task, "body": text, "acceptance": text}]}, ensure_ascii=False)


def states():
    for block in re.findall(r"```json\n(.*?)```", "".join(read("docs/*.md")), re.S):
        if '"loop-state.v1"' in block:
            yield block
            state = json.loads(block)
            # Only a workflow that rests on no observation launches without a verdict.
            del state["workflows"][0]["observed"]
            state["workflows"].append({"id": "1", "next_invocation": {"skill": "multi-review"}})
            for text in literals("handoff"):
                state["workflows"][0]["next_invocation"]["args"] = {"issue": text, text: [1, {}]}
                yield json.dumps(state, ensure_ascii=False)


def results():
    condition = {"text": "It is tested", "evidence_kind": "check", "evidence_name": "tests"}
    contract = {"goal": "Export", "scope": ["src/"], "done_conditions": {"tests": condition}}
    for outcome in ["finished", "question", "gave_up", "approve", "rework"]:
        yield json.dumps({"outcome": outcome, "text": "Why", "evidence": {"tests": "tests"}})
        yield json.dumps({"outcome": outcome, "contract": contract})


def comments():
    for mark in ["reply", "question", "launch", "failure"]:
        yield f"<!-- gtp-worker:{mark} -->\n<!-- gtp-run launches=1 evidence=%7B%22tests%22%3A%22a%22%7D -->\n"
    yield "<!-- gitlab-idd:run:0a --><!-- gitlab-idd:lease-seconds:60 -->"


def settings():
    for host in ["github.com", "acme.ghe.com", "git.test:8443"]:
        for variables in ["", host, f"\nhttps://{host}\nhttps://api.{host}", f"\n\n\nhttps://{host}/api/v3"]:
            yield f"https://{host}/acme/app/issues/1\n{variables}"


bodies = [case["body"] for case in cases("carriers")] + read("acceptance/examples/*.md")
issues = [issue for case in cases("replacing") for issue in case["world"]["issues"]]
bodies += [comment["body"] for issue in issues for comment in issue.get("comments", [])]
marker = "<!-- gitlab-idd:creator-node-id:other -->"
seeds = {
    "carrier": bodies,
    "github_url": [*re.findall(r'https?://[^"\s]+', "".join(bodies)), *literals("locations")],
    "snapshot": [*read("acceptance/examples/*.json"), *snapshots()],
    "description": [*literals("idd_sections"), *(text.replace("@", marker) for text in literals("idd_text"))],
    "git_remote": literals("locations"),
    "plan": [*read("acceptance/examples/*.yaml"), *plans()],
    "loop_state": states(),
    "agent_result": results(),
    "posted_text": [*literals("run"), *comments()],
    "hosts": [*literals("hosts"), *settings()],
}
for target, texts in seeds.items():
    corpus, inputs = ROOT / "fuzz/corpus" / target, {text.encode(errors="replace") for text in texts}
    corpus.mkdir(parents=True, exist_ok=True)
    for data in inputs:
        (corpus / hashlib.sha1(data).hexdigest()).write_bytes(data)
    print(f"{target}: {len(inputs)} seeds")
