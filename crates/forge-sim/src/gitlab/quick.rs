//! Quick actions: finding them in a text, and running them with the writer's rights.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::{On, QuickAction, State, Via, World};

/// Those that `run_command` does not name are only taken out of the text and recorded.
const NAMES: &str = "approve assign assign_reviewer award cc clone close confidential copy_metadata \
    create_merge_request done draft due duplicate estimate label labels lock merge milestone move react ready \
    reassign rebase relabel relate remove_due_date remove_estimate remove_label remove_milestone reopen \
    request_review reviewer run_pipeline ship spend spent submit_review subscribe target_branch title todo \
    unapprove unassign unlabel unlock unsubscribe weight";

#[derive(PartialEq)]
pub(super) struct Command {
    pub(super) name: String,
    argument: String,
}

/// The text as GitLab stores it, and the commands that were in it.
pub(super) fn extract(text: &str) -> (String, Vec<Command>) {
    let text = text.replace('\r', "");
    if !text.starts_with('/') && !text.contains("\n/") {
        return (text.trim_end().into(), Vec::new());
    }
    let (mut paragraphs, mut spans, mut depth) = (Vec::new(), Vec::new(), 0);
    for (event, range) in Parser::new(&text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                paragraphs.extend((depth == 0 && tag == Tag::Paragraph).then_some(range));
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Code(_) => spans.push(range),
            _ => {}
        }
    }
    let (mut kept, mut commands, mut at) = (String::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let within = |ranges: &[Range<usize>]| ranges.iter().any(|range| range.contains(&at));
        match command(line).filter(|_| within(&paragraphs) && !within(&spans)) {
            Some(command) => commands.push(command),
            None => kept.push_str(line),
        }
        at += line.len();
    }
    (kept.trim_end().into(), commands)
}

fn command(line: &str) -> Option<Command> {
    let line = line.strip_prefix('/')?.trim_end();
    let (name, argument) = line.split_once(' ').unwrap_or((line, ""));
    let name = NAMES.split(' ').find(|known| known.eq_ignore_ascii_case(name))?;
    Some(Command { name: name.into(), argument: argument.trim().into() })
}

impl World {
    /// Stores a description, and runs the commands that the old one did not hold.
    pub(super) fn describe(&mut self, by: &str, on: On, text: &str) {
        let (text, mut commands) = extract(text);
        let (_, old) = extract(self.item(on).description.as_deref().unwrap_or_default());
        commands.retain(|command| !old.contains(command));
        if self.item(on).description.as_ref() != Some(&text) {
            self.touch(on).description = Some(text);
        }
        self.run_commands(by, on, &commands, None);
    }

    /// Whether any of them applied. `head` is the request's `merge_request_diff_head_sha`.
    pub(super) fn run_commands(
        &mut self,
        by: &str,
        on: On,
        commands: &[Command],
        head: Option<&str>,
    ) -> bool {
        let mut applied = false;
        for Command { name, argument } in commands {
            self.quick_actions.push(QuickAction {
                on,
                by: by.into(),
                name: name.clone(),
                argument: argument.clone(),
            });
            applied |= self.may_edit(by, on) && self.run_command(by, on, name, argument, head);
        }
        applied
    }

    fn run_command(&mut self, by: &str, on: On, name: &str, argument: &str, head: Option<&str>) -> bool {
        let (triage, state) = (self.may_triage(by, on), self.item(on).state);
        match (name, on) {
            ("close", _) if state == State::Opened => self.set_state(by, on, State::Closed),
            ("reopen", _) if state == State::Closed => self.set_state(by, on, State::Opened),
            ("title", _) if !argument.is_empty() => self.retitle(by, on, argument),
            ("label" | "labels" | "relabel" | "unlabel" | "remove_label", _) if triage => {
                let (named, mut labels) = (self.labels_named(argument), self.item(on).labels.clone());
                match name {
                    "unlabel" | "remove_label" => {
                        labels.retain(|label| !argument.is_empty() && !named.contains(label));
                    }
                    _ if named.is_empty() => return false,
                    "relabel" => labels = named,
                    _ => labels.extend(named),
                }
                self.relabel(by, on, labels);
            }
            ("assign" | "reassign", _) if triage => {
                let first = argument.split(' ').next().unwrap_or_default().trim_start_matches('@');
                let name = if ["", "me"].contains(&first) { by } else { first };
                if !self.may_read(name) {
                    return false;
                }
                self.reassign(by, on, Some(&self.user(name).username.clone()));
            }
            ("unassign", _) if triage => self.reassign(by, on, None),
            ("draft" | "ready", On::Mr(iid)) => {
                let prefix = if name == "draft" { "Draft: " } else { "" };
                self.retitle(by, on, &format!("{prefix}{}", self.mr(iid).ready_title()));
            }
            ("target_branch", On::Mr(iid)) if self.branches.contains_key(argument) => {
                self.mr_mut(iid).target_branch = argument.into();
            }
            ("ship", On::Mr(iid)) if self.may_merge(by, iid) => {
                self.arm_auto_merge(by, iid);
                self.try_auto_merge(by, iid);
            }
            ("merge", On::Mr(iid))
                if self.may_merge(by, iid)
                    && self.merge_status(self.mr(iid)) == "mergeable"
                    && self.mr(iid).sha.as_deref() == head =>
            {
                self.merge(by, iid, Via::QuickAction);
            }
            ("close" | "reopen" | "title" | "draft" | "ready" | "target_branch" | "ship" | "merge", _) => {
                return false;
            }
            _ => return triage,
        }
        true
    }

    /// The project's labels among `~name` and `~"two words"`. A quick action creates none.
    fn labels_named(&self, argument: &str) -> Vec<String> {
        let names = argument.split('~').map(|name| name.trim_matches([' ', ',', '"']));
        names.filter_map(|name| self.label(name)).map(|label| label.name.clone()).collect()
    }
}
