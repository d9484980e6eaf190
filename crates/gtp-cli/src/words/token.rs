//! Advice on tokens.

use gtp_core::task::{Host, Hosts};
use gtp_term::{t, variable};

/// How to give a token that is sent to this host.
pub(crate) fn give_a_token(host: &Host) -> String {
    let own =
        Hosts::from_variables(variable).ok().and_then(|hosts| hosts.token_variables(host).first().copied());
    let name = if host.is_cloud() { "GITHUB_TOKEN" } else { "GH_ENTERPRISE_TOKEN" };
    let login = if host.is_public() { String::new() } else { format!(" --hostname {host}") };
    match own {
        Some(name) => t!(
            "Set {name}, or run `gh auth login{login}`.",
            "{name} を設定するか、`gh auth login{login}` を実行してください。"
        ),
        None => t!(
            "Run `gh auth login{login}`. {name} is not sent to {host} unless GH_HOST names it and, in Actions, the job runs there.",
            "`gh auth login{login}` を実行してください。{name} が {host} に送られるのは、GH_HOST がそのホストを指す場合（Actions ではジョブがそのホストで動く場合）だけです。"
        ),
    }
}
