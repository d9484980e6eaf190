//! The clients for GitHub, made from the environment when a command first needs one.

use std::process::{Command, Stdio};

use gtp_github::{API_ROOT, GitHub, Writer};
use gtp_http::{Getter, Root, Sender, Token};
use gtp_term::{Problem, t, variable};

const TOKEN_VARIABLES: [&str; 2] = ["GITHUB_TOKEN", "GH_TOKEN"];

pub(crate) fn connect() -> Result<GitHub, Problem> {
    let root = root()?;
    let token = token(&root)?;
    Ok(GitHub::new(crate::cache::attach(Getter::new(root, token).with_observer(gtp_term::network::show))))
}

/// The one client that can write.
pub(crate) fn writer() -> Result<Writer, Problem> {
    let root = root()?;
    let token = token(&root)?.ok_or_else(|| {
        Problem::new(t!(
            "Posting needs a token, and there is none.",
            "投稿にはトークンが必要ですが、設定されていません。"
        ))
        .hint(t!(
            "Set GITHUB_TOKEN, or run `gh auth login`.",
            "GITHUB_TOKEN を設定するか、`gh auth login` を実行してください。"
        ))
    })?;
    Ok(Writer::new(Sender::new(root, token).with_observer(gtp_term::network::show)))
}

/// Every token for GitHub that this process knows of, none of which may reach an agent.
pub(crate) fn secrets() -> Result<Vec<String>, Problem> {
    let used = token(&root()?)?.map(|token| token.expose().to_owned());
    Ok(TOKEN_VARIABLES.into_iter().filter_map(variable).chain(used).collect())
}

fn root() -> Result<Root, Problem> {
    let root = variable("GTP_API_URL").unwrap_or_else(|| API_ROOT.to_owned());
    root.parse().ok().filter(Root::is_private).ok_or_else(|| {
        Problem::new(t!("GTP_API_URL is not a usable API root.", "GTP_API_URL は API のルートとして使えません。")).hint(t!(
            "Give an https URL, or an http one on loopback, with no credentials or query. Unset it for github.com.",
            "認証情報やクエリを含まない https の URL（ループバックなら http も可）を指定してください。github.com なら設定は不要です。"
        ))
    })
}

fn token(root: &Root) -> Result<Option<Token>, Problem> {
    let set = TOKEN_VARIABLES.into_iter().find_map(|name| Some((name, variable(name)?)));
    let Some((name, value)) = set else { return Ok(token_of_gh(root)) };
    value.parse().map(Some).map_err(|_| {
        Problem::new(t!(
            "{name} holds characters that no token has.",
            "{name} に、トークンには使えない文字が含まれています。"
        ))
        .hint(t!("Set it to the token alone.", "トークンの文字列だけを設定してください。"))
    })
}

/// The host is named, so that `gh` never hands over the token of another.
fn token_of_gh(root: &Root) -> Option<Token> {
    let host = root.authority().strip_prefix("api.").unwrap_or(root.authority());
    let output =
        Command::new("gh").args(["auth", "token", "--hostname", host]).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).parse().ok())?
}
