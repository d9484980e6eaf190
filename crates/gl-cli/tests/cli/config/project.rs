//! Which project is meant.

use serde_json::json;

use super::*;

#[test]
fn project_info_needs_no_token_and_no_git() {
    let run = gl(["project-info"]).env("GL_PROJECT_URL", "http://git.test:8080/a/b/app.git").run();
    let (host, base_url) = ("git.test:8080", "http://git.test:8080/a/b/app");
    assert_eq!(
        run.json(),
        json!({"host": host, "project": "a/b/app", "project_encoded": "a%2Fb%2Fapp", "base_url": base_url})
    );
}

#[test]
fn the_environment_comes_before_the_entry_and_the_entry_before_origin() {
    let machine = Machine::new();
    machine.set_origin("git@git.test:a/origin.git");
    assert_eq!(printed(machine.web_url()), "https://git.test/a/origin");
    machine.write(USERS, entry(&[("url", "https://git.test/a/entry/-/issues/4")]));
    assert_eq!(printed(machine.web_url().env("GL_PROJECT_URL", "")), "https://git.test/a/entry");
    let long = machine.web_url().env("GITLAB_PROJECT_URL", "https://git.test/a/long");
    assert_eq!(printed(long.clone()), "https://git.test/a/long");
    assert_eq!(printed(long.env("GL_PROJECT_URL", "https://git.test/a/short")), "https://git.test/a/short");
}

#[test]
fn origin_is_read_in_each_form_unless_it_is_no_gitlab() {
    let machine = Machine::new();
    for (origin, web_url) in [
        ("ssh://git@git.test:2222/a/b/app.git", "https://git.test/a/b/app"),
        ("http://oauth2:s3cret@git.test:8080/a/app.git/", "http://git.test:8080/a/app"),
        ("https://s3cret@Git.Test:443/a/app?private_token=s3cret", "https://git.test/a/app"),
    ] {
        machine.set_origin(origin);
        assert_eq!(printed(machine.web_url()), web_url);
    }
    for origin in ["https://s3cret@github.com/a/app", "git@github.com:a/app.git", "../app.git", "C:/a/app"] {
        machine.set_origin(origin);
        assert_refused(machine.web_url(), "No project is configured");
    }
}

#[test]
fn a_bad_url_is_named_by_its_source_and_not_shown() {
    let machine = Machine::new();
    for url in
        ["oauth2:s3cret@git.test/a/app", "https://me:1/s3cret@git.test/a/app", "https://s3cret@git.test"]
    {
        assert_refused(machine.web_url().env("GL_PROJECT_URL", url), "GL_PROJECT_URL is not the URL");
    }
    machine.write(USERS, entry(&[("url", "https://git.test/a/app"), ("base_url", "s3cret@git.test:gitlab")]));
    assert_refused(machine.web_url(), "`base_url` of \"default\" in");
}

#[test]
fn a_sub_path_is_no_part_of_the_project() {
    let machine = Machine::new();
    for (url, root, project) in [
        ("http://git.test:81/lab/a/app", "http://git.test:81/lab", "a/app"),
        ("http://git.test:81/labs/app", "http://git.test:81/lab/", "labs/app"),
        ("ssh://git@ssh.test:2222/lab/app.git", "http://me:s3cret@git.test:81/lab/api/v4", "lab/app"),
    ] {
        machine.write(USERS, entry(&[("url", url), ("base_url", root)]));
        let by_variables = gl(["project-info"]).env("GL_PROJECT_URL", url).env("GITLAB_BASE_URL", root);
        for info in [machine.gl(&["project-info"]).run().json(), by_variables.run().json()] {
            assert_eq!(info["project"], project);
            assert_eq!(info["base_url"], format!("http://git.test:81/lab/{project}"));
        }
    }
    let elsewhere = "https://other.test/a/app";
    assert_eq!(printed(machine.web_url().env("GL_PROJECT_URL", elsewhere)), elsewhere);
}

#[test]
fn a_base_url_is_not_for_another_port_and_a_url_shows_no_token() {
    let machine = Machine::new();
    machine.write(USERS, entry(&[("base_url", "http://localhost:8443/gitlab")]));
    let other = machine.web_url().env("GL_PROJECT_URL", "http://localhost:9443/g/p").run();
    assert_eq!(other.stdout, "http://localhost:9443/g/p\n");

    machine.write(USERS, entry(&[("url", "http://localhost/g/${GITLAB_TOKEN}")]));
    assert_eq!(
        machine.web_url().env("GITLAB_TOKEN", "s3cret").run().stdout,
        "http://localhost/g/GITLAB_TOKEN\n"
    );
}
