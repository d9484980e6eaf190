//! Why the rules forbid a step, and what to do instead.

use gtp_core::idd::{Event, Refusal, Role, Status};
use gtp_term::{Problem, t};

use super::wait;

pub(super) fn refused(refusal: &Refusal) -> Problem {
    let (message, hint) = match refusal {
        Refusal::NotRequester { iid, author } => (
            t!(
                "Only the requester may do this, and #{iid} was opened by @{author}.",
                "これを行えるのは依頼者だけです。#{iid} の作成者は @{author} です。"
            ),
            t!("Leave them a note instead.", "代わりにコメントで伝えてください。"),
        ),
        Refusal::AutoMergeArmed { url } => (
            t!(
                "Auto-merge is armed on {url}, and this could set it off.",
                "{url} には自動マージが設定されており、この操作でマージされるおそれがあります。"
            ),
            t!(
                "Ask a person to cancel the auto-merge there, then run this again.",
                "人に自動マージを取り消してもらってから再実行してください。"
            ),
        ),
        Refusal::NoBranch { name } => (
            t!("The project has no branch {name}.", "プロジェクトにブランチ {name} がありません。"),
            t!(
                "Check the name, or push the branch first.",
                "名前を確認するか、先にブランチを push してください。"
            ),
        ),
        Refusal::EmptyRepository => (
            t!("The project has no default branch.", "プロジェクトにデフォルトブランチがありません。"),
            t!(
                "Push a first commit, and check that the token may read the repository.",
                "最初のコミットを push し、トークンでリポジトリを読めることを確認してください。"
            ),
        ),
        Refusal::MrExists { url } => (
            t!(
                "{url} is open already between these branches.",
                "これらのブランチ間には {url} がすでに開いています。"
            ),
            t!(
                "Use that one. `gl update-mr` changes it.",
                "その MR を使ってください。`gl update-mr` で変更できます。"
            ),
        ),
        Refusal::TooLong { limit } => (
            t!(
                "The text is past GitLab's limit of {limit} bytes.",
                "本文が GitLab の上限 {limit} バイトを超えています。"
            ),
            t!(
                "Shorten it, or commit it as a file and link to that.",
                "短くするか、ファイルとしてコミットしてリンクしてください。"
            ),
        ),
        Refusal::NoIssue { iid } => (
            t!(
                "The project has no issue #{iid} that you can see.",
                "閲覧できるイシュー #{iid} がプロジェクトにありません。"
            ),
            t!("`gl board` lists the open ones.", "`gl board` で未完了のイシューを確認できます。"),
        ),
        Refusal::Unmanaged { iid } => (
            t!(
                "#{iid} has no status: label, so it is not part of the workflow.",
                "#{iid} には status: ラベルがなく、ワークフローの対象外です。"
            ),
            t!(
                "A person adds it with the labels status:open and assignee:any.",
                "対象にするには、人が status:open と assignee:any のラベルを付けます。"
            ),
        ),
        Refusal::Conflict { iid } => (
            t!("#{iid} has more than one status: label.", "#{iid} に status: ラベルが複数あります。"),
            t!(
                "Ask a person to remove all but the right one.",
                "正しい 1 つだけを残すよう人に依頼してください。"
            ),
        ),
        Refusal::Closed { iid } => (
            t!("#{iid} is closed.", "#{iid} はクローズされています。"),
            t!(
                "Leave it, or ask its author to reopen it.",
                "そのままにするか、作成者に再オープンを依頼してください。"
            ),
        ),
        Refusal::WrongStatus { iid, status, event } => {
            let from = Status::ALL.into_iter().filter(|from| from.after(*event).is_some()).map(Status::code);
            let from = Vec::from_iter(from).join(" / ");
            (
                t!(
                    "#{iid} is {status}, and {event} needs {from}.",
                    "#{iid} は {status} です。{event} できるのは {from} のときだけです。"
                ),
                match (status, event) {
                    (Status::Approved, Event::Approve) => t!(
                        "If there was a push since the approval, run `gl review next` and review it again.",
                        "承認後に push があったなら、`gl review next` でレビューし直してください。"
                    ),
                    (Status::Open | Status::NeedsRework, Event::Submit) => {
                        t!("Take it first: gl work claim {iid}", "先に着手してください: gl work claim {iid}")
                    }
                    _ => t!(
                        "`gl board` shows what it waits for.",
                        "何を待っているかは `gl board` で確認できます。"
                    ),
                },
            )
        }
        Refusal::NotCandidate(waiting) => (
            format!("#{}: {}", waiting.iid, wait::describe(waiting)),
            t!("Run this again when that has passed.", "解消してから再実行してください。"),
        ),
        Refusal::RoleTooLow { needed } => (
            t!(
                "This needs the {role} role or higher in the project.",
                "この操作にはプロジェクトの {role} 以上のロールが必要です。",
                role = if *needed == Role::REPORTER { "Reporter" } else { "Developer" }
            ),
            t!(
                "Ask a maintainer for it. `gl doctor` shows yours.",
                "Maintainer に依頼してください。現在のロールは `gl doctor` で確認できます。"
            ),
        ),
        Refusal::NotOwner { iid, owner } => (
            t!(
                "#{iid} is not this node's. The node that took it last: {owner}",
                "#{iid} の担当はこのノードではありません。最後に着手したノード: {owner}",
                owner = owner.as_deref().unwrap_or("-")
            ),
            t!(
                "Stop working on it and push nothing more. If that node is you, set GITLAB_NODE_ID to it.",
                "作業をやめ、これ以上 push しないでください。そのノードが自分なら GITLAB_NODE_ID に設定します。"
            ),
        ),
        Refusal::LeaseRanOut { iid } => (
            t!("This node's lease on #{iid} has run out.", "このノードの #{iid} のリースは期限切れです。"),
            t!(
                "Renew it with `gl work claim {iid}`, then submit.",
                "`gl work claim {iid}` で更新してから提出してください。"
            ),
        ),
        Refusal::LockRanOut { iid } => (
            t!(
                "This run held the lock on #{iid} for too long, and stopped writing.",
                "#{iid} のロックの保持が長引いたため、書き込みを中止しました。"
            ),
            t!("Run this again.", "再実行してください。"),
        ),
        Refusal::NoOpenMr { iid } => (
            t!("#{iid} has no open merge request.", "#{iid} に開いている MR がありません。"),
            t!(
                "Its worker gets one with `gl work claim {iid}`. If it was merged, run `gl review sweep`.",
                "作業者は `gl work claim {iid}` で作成できます。マージ済みなら `gl review sweep` を実行してください。"
            ),
        ),
        Refusal::NoChanges { branch } => (
            t!("The merge request has no changes.", "MR に変更がありません。"),
            t!(
                "Commit and push to {branch}, then run this again.",
                "{branch} にコミットを push してから再実行してください。"
            ),
        ),
        Refusal::OtherHead { url, head } => (
            t!(
                "The head of {url} is not the commit that you reviewed. It is at: {head}",
                "{url} の先頭はレビューしたコミットではありません。現在の先頭: {head}",
                head = head.clone().unwrap_or_else(|| t!("not known yet", "未確定"))
            ),
            t!(
                "Review that commit, and name it with --sha (7 digits or more).",
                "そのコミットをレビューし、--sha（7 桁以上）で指定してください。"
            ),
        ),
        Refusal::Pipeline { url, status } => (
            t!(
                "The pipeline of the head of {url} is {status}.",
                "{url} の先頭のパイプラインは {status} です。"
            ),
            t!(
                "Approve once it has succeeded. If it has failed, send the work back with `gl review rework`.",
                "成功してから承認してください。失敗なら `gl review rework` で差し戻します。"
            ),
        ),
        Refusal::OwnWork { iid, until } => (
            t!(
                "This node did the work of #{iid}, so it may not approve it until {until}.",
                "#{iid} はこのノードの実装なので、{until} までは承認できません。"
            ),
            t!("Leave the review to another node or a person.", "他のノードか人にレビューを任せてください。"),
        ),
        Refusal::TooManyRounds { iid, rounds } => (
            t!(
                "#{iid} has been sent back {rounds} times.",
                "#{iid} はすでに {rounds} 回差し戻されています。"
            ),
            t!(
                "A person decides now. Tell them what is still wrong.",
                "ここからは人が判断します。残っている問題を伝えてください。"
            ),
        ),
        Refusal::OwnRequest { iid } => (
            t!("#{iid} is your own request.", "#{iid} は自分が依頼したイシューです。"),
            t!(
                "Use `gl review approve` or `gl review rework`.",
                "`gl review approve` か `gl review rework` を使ってください。"
            ),
        ),
        Refusal::NotAnIntegrationBranch { name } => (
            t!(
                "{name} is not the integration branch of any issue.",
                "{name} を統合ブランチとするイシューがありません。"
            ),
            t!(
                "Name the target branch of a plan's issues, such as feature/user-auth.",
                "feature/user-auth のように、計画のイシューのターゲットブランチを指定してください。"
            ),
        ),
        Refusal::Unfinished { iids } => (
            t!(
                "These issues are not done: {issues}",
                "未完了のイシューがあります: {issues}",
                issues = super::numbers(iids)
            ),
            t!(
                "`gl board` shows what they wait for. After a merge, `gl review sweep` finishes an issue.",
                "何を待っているかは `gl board` で確認できます。マージ後は `gl review sweep` で完了になります。"
            ),
        ),
        _ => return Problem::new(refusal.to_string()),
    };
    Problem::new(message).hint(hint)
}
