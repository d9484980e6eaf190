//! `gl configure`.

use std::os::unix::fs::PermissionsExt;

use super::*;

const URL: &str = "https://git.test/acme/app";
const SAVED: &str = "  - label: \"default\"\n    url: \"https://git.test/acme/app\"\n    token: \"s3cret\"\n";

fn configure(machine: &Machine, token: &str) -> Gl {
    machine.gl(&["configure", "--url", URL, "--token", token])
}

#[test]
fn it_makes_a_private_file_without_the_urls_credentials() {
    let machine = Machine::new();
    let said =
        printed(machine.gl(&["configure", "--url", "https://me:pw@git.test/acme/app", "--token", "s3cret"]));
    let file = machine.home.path().join(USERS);
    assert_eq!(said, format!("Saved \"default\" in {}.\nCheck it with `gl doctor`.", file.display()));
    assert_eq!(machine.read(USERS), format!("gitlab:\n{SAVED}"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(printed(machine.web_url()), URL);
}

#[test]
fn it_reads_what_is_missing_from_stdin() {
    for bytes in as_saved(&format!("{URL}\ns3cret\n")) {
        let machine = Machine::new();
        printed(machine.gl(&["configure"]).stdin(bytes));
        assert_eq!(machine.read(USERS), format!("gitlab:\n{SAVED}"));
    }
    let machine = Machine::new();
    assert_refused(machine.gl(&["configure", "--url", URL]), "Nothing was given for --token");
    printed(machine.gl(&["configure", "--url", URL]).stdin("s3cret"));
    assert_eq!(machine.read(USERS), format!("gitlab:\n{SAVED}"));
}

#[test]
fn it_keeps_everything_else_in_the_file() {
    let machine = Machine::new();
    let other = "  # 仕事\n  - label: 7 # why\n    token: ${A}\n";
    let cases = [
        (
            "# mine\njira:\n  - a: 1 # kept".into(),
            format!("# mine\njira:\n  - a: 1 # kept\ngitlab:\n{SAVED}"),
        ),
        ("# later\n".into(), format!("# later\ngitlab:\n{SAVED}")),
        ("gitlab:\njira: {1: .inf}\n".into(), format!("gitlab:\n{SAVED}jira: {{1: .inf}}\n")),
        ("gitlab: [] # none\n".into(), format!("gitlab: # none\n{SAVED}")),
        (format!("gitlab:\n{other}"), format!("gitlab:\n{SAVED}{other}")),
        (
            "gitlab:\n- label: a\n".into(),
            format!("gitlab:\n- label: \"default\"\n  url: \"{URL}\"\n  token: \"s3cret\"\n- label: a\n"),
        ),
        (
            format!(
                "# top\n\ngitlab:\n{other}  - label: DEFAULT\n    url: old # here\n    token: 'old' # rotate\n\n# end\njira: 1\n"
            ),
            format!(
                "# top\n\ngitlab:\n{other}  - label: DEFAULT\n    url: \"{URL}\" # here\n    token: \"s3cret\" # rotate\n\n# end\njira: 1\n"
            ),
        ),
        (
            format!("gitlab:\n  - url: old\n{other}"),
            format!("gitlab:\n  - url: \"{URL}\"\n    token: \"s3cret\"\n{other}"),
        ),
        (
            "gitlab:\n  - url:\n    token: # soon\njira: 1\n".into(),
            format!("gitlab:\n  - url: \"{URL}\"\n    token: \"s3cret\" # soon\njira: 1\n"),
        ),
    ];
    for (old, new) in cases {
        for (bytes, ending) in as_saved(&old).into_iter().zip(["\n", "\r\n", "\r\n"]) {
            let file = machine.write(".kiro/connections.yaml", bytes);
            fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
            printed(configure(&machine, "s3cret"));
            assert_eq!(machine.read(".kiro/connections.yaml"), new.replace('\n', ending));
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
    }
}

#[test]
fn a_failure_leaves_the_file_whole() {
    let machine = Machine::new();
    for (text, token, reason) in [
        ("gitlab:\n  - token: s3cret\n   url: a\n", "s3cret", "does not parse at line 3"),
        ("gitlab:\n", "s3cret s3cret", "--token is not a token"),
        ("gitlab:\n  - &both\n    url: a\njira: *both\n", "s3cret", "is left as it was"),
        (
            "gitlab:\n  - url: git@old.test:a/b\n    base_url: https://old.test\n",
            "s3cret",
            "names another server",
        ),
    ] {
        machine.write(USERS, text);
        assert_refused(configure(&machine, token), reason);
        assert_eq!(machine.read(USERS), text);
    }
}

#[test]
fn a_tracked_file_gets_a_variable_but_never_a_token() {
    let machine = Machine::new();
    let old = entry(&[("url", "old"), ("token", "old")]);
    let tracked = || fs::read_to_string(machine.checkout.path().join(WORKSPACE)).unwrap();
    machine.track(&old);
    assert_refused(configure(&machine, "s3cret"), "could be committed");
    assert_refused(configure(&machine, "s3cret${GL_A}"), "could be committed");
    assert_refused(configure(&machine, "${OTHER}"), "may not read the variable OTHER");
    printed(configure(&machine, "s3cret").args(["--label-conn", "mine"]));
    assert_eq!(machine.read(USERS), format!("gitlab:\n{}", SAVED.replace("default", "mine")));
    assert_eq!(tracked(), old);
    printed(configure(&machine, "${GITLAB_TOKEN}"));
    assert_eq!(tracked(), entry(&[("url", &format!("\"{URL}\"")), ("token", "\"${GITLAB_TOKEN}\"")]));
}

#[test]
fn eight_at_once_lose_no_entry() {
    let machine = Machine::new();
    let runs = ["a", "b", "c", "d", "e", "f", "g", "h"]
        .map(|label| configure(&machine, "s3cret").args(["--label-conn", label]));
    for run in runs.map(|gl| std::thread::spawn(|| printed(gl))) {
        run.join().unwrap();
    }
    assert_eq!(machine.read(USERS).matches("- label:").count(), 8);
}
