//! The command lines of the four agent CLIs. Each reads its prompt on stdin.

const READ: [&str; 4] = ["git status", "git diff", "git log", "git show"];
const DENIED: [&str; 3] = ["gh", "glab", "git push"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preset {
    Claude,
    Codex,
    Copilot,
    Gemini,
}

impl Preset {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "claude" => Some(Self::Claude),
            "codex" => Some(Self::Codex),
            "copilot" => Some(Self::Copilot),
            "gemini" => Some(Self::Gemini),
            _ => None,
        }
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

    pub(crate) fn arguments(self, may_edit: bool, allow: &[String]) -> Vec<String> {
        let allowed = || READ.into_iter().chain(allow.iter().map(String::as_str));
        let mut arguments = Vec::new();
        let mut push = |more: &[&str]| arguments.extend(more.iter().map(|word| (*word).to_owned()));
        match self {
            Self::Claude => {
                let mode = if may_edit { "acceptEdits" } else { "dontAsk" };
                push(&["-p", "--permission-mode", mode, "--disable-slash-commands", "--allowedTools"]);
                allowed().for_each(|command| push(&[&format!("Bash({command} *)")]));
                push(&["--disallowedTools"]);
                DENIED.iter().for_each(|command| push(&[&format!("Bash({command} *)")]));
                if !may_edit {
                    push(&["Edit", "Write", "NotebookEdit"]);
                }
            }
            Self::Codex => {
                push(&["exec", "--sandbox", if may_edit { "workspace-write" } else { "read-only" }])
            }
            Self::Copilot => {
                push(&["-s", "--no-ask-user", "--disable-builtin-mcps"]);
                push(&[if may_edit { "--allow-tool" } else { "--deny-tool" }, "write"]);
                allowed().for_each(|command| push(&["--allow-tool", &format!("shell({command}:*)")]));
                DENIED.iter().for_each(|command| push(&["--deny-tool", &format!("shell({command}:*)")]));
            }
            Self::Gemini => {
                push(&["--skip-trust", "--approval-mode", if may_edit { "auto_edit" } else { "default" }]);
                allowed()
                    .for_each(|command| push(&["--allowed-tools", &format!("run_shell_command({command})")]));
            }
        }
        arguments
    }
}
