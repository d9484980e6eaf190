//! Roles, rulesets and branch protection.

use serde_json::{Value, json};

use super::{Routes, ok};
use crate::github::refusals::{Reply, error, not_found, requires_authentication};

const ROLES: [&str; 5] = ["read", "triage", "write", "maintain", "admin"];

impl Routes<'_> {
    fn role(&self, login: &str) -> &str {
        let otherwise = if self.world.repo.private { "none" } else { "read" };
        self.world.access.roles.get(login).map_or(otherwise, String::as_str)
    }

    fn viewer_is(&self, least: &str) -> bool {
        let rank = |role: &str| ROLES.iter().position(|it| *it == role);
        self.viewer.is_some_and(|login| rank(self.role(login)) >= rank(least))
    }

    /// An App is shown with no permission, whatever it may do.
    pub(super) fn repository(&self) -> Reply {
        let mut body = self.bodies.repository();
        if self.viewer.is_some() {
            let keys = ["pull", "triage", "push", "maintain", "admin"];
            let may =
                keys.into_iter().zip(ROLES).map(|(key, role)| (key, !self.is_app && self.viewer_is(role)));
            body["permissions"] = Value::from_iter(may);
        }
        ok(body)
    }

    pub(super) fn permission(&self, login: &str) -> Reply {
        self.viewer.ok_or_else(requires_authentication)?;
        if !self.is_app && !self.viewer_is("write") {
            return Err(error(403, "Must have push access to view collaborator permission."));
        }
        let role = self.role(login);
        let permission = match role {
            "maintain" => "write",
            "triage" => "read",
            role => role,
        };
        ok(json!({"permission": permission, "role_name": role, "user": null}))
    }

    pub(super) fn rules(&self) -> Reply {
        let rules = Vec::from_iter(self.world.access.rulesets.iter().zip(1..).map(|(ruleset, id)| {
            let mut rule = ruleset.rule.clone();
            rule["ruleset_id"] = json!(id);
            rule
        }));
        Ok(self.pager.numbered(&rules, |page| page.iter().cloned().collect()))
    }

    pub(super) fn ruleset(&self, id: &str) -> Reply {
        let mut rulesets = self.world.access.rulesets.iter().zip(1..);
        let (ruleset, id) = rulesets.find(|(_, own)| id.parse() == Ok(*own)).ok_or_else(not_found)?;
        let is_exempt = ruleset.bypass.iter().any(|login| Some(&**login) == self.viewer);
        ok(json!({
            "id": id, "name": "default branch", "source": self.world.repo.full_name, "enforcement": "active",
            "current_user_can_bypass": if is_exempt { "pull_requests_only" } else { "never" },
        }))
    }

    pub(super) fn protection(&self) -> Reply {
        ok(self.world.access.protection.clone().filter(|_| self.viewer_is("admin")).ok_or_else(not_found)?)
    }
}
