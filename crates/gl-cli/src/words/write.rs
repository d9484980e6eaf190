//! A write to GitLab, as a thing that was done or that a dry run would do.

use gtp_core::idd::workflow::Write;
use gtp_core::idd::workflow::sweep::Cause;
use gtp_term::{Lang, t};

pub(crate) fn describe(write: &Write, is_dry_run: bool) -> String {
    // The Japanese ends in a noun that takes する.
    let (would, did, rest) = match write {
        Write::Note { iid, .. } => ("post", "posted", t!("a comment on #{iid}", "#{iid} にコメントを投稿")),
        Write::Issue { iid, change, status } => match (change.add_labels.is_empty(), &change.description) {
            (true, _) => ("replace", "replaced", t!("the description of #{iid}", "#{iid} の説明を更新")),
            (_, None) => ("move", "moved", t!("#{iid} to {status}", "#{iid} を {status} に変更")),
            (_, Some(_)) => (
                "move",
                "moved",
                t!("#{iid} to {status}, with a new description", "#{iid} の説明を更新し、{status} に変更"),
            ),
        },
        Write::Branch { name, from } => {
            ("create", "created", t!("the branch {name} from {from}", "{from} からブランチ {name} を作成"))
        }
        Write::OpenMr(new) => (
            "open",
            "opened",
            t!("an MR into {target}", "{target} への MR を作成", target = new.target_branch),
        ),
        Write::OpenIssue { .. } => ("post", "posted", t!("an issue", "イシューを作成")),
        Write::Mr { iid, .. } => (
            "mark",
            "marked",
            t!("!{iid} as ready, with your summary", "!{iid} に作業内容を記載し、Draft を解除"),
        ),
        Write::MrNote { iid, .. } => ("post", "posted", t!("a note on !{iid}", "!{iid} にコメントを投稿")),
        Write::Reply { iid, .. } => {
            ("post", "posted", t!("a reply in a thread of !{iid}", "!{iid} のスレッドに返信を投稿"))
        }
        Write::Unlock { iid, .. } => {
            ("remove", "removed", t!("a lock left on #{iid}", "#{iid} に残っていたロックを削除"))
        }
    };
    match (Lang::current(), is_dry_run) {
        (Lang::En, true) => format!("{would} {rest}"),
        (Lang::En, false) => format!("{did} {rest}"),
        (Lang::Ja, true) => format!("{rest}します"),
        (Lang::Ja, false) => format!("{rest}しました"),
    }
}

/// Why a sweep moves an issue.
pub(crate) fn cause(cause: Cause) -> String {
    match cause {
        Cause::Merged => t!("its MR was merged", "MR がマージされました"),
        Cause::Closed => t!("its MR was closed without a merge", "MR が未マージのままクローズされました"),
        Cause::Pushed => t!("there was a push after the approval", "承認後に push されました"),
        Cause::Unblocked => t!("its dependencies are complete", "依存イシューが完了しました"),
        Cause::ThreadOpen => t!("a thread of its MR has no answer", "MR に未対応のスレッドがあります"),
        Cause::PipelineFailed => t!("its pipeline has failed", "パイプラインが失敗しました"),
        Cause::Conflict => t!("its MR has a conflict", "MR がコンフリクトしています"),
        Cause::Rejected => {
            t!("it was sent back as it was being approved", "承認と同時に差し戻されていました")
        }
        Cause::NoChanges => {
            t!("it needed no changes, and has been closed", "変更は不要で、クローズされました")
        }
    }
}
