//! Why an issue's status rules a step out, and what can be done at that status.

use gtp_core::idd::{Event, Status};
use gtp_term::t;

use super::GL;

pub(super) fn rules_out(iid: u64, status: Status, event: Event) -> String {
    let cannot_change = || t!("#{iid} cannot be changed", "#{iid} は変更できません");
    let cannot = match event {
        Event::Claim => t!("You cannot take #{iid}", "#{iid} には着手できません"),
        Event::Ask => t!("You cannot ask about #{iid} now", "現在、#{iid} には質問できません"),
        Event::Propose => t!("You cannot make a proposal on #{iid} now", "現在、#{iid} には提案できません"),
        Event::Clarify => {
            t!("#{iid} has no question or proposal to answer", "#{iid} に回答待ちの質問や提案はありません")
        }
        Event::Free => t!("#{iid} has no worker to take it from", "#{iid} には解除できる担当がありません"),
        Event::Release => t!("You cannot give #{iid} back", "#{iid} の担当は解除できません"),
        Event::Submit => t!("You cannot submit #{iid}", "#{iid} は提出できません"),
        Event::Approve => t!("You cannot approve #{iid}", "#{iid} は承認できません"),
        Event::Rework => t!("You cannot send #{iid} back", "#{iid} は差し戻せません"),
        Event::Unblock | Event::Withdraw | Event::Finish | Event::TakeBack | Event::Retry => cannot_change(),
    };
    let because = match status {
        Status::Open => t!("nobody is working on it", "現在は誰も着手していません"),
        Status::Blocked => t!("it waits for its dependencies", "依存イシューの完了待ちです"),
        Status::InProgress => t!("a worker is still on it", "まだ作業中です"),
        Status::ReviewReady => t!("it has been submitted for review", "提出済みで、レビュー待ちです"),
        Status::Approved => t!("it has been approved already", "すでに承認されています"),
        Status::NeedsRework => {
            t!("it was sent back, and work has not resumed", "差し戻された後、作業が再開されていません")
        }
        Status::NeedsClarification => t!("it waits for the answer to a question", "質問への回答待ちです"),
        Status::Done => t!("it is finished", "すでに完了しています"),
    };
    t!("{cannot}: {because} (status:{status}).", "{cannot}。{because}（status:{status}）。")
}

pub(super) fn remedy(iid: u64, status: Status, event: Event) -> String {
    let comment = format!("`{GL} add-comment {iid} --body TEXT`");
    match (status, event) {
        (Status::Open | Status::NeedsRework, Event::Submit | Event::Propose)
        | (Status::NeedsRework, Event::Release) => {
            t!(
                "Take it first, with `{GL} work claim {iid}`.",
                "先に `{GL} work claim {iid}` で着手してください。"
            )
        }
        (Status::Open, Event::Release) | (Status::Blocked, Event::Free) => {
            t!("There is nothing to give back.", "解除の操作は不要です。")
        }
        (Status::Open | Status::InProgress | Status::NeedsRework, _) => t!(
            "Wait until a worker submits it. To tell them something now, use {comment}.",
            "作業者が提出するまでお待ちください。先に伝えたいことがあれば {comment} でコメントできます。"
        ),
        (Status::Blocked, _) => t!(
            "`{GL} board` shows which they are. To say something now, use {comment}.",
            "依存イシューは `{GL} board` で確認できます。先に伝えたいことがあれば {comment} でコメントできます。"
        ),
        (Status::ReviewReady, Event::Clarify) => {
            t!("Review it with `{GL} review next`.", "`{GL} review next` でレビューしてください。")
        }
        (Status::Approved, Event::Approve) => t!(
            "If there was a push since the approval, `{GL} review next` withdraws it and shows the new commit.",
            "承認後に push があった場合は、`{GL} review next` で承認を取り消し、新しいコミットをレビューできます。"
        ),
        (Status::ReviewReady | Status::Approved, _) => t!(
            "For more work on it, its requester sends it back with `{GL} review rework {iid} --body TEXT`.",
            "追加の作業が必要なら、依頼者が `{GL} review rework {iid} --body TEXT` で差し戻します。"
        ),
        (Status::NeedsClarification, _) => super::wait::how_to_answer(iid),
        (Status::Done, _) => {
            let reopen = super::step::offer_again(iid);
            t!(
                "Post further work as a new issue, or have its requester offer this one again with {reopen}.",
                "追加の作業は新しいイシューにしてください。このイシューをやり直す場合は、依頼者が {reopen} を実行します。"
            )
        }
    }
}
