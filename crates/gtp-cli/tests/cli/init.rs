//! `gtp init`, and the skills that it installs.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::{Checkout, Run, acceptance, gtp, in_both_languages, root};

/// Each skill's name and text.
pub(crate) fn skills() -> Vec<(String, String)> {
    let folders = fs::read_dir(root().join("crates/gtp-cli/assets/skills")).unwrap().map(Result::unwrap);
    folders.map(|it| (it.file_name().into_string().unwrap(), text(it.path().join("SKILL.md")))).collect()
}

fn text(file: PathBuf) -> String {
    fs::read_to_string(file).unwrap()
}

fn protocol() -> String {
    text(root().join("GTP.md"))
}

fn paragraph() -> String {
    let protocol = protocol();
    let [_, fence] = Vec::from_iter(protocol.split("```text\n"))[..] else { panic!("not one text fence") };
    fence.split_once("\n```").unwrap().0.into()
}

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, bytes)).unwrap();
    }
    folder
}

fn init(folder: impl AsRef<Path>) -> Run {
    gtp(["init", "--skills", "--json", "--lang", "en"]).cwd(folder.as_ref()).run()
}

fn field(run: &Run, path: &str, key: &str) -> String {
    let json = run.json();
    let file = json["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
    file.unwrap_or_else(|| panic!("no {path} in {run}"))[key].as_str().unwrap().into()
}

#[test]
fn a_new_repository_gets_the_protocol_and_the_paragraph_alone() {
    let folder = folder_with(&[]);
    assert_eq!(gtp(["init"]).cwd(folder.path()).run().status, Some(0));
    assert!(text(folder.path().join("GTP.md")) == protocol(), "copy GTP.md to crates/gtp-cli/assets/");
    assert_eq!(text(folder.path().join("AGENTS.md")), paragraph() + "\n");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn every_skill_is_installed_and_a_second_run_changes_nothing() {
    let folder = folder_with(&[("CLAUDE.md", b"Mine\n")]);
    assert_eq!(field(&init(&folder), "CLAUDE.md", "outcome"), "appended");
    let again = init(&folder).json();
    let files = again["files"].as_array().unwrap();
    assert_eq!(files.len(), 3 + 2 * skills().len());
    assert!(files.iter().all(|file| file["outcome"] == "unchanged"), "{again}");
    assert_eq!(text(folder.path().join("CLAUDE.md")), format!("Mine\n\n{}\n", paragraph()));
    for (name, skill) in skills() {
        for agent in [".agents", ".claude"] {
            assert_eq!(text(folder.path().join(format!("{agent}/skills/{name}/SKILL.md"))), skill);
        }
    }
}

#[test]
fn a_skill_of_the_users_own_is_kept_and_the_others_are_installed() {
    let own = ".claude/skills/multi-review/SKILL.md";
    let folder = folder_with(&[(own, b"Mine")]);
    let run = init(&folder);
    assert_eq!((run.status, &*field(&run, own, "outcome")), (Some(0), "kept"));
    assert_eq!(text(folder.path().join(own)), "Mine");
    for name in ["loop-controller-run", "fix-github-issue", "implement-from-plan", "agent-team-run"] {
        assert_eq!(field(&run, &format!(".claude/skills/{name}/SKILL.md"), "outcome"), "created");
    }
}

#[test]
fn every_skill_forbids_a_merge_and_shows_no_command_for_one() {
    for (name, skill) in skills() {
        assert!(skill.contains("- Never merge, approve"), "{name}");
        for command in ["pr merge", "git merge", "gh api", "--approve", "--admin"] {
            assert!(!skill.contains(command), "{name}: {command}");
        }
    }
}

#[test]
fn it_works_at_the_root_of_the_checkout() {
    let folder = Checkout::new();
    folder.write("src/a.rs", "");
    gtp(["init"]).checkout(&folder).cwd(folder.path().join("src")).run();
    assert!(folder.path().join("GTP.md").exists() && !folder.path().join("src/GTP.md").exists());
}

#[test]
fn appending_keeps_the_bytes_and_the_line_ending() {
    for (old, gap, end) in [
        ("", "", "\n"),
        ("\u{feff}", "", "\n"),
        ("a", "\n\n", "\n"),
        ("a\n\n", "", "\n"),
        ("\u{feff}規則\r\n", "\r\n", "\r\n"),
        ("a\r\nb", "\r\n\r\n", "\r\n"),
        ("a\rb\r", "\r", "\r"),
    ] {
        let folder = folder_with(&[("AGENTS.md", old.as_bytes())]);
        for outcome in ["appended", "unchanged"] {
            assert_eq!(field(&init(&folder), "AGENTS.md", "outcome"), outcome, "{old:?}");
            assert_eq!(text(folder.path().join("AGENTS.md")), format!("{old}{gap}{}{end}", paragraph()));
        }
    }
}

#[test]
fn what_is_there_already_is_left_as_it_is() {
    for (path, old, outcome) in [
        ("GTP.md", format!("\u{feff}{}", protocol().replace('\n', "\r\n")), "unchanged"),
        ("GTP.md", protocol() + "Our rule\n", "kept"),
        (".claude/skills/gtp-task/SKILL.md", "Mine".into(), "kept"),
        ("AGENTS.md", paragraph().replace(", ", ",\r\n> "), "unchanged"),
        ("AGENTS.md", paragraph().replace("Never guess", "Do not guess"), "kept"),
    ] {
        let folder = folder_with(&[(path, old.as_bytes())]);
        let run = init(&folder);
        assert_eq!((run.status, &*field(&run, path, "outcome")), (Some(0), outcome), "{path}");
        assert_eq!(text(folder.path().join(path)), old);
    }
}

/// For each release, the path and text of each file that its `gtp init --skills` wrote.
fn releases() -> Vec<Vec<(String, String)>> {
    let entries = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let installed = |copy: PathBuf| {
        let path = match copy.file_name().unwrap().to_str().unwrap().strip_suffix(".md.txt").unwrap() {
            name @ ("GTP" | "AGENTS") => format!("{name}.md"),
            skill => format!(".claude/skills/{skill}/SKILL.md"),
        };
        (path, text(copy))
    };
    entries(acceptance("released")).map(|it| entries(it.join("gtp-init")).map(installed).collect()).collect()
}

fn update(folder: &TempDir) -> Run {
    gtp(["init", "--update", "--json"]).cwd(folder.path()).run()
}

/// When this fails after a text has changed, `RELEASED` lacks that release's version of it.
#[test]
fn every_released_text_is_current_or_is_updated() {
    let current = folder_with(&[]);
    init(&current);
    for (path, released) in releases().concat() {
        for end in ["\n", "\r\n"] {
            let saved = |text: &str| {
                let around = if path == "AGENTS.md" { "\n# 規則\n\n" } else { "" };
                format!("{around}{text}{around}").replace('\n', end)
            };
            let (old, new) = (saved(&released), saved(&text(current.path().join(&path))));
            let folder = folder_with(&[(&path, old.as_bytes())]);

            let said = gtp(["init", "--skills", "--lang", "en"]).cwd(folder.path()).run();
            assert_eq!(said.stdout.contains("`--update`"), old != new, "{path}: {said}");
            assert_eq!(text(folder.path().join(&path)), old);

            let (run, outcome) = (update(&folder), if old == new { "unchanged" } else { "updated" });
            assert_eq!((run.status, &*field(&run, &path, "outcome")), (Some(0), outcome), "{path}");
            assert_eq!(text(folder.path().join(&path)), new);
        }
    }
}

#[test]
fn an_update_names_a_released_text_that_was_edited_and_adds_no_skill() {
    for (path, released) in releases().concat() {
        let (start, last_word) = released.rsplit_once(' ').unwrap();
        let edited = format!("{start} our {last_word}");
        let folder = folder_with(&[(&path, edited.as_bytes())]);
        let run = update(&folder);
        assert_eq!((run.status, &*field(&run, &path, "outcome")), (Some(0), "kept"), "{path}");
        assert_eq!(text(folder.path().join(&path)), edited);
        assert!(!folder.path().join(".agents").exists());
    }
}

#[test]
fn another_encoding_is_named_and_left_whole() {
    // UTF-16 with and without its mark, Shift_JIS and Latin-1.
    for old in [&b"\xff\xfea\0\n\0"[..], b"a\0\n\0", b"\x8bK\x91\xa5\n", b"caf\xe9\n"] {
        let folder = folder_with(&[("AGENTS.md", old)]);
        let run = init(&folder);
        assert_eq!(run.status, Some(2));
        assert!(field(&run, "AGENTS.md", "message").ends_with("AGENTS.md is not UTF-8 text."), "{run}");
        assert_eq!(fs::read(folder.path().join("AGENTS.md")).unwrap(), old);
    }
}

#[test]
fn a_file_or_folder_in_the_way_fails_alone() {
    let run = init(folder_with(&[(".claude", b""), ("GTP.md/a", b"")]));
    let paths = ["GTP.md", ".claude/skills/gtp-task/SKILL.md", ".agents/skills/gtp-task/SKILL.md"];
    assert_eq!(paths.map(|path| field(&run, path, "outcome")), ["failed", "failed", "created"]);
}

#[cfg(unix)]
#[test]
fn a_link_between_the_two_files_stays_and_gets_one_paragraph() {
    for (link, target) in [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")] {
        let folder = folder_with(&[(target, b"Mine\n")]);
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
        assert_eq!(init(&folder).status, Some(0));
        assert!(folder.path().join(link).is_symlink());
        assert_eq!(text(folder.path().join(target)), format!("Mine\n\n{}\n", paragraph()));
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_is_broken_or_leads_outside_is_not_written_through() {
    let (folder, outside) = (folder_with(&[]), folder_with(&[("notes", b"Mine\n")]));
    for (link, target) in [("AGENTS.md", "notes"), (".claude", "."), ("GTP.md", "missing")] {
        std::os::unix::fs::symlink(outside.path().join(target), folder.path().join(link)).unwrap();
    }
    let run = init(&folder);
    for path in ["AGENTS.md", ".claude/skills/gtp-task/SKILL.md", "GTP.md"] {
        assert!(field(&run, path, "message").contains("symbolic link"), "{run}");
    }
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    assert_eq!(text(outside.path().join("notes")), "Mine\n");
}

#[test]
fn the_text_says_what_became_of_each_file() {
    let folder = folder_with(&[("GTP.md", b"Mine"), ("CLAUDE.md", b"\xff\xfe")]);
    let shown = in_both_languages(|| gtp(["init"]).cwd(folder.path()));
    insta::assert_snapshot!(shown.replace(folder.path().canonicalize().unwrap().to_str().unwrap(), "ROOT"));
}

#[test]
fn each_skill_has_the_front_matter_that_agents_require() {
    for (name, skill) in skills() {
        let (front, body) = skill.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap();
        let description = front.strip_prefix(&format!("name: {name}\ndescription: ")).unwrap();
        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9'));
        assert!(name.len() <= 64 && name.split('-').all(is_word), "{name}");
        assert!(description.chars().count() <= 1024 && body.lines().count() < 500, "{name}");
        let is_plain_yaml = description.starts_with(char::is_alphabetic)
            && !["\n", ": ", " #", "<", ">"].iter().any(|sign| description.contains(sign));
        assert!(is_plain_yaml, "{name}");
    }
}
