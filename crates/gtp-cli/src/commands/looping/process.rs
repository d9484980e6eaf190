//! Starting the runner, with no shell.

use std::env;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use gtp_core::handoff::Launch;
use gtp_term::{Problem, quoted, t};

use super::words::name_a_runner;

pub(super) fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

/// Why the program cannot be started, as far as that shows without trying.
pub(super) fn flaw(program: &str) -> Option<Problem> {
    if is_installed(program) {
        return None;
    }
    let path = Path::new(program);
    let is_path = program.contains(std::path::is_separator);
    let file = if is_path { path.is_file().then(|| path.to_owned()) } else { on_path(program) };
    let (message, hint) = match file {
        Some(file) => {
            let file = quoted(&file.display());
            (
                t!("The runner {file} is not executable.", "ランナー {file} に実行権限がありません。"),
                t!("Run `chmod +x {file}`.", "`chmod +x {file}` を実行してください。"),
            )
        }
        None if is_path && path.is_dir() => (
            t!("The runner {program} is a directory.", "ランナー {program} はディレクトリです。"),
            name_a_runner(),
        ),
        None if is_path => (
            t!("The runner {program} does not exist.", "ランナー {program} が存在しません。"),
            name_a_runner(),
        ),
        None => (
            t!("The runner {program} is not on the PATH.", "ランナー {program} が PATH 上に見つかりません。"),
            if path.is_file() {
                t!(
                    "For the file in this folder, write runner=./{program}.",
                    "カレントディレクトリのファイルを使う場合は runner=./{program} と指定してください。"
                )
            } else {
                name_a_runner()
            },
        ),
    };
    Some(Problem::new(message).hint(hint))
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// Why the system refused to start it.
pub(super) fn refusal(program: &str, error: &io::Error) -> Problem {
    flaw(program).unwrap_or_else(|| {
        // The program is there, so what the system cannot find is its interpreter.
        let message = if error.kind() == ErrorKind::NotFound {
            t!(
                "The interpreter that {program} names does not exist.",
                "{program} が指定しているインタープリターが存在しません。"
            )
        } else {
            format!("{program}: {error}")
        };
        Problem::new(message).hint(t!(
            "Check that it runs by hand. A script needs a valid #! line that does not end in CRLF.",
            "単体で実行できるか確認してください。スクリプトには正しい #! 行（改行は LF）が必要です。"
        ))
    })
}

/// Runs it to its end, or with no status to a signal. What it prints goes to stderr, so that stdout holds the
/// result alone.
pub(super) fn run(launch: &Launch) -> io::Result<Option<ExitStatus>> {
    // On Windows, this also finds the `.cmd` that npm installs.
    let mut command = Command::new(which::which(&launch.argv[0]).map_err(io::Error::other)?);
    command.args(&launch.argv[1..]).stdout(io::stderr());
    gtp_runner::watch_signals();
    gtp_runner::run_attached(command, launch.stdin.as_deref())
}
