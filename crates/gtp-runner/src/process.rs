//! A process and its children as one thing, and the signals that end it.

use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::thread;
use std::time::{Duration, Instant};

use gtp_core::run::End;
#[cfg(unix)]
use nix::sys::signal::Signal;
use process_wrap::std::{ChildWrapper, CommandWrap};
use signal_hook::consts::signal;

#[cfg(unix)]
use crate::family::Family;

const POLL: Duration = Duration::from_millis(10);
/// Between two looks for children that have left the group.
#[cfg(unix)]
const CHILD_SCAN_INTERVAL: Duration = Duration::from_millis(500);
/// From SIGTERM to SIGKILL.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(2);

/// The signal that came, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on Ctrl-C, SIGTERM and SIGHUP end every launch in place of this process, which should then
/// stop: see [`is_interrupted`]. Under `nohup`, SIGHUP stays ignored.
pub fn watch_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Only a signal that cannot be caught is refused.
        let watch =
            |signal| drop(signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize));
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
    SIGNAL.load(Ordering::SeqCst) != 0
}

/// Ends this process as the signal would have, if one has come, so that a shell script stops too.
pub fn end_if_interrupted() {
    if is_interrupted() {
        let _ = signal_hook::low_level::emulate_default_handler(SIGNAL.load(Ordering::SeqCst) as i32);
    }
}

/// Runs a command with the environment and output that it has, and with no time limit. Its exit, or a
/// signal to this process, ends all its children. After such a signal there is no status.
pub fn run_attached(command: Command, input: Option<&str>) -> io::Result<Option<ExitStatus>> {
    if is_interrupted() {
        return Ok(None);
    }
    Ok(Group::start(command, input)?.finish(Duration::MAX).ok())
}

/// A session on Unix, and a job object on Windows. Dropping it ends all that is in it.
pub(crate) struct Group {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    family: Family,
}

impl Group {
    pub(crate) fn start(mut command: Command, input: Option<&str>) -> io::Result<Self> {
        command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
        let mut command = CommandWrap::from(command);
        // In a mere process group, a prompt on the terminal would stop the agent for good. Here it fails.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let child = command.spawn()?;
        let mut group = Self {
            #[cfg(unix)]
            family: Family::of(child.id()),
            child,
        };
        if let Some((mut pipe, input)) = group.child.stdin().take().zip(input.map(str::to_owned)) {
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
        [boxed(self.child.stdout().take()), boxed(self.child.stderr().take())]
    }

    /// Its own exit, or what cut it short.
    pub(crate) fn finish(mut self, timeout: Duration) -> Result<ExitStatus, End> {
        let start = Instant::now();
        #[cfg(unix)]
        let mut looked = start;
        loop {
            #[cfg(unix)]
            if looked.elapsed() >= CHILD_SCAN_INTERVAL {
                self.family.look();
                looked = Instant::now();
            }
            match self.child.inner_mut().try_wait() {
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
        #[cfg(unix)]
        if self.family.look() {
            self.family.signal(Signal::SIGTERM);
            let start = Instant::now();
            while self.family.look() && start.elapsed() < GRACE {
                thread::sleep(2 * POLL);
                let _ = self.child.inner_mut().try_wait();
            }
            self.family.signal(Signal::SIGKILL);
        }
        let _ = self.child.start_kill();
        let _ = self.child.inner_mut().wait();
    }
}
