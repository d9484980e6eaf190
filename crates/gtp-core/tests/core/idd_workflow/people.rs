//! Who may act.

use gtp_core::idd::Status::{Approved, InProgress, NeedsRework, Open, ReviewReady};
use gtp_core::idd::workflow::request;
use gtp_core::idd::workflow::review::Capacity;
use gtp_core::idd::workflow::sweep::Cause;
use gtp_core::idd::{Refusal, Role, WaitReason};

use super::project::{OPEN, Project};

fn reviewed_by(sections: &str) -> Project {
    let mut project = Project::default();
    project.post("alice", sections, OPEN);
    project.bring(1, ReviewReady);
    project
}

#[test]
fn a_named_reviewer_does_all_that_the_requester_may() {
    for sections in ["## Reviewers\n@carol", "## レビュアー\n- @Carol"] {
        let mut project = reviewed_by(sections);
        assert!(matches!(project.approve("pat", 1), Err(Refusal::NotRequester { .. })));
        assert_eq!(
            ["carol", "pat"].map(|who| project.review(who, 1).role),
            [Capacity::Requester, Capacity::Advisor]
        );
        assert_eq!(project.rework("carol", 1), Ok(NeedsRework));
        project.bring(1, ReviewReady);
        assert_eq!(project.approve("carol", 1), Ok(Approved));
        project.mr(1).has_conflicts = true;
        assert_eq!(project.sweep("carol"), [(1, NeedsRework, Cause::Conflict)]);
        assert_eq!(project.act("carol", |facts| request::release(facts, 1)), Ok(Open));
    }
}

#[test]
fn being_named_never_lets_an_account_approve_what_it_built() {
    let mut project = reviewed_by("## Reviewers\n@bob @carol");
    project.wait(3 * 1440);
    assert!(matches!(project.approve("bob/second", 1), Err(Refusal::OwnMr { .. })));
    // Carol carries on in bob's MR.
    project.rework("alice", 1).unwrap();
    project.claim("carol", 1).unwrap();
    project.push(1);
    project.submit("carol", 1).unwrap();
    project.wait(3 * 1440);
    for who in ["bob", "carol", "carol/second"] {
        assert!(matches!(project.approve(who, 1), Err(Refusal::OwnMr { .. })), "{who}");
    }
    assert_eq!(project.approve("alice", 1), Ok(Approved));
}

#[test]
fn a_planner_requests_and_judges_but_does_not_build() {
    let mut project = Project::default();
    project.post("pat", "", OPEN);
    assert_eq!(project.claim("pat", 1), Err(Refusal::RoleTooLow { needed: Role::DEVELOPER }));
    project.bring(1, NeedsRework);
    assert!(project.brief("bob", 1).notes[0].body.contains("Add a test."));
    project.bring(1, Approved);
    assert_eq!(project.row(1).wait.reason, WaitReason::Merge);
}

#[test]
fn the_requester_takes_an_issue_from_a_dead_worker() {
    for has_pushed in [false, true] {
        let mut project = Project::at(InProgress);
        if has_pushed {
            project.push(1);
        }
        let mut free = |who| project.act(who, |facts| request::release(facts, 1));
        assert!(matches!(free("carol"), Err(Refusal::NotRequester { .. })));
        assert_eq!([free("alice"), free("alice")], [Ok(Open), Ok(Open)]);
        assert_eq!(project.notes(1).len(), 2, "the claim and one release");
        assert_eq!(project.claim("carol", 1).unwrap().has_earlier_work, has_pushed);
        assert!(matches!(project.submit("bob", 1), Err(Refusal::NotOwner { .. })));
        assert!(matches!(project.release("bob", 1), Err(Refusal::NotOwner { .. })));
    }
}

#[test]
fn the_review_of_an_issue_from_the_browser_needs_a_person_unless_it_names_reviewers() {
    for (description, needs_person) in [("Please.", true), ("## Reviewers\n@carol", false)] {
        let mut project = Project::at(ReviewReady);
        project.issue(1).description = description.into();
        assert_eq!(project.row(1).needs_person, needs_person);
    }
}
