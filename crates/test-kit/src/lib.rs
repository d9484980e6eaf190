//! What the tests of `gtp` and `gl` share: running a binary in an emptied environment.

#[cfg(unix)]
mod agent;
mod checkout;
#[cfg(unix)]
mod cuts;
mod invocation;
mod links;
mod manual;
mod network;
mod reference;
mod run;
mod setups;
mod signing;
#[cfg(unix)]
pub mod turns;
#[cfg(unix)]
mod tutorial;

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

#[cfg(unix)]
pub use agent::ScriptedAgent;
pub use checkout::{Checkout, sh};
#[cfg(unix)]
pub use cuts::{Scene, check_cuts, steady};
pub use invocation::{Invocation, Program};
pub use links::check_links;
pub use manual::{check_command_lines, root};
pub use network::{check_certificates, check_proxies};
pub use reference::check_reference;
pub use run::{Run, Running};
pub use setups::in_refused_checkouts;
pub use signing::signing_key;
#[cfg(unix)]
pub use tutorial::Tutorial;

/// Two runs, joined for a snapshot.
pub fn in_both_languages(command: impl Fn() -> Invocation) -> String {
    ["en", "ja"].map(|lang| command().env("GTP_LANG", lang).run().to_string()).join("\n\n")
}

/// Writes an executable file. A child does it, since a file that this process had open for writing could live on
/// in another thread's fork, and then fail to start as "Text file busy".
pub fn write_program(file: &Path, text: &str) {
    let script = r#"mkdir -p "${1%/*}" && printf %s "$2" > "$1" && chmod 755 "$1""#;
    assert!(Command::new("sh").args(["-c", script, "sh"]).arg(file).arg(text).status().unwrap().success());
}

/// Waits for something that another process brings about. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if has_happened() {
            return;
        }
        thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("waited in vain until {what}");
}

/// Checks every item and reports all the failures together. There are far more threads than cores,
/// since a run spends most of its time asleep between retries.
pub fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!items.is_empty(), "nothing to check");
    let (next, failures) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let failure = check(item).err();
                    failures.lock().unwrap().extend(failure);
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(
        failures.is_empty(),
        "{} of {} failed:\n\n{}",
        failures.len(),
        items.len(),
        failures.join("\n\n")
    );
}

/// Fails if a generated file is out of date. With `UPDATE_DOCS=1` it writes the file instead.
#[track_caller]
pub fn assert_generated(file: &std::path::Path, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(file, text).unwrap();
    }
    let is_current = std::fs::read_to_string(file).is_ok_and(|stored| stored == text);
    assert!(is_current, "{} is out of date: run the tests with UPDATE_DOCS=1", file.display());
}
