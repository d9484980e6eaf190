//! A draft is judged as it will be once it is posted.

use gtp_core::task::{Clearance, Facts, State, Verdict, draft};
use proptest::prelude::*;
use proptest::sample::select;

use crate::histories::any_task;
use crate::seeded;
use crate::story::Event::*;
use crate::story::{Task, issue, standing};

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_preflight_foretells_the_verdict(
        task in any_task(),
        written_for in prop::option::of(any_task()),
        event in select(&[Contract, Start, Done, Stop, Broken, Chat, Retry][..]),
    ) {
        // A draft written for another history has wrong commits, references and ids.
        let body = written_for.as_ref().unwrap_or(&task).body(event);
        prop_assume!(body.is_some());
        let body = body.unwrap();

        let blank = || Facts::new(issue()).with_next_step();
        let preflight = task.read(blank().with_draft(&body)).preflight();
        let posted = task.clone().post(body).read(blank()).verdict();
        let reasons = |verdict: &Verdict| (verdict.state, Vec::from_iter(verdict.diagnostics.iter().map(|it| it.reason())));
        prop_assert_eq!(preflight.projected.as_ref().ok().map(reasons), posted.as_ref().ok().map(reasons));
        prop_assert_eq!(standing(&preflight.projected), standing(&posted));
        prop_assert_eq!(&preflight.current, &task.read(blank()).verdict());
        if preflight.clearance == Clearance::Passed {
            prop_assert!(posted.is_ok_and(|verdict| verdict.state != State::Halt));
        }
    }
}

#[test]
fn on_a_halted_issue_only_a_stop_passes() {
    // A Done would bind the first of the two PRs, and so lift this halt.
    let task = Task::after(&[Contract, Start, OpenPr, OpenPr]);
    let check = |event| task.read(Facts::new(issue()).with_draft(&task.body(event).unwrap())).preflight();
    assert_eq!((check(Done).clearance, standing(&check(Done).projected)), (Clearance::Failed, "await_merge"));
    assert_eq!(check(Stop).clearance, Clearance::Passed);
}

#[test]
fn paths_are_read_as_shells_complete_them() {
    for (typed, path) in
        [("./src/", "src/"), (r".\src\a.rs", "src/a.rs"), ("./", "."), (".ci/", ".ci/"), ("", "")]
    {
        assert_eq!(draft::repository_path(typed), path);
    }
}

#[test]
fn only_a_valid_carrier_passes() {
    let task = Task::after(&[Contract]);
    let check = |body: &str| task.read(Facts::new(issue()).with_draft(body)).preflight().clearance;
    let start = task.body(Start).unwrap();
    assert_eq!((check(&start), check(&format!(" {start}"))), (Clearance::Passed, Clearance::Failed));
    assert_eq!(task.facts().preflight().clearance, Clearance::Failed);
}

#[test]
fn a_draft_is_judged_on_facts_read_after_it_was_written() {
    let before = Task::after(&[Contract, Start, OpenPr]);
    let facts = before.facts().with_draft(&before.body(Done).unwrap());
    assert_eq!(before.read(facts.clone()).preflight().clearance, Clearance::Passed);
    assert_eq!(
        Task::after(&[Contract, Start, OpenPr, Push]).read(facts).preflight().clearance,
        Clearance::Failed
    );
}
