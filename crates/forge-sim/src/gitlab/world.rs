//! The project, its people and its records. People are named by username throughout.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::{Diff, Issue, Item, MergeRequest, On, Pipeline};
use crate::bare::Bare;

pub const GUEST: u8 = 10;
pub const PLANNER: u8 = 15;
pub const REPORTER: u8 = 20;
pub const DEVELOPER: u8 = 30;
pub const MAINTAINER: u8 = 40;
pub const OWNER: u8 = 50;

/// 2026-08-01T09:00:00Z.
const BEGINNING: Timestamp = Timestamp::constant(1_785_574_800, 0);

#[derive(Clone, Debug, Default)]
pub struct World {
    pub project: Project,
    pub quirks: Quirks,
    pub now: Timestamp,
    pub users: Vec<User>,
    pub labels: Vec<Label>,
    /// In order of iid.
    pub issues: Vec<Issue>,
    /// In order of iid.
    pub mrs: Vec<MergeRequest>,
    pub branches: BTreeMap<String, Branch>,
    pub protected_branches: Vec<Protection>,
    /// Issue templates, by name without `.md`.
    pub templates: BTreeMap<String, String>,
    /// Every merge, oldest first.
    pub merges: Vec<Merge>,
    /// Every quick action that was taken out of a text, whether or not it changed anything.
    pub quick_actions: Vec<QuickAction>,
    /// See [`World::play_ci`].
    pub(super) ci: Option<String>,
    /// See [`World::delay_ci`].
    pub(super) ci_minutes: i64,
    /// When CI first saw each head.
    pub(super) ci_seen: BTreeMap<String, Timestamp>,
    /// The pipelines of no MR, each with its branch: those of targets, and children.
    pub other_pipelines: Vec<(String, Pipeline)>,
    pub(super) bare: Option<Bare>,
    last_id: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub id: u64,
    pub path: String,
    pub former_paths: Vec<String>,
    pub default_branch: String,
    /// `None` is the project's web URL with `.git`.
    pub http_url_to_repo: Option<String>,
    /// `None` is `.gitlab-ci.yml`.
    pub ci_config_path: Option<String>,
    /// A private project is a 404 to anyone who is no member.
    pub public: bool,
    /// Whether a merge into the default branch closes the issues it names.
    pub autoclose: bool,
    /// "Pipelines must succeed".
    pub requires_pipeline: bool,
    /// Premium or Ultimate, which have blocking links and push rules.
    pub paid: bool,
    /// A push rule.
    pub rejects_unsigned: bool,
    /// A push rule: the name of a new branch must start with this.
    pub branch_prefix: String,
}

/// Ways in which real servers differ. All are off at first.
#[derive(Clone, Debug, Default)]
pub struct Quirks {
    /// An issue's `web_url` is under `/-/work_items/`.
    pub work_item_urls: bool,
    /// `Link` headers name this loopback port, not the server's.
    pub link_port: Option<u16>,
    /// No `x-total`, `x-total-pages` or `rel="last"`, as above 10,000 rows.
    pub no_totals: bool,
    /// Internal notes are removed after paging for every role, not only for those below Reporter.
    pub hide_internal_notes: bool,
    /// The install's prefix, such as `/gitlab`.
    pub sub_path: String,
    /// `/diffs` answers 500 to a `per_page` above 30, as before 18.0.
    pub small_diff_pages: bool,
    /// An open MR with no changes reports `has_conflicts`.
    pub empty_mrs_conflict: bool,
    /// A Guest may set labels and an assignee while creating an issue, as on current servers.
    pub guests_label_new_issues: bool,
    /// A hidden member gets null for both `permissions`, as a role through an invited group can.
    pub hide_shared_access: bool,
}

#[derive(Clone, Debug)]
pub struct User {
    pub id: u64,
    pub username: String,
    /// The access level; 0 is no member.
    pub level: u8,
    /// The role comes through a private invited group, so `members` leaves them out.
    pub hidden: bool,
    /// A service account may have any name.
    pub bot: bool,
    pub token: String,
    pub scopes: Vec<String>,
    /// The token's last day, as `YYYY-MM-DD`. It is only reported.
    pub token_expires_at: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub id: u64,
    pub name: String,
    pub color: String,
    pub description: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Branch {
    pub sha: String,
    pub committed_at: Timestamp,
    /// What an MR from this branch shows.
    pub diffs: Vec<Diff>,
}

#[derive(Clone, Debug)]
pub struct Protection {
    /// A branch's name, or a prefix and `*`.
    pub name: String,
    /// The lowest level that may push; 0 is no one.
    pub push_level: u8,
    /// The lowest level that may merge; 0 is no one.
    pub merge_level: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Merge {
    pub mr: u64,
    /// Whose act caused it. For an auto-merge, that is who cleared the last check.
    pub by: String,
    pub via: Via,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    /// [`World::merge_mr`].
    Person,
    Api,
    QuickAction,
    AutoMerge,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QuickAction {
    pub on: On,
    pub by: String,
    /// In lower case, without the slash.
    pub name: String,
    pub argument: String,
}

impl World {
    /// A private project with id 42 and a `main` branch that only Maintainers may push or merge to.
    /// Its people are `alice` (Maintainer), `bob` and `carol` (Developers), `rita` (Reporter), `guest`
    /// and `stranger` (no member).
    pub fn new(path: &str) -> Self {
        let project = Project {
            id: 42,
            path: path.into(),
            default_branch: "main".into(),
            autoclose: true,
            ..Project::default()
        };
        let mut world = Self { project, now: BEGINNING, last_id: 1000, ..Self::default() };
        let levels = [MAINTAINER, DEVELOPER, DEVELOPER, REPORTER, GUEST, 0];
        for (name, level) in ["alice", "bob", "carol", "rita", "guest", "stranger"].into_iter().zip(levels) {
            world.add_user(name, level);
        }
        world.set_branch("main", &"b".repeat(40));
        world.protect("main", MAINTAINER, MAINTAINER);
        world
    }

    pub fn user(&self, name: &str) -> &User {
        self.find_user(name).expect("a user with that name")
    }

    pub fn user_mut(&mut self, name: &str) -> &mut User {
        self.users.iter_mut().find(|user| user.username == name).expect("a user with that name")
    }

    pub fn issue(&self, iid: u64) -> &Issue {
        &self.issues[self.position(On::Issue(iid)).expect("an issue with that iid")]
    }

    pub fn issue_mut(&mut self, iid: u64) -> &mut Issue {
        let at = self.position(On::Issue(iid)).expect("an issue with that iid");
        &mut self.issues[at]
    }

    pub fn mr(&self, iid: u64) -> &MergeRequest {
        &self.mrs[self.position(On::Mr(iid)).expect("an MR with that iid")]
    }

    pub fn mr_mut(&mut self, iid: u64) -> &mut MergeRequest {
        let at = self.position(On::Mr(iid)).expect("an MR with that iid");
        &mut self.mrs[at]
    }

    pub fn label(&self, name: &str) -> Option<&Label> {
        self.labels.iter().find(|label| label.name == name)
    }

    pub(super) fn find_user(&self, name: &str) -> Option<&User> {
        self.users.iter().find(|user| user.username.eq_ignore_ascii_case(name))
    }

    pub(super) fn position(&self, on: On) -> Option<usize> {
        match on {
            On::Issue(iid) => self.issues.binary_search_by_key(&iid, |issue| issue.iid).ok(),
            On::Mr(iid) => self.mrs.binary_search_by_key(&iid, |mr| mr.iid).ok(),
        }
    }

    pub(super) fn item(&self, on: On) -> &Item {
        match on {
            On::Issue(iid) => self.issue(iid),
            On::Mr(iid) => self.mr(iid),
        }
    }

    /// The item, with its `updated_at` set to now.
    pub(super) fn touch(&mut self, on: On) -> &mut Item {
        let now = self.now;
        let item: &mut Item = match on {
            On::Issue(iid) => self.issue_mut(iid),
            On::Mr(iid) => self.mr_mut(iid),
        };
        item.updated_at = now;
        item
    }

    pub(super) fn protection(&self, branch: &str) -> Option<&Protection> {
        self.protected_branches.iter().find(|rule| {
            rule.name.strip_suffix('*').map_or(rule.name == branch, |prefix| branch.starts_with(prefix))
        })
    }

    pub(super) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Forty hex digits that differ from the first digit on, so that short forms differ too.
    pub(super) fn next_sha(&mut self) -> String {
        let mixed = self.next_id().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        format!("{mixed:016x}").repeat(3)[..40].into()
    }

    pub(super) fn tick(&mut self) {
        self.now += SignedDuration::from_millis(3);
    }
}
