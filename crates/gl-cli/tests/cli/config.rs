//! Configuration: a home folder and a checkout to put files in, and what its tests share.

mod configure;
mod files;
mod project;
mod registry;
mod slips;
mod token;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::{Checkout, Gl, gl};

const USERS: &str = ".claude/connections.yaml";
const WORKSPACE: &str = ".github/connections.yaml";

struct Machine {
    home: TempDir,
    checkout: Checkout,
}

impl Machine {
    fn new() -> Self {
        Self { home: TempDir::new().unwrap(), checkout: Checkout::new() }
    }

    /// Runs in the checkout, in English, with no project named by the environment.
    fn gl(&self, args: &[&str]) -> Gl {
        gl(args).unset("GL_PROJECT_URL").env("GTP_LANG", "en").home(self.home.path()).checkout(&self.checkout)
    }

    /// Writes a file below the home folder.
    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, content)).unwrap();
        path
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.path().join(path)).unwrap()
    }

    fn set_origin(&self, url: &str) {
        self.checkout.git(&["remote", "set-url", "origin", url]);
    }

    /// Commits the workspace's `connections.yaml`.
    fn track(&self, text: &str) {
        self.checkout.write(WORKSPACE, text);
        self.checkout.commit();
    }

    /// Prints the project's web URL.
    fn web_url(&self) -> Gl {
        self.gl(&["project-info", "--get", "base_url"])
    }
}

/// A file with one entry of these fields.
fn entry(fields: &[(&str, &str)]) -> String {
    let lines = Vec::from_iter(fields.iter().map(|(key, value)| format!("{key}: {value}")));
    format!("gitlab:\n  - {}\n", lines.join("\n    "))
}

/// The text as editors save it.
fn as_saved(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    [text.into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

/// What a run that succeeds prints. Every secret in these tests has `s3cret` in it.
#[track_caller]
fn printed(gl: Gl) -> String {
    let run = gl.run();
    assert!(run.status == Some(0) && !run.to_string().contains("s3cret"), "{run}");
    run.stdout.trim_end().to_owned()
}

#[track_caller]
fn assert_refused(gl: Gl, reason: &str) {
    let run = gl.run();
    assert!(run.status == Some(1) && run.stdout.is_empty() && run.stderr.contains(reason), "{run}");
    assert!(!run.stderr.contains("s3cret"), "{run}");
}
