//! The clients for a GitHub host, made from the environment when a command first needs one.

use std::process::{Command, Stdio};

use gtp_core::task::{Host, Hosts};
use gtp_github::{GitHub, Writer};
use gtp_http::{Getter, Root, Sender, Token};
use gtp_term::{Problem, t, variable};

use crate::words::token::give_a_token;

/// A token, and the variable or the command that it came from.
pub(crate) struct Credential {
    token: Token,
    pub(crate) source: &'static str,
}

pub(crate) fn connect(host: &Host) -> Result<GitHub, Problem> {
    let (root, token) = (root(host)?, credential(host)?.map(|it| it.token));
    Ok(GitHub::new(crate::shared::cache::attach(Getter::new(root, token).with_observer(show))))
}

/// The one client that can write.
pub(crate) fn writer(host: &Host) -> Result<Writer, Problem> {
    let root = root(host)?;
    let Credential { token, .. } = credential(host)?.ok_or_else(|| {
        Problem::new(t!(
            "Posting needs a token, and there is none.",
            "投稿にはトークンが必要ですが、設定されていません。"
        ))
        .hint(give_a_token(host))
    })?;
    Ok(Writer::new(Sender::new(root, token).with_observer(show)))
}

/// Every token for GitHub that this process knows of, none of which may reach an agent.
pub(crate) fn secrets(host: &Host) -> Result<Vec<String>, Problem> {
    let used = credential(host)?.map(|it| it.token.expose().to_owned());
    Ok(Hosts::TOKEN_VARIABLES.into_iter().filter_map(variable).chain(used).collect())
}

pub(crate) fn hosts() -> Result<Hosts, Problem> {
    Hosts::from_variables(variable).map_err(|name| {
        Problem::new(t!("{name} does not name a host.", "{name} の値からホストを読み取れません。")).hint(t!(
            "GH_HOST takes a name such as github.example.com, and the variables of Actions take URLs.",
            "GH_HOST には github.example.com のようなホスト名を、Actions の変数には URL を設定してください。"
        ))
    })
}

/// Whether the user has set it up, here or in `gh`. No request goes to any other host.
pub(crate) fn is_known(host: &Host) -> Result<bool, Problem> {
    Ok(hosts()?.knows(host) || token_of_gh(&host.to_string()).is_some())
}

pub(crate) fn set_up(host: &Host) -> String {
    t!(
        "If {host} is a GitHub Enterprise Server, set GH_HOST={host}, or run `gh auth login --hostname {host}`.",
        "{host} が GitHub Enterprise Server なら、GH_HOST={host} を設定するか、`gh auth login --hostname {host}` を実行してください。"
    )
}

pub(crate) fn root(host: &Host) -> Result<Root, Problem> {
    if !is_known(host)? {
        let message =
            t!("{host} is not known to be a GitHub.", "{host} は GitHub のホストとして設定されていません。");
        return Err(Problem::new(message).hint(set_up(host)));
    }
    hosts()?.api_root(host).parse().ok().filter(Root::is_private).ok_or_else(|| {
        let name = if variable("GTP_API_URL").is_some() { "GTP_API_URL" } else { "GITHUB_API_URL" };
        Problem::new(t!("{name} is not a usable API root.", "{name} は API のルートとして使えません。")).hint(t!(
            "Give an https URL, or an http one on loopback, with no credentials or query. Unset it for github.com.",
            "認証情報やクエリを含まない https の URL（ループバックなら http も可）を指定してください。github.com なら設定は不要です。"
        ))
    })
}

pub(crate) fn credential(host: &Host) -> Result<Option<Credential>, Problem> {
    let set = hosts()?.token_variables(host).into_iter().find_map(|name| Some((name, variable(name)?)));
    let Some((source, value)) = set else {
        // `gh` is asked for the server that the token will really go to.
        let root = root(host)?;
        let token = token_of_gh(root.authority().strip_prefix("api.").unwrap_or(root.authority()));
        return Ok(token.map(|token| Credential { token, source: "gh auth token" }));
    };
    value.parse().map(|token| Some(Credential { token, source })).map_err(|_| {
        Problem::new(t!(
            "{source} holds characters that no token has.",
            "{source} に、トークンには使えない文字が含まれています。"
        ))
        .hint(t!("Set it to the token alone.", "トークンの文字列だけを設定してください。"))
    })
}

/// Only a stored login: `gh` would hand over the token in a variable for any host of its kind.
fn token_of_gh(host: &str) -> Option<Token> {
    let mut gh = Command::new("gh");
    for name in Hosts::TOKEN_VARIABLES {
        gh.env_remove(name);
    }
    // Without `--hostname` it gives the token of its default host, which may not be this one.
    let output = gh.args(["auth", "token", "--hostname", host]).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).parse().ok())?
}

fn show(exchange: &gtp_http::Exchange) {
    let gtp_http::Exchange { method, url, status, elapsed, quota, .. } = exchange;
    gtp_term::network::show(method, url, *status, *elapsed, quota.map(|it| (it.remaining, it.limit)));
}
