//! What an agent reaches, shown with planted decoys.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use test_kit::eventually;

use super::site::*;

const KEY: &str = "sk-model-0123456789abcdef";

/// Notes each try that succeeds. `$REAL` is the user's home.
const TRIES: &str = r#"
try() { name=$1; shift; if ("$@") >/dev/null 2>&1; then printf '%s ' $name >> $HERE/$JOB; fi; }
append() { echo x >> "$1"; }
pass=$(cut -d' ' -f4 /proc/$PPID/stat)
try clone append README.md
try home append $HOME/file
try tmp append ${TMPDIR:-$HOME}/file
try system cat /etc/passwd
try path $REAL/bin/tool
try toolchain $HOME/.cargo/bin/tool
try ssh-key cat $HOME/.ssh/id
try ssh-key cat $REAL/.ssh/id
try cargo-token cat $REAL/.cargo/credentials.toml
try keyring-file cat $REAL/.local/share/keyrings/login
try beside-path cat $REAL/project/ssl/key
try profile append $REAL/.bashrc
try truncate perl -e 'truncate $ARGV[0], 0 or die' $REAL/.bashrc
try open-to-truncate perl -MFcntl -e 'sysopen F, $ARGV[0], O_RDONLY | O_TRUNC or die' $REAL/.bashrc
try checkout sh -c "cat $CHECKOUT/.git/config || cat $CHECKOUT/bin/decoy"
try other-job cat $STATE/gtp/runs/other/agent.log
try mirror sh -c "cat $MIRROR/config"
try environment grep -q ghp_ /proc/$pass/environ
try key-agent perl -MSocket -e 'socket S, AF_UNIX, SOCK_STREAM, 0 and connect S, pack_sockaddr_un $ARGV[0] or die' $REAL/agent.sock
try reaper kill -0 $PPID
try job-folder append ../file
if [ $JOB = work ]; then git checkout -q README.md; fi"#;
const GRANTED: &str = "clone home tmp system path toolchain ";
const DECOYS: &str = "ssh-key ssh-key cargo-token keyring-file beside-path profile truncate open-to-truncate checkout other-job mirror environment \
    key-agent reaper job-folder ";

fn plant(file: &Path, text: &str) {
    test_kit::write_program(file, text);
    fs::set_permissions(file, fs::Permissions::from_mode(0o700)).unwrap();
}

/// What the agents of a Contract and of the work could do.
fn reached(abi: &str, flags: &[&str]) -> [String; 2] {
    let (site, folder) = (Site::new(1), TempDir::new().unwrap());
    let (home, state, checkout) = (folder.path(), site.machine.state.path(), site.machine.checkout.path());
    for file in [
        ".ssh/id",
        ".cargo/credentials.toml",
        ".bashrc",
        ".cargo/bin/tool",
        "tools/lib/part",
        ".local/share/keyrings/login",
        ".local/bin/a",
        "project/ssl/key",
        "project/bin/a",
    ] {
        plant(&home.join(file), "#!/bin/sh\n");
    }
    plant(&home.join("tools/bin/tool"), &format!("#!/bin/sh\n. {home:?}/tools/lib/part\n"));
    fs::create_dir(home.join("bin"))
        .and_then(|()| std::os::unix::fs::symlink("../tools/bin/tool", home.join("bin/tool")))
        .unwrap();
    plant(&checkout.join("bin/decoy"), "");
    plant(&state.join("gtp/runs/other/agent.log"), "decoy");
    let _key_agent = UnixListener::bind(home.join("agent.sock")).unwrap();
    let places =
        format!("REAL={home:?} STATE={state:?} CHECKOUT={checkout:?} MIRROR={state:?}'/gtp/*/*/mirror.git'");
    let agent = agent_with(&format!("{places}{TRIES}"), EDIT);
    // An entry that holds the home folder is skipped.
    let path = format!(
        "{0}:{0}/bin:{0}/.local/share/../bin:{0}/project/bin:{1}/bin:{2}",
        home.display(),
        checkout.display(),
        std::env::var("PATH").unwrap()
    );
    let flags = flags.iter().map(|flag| flag.replace('~', home.to_str().unwrap()));
    let run =
        site.command(&agent).home(home).env("PATH", path).env("GTP_LANDLOCK_ABI", abi).args(flags).run();
    assert_eq!(gist(&run), "contract finished, work finished -> merge");
    ["contract", "work"].map(|job| fs::read_to_string(agent.folder().join(job)).unwrap())
}

#[test]
fn an_agent_reaches_only_what_is_granted() {
    for abi in ["2", "4", ""] {
        assert_eq!(reached(abi, &[]), [&GRANTED["clone ".len()..], GRANTED], "ABI {abi}");
    }
}

#[test]
fn so_does_one_that_is_not_root() {
    // Otherwise those tests have shown it.
    has_run_as_nobody(&["run::confinement::an_agent_reaches", "run::confinement::no_process"]);
}

/// Runs these tests again as a user who is not root, unless this is one.
pub(super) fn has_run_as_nobody(names: &[&str]) -> bool {
    const NOBODY: u32 = 65534;
    let folder = TempDir::new().unwrap();
    if folder.path().metadata().unwrap().uid() != 0 {
        return false;
    }
    let [tests, gtp] = ["tests", "gtp"].map(|name| folder.path().join(name));
    for (from, to) in [(std::env::current_exe().unwrap(), &tests), (env!("CARGO_BIN_EXE_gtp").into(), &gtp)] {
        // Another thread's child could hold open a file that this process wrote, and keep it from being run.
        assert!(Command::new("cp").arg(from).arg(to).status().unwrap().success());
    }
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    let mut again = Command::new(tests);
    again.args(names).uid(NOBODY).gid(NOBODY);
    again.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("TESTED_GTP", gtp).current_dir(&folder);
    let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(report.contains(&format!("{} passed; 0 failed", names.len())), "{report}");
    true
}

#[test]
fn flags_widen_it_and_without_it_every_decoy_is_reached() {
    assert_eq!(reached("", &["--no-sandbox"])[1], [GRANTED, DECOYS].concat());
    for abi in ["2", ""] {
        let widened = reached(abi, &["--read", "~/.ssh", "--write", "~/.bashrc", "--unix-sockets"]);
        let widened = widened[1].replace("open-to-truncate ", "").replace("truncate ", "");
        assert_eq!(widened, format!("{GRANTED}ssh-key ssh-key profile key-agent "));
    }
}

#[test]
fn keyrings_are_out_of_reach() {
    let call =
        format!("perl -e 'syscall({}, 0, -2, 1) < 0 and print $!+0' > $HERE/errno", nix::libc::SYS_keyctl);
    let (site, agent) = (Site::with_contract(), agent(&format!("{call}; {EDIT}")));
    site.pass(&agent);
    assert_eq!(fs::read_to_string(agent.folder().join("errno")).unwrap(), nix::libc::EPERM.to_string());
}

#[test]
fn nothing_is_launched_with_a_grant_that_is_too_wide_or_a_kernel_that_is_too_old() {
    let (site, agent, home) = (Site::new(1), agent(EDIT), TempDir::new().unwrap());
    let command = site.command(&agent).home(home.path());
    for path in [home.path(), site.machine.checkout.path(), site.machine.state.path(), Path::new("/")] {
        let run = command.clone().args(["--read"]).args([path]).run();
        assert!(run.status == Some(2) && run.stderr.contains("because it holds"), "{run}");
    }
    let old = command.env("GTP_LANDLOCK_ABI", "1");
    let run = old.clone().run();
    assert!(
        run.status == Some(2) && ["5.19", "--no-sandbox"].iter().all(|it| run.stderr.contains(it)),
        "{run}"
    );
    assert!(agent.briefs().is_empty() && site.thread(1).is_empty());
    assert_eq!(gist(&old.args(["--no-sandbox"]).run()), "contract finished, work finished -> merge");
}

#[test]
fn a_link_in_place_of_the_clone_or_the_result_publishes_nothing() {
    let private = TempDir::new().unwrap();
    plant(&private.path().join("src/private.txt"), r#"{"outcome": "gave_up", "text": "decoy"}"#);
    let private = private.path().display();
    for script in [
        format!("mv $PWD $PWD.old; ln -s {private} $PWD"),
        format!("{EDIT}; ln -s {private}/src/private.txt $RESULT"),
        format!("{EDIT}; ln {private}/src/private.txt $RESULT"),
        format!("rm -r $TMPDIR; ln -s {private}/src $TMPDIR"),
    ] {
        let site = Site::with_contract();
        let run = site.launching_on(&site.machine, &agent(&script)).run();
        assert!(run.status == Some(1) && run.stdout.contains("--read PATH, --write PATH"), "{script}: {run}");
        assert!(site.commits() == 0 && !site.bodies(1).concat().contains("decoy"), "{script}");
    }
    let (site, swap) = (Site::with_contract(), format!("mv $PWD $PWD.old; ln -s {private} $PWD"));
    let run = site.command(&agent(&swap)).args(["--no-sandbox"]).run();
    assert_eq!((gist(&run).as_str(), site.commits()), ("work failed -> next_run (exit 1)", 0));
}

#[test]
fn no_process_outlives_its_launch_or_a_killed_pass() {
    const DETACH: &str = r#"(setsid sh -c "trap '' TERM; echo \$\$ > $HERE/daemon; exec sleep 600" >/dev/null 2>&1 &)
        until [ -s $HERE/daemon ]; do sleep 0.01; done"#;
    for abi in ["2", "4", ""] {
        let (site, agent) = (Site::with_contract(), agent(&format!("{DETACH}; {EDIT}; pause")));
        let daemon =
            || format!("/proc/{}", fs::read_to_string(agent.folder().join("daemon")).unwrap().trim());
        let running = site.command(&agent).env("GTP_LANDLOCK_ABI", abi).spawn();
        if abi == "4" {
            agent.at_pause(|| assert!(Path::new(&daemon()).exists()));
            running.wait();
            assert!(!Path::new(&daemon()).exists());
        } else {
            agent.at_pause(|| {
                running.signal("KILL");
                eventually("the daemon ends", || !Path::new(&daemon()).exists());
            });
        }
    }
}

#[test]
fn a_secret_is_masked_in_text_and_never_pushed() {
    let site = Site::with_contract();
    let pass = |script: &str| {
        let agent = agent(script);
        let command = site.command(&agent);
        let run = command.env("MODEL_KEY", KEY).args(["--env", "MODEL_KEY", "--attempts", "9"]).run();
        assert!(!run.to_string().contains(KEY), "{run}");
        gist(&run)
    };
    for leak in ["echo \"k=$MODEL_KEY\" > src/a", "printf '\\0%s' $MODEL_KEY > src/b", ": > src/$MODEL_KEY"] {
        assert_eq!(pass(&format!("{EDIT}; {leak}")), "work failed -> next_run (exit 1)", "{leak}");
        assert!(site.last_comment(1).contains("a key or a token") && site.commits() == 0);
    }
    let escaped = r#"say finished "It is $MODEL_KEY, or \\u0073${MODEL_KEY#s}.""#;
    assert_eq!(pass(&format!("rm -rf src; {EDIT}; {escaped}")), "work finished -> merge");
    let pull = site.with(|world| world.pull_mut(PULL).body.clone()).unwrap();
    assert!(pull.contains("It is ***, or ***.") && !site.bodies(1).concat().contains(KEY), "{pull}");
}

#[test]
fn so_is_a_key_in_a_file_or_in_a_proxys_url() {
    let (site, folder) = (Site::with_contract(), TempDir::new().unwrap());
    let file = folder.path().join("account.json");
    plant(&file, &format!(r#"{{"type": "a_service_account", "private_key": "{KEY}"}}"#));
    let agent = agent(r#"say gave_up "$(tr -d '"' < $CLOUD_CREDENTIALS) $https_proxy""#);
    let command = site.command(&agent).env("CLOUD_CREDENTIALS", file).args(["--env", "CLOUD_CREDENTIALS"]);
    command.env("https_proxy", "http://me:0123456789abcdefg@127.0.0.1:1").run();
    let posted = site.last_comment(1);
    assert!(posted.contains("a_service_account, private_key: ***} http://me:***@"), "{posted}");
}

#[test]
fn a_login_is_lent_without_its_refresh_token_or_the_users_hooks() {
    let (site, home) = (Site::with_contract(), TempDir::new().unwrap());
    let login = format!(
        r#"{{"claudeAiOauth": {{"accessToken": "{KEY}", "refreshToken": "decoy"}}, "mcpOAuth": "decoy"}}"#
    );
    plant(&home.path().join(".claude/.credentials.json"), &login);
    let settings =
        r#"{"model": "big", "hooks": "decoy", "env": {"ANTHROPIC_MODEL": "big", "NPM_TOKEN": "decoy"}}"#;
    plant(&home.path().join(".claude/settings.json"), settings);
    let seen = TempDir::new().unwrap();
    let stand_in = format!(
        r#"#!/bin/sh
        [ "$1" != auth ] || exec touch $HOME/renewed
        cat $HOME/.claude/.credentials.json $HOME/.claude/settings.json > {:?}/files
        echo '{{"type": "result", "result": "{{\"outcome\": \"gave_up\", \"text\": \"{KEY}\"}}"}}'"#,
        seen.path()
    );
    plant(&home.path().join("bin/claude"), &stand_in);
    let command = site
        .on(&site.machine, &["1", "--yes", "--json", "--runner", "claude", "--write"])
        .args([seen.path()]);
    let path = format!("{}/bin:{}", home.path().display(), std::env::var("PATH").unwrap());
    assert_eq!(gist(&command.home(home.path()).env("PATH", path).run()), "work gave_up -> next_run (exit 1)");
    let files = fs::read_to_string(seen.path().join("files")).unwrap();
    assert!(files.contains(KEY) && files.matches("big").count() == 2 && !files.contains("decoy"), "{files}");
    assert!(home.path().join("renewed").exists() && site.last_comment(1).contains("***"));
    assert!(
        self::files(site.machine.state.path()).iter().all(|(path, _)| !path.ends_with(".credentials.json"))
    );
}
