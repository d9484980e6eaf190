//! The gate, over every short continuation of a task.

use gtp_core::task::gate::Decision;
use gtp_core::task::{Answer, Query};

use crate::story::Event::*;
use crate::story::{Event, Task};

/// Whether the first PR is fit to merge, or was when it was merged, worked out from the events alone.
fn is_fit(events: [Event; 3]) -> bool {
    let (mut branch, mut head, mut claimed) = (1, 1, None);
    let (mut is_merged, mut has_second_pr, mut is_outside_scope) = (false, false, false);
    for event in events {
        match event {
            Contract | Start | Stop | Broken | Edit | FailCheck => return false,
            Done if claimed.is_some() || is_merged => return false,
            Done => claimed = Some(branch),
            // The story's pushes and merges go to the newest PR.
            OpenPr => has_second_pr = true,
            Merge => is_merged |= !has_second_pr,
            Push | PushOutside if is_merged => {}
            Push | PushOutside => {
                branch += 1;
                head = if has_second_pr { head } else { branch };
                is_outside_scope = event == PushOutside;
            }
            Chat | Retry => {}
        }
    }
    claimed == Some(head) && head == branch && !is_outside_scope
}

#[test]
fn a_pr_passes_exactly_when_one_sound_done_names_its_head() {
    let (mut passes, mut wrong) = (0, Vec::new());
    for a in Event::ALL {
        for b in Event::ALL {
            for c in Event::ALL {
                let task = Task::after(&[Contract, Start, OpenPr, a, b, c]);
                let Ok(Answer::Pull(pull)) = task.answer(&Query::Pull(2)) else { panic!("no PR") };
                let facts = task.facts();
                let by_pull = Decision::of_pull(&pull, [&facts], true).is_ok_and(|it| it.passes());
                let by_issue = facts.verdict().is_ok_and(|verdict| Decision::of_issue(verdict).passes());
                if [by_pull, by_issue] != [is_fit([a, b, c]); 2] {
                    wrong.push((a, b, c, by_pull, by_issue));
                }
                passes += usize::from(by_pull);
            }
        }
    }
    assert_eq!(wrong, []);
    assert!(passes > 0);
}
