//! A scripted agent, which keeps what each of its launches was given.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

/// `mkdir` is atomic, so launches that begin together still get a number each.
const PRELUDE: &str = r#"#!/bin/sh
set -e
PATH=$PATH:/usr/bin:/bin HERE=${0%/*}
LAUNCH=1; until [ ! -d "$HERE/$LAUNCH" ] && mkdir "$HERE/$LAUNCH" 2>/dev/null; do LAUNCH=$((LAUNCH + 1)); done
BRIEF=$HERE/$LAUNCH/brief.json
env > "$HERE/$LAUNCH/env"
cat > "$BRIEF.part"; mv "$BRIEF.part" "$BRIEF"
field() { sed -n "s|.*\"$1\":\"$2\".*|\1|p" "$BRIEF"; }
JOB=$(field job '\([a-z]*\)') N=$(field url '[^"]*/\([0-9]*\)') RESULT=$(field result_file '\([^"]*\)')
has() { grep -q "\"kind\":\"$1\"" "$BRIEF"; }
pause() { : > "$HERE/paused"; while [ -e "$HERE/paused" ]; do sleep 0.02; done; }
result() { printf '%s' "$1" > "$RESULT"; exit 0; }
say() { result "{\"outcome\":\"$1\",\"text\":\"$2\"}"; }
"#;

/// A shell script for `--runner`. It can use `$JOB`, the issue's number `$N`, `$LAUNCH` (1 for the first),
/// `$BRIEF`, `$RESULT`, its own folder `$HERE`, `has KIND` for feedback, `pause`, and `say OUTCOME TEXT` or
/// `result JSON`, which end it.
pub struct ScriptedAgent(TempDir);

impl ScriptedAgent {
    pub fn new(script: &str) -> Self {
        let agent = Self(TempDir::new().unwrap());
        crate::write_program(&agent.path(), &format!("{PRELUDE}{script}\n"));
        agent
    }

    pub fn path(&self) -> PathBuf {
        self.folder().join("agent")
    }

    /// What follows `--runner`: its path, and leave to write to its own folder.
    pub fn arguments(&self) -> [PathBuf; 3] {
        [self.path(), "--write".into(), self.folder().into()]
    }

    /// `$HERE`
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// Waits until a launch has reached `pause`, and lets it go on after `meanwhile`.
    pub fn at_pause<T>(&self, meanwhile: impl FnOnce() -> T) -> T {
        let paused = self.folder().join("paused");
        crate::eventually("the agent pauses", || paused.exists());
        let outcome = meanwhile();
        fs::remove_file(paused).unwrap();
        outcome
    }

    /// The brief of each launch so far, in order.
    pub fn briefs(&self) -> Vec<Value> {
        self.each("brief.json").iter().map(|json| serde_json::from_str(json).unwrap()).collect()
    }

    /// The output of `env` in each launch so far.
    pub fn environments(&self) -> Vec<String> {
        self.each("env")
    }

    fn each(&self, file: &str) -> Vec<String> {
        let launches =
            (1..).map(|launch| self.folder().join(launch.to_string())).take_while(|it| it.exists());
        launches.filter_map(|launch| fs::read_to_string(launch.join(file)).ok()).collect()
    }
}
