//! What an issue waits for.

use gtp_core::idd::{Wait, WaitReason};
use gtp_term::t;

pub(crate) fn describe(wait: &Wait) -> String {
    let (iid, dependencies) = (wait.iid, wait.dependencies.join(", "));
    let what = match wait.reason {
        WaitReason::Conflict => {
            t!("it has several status: labels; keep one", "status: ラベルが複数あります。1 つにしてください")
        }
        WaitReason::DependencyBroken => t!(
            "correct its dependencies: {dependencies} was moved, ended unmerged or is not in this project",
            "依存イシューを直してください。{dependencies} は移動済み、未マージで終了、またはこのプロジェクトにありません"
        ),
        WaitReason::NoDependencies => {
            t!("it is blocked and lists no dependency", "blocked ですが依存イシューの記載がありません")
        }
        WaitReason::TargetBranchMissing => {
            t!("its target branch does not exist", "ターゲットブランチがありません")
        }
        WaitReason::Stuck => {
            t!("it can be neither approved nor sent back again", "承認も、これ以上の差し戻しもできません")
        }
        WaitReason::Merge => t!("waits for a person to merge", "人によるマージ待ち"),
        WaitReason::Answer => {
            t!("waits for an answer, or for its asker to read it", "質問への回答（または質問者の再開）待ち")
        }
        WaitReason::Proposal => t!("its proposal waits for an answer", "提案への回答待ち"),
        WaitReason::Dependency => t!("waits for {dependencies}", "{dependencies} の完了待ち"),
        WaitReason::NotOffered => t!(
            "it has no assignee:any and is not assigned to you",
            "assignee:any がなく、自分の担当でもありません"
        ),
        WaitReason::SelfCreated => {
            t!("this node posted it, so others go first", "このノードが作成したため、他のノードを優先")
        }
        WaitReason::Lease => t!("its worker's lease is running", "作業者のリース期間中"),
        WaitReason::OwnInProgress => t!(
            "in progress on this machine; `gl work claim {iid}` resumes it",
            "このマシンで作業中。再開は `gl work claim {iid}`"
        ),
        WaitReason::Locked => t!("another run holds its lock", "別の実行がロック中"),
        WaitReason::SelfImplemented => t!("this node did the work", "このノードの実装です"),
        WaitReason::AlreadyAdvised => t!("this node has advised already", "このノードは所見を投稿済み"),
        WaitReason::Worker => t!("waits for a worker", "作業者待ち"),
        WaitReason::Review => t!("waits for a review", "レビュー待ち"),
        WaitReason::Sweep => t!("waits for `gl review sweep`", "`gl review sweep` 待ち"),
        WaitReason::NotClaimable => t!(
            "it is closed, or has no status that a worker takes",
            "クローズ済みか、着手できる status ではありません"
        ),
        other => other.to_string(),
    };
    match wait.until {
        Some(until) => t!("{what} (until {until})", "{what}（{until} まで）"),
        None => what,
    }
}
