//! What each event does in each state, and what can never change a state.

use std::fmt::Write;

use gtp_core::task::{Answer, Facts, FailureKind, Outlook, ReadFailure};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::seeded;
use crate::story::Event::{self, *};
use crate::story::{Task, issue, standing};

const HAPPY: [Event; 5] = [Contract, Start, OpenPr, Done, Merge];

/// Some way along the happy path, then anything.
pub(crate) fn any_task() -> impl Strategy<Value = Task> {
    (0..=HAPPY.len(), prop::collection::vec(select(&Event::ALL[..]), 0..4))
        .prop_map(|(steps, rest)| Task::after(&[&HAPPY[..steps], &rest].concat()))
}

#[test]
fn every_event_in_every_state() {
    let happy = (0..=HAPPY.len()).map(|steps| &HAPPY[..steps]);
    let mut grid = String::new();
    for events in happy.chain([&[Contract, Start, OpenPr, Stop][..], &[Contract, Broken]]) {
        let task = Task::after(events);
        writeln!(grid, "{events:?}: {}", task.standing()).unwrap();
        for event in Event::ALL {
            writeln!(grid, "  {:<12} {}", format!("{event:?}"), task.clone().then(event).standing()).unwrap();
        }
    }
    insta::assert_snapshot!(grid);
}

#[test]
fn the_outlook_of_a_halt_comes_true() {
    let outlook = |task: &Task| task.facts().verdict().unwrap().outlook();

    let wide = Task::after(&[Contract, Start, OpenPr, PushOutside]);
    assert_eq!(outlook(&wide), Some(Outlook::Recoverable));
    assert_eq!(wide.then(Push).standing(), "post_done");

    let broken = Task::after(&[Contract, Broken]);
    assert_eq!(outlook(&broken), Some(Outlook::StopOnly));
    assert_eq!(broken.then(Stop).standing(), "none_stopped");

    let late = Task::after(&HAPPY).then(Contract);
    assert_eq!(outlook(&late), Some(Outlook::Final));
    assert_eq!(late.then(Stop).standing(), "terminal_violation");
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn an_ordinary_comment_changes_nothing(task in any_task(), prose in "(> <!-- gtp-record:v1 -->\n)?\\PC{0,80}") {
        prop_assert_eq!(task.clone().post(prose).standing(), task.standing());
    }

    #[test]
    fn a_safe_retry_changes_nothing(task in any_task(), which: Index) {
        let records = Vec::from_iter(task.records());
        prop_assume!(!records.is_empty());
        // The protocol exempts every comment of a retried Record from being late, the first included.
        prop_assume!(!task.facts().verdict().is_ok_and(|it| it.completed_at.is_some() && it.outlook().is_some()));
        let again = which.get(&records).replace("Summary", "Once more");
        prop_assert_eq!(task.clone().post(again).standing(), task.standing());
    }

    #[test]
    fn a_stop_ends_whatever_only_a_stop_can_end(task in any_task()) {
        if task.facts().verdict().is_ok_and(|verdict| verdict.outlook() == Some(Outlook::StopOnly)) {
            prop_assert_eq!(task.then(Stop).standing(), "none_stopped");
        }
    }

    #[test]
    fn a_failed_or_wrong_answer_gives_the_truth_or_no_state(task in any_task(), at in 0..14_usize, is_failure: bool) {
        let (mut facts, mut asked) = (Facts::new(issue()), 0..);
        while let Some(round) = facts.next_round() {
            for query in round {
                let outcome = match (asked.next() == Some(at), is_failure) {
                    (true, true) => Err(ReadFailure::new(FailureKind::NotFound, "gone")),
                    (true, false) => Ok(Answer::Entry("of another query".into())),
                    (false, _) => task.answer(&query),
                };
                facts.record(query, outcome);
            }
        }
        prop_assert!([task.standing(), "no state"].contains(&standing(&facts.verdict())));
    }
}

#[test]
fn a_flood_of_contracts_is_cut_to_the_limit() {
    let diagnostics = Task::after(&[Contract; 150]).facts().verdict().unwrap().diagnostics;
    assert_eq!((diagnostics.len(), diagnostics[99].urls().count()), (100, 100));
}
