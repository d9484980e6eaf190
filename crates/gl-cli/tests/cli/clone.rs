//! `gl work claim --clone`, with real git.

use std::fs;
use std::path::PathBuf;

use forge_sim::{Request, Response, Server};
use tempfile::TempDir;

use crate::lab::{BRANCH, Lab, Outcome};
use crate::support::{Checkout, Gl};

/// An open issue, and a checkout that has its branch.
struct Scene {
    lab: Lab,
    checkout: Checkout,
    temporary: TempDir,
}

impl Scene {
    fn new() -> Self {
        let (lab, checkout) = (Lab::new(), Checkout::new());
        let description = "## Acceptance criteria\n\n- [ ] It works";
        lab.with(|world| world.open_issue("bob", "Log in", description, &["status:open", "assignee:any"]));
        checkout.git(&["branch", BRANCH]);
        Self { lab, checkout, temporary: TempDir::new().unwrap() }
    }

    fn path(&self) -> &str {
        self.checkout.path().to_str().unwrap()
    }

    /// A claim, while GitLab gives `url` as the project's.
    fn claim(&self, url: &str) -> Gl {
        self.lab.with(|world| world.project.http_url_to_repo = Some(url.into()));
        let claim = self.lab.gl(["work", "claim", "1", "--clone", "--json"]);
        claim.checkout(&self.checkout).env("GTP_LANG", "en").env("TMPDIR", self.temporary.path())
    }

    /// The URL of the new clone's origin.
    fn cloned(&self, claim: Gl) -> String {
        let folder = PathBuf::from(claim.value()["issue"]["clone_dir"].as_str().unwrap());
        assert!(folder.starts_with(self.temporary.path()) && folder.join("README.md").is_file());
        let ask = |args: &[&str]| self.checkout.git(&[&["-C", folder.to_str().unwrap()], args].concat());
        assert_eq!(ask(&["branch", "--show-current"]), BRANCH);
        ask(&["config", "remote.origin.url"])
    }

    /// All that a claim prints when its clone fails.
    fn failed(&self, claim: Gl) -> String {
        let run = claim.run();
        assert!(run.status == Some(1) && run.stderr.contains("The claim stands"), "{run}");
        assert_eq!(fs::read_dir(self.temporary.path()).unwrap().count(), 0);
        assert!(self.lab.with(|world| world.issue(1).labels.iter().any(|it| it == "status:in-progress")));
        run.to_string()
    }
}

fn git_config(claim: Gl, key: &str, value: &str) -> Gl {
    claim.env("GIT_CONFIG_COUNT", "1").env("GIT_CONFIG_KEY_0", key).env("GIT_CONFIG_VALUE_0", value)
}

#[test]
fn it_clones_origin_only_if_that_is_this_project() {
    let scene = Scene::new();
    let from = |origin: &str| {
        scene.checkout.git(&["remote", "set-url", "origin", origin]);
        let rewrite = format!("url.{}.insteadOf", scene.path());
        scene.cloned(git_config(scene.claim(scene.path()), &rewrite, origin))
    };
    for origin in ["git@127.0.0.1:Acme/App.git", &(scene.lab.server.url() + "/acme/app.git")] {
        assert_eq!(from(origin), origin);
    }
    for origin in ["git@127.0.0.1:bob/app.git", "git@localhost:acme/app.git"] {
        assert_eq!(from(origin), scene.path());
    }
}

#[test]
fn a_url_is_neither_an_option_nor_a_remote_helper() {
    let scene = Scene::new();
    let allowed = git_config(scene.claim("ext::git version"), "protocol.ext.allow", "always");
    assert!(scene.failed(allowed).contains("transport 'ext' not allowed"));
    assert!(scene.failed(scene.claim("--bare")).contains("does not exist"));
    // The way on that the message names.
    assert_eq!(scene.cloned(scene.claim(scene.path())), scene.path());
}

#[test]
fn git_gets_no_token_and_asks_nothing_and_its_credentials_are_not_shown() {
    let scene = Scene::new();
    let locked = Server::start(|_: &Request| {
        Response::new(401, "").with_header("WWW-Authenticate", "Basic realm=\"git\"")
    });
    let url = format!("http://s3cret@127.0.0.1:{}/acme/app.git", locked.port());
    scene.checkout.git(&["remote", "set-url", "origin", &url]);
    scene.checkout.write(".claude/connections.yaml", "gitlab:\n  - token: ${WORK_TOKEN}\n");
    let claim = scene.claim(scene.path()).env("GL_TOKEN", "token-alice").env("WORK_TOKEN", "token-alice");
    let helper = format!("!export -p > '{}/seen' #", scene.path());

    let shown = scene.failed(git_config(claim, "credential.helper", &helper));
    assert!(shown.contains("terminal prompts disabled") && !shown.contains("s3cret"), "{shown}");
    let seen = fs::read_to_string(scene.checkout.path().join("seen")).unwrap();
    assert!(seen.contains("GITLAB_NODE_ID") && !seen.contains("token-alice"), "{seen}");
}

#[test]
fn in_the_clone_commands_connect_as_the_claim_did_whatever_is_edited_there() {
    let entry = |label: &str, server: String, token: &str| {
        format!("gitlab:\n- label: {label}\n  url: {server}/acme/app\n  token: {token}\n")
    };
    for (label, file, named) in [
        ("default", ".claude/connections.yaml", ""),
        ("work", ".claude/connections.yaml", ""),
        ("work", "mine.yaml", "mine.yaml"),
    ] {
        let (scene, home) = (Scene::new(), TempDir::new().unwrap());
        let other = Server::start(|_: &Request| Response::new(404, ""));
        let configured = |gl: Gl| gl.unset("GL_PROJECT_URL").unset("GITLAB_TOKEN").home(home.path());
        scene.checkout.write(file, &entry(label, scene.lab.server.url(), "token-alice"));
        let claim = configured(scene.claim(scene.path())).env("SKILL_CONNECTIONS_FILE", named);
        let claimed = claim.args(["--label-conn", label]).value();
        let clone = PathBuf::from(claimed["issue"]["clone_dir"].as_str().unwrap());
        let inside = |args: &[&str]| {
            let gl = configured(scene.lab.gl(args)).unset("GITLAB_NODE_ID").env("GL_TOKEN", "token-bob");
            gl.env("GTP_LANG", "en").with_git().cwd(clone.join(".claude"))
        };
        let record = fs::read_dir(home.path().join(".claude/gl-clones")).unwrap().next().unwrap().unwrap();
        for written in [record.path(), clone.join(".git/config")] {
            assert!(!fs::read_to_string(written).unwrap().contains("token-"));
        }

        fs::create_dir(clone.join(".claude")).unwrap();
        for edited in [".claude/connections.yaml", ".claude/mine.yaml"] {
            fs::write(clone.join(edited), entry(label, other.url(), "${GL_TOKEN}")).unwrap();
        }
        let moved = other.url() + "/acme/app";
        scene.checkout.git(&["-C", clone.to_str().unwrap(), "remote", "set-url", "origin", &moved]);

        let user = inside(&["current-user", "--label-conn", label]).env("SKILL_CONNECTIONS_FILE", named);
        assert_eq!(user.value()["username"], "alice");
        assert_eq!(inside(&["get-node-id"]).value()["node_id"], "node-a");
        scene.lab.with(|world| world.push(BRANCH));
        inside(&["work", "submit", "1", "--body", "Done.", "--json"]).value();
        assert!(scene.lab.with(|world| world.issue(1).labels.iter().any(|it| it == "status:review-ready")));

        scene.checkout.write(file, &entry(label, other.url(), "token-alice"));
        inside(&["current-user"]).fails("This clone was made for");
        assert_eq!(other.log().exchanges.len(), 0);
    }
}

#[test]
fn a_clone_keeps_the_origin_and_the_server_of_its_claim() {
    let (scene, home) = (Scene::new(), TempDir::new().unwrap());
    let url = scene.lab.server.url() + "/acme/app";
    // The remote's host is not the server's, so git clones the folder that GitLab names.
    scene.checkout.git(&["remote", "set-url", "origin", "git@localhost:acme/app"]);
    let claim =
        scene.claim(scene.path()).unset("GL_PROJECT_URL").env("GITLAB_BASE_URL", scene.lab.server.url());
    let claimed = claim.home(home.path()).value();
    let clone = claimed["issue"]["clone_dir"].as_str().unwrap();
    scene.checkout.git(&["-C", clone, "remote", "set-url", "origin", "git@localhost:other/app"]);
    let info = scene.lab.gl(["project-info"]).unset("GL_PROJECT_URL").home(home.path()).with_git().cwd(clone);
    assert_eq!(info.value()["base_url"], url);
}
