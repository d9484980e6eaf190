//! Steps that change a world as people do. They check no role and panic if they name something that is
//! not there. Their text is stored as it is given, so no quick action runs.

use jiff::SignedDuration;

use super::{Diff, Note, On, Protection, State, User, Via, World};

impl World {
    pub fn advance(&mut self, minutes: i64) {
        self.now += SignedDuration::from_mins(minutes);
    }

    /// Returns the user's id. Their token is `token-NAME`, with the `api` scope. Level 0 is no member.
    pub fn add_user(&mut self, name: &str, level: u8) -> u64 {
        let id = self.users.last().map_or(1, |user| user.id + 1);
        let (token, scopes) = (format!("token-{name}"), vec!["api".into()]);
        self.users.push(User {
            id,
            username: name.into(),
            level,
            hidden: false,
            bot: false,
            token,
            scopes,
            token_expires_at: None,
        });
        id
    }

    /// They keep their role, but `members` denies it to everyone, themselves included.
    pub fn hide_member(&mut self, user: &str) {
        self.user_mut(user).hidden = true;
    }

    /// Their token reports the one scope `granular`, and may do what an `api` token does.
    pub fn use_fine_grained_token(&mut self, user: &str) {
        self.set_scopes(user, &["granular"]);
    }

    pub fn set_scopes(&mut self, user: &str, scopes: &[&str]) {
        self.user_mut(user).scopes = owned(scopes);
    }

    /// Returns its iid. An empty description is stored as null.
    pub fn open_issue(&mut self, author: &str, title: &str, description: &str, labels: &[&str]) -> u64 {
        self.tick();
        let iid = self.new_issue(author, title);
        self.issue_mut(iid).description = (!description.is_empty()).then(|| description.into());
        self.relabel(author, On::Issue(iid), owned(labels));
        iid
    }

    /// Returns the note's id.
    pub fn post_note(&mut self, author: &str, issue: u64, body: &str) -> u64 {
        self.tick();
        self.new_note(author, On::Issue(issue), body).id
    }

    pub fn post_internal_note(&mut self, author: &str, issue: u64, body: &str) -> u64 {
        self.tick();
        let note = self.new_note(author, On::Issue(issue), body);
        note.internal = true;
        note.id
    }

    pub fn note_mut(&mut self, id: u64) -> &mut Note {
        let issues = self.issues.iter_mut().map(|issue| &mut issue.item);
        let items = issues.chain(self.mrs.iter_mut().map(|mr| &mut mr.item));
        items.flat_map(|item| &mut item.notes).find(|note| note.id == id).expect("a note with that id")
    }

    /// Replaces the issue's labels.
    pub fn set_labels(&mut self, by: &str, issue: u64, labels: &[&str]) {
        self.tick();
        self.relabel(by, On::Issue(issue), owned(labels));
    }

    pub fn set_assignee(&mut self, by: &str, issue: u64, assignee: Option<&str>) {
        self.tick();
        self.reassign(by, On::Issue(issue), assignee);
    }

    pub fn set_description(&mut self, by: &str, issue: u64, description: &str) {
        self.tick();
        self.issue_mut(issue).description = Some(description.into());
        self.system_note(by, On::Issue(issue), "changed the description");
    }

    /// An edit that also ticks a box. Whatever else it changes, GitLab notes only the box.
    pub fn set_description_ticking(&mut self, by: &str, issue: u64, description: &str, item: &str) {
        self.tick();
        self.issue_mut(issue).description = Some(description.into());
        self.system_note(by, On::Issue(issue), &format!("marked the checklist item **{item}** as completed"));
    }

    pub fn set_title(&mut self, by: &str, issue: u64, title: &str) {
        self.tick();
        self.retitle(by, On::Issue(issue), title);
    }

    pub fn edit_note(&mut self, id: u64, body: &str) {
        self.tick();
        let now = self.now;
        let note = self.note_mut(id);
        (note.body, note.updated_at) = (body.into(), now);
    }

    /// With the Reply button. GitLab then saves the first note again, as that of a thread.
    pub fn reply_to_note(&mut self, author: &str, issue: u64, note: u64, body: &str) -> u64 {
        let (id, now) = (self.post_note(author, issue, body), self.now);
        self.note_mut(note).updated_at = now;
        id
    }

    pub fn close_issue(&mut self, by: &str, issue: u64) {
        self.tick();
        self.set_state(by, On::Issue(issue), State::Closed);
    }

    pub fn block(&mut self, issue: u64, by: u64) {
        assert!(self.project.paid, "Free has no blocking links");
        self.issue_mut(issue).blocked_by.push(by);
    }

    pub fn reopen_issue(&mut self, by: &str, issue: u64) {
        self.tick();
        self.set_state(by, On::Issue(issue), State::Opened);
    }

    /// Moves it to another project, which closes it here.
    pub fn move_issue(&mut self, by: &str, issue: u64) {
        self.close_issue(by, issue);
        self.issue_mut(issue).moved_to_id = Some(self.next_id());
        self.system_note(by, On::Issue(issue), "moved to other/project#1");
    }

    /// Adds a commit with one new file, making the branch if need be, and returns the commit's sha.
    pub fn push(&mut self, branch: &str) -> String {
        self.tick();
        let sha = self.next_sha();
        if self.bare.is_some() {
            let (path, text) = (format!("src/{}.txt", &sha[..8]), format!("Work on {branch}\n"));
            return self.commit(branch, &[(&path, Some(&text))]);
        }
        let diffs = &mut self.branches.entry(branch.into()).or_default().diffs;
        let (path, diff) = (format!("src/{}.txt", &sha[..8]), format!("@@ -0,0 +1 @@\n+Work on {branch}\n"));
        diffs.push(Diff { path, diff, too_large: false });
        self.set_branch(branch, &sha);
        sha
    }

    /// Returns its iid. Neither branch has to exist.
    pub fn open_mr(
        &mut self,
        author: &str,
        source: &str,
        target: &str,
        title: &str,
        description: &str,
    ) -> u64 {
        self.tick();
        self.refresh();
        let iid = self.new_mr(author, source, target, title);
        self.compare(iid);
        self.mr_mut(iid).description = (!description.is_empty()).then(|| description.into());
        iid
    }

    pub fn set_mr_title(&mut self, by: &str, mr: u64, title: &str) {
        self.tick();
        self.retitle(by, On::Mr(mr), title);
    }

    /// Merges an open MR, Draft or not. Into the default branch, that closes the issues it says it closes.
    /// With a git repository this makes a merge commit, and panics on a conflict.
    pub fn merge_mr(&mut self, by: &str, mr: u64) {
        self.refresh();
        assert_eq!(self.mr(mr).state, State::Opened, "only an open MR can be merged");
        self.tick();
        self.merge(by, mr, Via::Person);
    }

    pub fn close_mr(&mut self, by: &str, mr: u64) {
        self.tick();
        self.set_state(by, On::Mr(mr), State::Closed);
    }

    pub fn reopen_mr(&mut self, by: &str, mr: u64) {
        self.tick();
        self.set_state(by, On::Mr(mr), State::Opened);
    }

    /// The MR merges when Draft is lifted, a thread is resolved or a pipeline passes, if no other of these
    /// still holds it back.
    pub fn arm_auto_merge(&mut self, by: &str, mr: u64) {
        self.mr_mut(mr).auto_merge_by = Some(by.into());
        self.system_note(by, On::Mr(mr), "enabled an automatic merge when all merge checks pass");
    }

    /// With a git repository, it holds until either branch moves.
    pub fn set_conflict(&mut self, mr: u64, conflict: bool) {
        self.refresh();
        self.mr_mut(mr).has_conflicts = conflict;
    }

    /// The project still names its default branch.
    pub fn empty_repository(&mut self) {
        if let Some(bare) = &self.bare {
            bare.branches().keys().for_each(|name| bare.set_branch(name, None));
        }
        self.branches.clear();
    }

    /// A push rule, which the API applies to new branches.
    pub fn require_branch_prefix(&mut self, prefix: &str) {
        self.project.branch_prefix = prefix.into();
    }

    pub fn add_template(&mut self, name: &str, content: &str) {
        self.templates.insert(name.into(), content.into());
    }

    /// Sets the lowest levels that may push and merge; 0 is no one.
    pub fn protect(&mut self, branch: &str, push_level: u8, merge_level: u8) {
        self.protected_branches.retain(|rule| rule.name != branch);
        self.protected_branches.push(Protection { name: branch.into(), push_level, merge_level });
    }

    /// From now on the old path redirects reads and refuses writes.
    pub fn rename(&mut self, path: &str) {
        let former = std::mem::replace(&mut self.project.path, path.into());
        self.project.former_paths.push(former);
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}
