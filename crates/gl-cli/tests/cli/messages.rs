//! What the main failures say, in both languages.

use forge_sim::{Fault, When};

use crate::lab::{Lab, Outcome};
use crate::support::{Gl, Node, in_both_languages};

fn said(lab: &Lab, commands: &[(&str, Gl)]) -> String {
    let said = commands.iter().map(|(name, gl)| format!("=== {name}\n{}", in_both_languages(|| gl.clone())));
    Vec::from_iter(said).join("\n\n").replace(&lab.server.port().to_string(), "PORT")
}

#[test]
fn refusals() {
    let lab = Lab::with_work();
    let thread = lab.thread(1);
    lab.with(|world| world.arm_auto_merge("alice", 1));
    lab.with(|world| world.open_issue("guest", "Help", "", &[]));
    let no_target = ["create-mr", "--title", "T", "--source-branch", "spare", "--target-branch", "develop"];
    let commands = [
        ("merging", lab.gl(["merge-mr", "1"])),
        ("lifting Draft", lab.gl(["update-mr", "1", "--no-draft"])),
        ("the last thread", lab.gl(["resolve-mr-discussion", "1", &thread])),
        ("not the author", lab.gl(["update-issue", "1", "--state-event", "close"]).user("bob")),
        ("no target branch", lab.gl(no_target)),
        ("a dropped label", lab.gl(["update-issue", "2", "--add-labels", "urgent"]).user("guest")),
        ("on a new issue", lab.gl(["create-issue", "--title", "T", "--assignee", "bob"]).user("guest")),
    ];
    insta::assert_snapshot!(said(&lab, &commands));
}

#[test]
fn failures() {
    let lab = Lab::with_work();
    lab.server.fault(When::target_contains("/issues/5"), Fault::status(503));
    lab.server.fault(When::matching(|request| request.method == "POST"), Fault::DropBefore);
    let commands = [
        ("a wrong token", lab.gl(["list-issues"]).user("nobody")),
        ("a wrong project", lab.gl(["list-issues"]).env("GL_PROJECT_URL", lab.server.url() + "/acme/typo")),
        ("no such issue", lab.gl(["get-issue", "9"])),
        ("no such branch", lab.gl(["delete-branch", "feature/typo"])),
        ("no such thread", lab.gl(["resolve-mr-discussion", "1", "abc"])),
        ("no such user", lab.gl(["update-issue", "1", "--assignee", "nobody"])),
        ("no such value", lab.gl(["get-issue", "1", "--get", "author.nick"])),
        ("no such file", lab.gl(["add-comment", "1", "--body-file", "absent.md"])),
        ("a low role", lab.gl(["update-issue", "1", "--body", "Text"]).user("guest")),
        ("an outage", lab.gl(["get-issue", "5"])),
        ("no reply", lab.gl(["add-comment", "1", "--body", "Text"])),
    ];
    insta::assert_snapshot!(said(&lab, &commands));
}

#[test]
fn a_rejected_token_is_named_with_the_way_to_replace_it() {
    let (lab, home) = (Lab::new(), tempfile::tempdir().unwrap());
    let entries = "gitlab:\n- {label: work, token: stale}\n- {label: ci, token: '${GITLAB_CI_TOKEN}'}\n";
    std::fs::create_dir(home.path().join(".claude")).unwrap();
    std::fs::write(home.path().join(".claude/connections.yaml"), entries).unwrap();
    std::fs::write(home.path().join(".zshrc"), "export GL_TOKEN=stale\n").unwrap();
    let board = lab.gl(["board", "--lang", "en"]).home(home.path());
    let entry = |label| board.clone().args(["--label-conn", label]).env("GITLAB_CI_TOKEN", "stale");
    for (gl, place, way) in [
        (board.clone().unset("GITLAB_TOKEN").env("GL_TOKEN", "stale"), "variable GL_TOKEN", "set GL_TOKEN"),
        (board.clone().unset("GITLAB_TOKEN"), ".zshrc", "in that line"),
        (entry("work"), "connections.yaml", "`gl configure --label-conn work`"),
        (entry("ci"), "variable GITLAB_CI_TOKEN", "set GITLAB_CI_TOKEN"),
    ] {
        gl.clone().fails(place);
        let said = gl.run().stderr;
        assert!(said.contains(way) && !said.contains("stale"), "{said}");
    }
}
