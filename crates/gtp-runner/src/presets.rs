//! The command lines of the four agent CLIs. Each reads its prompt on stdin.

use std::collections::BTreeSet;

use serde_json::json;

const READ: [&str; 4] = ["git status", "git diff", "git log", "git show"];
/// Copilot and Gemini have no tool that removes or moves a file, and these cannot leave the clone.
const EDIT: [&str; 2] = ["git rm", "git mv"];
const DENIED: [&str; 3] = ["gh", "glab", "git push"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preset {
    Claude,
    Codex,
    Copilot,
    Gemini,
}

impl Preset {
    /// `--policy` would take the place of the user's own rules.
    pub(crate) const POLICY_FLAG: &str = "--admin-policy";

    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "claude" => Some(Self::Claude),
            "codex" => Some(Self::Codex),
            "copilot" => Some(Self::Copilot),
            "gemini" => Some(Self::Gemini),
            _ => None,
        }
    }

    /// Whether the word switches off its checks, in a spelling that is this CLI's alone.
    pub(crate) fn forbids(self, word: &str) -> bool {
        self == Self::Gemini && matches!(word.rsplit('=').next(), Some("-y" | "yolo"))
    }

    /// Its keys and settings. A cloud account's credentials reach further than a model, so they need `--env`.
    pub(crate) fn variables(self) -> &'static str {
        match self {
            Self::Claude => "ANTHROPIC_* CLAUDE_CODE_* CLAUDE_CONFIG_DIR",
            Self::Codex => "OPENAI_* CODEX_API_KEY CODEX_HOME CODEX_CA_CERTIFICATE",
            Self::Copilot => {
                "COPILOT_GITHUB_TOKEN COPILOT_HOME COPILOT_MODEL COPILOT_OFFLINE COPILOT_PROVIDER_*"
            }
            Self::Gemini => {
                "GEMINI_API_KEY GEMINI_CLI_HOME GEMINI_MODEL GOOGLE_API_KEY GOOGLE_CLOUD_LOCATION \
                 GOOGLE_CLOUD_PROJECT GOOGLE_GEMINI_BASE_URL GOOGLE_GENAI_* GOOGLE_VERTEX_BASE_URL"
            }
        }
    }

    /// The text of the file that [`Self::POLICY_FLAG`] names, for the one CLI whose rules are not flags.
    pub(crate) fn policy(self, may_edit: bool, allow: &[String]) -> Option<String> {
        let rule = |what: String, decision: &str, priority: u16| {
            format!("[[rule]]\n{what}\ndecision = \"{decision}\"\npriority = {priority}\n")
        };
        // A JSON list of strings is a TOML one too.
        let shell = |key: &str, value| format!("toolName = \"run_shell_command\"\n{key} = {value}");
        let mut tools = vec!["activate_skill", "web_fetch"];
        tools.extend(["write_file", "replace"].iter().filter(|_| !may_edit));
        (self == Self::Gemini).then(|| {
            [
                rule(shell("commandPrefix", json!(allowed(may_edit, allow))), "allow", 900),
                rule(shell("commandPrefix", json!(DENIED)), "deny", 999),
                rule(shell("commandRegex", json!("git .*--output")), "deny", 999),
                rule(format!("toolName = {}", json!(tools)), "deny", 999),
            ]
            .join("\n")
        })
    }

    pub(crate) fn arguments(self, may_edit: bool, allow: &[String]) -> Vec<String> {
        let allowed = allowed(may_edit, allow);
        let mut arguments = Vec::new();
        let mut push = |more: &[&str]| arguments.extend(more.iter().map(|word| (*word).to_owned()));
        match self {
            Self::Claude => {
                let mode = if may_edit { "acceptEdits" } else { "dontAsk" };
                push(&["-p", "--permission-mode", mode, "--disable-slash-commands", "--allowedTools"]);
                allowed.iter().for_each(|command| push(&[&format!("Bash({command} *)")]));
                // `git diff --output` writes a file.
                push(&["--disallowedTools", "Bash(git *--output*)"]);
                DENIED.iter().for_each(|command| push(&[&format!("Bash({command} *)")]));
                if !may_edit {
                    // The branch under review must not give its reviewer hooks or permissions.
                    push(&["Edit", "Write", "NotebookEdit", "--setting-sources", "user"]);
                }
            }
            // It has no rules for commands. Its sandbox has no network, and `.git` is read-only there.
            Self::Codex => {
                push(&["exec", "--sandbox", if may_edit { "workspace-write" } else { "read-only" }]);
            }
            Self::Copilot => {
                push(&["-s", "--no-ask-user", "--disable-builtin-mcps", "--excluded-tools", "skill"]);
                push(&["--secret-env-vars", "COPILOT_GITHUB_TOKEN"]);
                push(&[if may_edit { "--allow-tool" } else { "--deny-tool" }, "write", "--allow-tool"]);
                // It knows a command as `cargo test` if it knows that program to have subcommands, and else as
                // `make`. An allow rule must be that name exactly, so both are given.
                let names = allowed.iter().flat_map(|command| {
                    [1, 2].map(|count| Vec::from_iter(command.split_whitespace().take(count)).join(" "))
                });
                let names = BTreeSet::from_iter(names.filter(|name| name != "git"));
                names.iter().for_each(|name| push(&[&format!("shell({name})")]));
                push(&["--deny-tool"]);
                DENIED.iter().for_each(|command| push(&[&format!("shell({command}:*)")]));
            }
            // Without a terminal it does not start in a folder that it has not seen.
            Self::Gemini => {
                push(&["--skip-trust", "--approval-mode", if may_edit { "auto_edit" } else { "default" }]);
            }
        }
        arguments
    }
}

fn allowed(may_edit: bool, allow: &[String]) -> Vec<&str> {
    let edit = EDIT.into_iter().filter(|_| may_edit);
    READ.into_iter().chain(edit).chain(allow.iter().map(String::as_str)).collect()
}

#[cfg(test)]
mod tests {
    use super::Preset::*;

    #[test]
    fn command_lines() {
        let (allow, mut shown) = (["make test".to_owned(), "npm run lint".to_owned()], String::new());
        for preset in [Claude, Codex, Copilot, Gemini] {
            for may_edit in [true, false] {
                let line = preset.arguments(may_edit, &allow).join(" | ").replace(" | -", "\n-");
                let policy = preset.policy(may_edit, &allow).unwrap_or_default();
                shown += &format!("## {preset:?}, may_edit: {may_edit}\n{line}\n{policy}\n");
            }
        }
        insta::assert_snapshot!(shown);
    }
}
