//! What an issue waits for, and what would end the wait.

use gtp_core::idd::{Wait, WaitReason};
use gtp_core::turn::Stuck;
use gtp_term::t;

use super::GL;

pub(crate) fn describe(wait: &Wait) -> String {
    let (iid, dependencies) = (wait.iid, wait.dependencies.join(", "));
    let holder = wait.holder.as_deref().unwrap_or_default();
    let what = match wait.reason {
        WaitReason::Conflict => t!("it has several status: labels", "status: ラベルが複数付いています"),
        WaitReason::DependencyBroken => t!(
            "it depends on {dependencies}, which was moved, ended with nothing merged, or is not in this project",
            "依存先の {dependencies} が、移動されたか、マージせずに終了したか、このプロジェクトにありません"
        ),
        WaitReason::NoDependencies => {
            t!("it is blocked, but lists no dependency", "blocked ですが、依存イシューの記載がありません")
        }
        WaitReason::TargetBranchMissing => {
            t!("its target branch does not exist", "ターゲットブランチが存在しません")
        }
        WaitReason::Stuck => t!(
            "it cannot be approved as it is, and has been sent back too often",
            "現状では承認できず、差し戻しの回数も上限に達しています"
        ),
        WaitReason::Merge => t!("it waits for a person to merge", "承認済みで、マージ待ちです"),
        WaitReason::Answer => t!("a worker's question holds it", "作業者からの質問で保留中です"),
        WaitReason::Proposal => {
            t!("a worker's proposal waits for an answer", "作業者からの提案が回答待ちです")
        }
        WaitReason::Dependency => t!("it waits for {dependencies}", "{dependencies} の完了待ちです"),
        WaitReason::NotOffered => t!(
            "it lacks the label assignee:any, so only an assignee can take it",
            "assignee:any ラベルがないため、担当者しか着手できません"
        ),
        WaitReason::SelfCreated => t!(
            "this node posted it, so others go first",
            "このノードが作成したため、ほかのノードが優先されます"
        ),
        WaitReason::Lease if !holder.is_empty() => {
            t!("the node {holder} holds its lease", "ノード {holder} が担当しています")
        }
        WaitReason::Lease => t!("another node holds its lease", "ほかのノードが担当しています"),
        WaitReason::OwnInProgress => t!(
            "it is in progress on this machine; `{GL} work claim {iid}` resumes it",
            "このマシンで作業中です。`{GL} work claim {iid}` で再開できます"
        ),
        WaitReason::Locked => t!("another run of gl holds its lock", "ほかの gl プロセスがロックしています"),
        WaitReason::SelfImplemented if wait.until.is_none() => t!(
            "this account did the work, so another must review it",
            "このアカウントが実装したため、ほかのアカウントがレビューします"
        ),
        WaitReason::SelfImplemented => t!(
            "this node did the work, so another must review it",
            "このノードが実装したため、ほかのノードがレビューします"
        ),
        WaitReason::AlreadyAdvised => {
            t!("this node has given its advice", "このノードはレビューコメントを投稿済みです")
        }
        WaitReason::Worker => t!("it waits for a worker", "着手待ちです"),
        WaitReason::Review => t!("it waits for a review", "レビュー待ちです"),
        WaitReason::NotClaimable => t!("it is no longer open to workers", "着手できる状態ではありません"),
        WaitReason::TooManyAttempts => t!(
            "it was given back three times with nothing handed in",
            "提出されないまま 3 回担当が解除されました"
        ),
        WaitReason::Unreadable => {
            t!("its comments or its MR could not be read", "コメントか MR を読み取れませんでした")
        }
        WaitReason::PipelineRunning => {
            t!("its pipeline is running, or has yet to begin", "パイプラインが実行中か、開始待ちです")
        }
        WaitReason::CheckStuck => {
            t!("no edit can make its pipeline pass", "ファイルの変更ではパイプラインが成功しません")
        }
        WaitReason::MergeUnknown => t!(
            "it is approved, and GitLab has yet to work out whether its MR conflicts",
            "承認済みですが、MR のコンフリクトの有無を GitLab が確認中です"
        ),
        WaitReason::Approvals => t!(
            "it is approved here, but its MR lacks the approvals that GitLab requires",
            "承認済みですが、GitLab 上で必要な MR の承認が不足しています"
        ),
        WaitReason::Rebase => t!(
            "it is approved, but GitLab merges its MR only after a rebase",
            "承認済みですが、マージするには MR のリベースが必要です"
        ),
        WaitReason::AssignedToAnother => {
            t!("it is assigned to @{holder}", "@{holder} に割り当てられています")
        }
        WaitReason::DependencyCycle => t!(
            "it waits for {dependencies}, in a circle that leads back to it",
            "{dependencies} の完了待ちですが、依存関係が循環しています"
        ),
        WaitReason::CommentAfterApproval => t!(
            "it is approved, but someone has commented since",
            "承認済みですが、その後にコメントが付いています"
        ),
        WaitReason::Close => t!(
            "it is approved with no changes, and waits for a person to close it",
            "変更なしで承認済みで、クローズ待ちです"
        ),
        WaitReason::Sweep => t!(
            "it waits for `{GL} review sweep` by its requester",
            "依頼者による `{GL} review sweep` の実行待ちです"
        ),
        WaitReason::NotNamed => t!(
            "an outsider opened it, and no member labelled it. Read it, and then comment on it or use `{GL} run {iid}`",
            "外部のユーザーが作成し、メンバーによるラベル付けがありません。内容を確認してから、コメントするか `{GL} run {iid}` を実行してください"
        ),
        WaitReason::Edited => t!(
            "an outsider opened it, and it was edited after a member's go-ahead. Read it again, and then comment on it or use `{GL} run {iid}`",
            "外部のユーザーが作成し、メンバーの確認後に編集されています。内容を再確認してから、コメントするか `{GL} run {iid}` を実行してください"
        ),
        WaitReason::NothingToMend => t!(
            "its final MR no longer needs it. Close it, or say in a comment what is still to do",
            "最終 MR への対応は不要になりました。クローズするか、必要な対応をコメントで指示してください"
        ),
        WaitReason::FinalMerge => t!("the final MR waits for a person to merge", "最終 MR のマージ待ちです"),
        WaitReason::FinalClosed => t!(
            "the final MR was closed, and no run opens another. Reopen it, or delete its branch",
            "最終 MR がクローズされたため、新たには作成しません。再オープンするか、ブランチを削除してください"
        ),
        WaitReason::FinalFeedback => t!(
            "the final MR still has feedback whose issue has ended. See to it yourself, or start a new thread there",
            "最終 MR に、対応イシューの終了後も残っているフィードバックがあります。ご自身で対応するか、新しいスレッドで指示してください"
        ),
        WaitReason::FinalSquashed => t!(
            "the final MR conflicts, and the last MR that resolved that was squashed. Merge its target into its branch yourself",
            "最終 MR がコンフリクトしており、前回の解消用 MR はスカッシュされました。ターゲットブランチをご自身でマージしてください"
        ),
        WaitReason::AutoMerge => t!(
            "auto-merge is set on its MR, so nothing is pushed until a person cancels that",
            "MR に自動マージが設定されているため、解除されるまで push しません"
        ),
        WaitReason::NotApprovable => t!(
            "it has no open MR, or one with feedback or a pipeline that has not passed",
            "オープン中の MR がないか、MR に未対応のフィードバックか成功していないパイプラインがあります"
        ),
        WaitReason::Objection => t!(
            "a reviewer has advised against its MR. Read that there, and then merge it or comment on what must change",
            "レビュアーが MR の差し戻しを勧めています。MR で内容を確認し、マージするか、必要な変更をコメントしてください"
        ),
        WaitReason::TermsEdited => t!(
            "the note with its terms was edited, so they count no more. Undo that edit, and ask for changes in a comment. For new ones, remove its status: label and assignee, and give `gl run` its number",
            "タスクの定義のコメントが編集されたため、定義が無効です。編集を元に戻し、変更はコメントで依頼してください。定義し直すには、status: ラベルと担当者を外し、`gl run` に番号を指定してください"
        ),
        WaitReason::MrClosed => t!(
            "its MR was closed. For another try, reply `yes` to the offer on the issue, or reopen the MR",
            "MR がクローズされました。やり直す場合はイシューの提案に「はい」と返信するか、MR を再オープンしてください"
        ),
        WaitReason::OverlongLease => t!(
            "a run's note claims it for more than the longest --timeout. If no run is at work on it, delete that note",
            "実行のコメントが、--timeout の上限を超える期間の担当を宣言しています。処理中の実行がなければ、そのコメントを削除してください"
        ),
    };
    let what = match Stuck::words(&wait.checks, super::language()) {
        checks if checks.is_empty() => what,
        checks => t!("{what} ({checks})", "{what}（{checks}）"),
    };
    match wait.until {
        Some(until) => t!("{what} (until {until})", "{what}（{until} まで）"),
        None => what,
    }
}

/// What someone can do about it, if waiting is not all.
pub(crate) fn remedy(wait: &Wait) -> Option<String> {
    let iid = wait.iid;
    Some(match wait.reason {
        WaitReason::Conflict => keep_one_status(iid),
        WaitReason::DependencyBroken | WaitReason::DependencyCycle => t!(
            "Correct the dependencies in its description, or its \"blocked by\" links.",
            "説明欄の依存イシューか、「ブロックされている」リンクを修正してください。"
        ),
        WaitReason::NoDependencies => t!(
            "List them in its description under \"## Dependencies\", or label it status:open and assignee:any instead.",
            "説明欄の「## 依存イシュー」に記載するか、ラベルを status:open と assignee:any に付け替えてください。"
        ),
        WaitReason::TargetBranchMissing => t!(
            "Push that branch, or correct its name in the description.",
            "そのブランチを push するか、説明欄のブランチ名を修正してください。"
        ),
        WaitReason::Stuck => person_decides(),
        WaitReason::Answer | WaitReason::Proposal => how_to_answer(iid),
        WaitReason::NotOffered | WaitReason::AssignedToAnother => t!(
            "Its requester offers it to anyone with `{GL} request release {iid}`.",
            "誰でも着手できるようにするには、依頼者が `{GL} request release {iid}` を実行します。"
        ),
        WaitReason::SelfCreated => t!(
            "A node with another GITLAB_NODE_ID need not wait. Working alone, set GITLAB_SELF_DEFER_MINUTES=0.",
            "GITLAB_NODE_ID が異なるノードは待つ必要がありません。1 人で使う場合は GITLAB_SELF_DEFER_MINUTES=0 を設定してください。"
        ),
        WaitReason::Lease => t!(
            "If that worker has died, the issue's requester frees it with `{GL} request release {iid}`.",
            "その作業者が停止している場合は、依頼者が `{GL} request release {iid}` で担当を解除できます。"
        ),
        WaitReason::TooManyAttempts => t!(
            "Its requester finds out why, and offers it again with `{GL} request clarify {iid} --body TEXT`.",
            "依頼者が原因を確認し、`{GL} request clarify {iid} --body TEXT` で再び着手できるようにします。"
        ),
        WaitReason::Unreadable => t!(
            "`{GL} get-comments {iid}` shows what GitLab says.",
            "GitLab の応答は `{GL} get-comments {iid}` で確認できます。"
        ),
        WaitReason::CommentAfterApproval => t!(
            "A person reads the comment before merging. If more work is needed, its requester runs `{GL} review rework {iid} --body TEXT`.",
            "マージの前に人がコメントを確認してください。追加の作業が必要なら、依頼者が `{GL} review rework {iid} --body TEXT` で差し戻します。"
        ),
        WaitReason::CheckStuck => t!(
            "Do what the pipeline needs or mend the target branch, and then run it again.",
            "必要な操作かターゲットブランチの修正を行い、パイプラインを再実行してください。"
        ),
        WaitReason::Rebase => t!(
            "Rebase it in GitLab. The new commit is then reviewed again.",
            "GitLab でリベースしてください。新しいコミットは再レビューされます。"
        ),
        WaitReason::Merge
        | WaitReason::MergeUnknown
        | WaitReason::Approvals
        | WaitReason::Dependency
        | WaitReason::OwnInProgress
        | WaitReason::Locked
        | WaitReason::SelfImplemented
        | WaitReason::AlreadyAdvised
        | WaitReason::Worker
        | WaitReason::Review
        | WaitReason::Sweep
        | WaitReason::NotClaimable
        | WaitReason::PipelineRunning
        | WaitReason::Close
        | WaitReason::NotNamed
        | WaitReason::Edited
        | WaitReason::NothingToMend
        | WaitReason::FinalMerge
        | WaitReason::FinalClosed
        | WaitReason::FinalFeedback
        | WaitReason::FinalSquashed
        | WaitReason::AutoMerge
        | WaitReason::Objection
        | WaitReason::TermsEdited
        | WaitReason::MrClosed
        | WaitReason::OverlongLease
        | WaitReason::NotApprovable => return None,
    })
}

/// For a question from `gl run`, which waits until someone does.
pub(crate) fn reply_in_a_comment() -> String {
    t!("Reply in a comment on the issue.", "イシューにコメントで返信してください。")
}

pub(crate) fn how_to_answer(iid: u64) -> String {
    t!(
        "Its requester answers with `{GL} request clarify {iid} --body TEXT`.",
        "依頼者が `{GL} request clarify {iid} --body TEXT` で回答します。"
    )
}

pub(super) fn keep_one_status(iid: u64) -> String {
    t!(
        "A person keeps the right one, and removes the others in GitLab or with `{GL} update-issue {iid} --remove-labels LABEL`.",
        "どれが正しいかを人が判断し、残りを GitLab の画面か `{GL} update-issue {iid} --remove-labels LABEL` で外してください。"
    )
}

pub(crate) fn person_decides() -> String {
    t!(
        "A person decides now, and either mends and merges its MR or closes it. Then `{GL} review sweep` finishes the issue.",
        "ここからは人が判断し、MR を修正してマージするか、クローズしてください。その後 `{GL} review sweep` でイシューが完了になります。"
    )
}

pub(super) fn try_later() -> String {
    t!("Run this again later.", "しばらく待ってから再実行してください。")
}
