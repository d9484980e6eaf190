//! `.agents/run.toml`

use forge_sim::{Fault, When};

use super::site::*;

fn set(site: &Site, branch: &str, text: &str) {
    site.with(|world| world.commit(branch, &[(".agents/run.toml", Some(text))]));
}

#[test]
fn the_intake_label_makes_tasks_that_go_into_the_base() {
    let (site, agent) = (Site::new(1), agent_with("test -f only-there || exit 1", EDIT));
    site.with(|world| world.open_issue_as(&owner(), "Not for agents", "", &["bug"]));
    site.git(&["branch", "develop", "main"]);
    set(&site, "develop", "not read");
    site.with(|world| world.commit("develop", &[("only-there", Some(""))]));
    set(&site, "main", "\u{feff}intake = 'agent'\r\nbase = 'develop'\r\n");
    let dry = |flags: &[&str]| gist(&site.on(&site.machine, flags).args(["--json"]).run());
    assert_eq!(dry(&[]), "contract planned ->");
    assert_eq!(dry(&["--intake", "other"]), "->");

    let run = site.on(&site.machine, &["--json", "--yes", "--runner"]).args(agent.arguments()).run();
    assert_eq!(gist(&run), "contract finished, work finished -> merge");
    assert_eq!(site.git(&["rev-parse", &format!("{BRANCH}^")]), site.git(&["rev-parse", "develop"]));
    site.with(|world| world.set_labels(1, &[]));
    site.with(|world| world.post_comment(1, "Once more, please."));
    site.on(&site.machine, &["--yes", "--runner"]).args(agent.arguments()).run();
    assert_eq!(Vec::from_iter(agent.briefs().iter().map(|it| it["base"].clone())), ["develop"; 3]);
}

#[test]
fn settings_that_are_wrong_or_unread_launch_nothing() {
    let (site, agent) = (Site::new(1), agent(EDIT));
    set(&site, "main", "proof = true\nverfy = 'make'\n");
    let run = site.command(&agent).run();
    assert!(
        run.status == Some(2) && run.to_string().contains("run.toml, line 2: unknown field `verfy`"),
        "{run}"
    );
    set(&site, "main", "proof = true\n");
    for status in [403, 404] {
        site.server.reset();
        site.server.fault(When::target_contains("run.toml"), Fault::status(status));
        let run = site.command(&agent).run();
        assert!(gist(&run).ends_with("(exit 2)"), "{run}");
    }
    assert!(agent.briefs().is_empty());
}

#[test]
fn an_idle_pass_with_no_settings_costs_no_quota() {
    let (site, cache) = (Site::with_pull(), tempfile::TempDir::new().unwrap());
    site.with(|world| world.commit("main", &[(".agents/skills/a", Some(""))]));
    for _ in 0..2 {
        site.server.reset();
        site.on(&site.machine, &[]).env("GTP_CACHE", cache.path()).run();
    }
    let log = site.server.log();
    let listings = log.exchanges.iter().filter(|it| it.request.target.contains("/contents"));
    assert_eq!(Vec::from_iter(listings.map(|it| it.status)), [Some(304); 2], "{log}");
}

#[test]
fn a_label_matches_in_any_unicode_form() {
    let (site, composed, decomposed) = (Site::new(1), "エージェント", "エーシ\u{3099}ェント");
    for (has, typed) in [(composed, decomposed), (decomposed, composed)] {
        site.with(|world| world.set_labels(1, &[has]));
        for flag in ["--label", "--intake"] {
            assert_eq!(gist(&site.on(&site.machine, &[flag, typed, "--json"]).run()), "contract planned ->");
        }
    }
}
