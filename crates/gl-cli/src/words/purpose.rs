//! What a request to the API was for, in a user's terms.

use gtp_gitlab::{Action, Noteable, Part, Purpose, Subject};
use gtp_term::t;

/// A verb and its object in English, and a noun in Japanese.
pub(super) fn describe(Purpose { action, subject }: &Purpose) -> String {
    let object = object(subject, *action == Action::Create);
    match action {
        Action::Create => t!("create {object}", "{object}の作成"),
        Action::Update => t!("update {object}", "{object}の更新"),
        Action::Delete => t!("delete {object}", "{object}の削除"),
        Action::Read => t!("read {object}", "{object}の取得"),
    }
}

/// A Japanese name that ends in Latin letters ends in a space, since a particle follows.
fn object(subject: &Subject, is_new: bool) -> String {
    match subject {
        Subject::Project => t!("the project", "プロジェクト"),
        Subject::TokenOwner => t!("the token's owner", "トークンの所有者"),
        Subject::Token => t!("the token's scopes", "トークンのスコープ"),
        Subject::Users | Subject::User(_) => t!("the user", "ユーザー"),
        Subject::Member(_) => t!("a member's role", "メンバーのロール"),
        Subject::Issues if is_new => t!("the issue", "イシュー"),
        Subject::Issues => t!("the list of issues", "イシュー一覧"),
        Subject::MergeRequests if is_new => t!("the merge request", "MR "),
        Subject::MergeRequests => t!("the list of merge requests", "MR 一覧"),
        Subject::Item(whole, part) => part_of(item(*whole), part, is_new),
        Subject::Branches => t!("the branch", "ブランチ"),
        Subject::ProtectedBranches => t!("the protected branches", "保護ブランチ"),
        Subject::PushRules => t!("the push rules", "プッシュルール"),
        Subject::File(path) => t!("the file {path}", "ファイル {path} "),
        Subject::Branch(name) => t!("the branch {name}", "ブランチ {name} "),
        Subject::Labels if !is_new => t!("the list of labels", "ラベル一覧"),
        Subject::Labels | Subject::Label(_) => t!("a label", "ラベル"),
        Subject::Templates => t!("the list of issue templates", "イシューテンプレート一覧"),
        Subject::Template(name) => t!("the issue template {name}", "イシューテンプレート {name} "),
        Subject::Commit(sha) => t!("the commit {sha}", "コミット {sha} "),
        Subject::Pipelines => t!("the list of pipelines", "パイプライン一覧"),
        Subject::Jobs(id) | Subject::Bridges(id) => {
            t!("the jobs of pipeline {id}", "パイプライン {id} のジョブ")
        }
        Subject::JobLog(id) => t!("the log of job {id}", "ジョブ {id} のログ"),
        Subject::Events => t!("the project's events", "プロジェクトのイベント"),
    }
}

fn item(item: Noteable) -> String {
    match item {
        Noteable::Issue(iid) => t!("issue #{iid}", "イシュー #{iid} "),
        Noteable::Mr(iid) => t!("merge request !{iid}", "MR !{iid} "),
    }
}

fn part_of(whole: String, part: &Part, is_new: bool) -> String {
    match part {
        Part::Whole => whole,
        Part::Notes if is_new => t!("a comment on {whole}", "{whole}へのコメント"),
        Part::Notes => t!("the comments of {whole}", "{whole}のコメント"),
        Part::Diffs | Part::MergeRef => t!("the changes of {whole}", "{whole}の差分"),
        Part::Pipelines => t!("the pipelines of {whole}", "{whole}のパイプライン"),
        Part::Threads => t!("the threads of {whole}", "{whole}のスレッド"),
        Part::Thread(id) => t!("thread {id} of {whole}", "{whole}のスレッド {id} "),
        Part::Replies(id) => t!("a reply in thread {id} of {whole}", "{whole}のスレッド {id} への返信"),
        Part::Links => t!("the linked issues of {whole}", "{whole}のリンクされたイシュー"),
        Part::LabelEvents | Part::StateEvents => t!("the history of {whole}", "{whole}の履歴"),
    }
}
