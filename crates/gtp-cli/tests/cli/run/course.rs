//! From a plain Issue to a PR that waits for its merge.

use super::site::*;

#[test]
fn a_plain_issue_becomes_a_pr_that_waits_for_its_merge() {
    let (site, agent) = (Site::new(1), agent(&format!("{EDIT}; say finished 'Added a greeting'")));
    let main = site.git(&["rev-parse", "main"]);
    assert_eq!(site.pass(&agent), "contract finished, work finished -> merge");

    assert_eq!([site.thread(1), site.thread(PULL)], ["Contract Start Done", "launch"]);
    let body = site.with(|world| world.pull_mut(PULL).body.clone()).unwrap();
    assert_eq!(body, "Closes #1\n\n```text\nAdded a greeting\n```");
    assert_eq!(site.git(&["log", "--format=%B", &format!("main..{BRANCH}")]), "Greeting 1\n\nRefs #1");
    assert_eq!(site.git(&["diff", "--name-only", "main", BRANCH]), "src/1.txt");
    assert_eq!([site.git(&["rev-parse", "main"]), site.locks()], [main, String::new()]);

    let brief = &agent.briefs()[1];
    assert_eq!([&brief["issue"]["description"], &brief["scope"][0]], ["Say hello.", "src/"]);
    assert_eq!(site.pass(&agent), "-> merge");
}
