//! Cutting a pass short at each request and git call that follows its agent's end.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::sync::mpsc;

use forge_sim::{Fault, Handler, Server, When};
use tempfile::TempDir;

use crate::checkout::real_git;
use crate::{Invocation, Run, ScriptedAgent, check_all, eventually};

/// A task that one launch and one pass take to its end state.
pub trait Scene {
    fn server(&self) -> &Server<impl Handler>;
    /// It makes the file `$HERE/ended` as it ends.
    fn agent(&self) -> &ScriptedAgent;
    fn command(&self) -> Invocation;
    /// Lets the hold of a dead pass run out.
    fn lapse(&self);
    fn state(&self) -> String;
}

#[derive(Debug, Clone, Copy)]
enum Cut {
    /// This git call fails. With `has_effect`, only its answer is lost.
    GitFails {
        at: usize,
        has_effect: bool,
    },
    KillAtGit(usize),
    /// This request and all later ones are refused.
    TokenExpires(usize),
    KillAtRequest {
        at: usize,
        has_effect: bool,
    },
}

/// Checks that the next pass ends in the state of an uncut one, with no second launch. `is_chosen` is given a
/// request's method or git's subcommand.
pub fn check_cuts<S: Scene>(set: impl Fn() -> S + Sync, is_chosen: impl Fn(&str) -> bool) {
    let (sound, (sender, methods)) = (set(), mpsc::channel());
    let ended = sound.agent().folder().join("ended");
    let is_noted = move |it: &forge_sim::Request| ended.exists() && sender.send(it.method.clone()).is_ok();
    sound.server().before(When::matching(is_noted), |_| {});
    let run = pass(&sound, None);
    assert_eq!(run.status, Some(0), "{run}");
    let calls = fs::read_to_string(sound.agent().folder().join("calls")).unwrap();
    let mut cuts = Vec::new();
    for (at, name) in (1..).zip(calls.lines()).filter(|(_, name)| is_chosen(name)) {
        cuts.extend([Cut::GitFails { at, has_effect: false }, Cut::KillAtGit(at)]);
        cuts.extend((name == "push").then_some(Cut::GitFails { at, has_effect: true }));
    }
    for (at, method) in (1..).zip(methods.try_iter()).filter(|(_, method)| is_chosen(method)) {
        cuts.extend([Cut::TokenExpires(at), Cut::KillAtRequest { at, has_effect: false }]);
        cuts.extend((method != "GET").then_some(Cut::KillAtRequest { at, has_effect: true }));
    }
    let outcome = |scene: &S| format!("{}, {} launches", scene.state(), scene.agent().briefs().len());
    let expected = outcome(&sound);
    check_all(&cuts, |cut| {
        let scene = set();
        let first = pass(&scene, Some(*cut));
        scene.server().reset();
        scene.lapse();
        let (second, found) = (scene.command().run(), outcome(&scene));
        let is_kill = matches!(cut, Cut::KillAtGit(_) | Cut::KillAtRequest { .. });
        if found == expected && second.status == Some(0) && first.status.is_none() == is_kill {
            return Ok(());
        }
        Err(format!("{cut:?}, {:?}:\n{found}\n{expected}\n{}{}", first.status, first.stderr, second.stderr))
    });
}

/// A PR's text without what differs between two sound passes: the commit's id, the agent's time and their digest.
pub fn steady(text: Option<&str>, head: &str) -> String {
    let varies = |line: &str| ["gtp-pr:end", "Agent's time", "使用量"].iter().any(|it| line.contains(it));
    String::from_iter(text.unwrap_or_default().split_inclusive('\n').filter(|it| !varies(it)))
        .replace(head, "HEAD")
}

fn pass(scene: &impl Scene, cut: Option<Cut>) -> Run {
    let (bin, here) = (TempDir::new().unwrap(), scene.agent().folder());
    wrap_git(bin.path(), here, cut);
    let (ended, paused, seen) = (here.join("ended"), here.join("paused"), Cell::new(0));
    let reached = move || {
        seen.set(seen.get() + usize::from(ended.exists()));
        seen.get()
    };
    let ((ask, asked), (go_on, resumed)) = (mpsc::channel(), mpsc::channel::<()>());
    match cut {
        Some(Cut::TokenExpires(at)) => {
            scene.server().fault(When::matching(move |_| reached() >= at), Fault::status(401))
        }
        Some(Cut::KillAtRequest { at, has_effect }) => scene.server().fault(
            When::matching(move |_| reached() == at && ask.send(()).is_ok() && resumed.recv().is_err()),
            if has_effect { Fault::DropAfter } else { Fault::DropBefore },
        ),
        _ => {}
    }
    let mut running = scene.command().env("PATH", bin.path()).spawn();
    if let Some(Cut::KillAtGit(_) | Cut::KillAtRequest { .. }) = cut {
        eventually("the pass reaches the cut", || {
            paused.exists() || asked.try_recv().is_ok() || running.has_ended()
        });
        running.child.kill().unwrap();
        let _ = fs::remove_file(paused);
    }
    drop(go_on);
    running.wait()
}

/// It keeps its count in the agent's folder, where a confined git may write too.
fn wrap_git(bin: &Path, here: &Path, cut: Option<Cut>) {
    let (at, deed) = match cut {
        Some(Cut::GitFails { at, has_effect: true }) => (at, r#""$GIT" "$@""#),
        Some(Cut::GitFails { at, .. }) => (at, ":"),
        Some(Cut::KillAtGit(at)) => {
            (at, ": > $HERE/paused; while [ -e $HERE/paused ]; do /bin/sleep 0.02; done")
        }
        _ => (0, ":"),
    };
    let script = format!(
        r#"#!/bin/sh
        GIT='{}' HERE='{}' count=0
        if [ -e $HERE/ended ]; then
            echo "$1" >> $HERE/calls
            while read -r _; do count=$((count + 1)); done < $HERE/calls
            if [ $count = {at} ]; then {deed}; echo 'fatal: a fault' >&2; exit 128; fi
        fi
        exec "$GIT" "$@""#,
        real_git().display(),
        here.display()
    );
    crate::write_program(&bin.join("git"), &script);
}
