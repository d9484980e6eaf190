//! The gate, over every short continuation of a task.

use gtp_core::task::gate::Decision;
use gtp_core::task::{Answer, Query};

use crate::story::Event::*;
use crate::story::{Event, Task};

#[test]
fn a_pr_passes_exactly_when_its_task_is_done_or_awaits_merge() {
    let mut passes = 0;
    for a in Event::ALL {
        for b in Event::ALL {
            for c in Event::ALL {
                let task = Task::after(&[Contract, Start, OpenPr, a, b, c]);
                let Ok(Answer::Pull(pull)) = task.answer(&Query::Pull(2)) else { panic!("no PR") };
                let facts = task.facts();
                let by_pull = Decision::of_pull(&pull, [&facts], true).is_ok_and(|it| it.passes());
                let by_issue = facts.verdict().is_ok_and(|verdict| Decision::of_issue(verdict).passes());
                let is_ready = matches!(task.standing(), "await_merge" | "none_done");
                assert_eq!((by_pull, by_issue), (is_ready, is_ready), "{a:?} {b:?} {c:?}");
                passes += usize::from(is_ready);
            }
        }
    }
    assert!(passes > 0);
}
