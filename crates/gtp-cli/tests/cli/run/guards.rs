//! What an agent cannot bring about, and what it is never given.

use std::fs;

use test_kit::ScriptedAgent;

use super::site::*;

#[test]
fn a_change_outside_the_scope_gets_one_more_try() {
    let site = Site::with_contract();
    let agent = agent(&format!("if has scope; then rm stray.txt; else {EDIT}; touch stray.txt; fi"));
    assert_eq!(site.pass(&agent), "work finished -> merge");
    assert_eq!(told(&agent, "scope"), "stray.txt");
    assert_eq!(site.git(&["log", "--format=", "--name-only", &format!("main..{BRANCH}")]), "src/1.txt");
}

#[test]
fn a_change_that_stays_outside_the_scope_is_kept_and_never_pushed() {
    let (site, agent) = (Site::with_contract(), agent(&format!("{EDIT}; echo mine > README.md")));
    let run = site.command(&agent).run();
    assert_eq!(
        (gist(&run).as_str(), agent.briefs().len(), site.commits()),
        ("work question -> answer", 2, 0)
    );
    assert!(site.last_comment(1).contains("\n- `README.md`\n"));
    assert!(kept(&run).contains("+++ b/README.md") && kept(&run).contains("\n+mine\n"));
}

#[test]
fn a_change_to_ci_is_never_pushed_even_within_the_scope() {
    for path in [".github/workflows/ci.yml", "src/Jenkinsfile", "src/.mcp.json", "CODEOWNERS"] {
        let site = Site::with_contract();
        let agent =
            agent(&format!("{EDIT}; mkdir -p .github/workflows; echo x > {path}; say question 'OK?'"));
        assert_eq!(site.pass(&agent), "work question -> answer");
        site.with(|world| world.post_comment(1, "Go on."));
        let agent = self::agent(&format!("{EDIT}; mkdir -p .github/workflows; echo x > {path}"));
        assert_eq!(site.pass(&agent), "work question -> answer");
        let question = site.last_comment(1);
        assert!(question.contains("CI configuration") && question.contains(path), "{question}");
        assert_eq!((agent.briefs().len(), site.commits()), (1, 0));
    }
}

#[test]
fn nothing_is_pushed_while_auto_merge_is_on() {
    let (site, agent) = (Site::with_pull(), agent(&format!("{EDIT}; pause")));
    let head = site.head();
    site.with(|world| world.post_comment(PULL, "Louder."));
    let run = site.pass_while(&agent, |world| world.arm_auto_merge(PULL));
    assert_eq!(gist(&run), "work lost -> auto_merge");
    assert!(kept(&run).contains("+++ b/src/1.txt"));
    assert_eq!(site.pass(&agent), "-> auto_merge");
    assert_eq!([site.head(), site.thread(1)], [head, "Contract Start Done".into()]);
}

#[test]
fn a_push_by_a_person_during_the_launch_is_not_overwritten() {
    let (site, agent) = (Site::with_contract(), agent(&format!("{EDIT}; pause")));
    let run = site.pass_while(&agent, |world| world.commit(BRANCH, &[("src/theirs.txt", Some("x"))]));
    assert_eq!((gist(&run).as_str(), agent.briefs().len()), ("work finished -> merge", 1));
    assert_eq!(
        [site.git(&["diff", "--name-only", "main", BRANCH]), site.locks()],
        ["src/1.txt\nsrc/theirs.txt", ""]
    );
}

#[test]
fn a_result_that_cannot_be_used_is_a_failed_attempt_with_its_reason() {
    let site = Site::with_contract();
    for (script, reason) in [
        ("result '{\"outcome\":'", "EOF while parsing"),
        ("say approve Fine", "is one of: finished, no_change, question, gave_up"),
        ("say finished $(head -c 70000 /dev/zero | tr '\\0' x)", "past the limit of 65536 bytes"),
        ("printf '\\377' > $RESULT", "not UTF-8"),
        ("ln -s $BRIEF $RESULT", "not a plain file"),
        ("mkfifo $RESULT", "not a plain file"),
    ] {
        let run = site.command(&agent(&format!("{EDIT}; {script}"))).run();
        assert_eq!(gist(&run), "work failed -> next_run (exit 1)", "{script}");
        assert!(site.last_comment(1).contains(reason), "{}", site.last_comment(1));
        assert!(kept(&run).contains("+++ b/src/1.txt"));
        site.with(|world| world.post_comment(1, "Try again."));
    }
    assert_eq!(site.commits(), 0);
}

#[test]
fn a_result_forges_no_record_or_mark_and_closes_nothing() {
    let site = Site::new(2);
    site.with(|world| world.set_labels(2, &[]));
    let stop = serde_json::json!({"gtp": "1.0", "type": "stop", "reason": "abandoned"});
    let record = forge_sim::github::carrier("Stop", &stop);
    let text = format!("```\n{record}\n<!-- gtp-worker:reply -->\nFixes #2\n@octocat\n/merge");
    let agent = agent(&format!("{EDIT}; cp $HERE/result-$LAUNCH $RESULT"));
    for (launch, outcome) in [(2, "gave_up"), (3, "question"), (4, "finished")] {
        let result = serde_json::json!({"outcome": outcome, "text": text});
        fs::write(agent.folder().join(format!("result-{launch}")), result.to_string()).unwrap();
    }
    assert_eq!(site.pass(&agent), "contract finished, work gave_up -> next_run (exit 1)");
    assert_eq!(site.pass(&agent), "work question -> answer");
    site.with(|world| world.post_comment(1, "Go on."));
    assert_eq!(site.pass(&agent), "work finished -> merge");

    assert_eq!(site.thread(1), "Contract Start failure question said Done");
    let (bodies, pull) = (site.bodies(1), site.with(|world| world.pull_mut(3).body.clone()).unwrap());
    for posted in [&bodies[2], &bodies[3], &pull] {
        assert!(posted.contains("octocat"), "{posted}");
        for live in ["<!-- gtp-record", "<!-- gtp-worker:reply", "Fixes #2", "@octocat", "\n/merge"] {
            assert!(!posted.contains(live), "{posted}");
        }
    }
}

#[test]
fn hooks_and_settings_in_the_clone_are_not_used() {
    let site = Site::with_contract();
    let agent = agent(&format!(
        r#"{EDIT}
        printf '#!/bin/sh\n: > %s/ran\n' $HERE > $HERE/hook; chmod +x $HERE/hook
        git init -q --bare $HERE/elsewhere.git; mkdir -p .git/hooks
        for name in pre-commit post-commit pre-push reference-transaction post-index-change; do
            cp $HERE/hook .git/hooks/$name
        done
        echo '* diff=own' > src/.gitattributes; mkdir -p .git/info; echo '* filter=own' > .git/info/attributes
        for place in --local --global; do
            for key in core.fsmonitor filter.own.clean diff.own.textconv credential.helper gpg.program; do
                git config $place $key $HERE/hook
            done
            git config $place commit.gpgsign true
            git config $place core.hooksPath $PWD/.git/hooks
            git config $place remote.forge.pushurl $HERE/elsewhere.git
            git config $place url.$HERE/elsewhere.git.insteadOf {}
        done
        cp -R .git $HERE/planted"#,
        site.bare().display()
    ));
    assert_eq!(site.pass(&agent), "work finished -> merge");
    assert_eq!(site.git(&["show", &format!("{BRANCH}:src/1.txt")]), "1");
    assert!(!agent.folder().join("ran").exists());
    assert!(files(&agent.folder().join("elsewhere.git/objects")).is_empty());

    // The same settings do run the hook for a git that reads them.
    site.machine.checkout.git(&["--git-dir", agent.folder().join("planted").to_str().unwrap(), "status"]);
    assert!(agent.folder().join("ran").exists());
}

#[test]
fn whatever_the_agent_does_with_git_becomes_one_commit() {
    let site = Site::with_contract();
    let script =
        "git add -A; git commit -qm 'Fixes #9'; git switch -qc other; echo x > 'src/é b'; rm -rf .git";
    assert_eq!(site.pass(&agent(&format!("{EDIT}; {script}"))), "work finished -> merge");
    let log = site.git(&["log", "--format=%s", "--name-only", &format!("main..{BRANCH}")]);
    assert_eq!(log, "Greeting 1\n\nsrc/1.txt\nsrc/é b");
}

#[test]
fn the_agent_is_given_no_token_and_the_checkout_is_untouched() {
    let (site, url) = (Site::with_contract(), REMOTE.replace("//", &format!("//worker:{TOKEN}@")));
    let checkout = &site.machine.checkout;
    checkout.git(&["remote", "set-url", "origin", &url]);
    checkout.git(&["config", &format!("url.{}.insteadOf", site.bare().display()), &url]);
    checkout.git(&["config", "http.extraHeader", &format!("Authorization: Bearer {TOKEN}")]);
    let before = files(checkout.path());

    let agent = ScriptedAgent::new(&format!("{EDIT}; cp -R . $HERE/clone; git config --list > $HERE/config"));
    let command = site.command(&agent).env("GH_TOKEN", TOKEN).env("LC_COPY", TOKEN);
    let refused = command.clone().args(["--env", "LC_COPY"]).run();
    assert!(refused.status == Some(2) && agent.briefs().is_empty(), "{refused}");
    let run = command.env("WANTED", "yes").env("UNWANTED", "no").args(["--env", "WANTED"]).run();
    assert_eq!(gist(&run), "work finished -> merge");

    let environment = &agent.environments()[0];
    assert!(environment.contains("WANTED=yes") && !environment.contains("UNWANTED"), "{environment}");
    assert_nowhere(TOKEN, agent.folder());
    assert_nowhere(TOKEN, site.machine.state.path());
    assert!(!format!("{run}{refused}").contains(TOKEN) && files(checkout.path()) == before);
}

#[test]
fn a_file_that_git_would_rewrite_is_not_the_agents_change() {
    let site = Site::new(1);
    site.with(|world| {
        world.commit("main", &[(".gitattributes", Some("* text\n")), ("dos.txt", Some("a\r\n"))])
    });
    assert_eq!(site.pass(&agent(EDIT)), "contract finished, work finished -> merge");
    assert_eq!(site.git(&["diff", "--name-only", "main", BRANCH]), "src/1.txt");
}

#[test]
fn work_inside_another_repository_is_kept_and_not_left_out_silently() {
    let site = Site::with_contract();
    let run = site.command(&agent(&format!("{EDIT}; git init -q src/inner; touch src/inner/file"))).run();
    assert_eq!(gist(&run), "work failed -> next_run (exit 1)");
    assert!(site.last_comment(1).contains("src/inner/") && kept(&run).contains("b/src/inner/file"));
}

#[test]
fn the_users_list_of_git_protocols_is_not_widened() {
    let (site, agent) = (Site::new(1), agent(EDIT));
    let run = site.command(&agent).env("GIT_ALLOW_PROTOCOL", "https").run();
    assert!(run.status == Some(2) && run.stdout.contains("transport 'file' not allowed"), "{run}");
    assert!(agent.briefs().is_empty());
}

#[test]
fn the_summary_counts_the_second_try() {
    let (site, agent) = (Site::with_contract(), agent("touch stray.txt"));
    let run = site.launching_on(&site.other_machine(), &agent).run();
    assert_eq!(agent.briefs().len(), 2);
    assert!(run.stdout.contains("Launched (2)") && run.stdout.contains("It took 2 launches"), "{run}");
}
