//! A repository's settings, from its file and from the flags of the same names.

use clap::Args;
use gtp_core::run::{Filled, Settings, SettingsError, TestPattern, is_plain_command};
use gtp_core::task::BranchName;
use gtp_core::task::health::Outcome;
use gtp_local::files;
use gtp_term::checkup::Check;
use gtp_term::{Lang, Problem, t};

use super::words;
use crate::workspace::Checkout;

/// What `init --run` writes. It sets nothing.
pub const SETTINGS_EXAMPLE: &str = include_str!("run.toml");

#[derive(Args)]
#[command(next_help_heading = "Settings, which override .agents/run.toml")]
pub(super) struct SettingsArgs {
    /// Issues with this label become tasks
    #[arg(long, value_name = "L")]
    intake: Option<Filled>,
    /// The branch that new work starts from and is merged into [default: the default branch]
    #[arg(long, value_name = "BRANCH")]
    base: Option<BranchName>,
    /// Run by sh before the agent works and before each `verify`, such as 'npm ci'
    #[arg(long, value_name = "COMMAND")]
    setup: Option<Filled>,
    /// Run by sh after the agent works, such as 'npm test'. Only work that passes is pushed
    #[arg(long, value_name = "COMMAND")]
    verify: Option<Filled>,
    /// Which files are tests (repeats) [default: the usual names]
    #[arg(long, value_name = "PATTERN")]
    tests: Option<Vec<TestPattern>>,
    /// Whether to show that a change's tests test it, with up to three more runs of `verify` [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    proof: Option<bool>,
    /// A command that claude, copilot or gemini may run besides `verify` (repeats)
    #[arg(long, value_name = "COMMAND")]
    allow: Option<Vec<String>>,
    /// A label for each new PR or MR (repeats)
    #[arg(long, value_name = "L")]
    pr_labels: Option<Vec<Filled>>,
    /// Who is asked to review each new PR or MR (repeats)
    #[arg(long, value_name = "LOGIN")]
    pr_reviewers: Option<Vec<Filled>>,
    /// Add Signed-off-by to each commit
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    signoff: Option<bool>,
    /// Begin no work on an agent's plan until a person has replied `yes` to it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    approve_plan: Option<bool>,
    /// The language of what is posted [default: that of the output]
    #[arg(long, value_name = "LANG")]
    language: Option<Lang>,
}

impl SettingsArgs {
    /// `file` is what the default branch has.
    pub(super) fn over(&self, file: Option<&[u8]>) -> Result<Settings, Problem> {
        if let Some(command) = self.allow.iter().flatten().find(|command| !is_plain_command(command)) {
            return Err(words::not_plain(command));
        }
        let flags = Settings {
            intake: self.intake.clone(),
            base: self.base.clone(),
            setup: self.setup.clone(),
            verify: self.verify.clone(),
            tests: self.tests.clone(),
            proof: self.proof,
            allow: self.allow.clone(),
            pr_labels: self.pr_labels.clone(),
            pr_reviewers: self.pr_reviewers.clone(),
            signoff: self.signoff,
            approve_plan: self.approve_plan,
            language: self.language.map(Into::into),
        };
        Ok(flags.or(file.map(read_settings).transpose()?.unwrap_or_default()))
    }
}

/// For `doctor`. `file` is what the default branch has, and `wants_signatures` is asked about the `base`.
pub fn settings_checks(
    file: Result<Option<Vec<u8>>, Problem>,
    wants_signatures: impl FnOnce(Option<&str>) -> Option<bool>,
) -> Vec<Check> {
    let (path, mut settings) = (Settings::PATH, Settings::default());
    let passed = |message| Check::new("settings", Outcome::Pass, message, None);
    let of_file = match file.map(|file| file.as_deref().map(read_settings)) {
        Err(Problem { message, hint }) => Check::new("settings", Outcome::Unknown, message, hint),
        Ok(None) => {
            passed(t!("The default branch has no {path}.", "デフォルトブランチに {path} はありません。"))
        }
        Ok(Some(Err(problem))) => Check::failed("settings", problem),
        Ok(Some(Ok(read))) => {
            settings = read;
            passed(t!(
                "The default branch's {path} is valid.",
                "デフォルトブランチの {path} に問題はありません。"
            ))
        }
    };
    [of_file].into_iter().chain(signatures(wants_signatures(settings.base()))).collect()
}

/// Rules that cannot be read matter only where commits are not signed.
fn signatures(are_wanted: Option<bool>) -> Option<Check> {
    let (outcome, message) = match (are_wanted, Checkout::is_signing()) {
        (Some(false), _) | (None, true) => return None,
        (None, false) => (
            Outcome::Unknown,
            t!(
                "The rules on signed commits could not be read, and `run` would not sign here. Ask an administrator whether commits must be signed.",
                "コミットの署名に関するルールを読み取れず、ここでは `run` は署名しません。署名が必要かどうかを管理者に確認してください。"
            ),
        ),
        (Some(true), true) => (
            Outcome::Pass,
            t!(
                "Commits must be signed, and `run` signs them here.",
                "コミットには署名が必要で、ここでは `run` が署名します。"
            ),
        ),
        (Some(true), false) => (
            Outcome::Warn,
            t!(
                "Commits must be signed, and `run` would not sign them here.",
                "コミットには署名が必要ですが、ここでは `run` は署名しません。"
            ),
        ),
    };
    let hint = t!(
        "Set git's commit.gpgsign to true, and user.signingkey to a key of the agents' account that needs no passphrase.",
        "git の commit.gpgsign を true にし、user.signingkey にエージェントのアカウントの鍵（パスフレーズ不要のもの）を設定してください。"
    );
    Some(Check::new("signatures", outcome, message, Some(hint)))
}

fn read_settings(file: &[u8]) -> Result<Settings, Problem> {
    let path = Settings::PATH;
    if file.len() > Settings::MAX_BYTES {
        let limit = Settings::MAX_BYTES >> 10;
        return Err(Problem::new(t!(
            "{path} is larger than the limit of {limit} KiB.",
            "{path} は上限の {limit} KiB を超えています。"
        )));
    }
    let text = files::with_line_feeds(&files::decode(file, path.as_ref())?);
    Settings::read(&text).map_err(|SettingsError { line, message }| {
        Problem::new(t!("{path}, line {line}: {message}", "{path} の {line} 行目: {message}")).hint(t!(
            "Correct the file on the default branch, which is where it is read from.",
            "このファイルはデフォルトブランチから読み込まれます。デフォルトブランチ上で修正してください。"
        ))
    })
}
