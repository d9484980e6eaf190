//! Why `gtp run` leaves a task alone, and what GitHub did not do.

use gtp_core::run::Unvouched;
use gtp_core::run::github::Hold;
use gtp_core::task::{NextStep, RepoName, WaitsFor};
use gtp_github::{GitHub, WriteError};
use gtp_runner::command::Wording;
use gtp_runner::github::{Error, Wait};
use gtp_term::{Problem, t};

use crate::words::provenance::Provenance;
use crate::words::{next, no_state};

pub(super) struct Words<'a> {
    pub(super) github: &'a GitHub,
    pub(super) repo: &'a RepoName,
}

impl Wording for Words<'_> {
    type Wait = Wait;
    type Error = Error;

    fn code(&self, wait: &Wait) -> String {
        wait.hold.to_string()
    }

    fn wait(&self, Wait { hold, checks, dependencies }: &Wait, _: WaitsFor) -> String {
        let names = dependencies.join(", ");
        let reason = match hold {
            Hold::StuckChecks => next::unstick(),
            Hold::Step(NextStep::Merge) => {
                t!(
                    "The PR is ready. Review it, and merge it if you agree.",
                    "PR の準備ができました。レビューし、問題がなければマージしてください。"
                )
            }
            Hold::Step(NextStep::Answer) => {
                t!(
                    "There is a question. Reply in a comment on the Issue.",
                    "質問があります。Issue にコメントで返信してください。"
                )
            }
            Hold::Step(NextStep::WaitForChecks) => t!(
                "CI has not settled. The next run goes on from there, or this one with --wait.",
                "CI が終わっていません。次回の実行で続行します（--wait を付けると終了を待ちます）。"
            ),
            Hold::Step(NextStep::ReopenOrStop) => t!(
                "The PR was closed. For another try, reply `yes` on the Issue. Otherwise reopen the PR, or close the Issue.",
                "PR がクローズされました。やり直す場合は Issue に「はい」と返信してください。PR の再オープンや Issue のクローズもできます。"
            ),
            Hold::OverlongLock => t!(
                "Its lock claims more than the longest --timeout. If no run is at work on it, free it with `git push origin :refs/gtp/lock/N`.",
                "ロックの期限が --timeout の上限を超えています。処理中の実行がなければ、`git push origin :refs/gtp/lock/N` で解除してください。"
            ),
            Hold::NoGoAhead | Hold::NotATask => t!(
                "It has no Contract. To hand it to an agent, give its number, or a label of it with --label.",
                "Contract がありません。エージェントに任せるには、番号か --label で指定してください。"
            ),
            Hold::Unvouched(Unvouched::NoGoAhead) => t!(
                "An outsider opened it, and no member labelled it. Read it, and then comment on it or give its number.",
                "外部のユーザーが作成した Issue で、メンバーによるラベル付けがありません。内容を確認してから、コメントするか番号で指定してください。"
            ),
            Hold::Unvouched(Unvouched::Edited) => t!(
                "An outsider opened it, and it was edited after a member's go-ahead. Read it again, and then comment on it or give its number.",
                "外部のユーザーが作成した Issue で、メンバーの確認後に編集されています。内容を再確認してから、コメントするか番号で指定してください。"
            ),
            Hold::Unvouched(Unvouched::Unread) => t!(
                "An outsider opened it, and GitHub did not say whether it was edited. Try again, or read it and give its number.",
                "外部のユーザーが作成した Issue で、編集の有無を GitHub から取得できませんでした。再実行するか、内容を確認してから番号で指定してください。"
            ),
            Hold::Closed => t!("The Issue is closed.", "Issue はクローズされています。"),
            Hold::Blocked if names.is_empty() => t!(
                "An open Issue blocks it, which this token cannot read.",
                "このトークンでは読み取れないオープン中の Issue にブロックされています。"
            ),
            Hold::Blocked => t!(
                "It waits for {names} to be closed or done.",
                "{names} のクローズまたは完了を待っています。"
            ),
            Hold::BrokenDependency => t!(
                "It depends on {names}, which does not exist, cannot be read, is a PR that was closed unmerged, or is past the limit of 50. Correct its description.",
                "依存先の {names} が、存在しないか、読み取れないか、マージされずにクローズされた PR か、上限の 50 件を超えています。説明を修正してください。"
            ),
            Hold::IssueLocked => t!(
                "The Issue is locked, so an App cannot comment on it. Unlock the conversation.",
                "Issue がロックされているため、App はコメントできません。ロックを解除してください。"
            ),
            Hold::HighRisk => t!(
                "Its scope is the whole repository or reaches .github/. Narrow it with `gtp draft contract N --replace --scope PATH --post`.",
                "変更範囲がリポジトリ全体か .github/ に及びます。`gtp draft contract N --replace --scope PATH --post` で範囲を狭めてください。"
            ),
            Hold::AutoMerge => t!(
                "Auto-merge is on, so a push or a Done could merge the PR. Turn it off to go on.",
                "自動マージが有効なため、push や Done でマージされるおそれがあります。続行するには無効にしてください。"
            ),
            Hold::Step(_) | Hold::BrokenRecord | Hold::Unread => {
                t!("`gtp status N` says what is in the way.", "原因は `gtp status N` で確認できます。")
            }
        };
        if checks.is_empty() {
            reason
        } else {
            t!("{checks} {reason}", "{checks}{reason}", checks = crate::words::stuck(checks))
        }
    }

    fn error(&self, error: &Error) -> Problem {
        let (repo, has_token) = (self.repo, self.github.has_token());
        match error {
            Error::Listing(failure) => no_state::no_listing(repo, failure, has_token),
            Error::NoState(issue, why) => no_state::explain(issue, why, Provenance::live(self.github)),
            Error::Read(failure) => no_state::failed(&repo.web_url(), failure, has_token),
            Error::Write(WriteError::Refused(failure)) => {
                Problem::new(t!("GitHub refused a post ({failure}).", "GitHub が投稿を拒否しました（{failure}）。")).hint(t!(
                    "The token must be allowed to write Issues and pull requests, and the Issue must not be locked.",
                    "トークンに Issues と Pull requests の書き込み権限があり、Issue がロックされていないことを確認してください。"
                ))
            }
            Error::Write(failure) => {
                Problem::new(t!("A post may not have arrived ({failure}).", "投稿が届いたか確認できません（{failure}）。"))
                    .hint(t!("The next run goes on from what GitHub shows.", "次回の実行は GitHub 上の状態から再開します。"))
            }
            Error::NotCounted(login) => Problem::new(match login {
                Some(login) => t!(
                    "--authors leaves out {login}, whose token this is, so nothing that the run posts would count.",
                    "--authors にこのトークンのユーザー {login} が含まれていないため、投稿しても有効になりません。"
                ),
                None => t!(
                    "This is the token of an App or of Actions, whose posts count only if --authors names it.",
                    "これは App または Actions のトークンです。その投稿は --authors で指定しない限り有効になりません。"
                ),
            })
            .hint(t!(
                "Name that login beside the members, as in --authors '@members,my-app[bot]'.",
                "--authors '@members,my-app[bot]' のように、メンバーと合わせてそのログイン名を指定してください。"
            )),
            Error::Outsider(login) => Problem::new(t!(
                "{login} is not an owner, a member or a collaborator, so nothing that the run posts counts.",
                "{login} はオーナー、メンバー、コラボレーターのいずれでもないため、投稿しても有効になりません。"
            ))
            .hint(t!(
                "Make it a collaborator, or give --authors @members,{login}",
                "コラボレーターに追加するか、--authors @members,{login} を指定してください。"
            )),
            Error::Unsafe(_) => Problem::new(t!("The task's next Record would halt it, and is not posted.", "次の Record を投稿するとタスクが halt するため、投稿していません。"))
                .hint(t!("`gtp status N` says what is in the way.", "原因は `gtp status N` で確認できます。")),
        }
    }
}
