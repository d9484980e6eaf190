//! The documents' examples are real.

use std::fs;

use crate::init::skills;
use crate::support::{check_all, gtp, root};

fn read(name: &str) -> String {
    fs::read_to_string(root().join(name)).unwrap()
}

#[test]
fn gtp_md_is_short_and_shows_a_valid_record_of_each_type() {
    let text = read("GTP.md");
    assert!(text.lines().count() <= 400);
    let examples = text.split("````markdown\n").skip(1).map(|rest| rest.split("````").next().unwrap());
    let types =
        examples.map(|example| gtp(["check", "-"]).stdin(example).run().json()["record"]["type"].take());
    assert_eq!(Vec::from_iter(types), ["contract", "start", "done", "stop"]);
}

#[test]
fn the_readme_shows_what_its_first_command_prints() {
    let readme = read("README.md");
    let (_, rest) = readme.split_once("cargo run -q -p gtp-cli -- ").unwrap();
    let run = gtp(rest.lines().next().unwrap().split(' ')).cwd(root()).run();
    let shown = rest.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!((run.status, run.stdout.as_str()), (Some(0), shown));
}

/// The `gtp` command lines of a page. One in a code span may leave arguments out, so it gets `--help`, which
/// ends the parsing before any is missed.
fn command_lines(page: &str) -> Vec<String> {
    let (mut lines, mut fence) = (Vec::new(), None);
    for line in page.replace("\\\n", "").lines().map(str::trim) {
        if let Some(language) = line.strip_prefix("```") {
            fence = fence.xor(Some(language != "text"));
        } else if fence == Some(true) {
            let commands = line.trim_start_matches("run: ").split(['&', '|', ';']);
            lines.extend(commands.map(|command| command.split(" > ").next().unwrap().trim().to_owned()));
        } else if fence.is_none() {
            let spans = line.split('`').skip(1).step_by(2).filter(|span| span.contains(' '));
            lines.extend(spans.map(|span| span.replace("SHELL", "bash") + " --help"));
        }
    }
    lines.retain(|line| line.starts_with("gtp "));
    lines
}

#[test]
fn every_command_line_in_the_skills_and_the_manual_parses() {
    let manual = fs::read_dir(root().join("docs")).unwrap().map(|page| page.unwrap().path());
    let manual = manual.chain([root().join("README.md")]).filter(|page| page.is_file());
    let pages =
        manual.map(|page| fs::read_to_string(page).unwrap()).chain(skills().into_iter().map(|it| it.1));
    let mut lines = Vec::from_iter(pages.flat_map(|page| command_lines(&page)));
    lines.sort();
    lines.dedup();
    let parse = |line: &String| {
        let run = gtp(&shlex::split(line).ok_or(format!("{line}: an open quote"))?[1..]).run();
        let refused = run.stderr.contains("try '--help'") || run.stderr.contains("Usage:");
        if refused { Err(format!("{line}\n{run}")) } else { Ok(()) }
    };
    let slips = command_lines("`gtp stat`\n```sh\ngtp status 1 \\\n --bref && gtp check\n```");
    assert_eq!(slips.iter().filter(|line| parse(line).is_err()).count(), 3);
    check_all(&lines, parse);
}
