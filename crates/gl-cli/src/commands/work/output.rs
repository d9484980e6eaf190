//! The issue that `next` shows and `claim` takes, as text and JSON.

use gtp_core::idd::WaitReason;
use gtp_core::idd::workflow::candidates::Pick;
use gtp_core::idd::workflow::claim::Brief;
use gtp_term::{Page, Tone, t};
use serde_json::json;

use crate::shared::sections::{self, FIELD_WIDTH};
use crate::shared::step::Report;
use crate::words::{GL, wait};

pub(super) fn of_brief(pick: &Pick, brief: &Brief, verb: &str, clone_dir: Option<String>) -> Report {
    let (mut page, mut json) = (Page::new(), json!({ "issue": brief, "skipped": pick.skipped }));
    page.text(format!("{verb}: #{} {}", brief.iid, brief.title)).tone(Tone::Strong).line(&brief.url);
    page.field(
        &t!("Branch", "ブランチ"),
        FIELD_WIDTH,
        format!("{} -> {}", brief.branch, brief.target_branch),
    );
    if let Some(mr) = &brief.mr {
        page.field("MR", FIELD_WIDTH, &mr.url);
    }
    if let Some(folder) = clone_dir {
        page.field(&t!("Clone", "クローン"), FIELD_WIDTH, &folder);
        json["issue"]["clone_dir"] = folder.into();
    }
    if brief.has_earlier_work {
        page.item(
            "  ",
            t!(
                "The branch holds work from an earlier attempt. Read it before you go on.",
                "このブランチには以前の作業のコミットがあります。続ける前に内容を確認してください。"
            ),
        )
        .tone(Tone::Caution);
    }
    sections::issue_texts(
        &mut page,
        &brief.description,
        &brief.acceptance,
        &brief.notes,
        brief.notes_left_out,
    );
    sections::feedback(&mut page, &brief.feedback);
    sections::skipped(&mut page, &pick.skipped);
    Report { page, json, ..Report::default() }
}

pub(super) fn of_nothing(pick: &Pick) -> Report {
    let mut page = Page::new();
    page.text(t!("There is no issue to take.", "着手できるイシューはありません。"));
    sections::skipped(&mut page, &pick.skipped);
    let own = pick.skipped.iter().find(|wait| wait.reason == WaitReason::SelfCreated);
    let board = t!(
        "`{GL} board` shows what each issue waits for.",
        "各イシューの状況は `{GL} board` で確認できます。"
    );
    let next = own.and_then(wait::remedy).into_iter().chain([board]).collect();
    Report { page, json: json!({ "issue": null, "skipped": pick.skipped }), next, ..Report::default() }
}
