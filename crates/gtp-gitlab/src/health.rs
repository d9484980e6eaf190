//! Reading what a token may do in a project, and making the workflow's labels.

use std::collections::BTreeSet;

use gtp_core::idd::Role;
use gtp_core::idd::health::{Grant, Health, Label, Protection, missing_labels};
use gtp_http::{fan_out, join};
use serde_json::Value;

use crate::error::if_found;
use crate::{Action, Error, GitLab, Purpose, Subject, shapes};

impl GitLab {
    /// The token's owner by name, and its standing. Only the project and the owner must be readable.
    pub fn health(&self) -> Result<(String, Health), Error> {
        let (project, owner) = join(|| self.project(), || self.current_user());
        let (owner, project) = (owner?, project?);
        let (me, branch) = (shapes::user(&owner)?, &project.default_branch);
        let can_push = || self.get_branch(branch.as_ref()?).ok()??["can_push"].as_bool();
        let protections = || {
            self.all(&Subject::ProtectedBranches, "", |json| Ok(protection(json))).ok()?.into_iter().collect()
        };
        let scopes = || serde_json::from_value(self.get(&Subject::Token).ok()?.get("scopes")?.clone()).ok();
        // Whoever sees a private project has some role in it, even one that GitLab does not tell.
        let role = || self.role(me.id).ok().filter(|role| *role != Role::default() || !project.is_private);
        let ((can_push, protections), (scopes, (role, labels))) =
            join(|| join(can_push, protections), || join(scopes, || join(role, || self.label_names().ok())));
        let (user, is_admin, default_branch) = (me.id, owner["is_admin"] == true, branch.clone());
        Ok((
            me.username,
            Health { user, is_admin, scopes, role, labels, default_branch, protections, can_push },
        ))
    }

    /// Whether a push rule wants signed commits. Only a paid tier has such rules, and only a Maintainer can read them.
    pub fn wants_signatures(&self) -> Option<bool> {
        if !self.project().ok()?.is_paid {
            return Some(false);
        }
        let rules = if_found(self.get(&Subject::PushRules)).ok()?;
        Some(rules.is_some_and(|rules| rules["reject_unsigned_commits"] == true))
    }

    /// The labels of the workflow that neither the project nor a group above it has.
    pub fn missing_labels(&self) -> Result<Vec<Label>, Error> {
        let (project, names) = join(|| self.project(), || self.label_names());
        Ok(missing_labels(&project.and(names)?))
    }

    /// Makes labels. One that someone else has just made counts as made.
    pub fn create_labels(&self, labels: &[Label]) -> Result<(), Error> {
        let create = |label: &Label| match self.post_label(&label.name, label.color, "")? {
            Some(_) => Ok(()),
            None => Err(Error::Request {
                purpose: Purpose { action: Action::Create, subject: Subject::Labels },
                cause: gtp_http::Error::Status {
                    status: 400,
                    message: format!("{} was refused", label.name),
                },
            }),
        };
        fan_out(labels, create).into_iter().collect()
    }

    fn label_names(&self) -> Result<BTreeSet<String>, Error> {
        Ok(self.all(&Subject::Labels, "", |label| Ok(shapes::text(label, "name")))?.into_iter().collect())
    }
}

fn protection(json: &Value) -> Option<Protection> {
    let grants = |key: &str| Some(json[key].as_array()?.iter().filter_map(grant).collect());
    let (push, merge) = (grants("push_access_levels")?, grants("merge_access_levels")?);
    Some(Protection { pattern: json["name"].as_str()?.to_owned(), push, merge })
}

/// A grant to a user, a group or a deploy key carries an `access_level` too, which means nothing there.
fn grant(json: &Value) -> Option<Grant> {
    if let Some(user) = json["user_id"].as_u64() {
        return Some(Grant::User(user));
    }
    match shapes::role(json) {
        _ if !json["deploy_key_id"].is_null() => None,
        _ if !json["group_id"].is_null() || !json["member_role_id"].is_null() => Some(Grant::Others),
        Ok(Role(0)) => None,
        Ok(role) => Some(Grant::Role(role)),
        Err(_) => Some(Grant::Others),
    }
}
