//! What a failure means and what to do about it.

use gtp_core::Time;
use gtp_core::idd::Refusal;
use gtp_gitlab::Error;
use gtp_term::{Problem, t};

use super::refusal::refused;

/// Why a command failed. It exists so that `?` can put any cause into words.
pub(crate) struct Failure(pub(crate) Problem);

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(refused(&refusal))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(failed(&error))
    }
}

fn failed(error: &Error) -> Problem {
    let (message, hint) = match error {
        Error::Refused(refusal) => return refused(refusal),
        Error::Request { request, cause } => {
            (t!("{request} failed: {cause}", "{request} に失敗しました: {cause}"), after_request(cause))
        }
        Error::OutcomeUnknown { request, cause } => (
            t!(
                "The reply to {request} was lost ({cause}), and whether it took effect is unknown.",
                "{request} の応答が失われ（{cause}）、反映されたかどうかも確認できませんでした。"
            ),
            t!(
                "Look in GitLab before you run this again.",
                "再実行の前に GitLab で反映の有無を確認してください。"
            ),
        ),
        Error::Dropped { url, dropped } => (
            t!(
                "GitLab saved {url}, but left out: {dropped}",
                "GitLab は {url} を保存しましたが、次は反映されませんでした: {dropped}",
                dropped = dropped.join(", ")
            ),
            t!(
                "Labels and assignees need the Reporter role or higher, and an assignee must be able to see the project. The issue exists, so do not create it again.",
                "ラベルと担当者の変更には Reporter 以上のロールが必要で、担当者はプロジェクトを閲覧できる必要があります。イシューは存在するので作り直さないでください。"
            ),
        ),
        Error::NoUser(name) => (
            t!("GitLab has no user {name}.", "GitLab にユーザー {name} がいません。"),
            t!("Give the username that follows @.", "@ に続くユーザー名を指定してください。"),
        ),
        Error::BadName(name) => (
            t!("\"{name}\" is not a name.", "「{name}」は名前として使えません。"),
            t!(
                "Check that the argument is not an empty variable.",
                "引数が空の変数になっていないか確認してください。"
            ),
        ),
        _ => return Problem::new(error.to_string()),
    };
    Problem::new(message).hint(hint)
}

fn after_request(cause: &gtp_http::Error) -> String {
    use gtp_http::Error::{Malformed, Network, RateLimited, Status};
    match cause {
        Status { status: 401, .. } => t!(
            "The token is wrong, expired or revoked. Save a new one with `gl configure`, or set GITLAB_TOKEN.",
            "トークンが誤っているか、失効しています。`gl configure` で保存し直すか GITLAB_TOKEN を設定してください。"
        ),
        Status { status: 403, .. } => t!(
            "The token needs the `api` scope, and its owner a high enough role in the project.",
            "トークンに `api` スコープが、その所有者にプロジェクトでの十分なロールが必要です。"
        ),
        // The API's own 404s begin with the number. Any other comes from a web page.
        Status { status: 404, message } if !message.starts_with("404") => not_the_api(),
        Malformed(_) => not_the_api(),
        Status { status: 404, .. } => t!(
            "Check the number or name, and the project that `gl project-info` shows. GitLab also says 404 for what the token may not see.",
            "番号や名前と、`gl project-info` が示すプロジェクトを確認してください。トークンで閲覧できないものも 404 になります。"
        ),
        Status { status: ..500, .. } => {
            t!(
                "Correct what GitLab names, then run this again.",
                "GitLab が示した点を直して再実行してください。"
            )
        }
        RateLimited { until, .. } => match until.and_then(Time::from_unix) {
            Some(at) => t!(
                "The rate limit ends at {at}. Run this again then.",
                "レート制限は {at} に解除されます。その後に再実行してください。"
            ),
            None => t!(
                "This is a rate limit. Run this again in a minute.",
                "レート制限です。1 分後に再実行してください。"
            ),
        },
        Network(_) => t!(
            "Check the network, the proxy variables and the host that `gl project-info` shows.",
            "ネットワーク、プロキシ設定、`gl project-info` が示すホストを確認してください。"
        ),
        _ => t!("Run this again later.", "時間をおいて再実行してください。"),
    }
}

fn not_the_api() -> String {
    t!(
        "This is not the JSON of GitLab's API. Check the URL that `gl project-info` shows, and any sign-in proxy. If GitLab is installed under a sub-path, set GITLAB_BASE_URL.",
        "GitLab API の JSON ではありません。`gl project-info` が示す URL と、サインイン用プロキシの有無を確認してください。GitLab がサブパスにある場合は GITLAB_BASE_URL を設定します。"
    )
}
