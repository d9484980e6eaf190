//! What a token may do in a repository, found by reading alone.

use gtp_core::task::health::{Barrier, Health, Readable, Rule};
use gtp_core::task::{ReadFailure, RepoName};
use gtp_http::{encode, fan_out};
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::GitHub;
use crate::endpoints::{failure, repo_path};

impl GitHub {
    /// It fails only if the repository or the token's account cannot be read.
    pub fn health(&self, repo: &RepoName) -> Result<Health, ReadFailure> {
        let base = repo_path(repo);
        let repository = self.get::<Value>(&base).map_err(failure)?.body;
        let branch = encode(repository["default_branch"].as_str().unwrap_or_default()).to_string();
        let login = match self.has_token().then(|| self.login()).transpose() {
            Err(failure) if failure.is_refusal() => None,
            login => login?,
        };
        // An App is shown with none of these, whatever it may do.
        let may = |what: &str| login.as_ref().and(repository["permissions"][what].as_bool());
        let (may_push, is_admin) = (may("push"), may("admin"));
        let may_triage = may_push.map(|may_push| may_push || may("triage") == Some(true));

        let probes = [
            (Readable::Issues, "issues?per_page=1".to_owned()),
            (Readable::Pulls, "pulls?per_page=1".to_owned()),
            (Readable::Contents, format!("branches/{branch}")),
            (Readable::Checks, format!("commits/{branch}/check-runs?per_page=1")),
            (Readable::Statuses, format!("commits/{branch}/statuses?per_page=1")),
            (Readable::Actions, "actions/runs?per_page=1".to_owned()),
        ];
        let failures = fan_out(&probes, |(what, path)| {
            Some((*what, failure(self.get::<IgnoredAny>(&format!("{base}/{path}")).err()?)))
        });
        let unreadable = failures.into_iter().flatten().collect();
        let protection = self.protection(&format!("{base}/branches/{branch}"), is_admin);
        let of_rulesets = self.rulesets(&base, &branch);
        let unread = || vec![Rule::new(Barrier::Unknown, None)];
        let rules = [protection, of_rulesets].map(|rules| rules.unwrap_or_else(unread)).concat();
        Ok(Health { login, may_triage, may_push, unreadable, rules })
    }

    /// Whether a rule wants signed commits on this branch, or else on the default one. Nothing, if one that might
    /// cannot be read.
    pub fn wants_signatures(&self, repo: &RepoName, branch: Option<&str>) -> Option<bool> {
        let base = repo_path(repo);
        let default = || Some(self.get::<Value>(&base).ok()?.body["default_branch"].as_str()?.to_owned());
        let branch = encode(&branch.map(str::to_owned).or_else(default)?).to_string();
        let by_ruleset = match self.all::<Value, Value>(&format!("{base}/rules/branches/{branch}"), None) {
            Ok(rules) => Some(rules.iter().any(|rule| rule["type"] == "required_signatures")),
            // A private repository on the Free plan has no rules.
            Err(error) => failure(error).message.contains("Upgrade to GitHub").then_some(false),
        };
        let by_protection = self.classic(&format!("{base}/branches/{branch}"));
        let both = [by_ruleset, by_protection.map(|it| it["required_signatures"]["enabled"] == true)];
        if both.contains(&Some(true)) { Some(true) } else { both[0].and(both[1]) }
    }

    /// The classic protection, which is null if there is none. Anyone may learn that, but only an administrator what it says.
    fn classic(&self, branch: &str) -> Option<Value> {
        let read = |path: &str| self.get::<Value>(path).ok().map(|reply| reply.body);
        let branch_page = read(branch)?;
        if branch_page["protected"] == false || branch_page["protection"]["enabled"] == false {
            return Some(Value::Null);
        }
        read(&format!("{branch}/protection"))
    }

    fn protection(&self, branch: &str, is_admin: Option<bool>) -> Option<Vec<Rule>> {
        let protection = self.classic(branch)?;
        let can_bypass = is_admin.map(|is_admin| is_admin && protection["enforce_admins"]["enabled"] != true);
        let reviews = &protection["required_pull_request_reviews"];
        let has_exceptions = reviews["bypass_pull_request_allowances"]
            .as_object()
            .is_some_and(|lists| lists.values().any(|list| list.as_array().is_some_and(|it| !it.is_empty())));
        let rule = Rule::new(Barrier::Approval, can_bypass.filter(|can| *can || !has_exceptions));
        Some(Vec::from_iter(needs_approval(reviews).then_some(rule)))
    }

    fn rulesets(&self, base: &str, branch: &str) -> Option<Vec<Rule>> {
        let rules = self.all::<Value, Value>(&format!("{base}/rules/branches/{branch}"), None).ok()?;
        let of_rule = |rule: &Value| {
            let barrier = match rule["type"].as_str()? {
                "update" => Barrier::Restricted,
                "pull_request" if needs_approval(&rule["parameters"]) => Barrier::Approval,
                _ => return None,
            };
            let ruleset = rule["ruleset_id"].as_u64().map(|id| format!("{base}/rulesets/{id}"));
            let ruleset = ruleset.and_then(|path| self.get::<Value>(&path).ok());
            let can_bypass =
                ruleset.and_then(|it| Some(it.body["current_user_can_bypass"].as_str()? != "never"));
            Some(Rule::new(barrier, can_bypass))
        };
        Some(rules.iter().filter_map(of_rule).collect())
    }
}

fn needs_approval(reviews: &Value) -> bool {
    reviews["required_approving_review_count"].as_u64().is_some_and(|count| count > 0)
}
