//! A process and its children as one thing, and the signals that end it.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::thread;
use std::time::{Duration, Instant};

use gtp_core::run::End;
use process_wrap::std::{ChildWrapper, CommandWrap};
use signal_hook::consts::signal;

const POLL: Duration = Duration::from_millis(10);
/// From SIGTERM to SIGKILL.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(2);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on Ctrl-C, SIGTERM and SIGHUP end every launch in place of this process, which should then
/// stop: see [`is_interrupted`]. Under `nohup`, SIGHUP stays ignored.
pub fn watch_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Only a signal that cannot be caught is refused.
        let watch = |signal| drop(signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED)));
        #[cfg(unix)]
        if !is_hangup_ignored() {
            watch(signal::SIGHUP);
        }
        #[cfg(windows)]
        watch(signal::SIGBREAK);
        watch(signal::SIGINT);
        watch(signal::SIGTERM);
    });
}

/// A child inherits an ignored signal, and safe Rust has no other way to ask.
#[cfg(unix)]
fn is_hangup_ignored() -> bool {
    Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).env_clear().status().is_ok_and(|it| it.success())
}

/// Whether one of the signals has come since [`watch_signals`].
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// Runs a command with the environment and output that it has, and with no time limit. Its exit, or a
/// signal to this process, ends all its children. After such a signal there is no status.
pub fn run_attached(command: Command, input: Option<&str>) -> io::Result<Option<ExitStatus>> {
    Ok(Group::start(command, input)?.finish(Duration::MAX).ok())
}

/// A session on Unix, and a job object on Windows. Dropping it ends all that is in it.
pub(crate) struct Group(Box<dyn ChildWrapper>);

impl Group {
    pub(crate) fn start(mut command: Command, input: Option<&str>) -> io::Result<Self> {
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        let mut command = CommandWrap::from(command);
        // In a mere process group, a prompt on the terminal would stop the agent for good. Here it fails.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut group = Self(command.spawn()?);
        if let Some((mut pipe, input)) = group.0.stdin().take().zip(input.map(str::to_owned)) {
            // It need not read this, so nothing waits for the thread.
            thread::spawn(move || pipe.write_all(input.as_bytes()));
        }
        Ok(group)
    }

    /// Its stdout and its stderr.
    pub(crate) fn output(&mut self) -> [Box<dyn Read + Send>; 2] {
        fn boxed(pipe: Option<impl Read + Send + 'static>) -> Box<dyn Read + Send> {
            pipe.map_or_else(|| Box::new(io::empty()) as _, |pipe| Box::new(pipe) as _)
        }
        [boxed(self.0.stdout().take()), boxed(self.0.stderr().take())]
    }

    /// Its own exit, or what cut it short.
    pub(crate) fn finish(mut self, timeout: Duration) -> Result<ExitStatus, End> {
        let start = Instant::now();
        loop {
            match self.0.inner_mut().try_wait() {
                Ok(Some(status)) if status.success() => return Ok(status),
                // A service manager or a console signals the agent too, and that is not its failure.
                _ if is_interrupted() => return Err(End::Interrupted),
                Ok(Some(status)) => return Ok(status),
                Err(_) => return Err(End::Exited(None)),
                Ok(None) if start.elapsed() >= timeout => return Err(End::TimedOut),
                Ok(None) => thread::sleep(POLL),
            }
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // The agent CLIs put their commands in groups of their own, and end those on SIGTERM.
        #[cfg(unix)]
        if self.0.signal(signal::SIGTERM).is_ok() {
            let start = Instant::now();
            // SIGCONT wakes a stopped process, and fails once the group is empty.
            while start.elapsed() < GRACE && self.0.signal(signal::SIGCONT).is_ok() {
                thread::sleep(POLL);
                let _ = self.0.inner_mut().try_wait();
            }
        }
        if self.0.start_kill().is_ok() {
            let _ = self.0.inner_mut().wait();
        }
    }
}
