//! `--help`, and what a slip on the command line is told.

use std::collections::BTreeSet;

use crate::lab::{Lab, Outcome};
use crate::support::gl;

#[test]
fn every_command_is_in_one_group() {
    let help = gl(["--help"]).text();
    let groups = help.split("\n\n").filter(|part| part.lines().next().unwrap().ends_with(" commands:"));
    let rows = groups.flat_map(|group| group.lines().skip(1)).filter(|row| !row.starts_with("   "));
    let mut listed = Vec::from_iter(rows.filter_map(|row| row.split_whitespace().next()));
    listed.sort_unstable();
    let script = gl(["completions", "bash"]).text();
    let known = script.lines().filter_map(|line| line.trim().strip_prefix("gl,")?.strip_suffix(')'));
    assert_eq!(listed, Vec::from_iter(BTreeSet::from_iter(known.filter(|name| *name != "help"))));
    assert_eq!(gl([""; 0]).run().stderr, gl(["-h"]).text());
}

#[test]
fn the_examples_parse() {
    let pages = ["--help", "request --help", "work --help", "review --help"]
        .map(|line| format!("```sh\n{}\n```", gl(line.split(' ')).text().split_once("Examples:").unwrap().1));
    test_kit::check_command_lines("gl", &gl([""; 0]), pages);
}

#[test]
fn the_plan_in_the_help_can_be_created() {
    let (lab, help) = (Lab::new(), gl(["request", "plan", "--help"]).text());
    let plan = help.split("\n\n").find_map(|part| part.split_once("only this:\n")).unwrap().1;
    lab.gl(["request", "plan", "-", "--yes"]).stdin(plan).text();
    assert_eq!(lab.with(|world| world.issues.len()), 1);
}

#[test]
fn a_slip_is_told_what_was_meant() {
    for (line, words) in [
        ("claim", "gl work claim"),
        ("work approve 1", "gl review approve"),
        ("review approve !1", "not an issue's number"),
        ("update-mr #1 --no-draft", "not a merge request's number"),
    ] {
        let run = gl(line.split(' ')).run();
        assert!(run.status == Some(2) && run.stderr.contains(words), "{run}");
    }
}
