//! What a request to the API was for, in a user's terms.

use gtp_term::t;
use percent_encoding::percent_decode_str;

pub(super) struct Request {
    /// A verb and its object in English, and a noun in Japanese.
    pub(super) act: String,
    /// Whether it names one thing in the project. If not, a 404 is about the project itself.
    pub(super) names_item: bool,
}

impl Request {
    /// `request` is a method and a target, such as `GET /projects/42/issues/9`.
    pub(super) fn of(request: &str) -> Self {
        let (method, target) = request.split_once(' ').unwrap_or((request, ""));
        let path = target.split('?').next().unwrap_or_default().trim_start_matches('/');
        let decoded = Vec::from_iter(path.split('/').map(|it| percent_decode_str(it).decode_utf8_lossy()));
        let (object, names_item) = match &Vec::from_iter(decoded.iter().map(|it| &**it))[..] {
            ["projects", _, rest @ ..] | rest => object(rest, method == "POST"),
        };
        let act = match method {
            "POST" => t!("create {object}", "{object}の作成"),
            "PUT" => t!("update {object}", "{object}の更新"),
            "DELETE" => t!("delete {object}", "{object}の削除"),
            _ => t!("read {object}", "{object}の取得"),
        };
        Self { act, names_item }
    }
}

/// A Japanese name that ends in Latin letters ends in a space, since a particle follows.
fn object(path: &[&str], is_new: bool) -> (String, bool) {
    let item = match path {
        ["issues", iid, part @ ..] => part_of(t!("issue #{iid}", "イシュー #{iid} "), part, is_new),
        ["merge_requests", iid, part @ ..] => part_of(t!("merge request !{iid}", "MR !{iid} "), part, is_new),
        ["repository", "branches", name] => t!("the branch {name}", "ブランチ {name} "),
        ["templates", "issues", name] => t!("the issue template {name}", "イシューテンプレート {name} "),
        _ => return (collection(path, is_new), false),
    };
    (item, true)
}

fn part_of(whole: String, part: &[&str], is_new: bool) -> String {
    match part {
        [] => whole,
        ["notes"] if is_new => t!("a comment on {whole}", "{whole}へのコメント"),
        ["notes"] => t!("the comments of {whole}", "{whole}のコメント"),
        ["diffs"] => t!("the changes of {whole}", "{whole}の差分"),
        ["pipelines"] => t!("the pipelines of {whole}", "{whole}のパイプライン"),
        ["discussions"] => t!("the threads of {whole}", "{whole}のスレッド"),
        ["discussions", id] => t!("thread {id} of {whole}", "{whole}のスレッド {id} "),
        _ => t!("the history of {whole}", "{whole}の履歴"),
    }
}

fn collection(path: &[&str], is_new: bool) -> String {
    match path {
        [] => t!("the project", "プロジェクト"),
        ["user"] => t!("the token's owner", "トークンの所有者"),
        ["users"] => t!("the user", "ユーザー"),
        ["issues"] if is_new => t!("the issue", "イシュー"),
        ["issues"] => t!("the list of issues", "イシュー一覧"),
        ["merge_requests"] if is_new => t!("the merge request", "MR "),
        ["merge_requests"] => t!("the list of merge requests", "MR 一覧"),
        ["repository", "branches"] => t!("the branch", "ブランチ"),
        ["labels"] if !is_new => t!("the list of labels", "ラベル一覧"),
        ["labels", ..] => t!("a label", "ラベル"),
        ["members", ..] => t!("a member's role", "メンバーのロール"),
        ["templates", ..] => t!("the list of issue templates", "イシューテンプレート一覧"),
        _ => t!("data in GitLab", "GitLab のデータ"),
    }
}
