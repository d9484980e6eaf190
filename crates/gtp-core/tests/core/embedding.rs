//! What a program that embeds the core can rely on.

use gtp_core::Language;
use gtp_core::task::{Facts, Obstacle, Query, status};

use crate::story::Event::*;
use crate::story::{Task, issue};

#[test]
fn a_loop_that_forgets_a_query_ends_and_is_told_which() {
    let whole = Task::after(&[Contract]).facts();
    let (mut facts, mut rounds) = (Facts::new(issue()), 0);
    while let Some(round) = facts.next_round() {
        rounds += 1;
        assert!(rounds < 100, "it never ends");
        for query in round.into_iter().filter(|query| *query != Query::Comments(1)) {
            facts.record(query.clone(), Ok(whole.answer(&query).unwrap().clone()));
        }
    }
    let no_state = facts.verdict().unwrap_err();
    assert_eq!(*no_state.obstacle, Obstacle::NotRead(Query::Comments(1)));
    assert!(no_state.to_string().ends_with("was never called for Comments(1)"), "{no_state}");
}

#[test]
fn the_status_json_has_the_same_keys_with_a_state_and_without() {
    let [ready, unread] =
        [Task::after(&[Contract]).facts(), Facts::new(issue())].map(|facts| status::of(&facts, Language::En));
    assert_eq!((&ready["state"], &ready["next_action"]), (&"ready".into(), &"post_start".into()));
    assert!(ready.as_object().unwrap().keys().eq(unread.as_object().unwrap().keys()));
}
