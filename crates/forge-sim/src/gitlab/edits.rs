//! Changes to issues and MRs, with the events and system notes they leave, and who may make them.
//! The API, quick actions and story steps all go through these.

use super::{
    DEVELOPER, Issue, Item, Label, LabelEvent, MergeRequest, Note, On, PLANNER, State, StateEvent, World,
};

impl World {
    /// Whether they may set labels and assignees.
    pub(super) fn may_triage(&self, by: &str, on: On) -> bool {
        self.user(by).level >= if matches!(on, On::Mr(_)) { DEVELOPER } else { PLANNER }
    }

    /// Whether they may change the title, the description and the state.
    pub(super) fn may_edit(&self, by: &str, on: On) -> bool {
        let item = self.item(on);
        self.may_triage(by, on) || item.author == by || item.assignee.as_deref() == Some(by)
    }

    pub(super) fn may_read(&self, name: &str) -> bool {
        self.find_user(name).is_some_and(|user| self.project.public || user.level > 0)
    }

    fn new_item(&mut self, author: &str, title: &str, last_iid: Option<u64>) -> Item {
        Item {
            id: self.next_id(),
            iid: last_iid.unwrap_or(0) + 1,
            author: self.user(author).username.clone(),
            title: title.trim().into(),
            created_at: self.now,
            updated_at: self.now,
            ..Item::default()
        }
    }

    pub(super) fn new_issue(&mut self, author: &str, title: &str) -> u64 {
        let item = self.new_item(author, title, self.issues.last().map(|issue| issue.iid));
        let iid = item.iid;
        self.issues.push(Issue { item, issue_type: "issue".into(), ..Issue::default() });
        iid
    }

    pub(super) fn new_mr(&mut self, author: &str, source: &str, target: &str, title: &str) -> u64 {
        let item = self.new_item(author, title, self.mrs.last().map(|mr| mr.iid));
        let (iid, branch) = (item.iid, self.branches.get(source));
        self.mrs.push(MergeRequest {
            item,
            source_branch: source.into(),
            target_branch: target.into(),
            source_project_id: Some(self.project.id),
            sha: branch.map(|branch| branch.sha.clone()),
            diffs: branch.map(|branch| branch.diffs.clone()).unwrap_or_default(),
            ..MergeRequest::default()
        });
        iid
    }

    /// Stores the text as it is.
    pub(super) fn new_note(&mut self, author: &str, on: On, body: &str) -> &mut Note {
        let note = Note {
            id: self.next_id(),
            author: self.user(author).username.clone(),
            body: body.into(),
            created_at: self.now,
            updated_at: self.now,
            ..Note::default()
        };
        let notes = &mut self.touch(on).notes;
        notes.push(note);
        notes.last_mut().expect("the note just added")
    }

    pub(super) fn system_note(&mut self, by: &str, on: On, body: &str) {
        self.new_note(by, on, body).system = true;
    }

    /// Returns the label's id. A label that exists is left as it is.
    pub fn add_label(&mut self, name: &str, description: Option<&str>) -> u64 {
        if let Some(label) = self.label(name) {
            return label.id;
        }
        let (id, description) = (self.next_id(), description.map(Into::into));
        self.labels.push(Label { id, name: name.into(), color: "#6699cc".into(), description });
        id
    }

    /// Replaces the set, and creates the labels that the project lacks.
    pub(super) fn relabel(&mut self, by: &str, on: On, mut labels: Vec<String>) {
        labels.sort();
        labels.dedup();
        let old = self.item(on).labels.clone();
        let added = labels.iter().filter(|name| !old.contains(name)).map(|name| (name, true));
        let removed = old.iter().filter(|name| !labels.contains(name)).map(|name| (name, false));
        for (name, added) in added.chain(removed) {
            let label_id = self.add_label(name, None);
            let event = LabelEvent { id: self.next_id(), by: by.into(), at: self.now, label_id, added };
            self.touch(on).label_events.push(event);
        }
        if labels != old {
            self.touch(on).labels = labels;
        }
    }

    pub(super) fn reassign(&mut self, by: &str, on: On, assignee: Option<&str>) {
        let text = match (self.item(on).assignee.as_deref(), assignee) {
            (Some(old), Some(new)) if old != new => format!("assigned to @{new} and unassigned @{old}"),
            (None, Some(new)) => format!("assigned to @{new}"),
            (Some(old), None) => format!("unassigned @{old}"),
            _ => return,
        };
        self.touch(on).assignee = assignee.map(Into::into);
        self.system_note(by, on, &text);
    }

    pub(super) fn retitle(&mut self, by: &str, on: On, title: &str) {
        let (old, title) = (self.item(on).title.clone(), title.trim());
        if old == title {
            return;
        }
        let was_draft = matches!(on, On::Mr(iid) if self.mr(iid).is_draft());
        self.touch(on).title = title.into();
        self.system_note(by, on, &format!("changed title from **{old}** to **{title}**"));
        if was_draft && let On::Mr(iid) = on {
            self.try_auto_merge(by, iid);
        }
    }

    /// Nothing changes a merged MR's state.
    pub(super) fn set_state(&mut self, by: &str, on: On, state: State) {
        if [state, State::Merged].contains(&self.item(on).state) {
            return;
        }
        let name = if state == State::Opened { "reopened" } else { state.as_str() };
        let event = StateEvent { id: self.next_id(), by: by.into(), at: self.now, state: name };
        let (item, closed) = (self.touch(on), state == State::Closed);
        (item.state, item.closed_at, item.closed_by) =
            (state, closed.then_some(event.at), closed.then(|| by.into()));
        item.state_events.push(event);
        match on {
            On::Mr(iid) if closed => self.mr_mut(iid).auto_merge_by = None,
            On::Mr(iid) if state == State::Opened => self.follow_branch(iid),
            _ => {}
        }
    }
}
