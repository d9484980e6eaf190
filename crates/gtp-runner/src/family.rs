//! The process groups that descend from an agent. The agent CLIs give each command a group of its own, and
//! not all of them end it when they are stopped, so a signal to the agent's group is not enough.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

pub(crate) struct Family {
    leader: i32,
    groups: BTreeSet<i32>,
}

struct Process {
    id: i32,
    parent: i32,
    group: i32,
}

impl Family {
    pub(crate) fn of(leader: u32) -> Self {
        let leader = leader.cast_signed();
        Self { leader, groups: BTreeSet::from([leader]) }
    }

    /// Adds the groups of children while their parents still show whose they are, and forgets those that have
    /// ended, whose numbers may be used again. Gives whether any is left.
    pub(crate) fn look(&mut self) -> bool {
        let Some(all) = from_proc().or_else(from_ps) else {
            return killpg(Pid::from_raw(self.leader), None).is_ok();
        };
        self.groups.retain(|group| all.iter().any(|it| it.group == *group));
        loop {
            let known = self.groups.len();
            let members =
                BTreeSet::from_iter(all.iter().filter(|it| self.groups.contains(&it.group)).map(|it| it.id));
            // 0 and 1 would mean this process's group, and every process.
            let children = all.iter().filter(|it| members.contains(&it.parent) && it.group > 1);
            self.groups.extend(children.map(|it| it.group));
            if self.groups.len() == known {
                return known > 0;
            }
        }
    }

    pub(crate) fn signal(&self, signal: Signal) {
        for group in &self.groups {
            let _ = killpg(Pid::from_raw(*group), signal);
        }
    }
}

/// A slim container has no `ps`.
fn from_proc() -> Option<Vec<Process>> {
    let read = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The program's name comes first, in brackets, and can hold anything.
        alive(id, String::from_utf8_lossy(&stat).rsplit_once(')')?.1)
    };
    let all = Vec::from_iter(fs::read_dir("/proc").ok()?.flatten().filter_map(read));
    (!all.is_empty()).then_some(all)
}

fn from_ps() -> Option<Vec<Process>> {
    let mut ps = Command::new("/bin/ps");
    let listed = ps.args(["-A", "-o", "pid=", "-o", "state=", "-o", "ppid=", "-o", "pgid="]).output().ok()?;
    let read = |line: &str| line.trim().split_once(' ').and_then(|(id, rest)| alive(id.parse().ok()?, rest));
    let all = Vec::from_iter(String::from_utf8_lossy(&listed.stdout).lines().filter_map(read));
    (!all.is_empty()).then_some(all)
}

/// `fields` starts with the state, the parent and the group.
fn alive(id: i32, fields: &str) -> Option<Process> {
    let mut fields = fields.split_whitespace();
    fields.next().filter(|state| !state.starts_with('Z'))?;
    Some(Process { id, parent: fields.next()?.parse().ok()?, group: fields.next()?.parse().ok()? })
}
