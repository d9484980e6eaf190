//! What a person should know before a launch, although it stops nothing.

use std::path::Path;

use gtp_core::handoff::LoopState;
use gtp_term::{Problem, t};

use super::args::Loop;
use super::process;
use crate::{output_file, target};

pub(super) fn about(args: &Loop, state: &LoopState, file: &Path) -> Vec<String> {
    // With `yes` it is a stop, and is told as one.
    let flaw = args.runner.as_deref().filter(|_| !args.request(false).would_launch()).and_then(process::flaw);
    let mut notes = Vec::from_iter(flaw.map(|Problem { message, hint }| {
        t!("{message} {hint}", "{message}{hint}", hint = hint.unwrap_or_default())
    }));
    notes.extend(output_file::in_the_way(file));
    if let Some((home, origin)) = state.handoff.repository.as_ref().zip(target::origin().ok())
        && !home.is_same_name(&origin)
    {
        notes.push(t!(
            "The state is for {home}, but a runner would work in this clone of {origin}.",
            "state ファイルの対象は {home} ですが、ランナーが作業するこのクローンは {origin} です。"
        ));
    }
    if state.workflows.iter().any(|workflow| workflow.requested_operations.is_empty()) {
        notes.push(t!(
            "A preset lets a workflow with no `requested_operations` only read.",
            "`requested_operations` のないワークフローでは、プリセットのランナーは読み取りしかできません。"
        ));
    }
    notes
}

pub(super) fn replaced(backup: &Path) -> String {
    let name = backup.display();
    t!(
        "The state was built afresh. The old one, with any edits, is in {name}.",
        "state ファイルを作り直しました。以前の内容は、手動の編集も含めて {name} に残してあります。"
    )
}

pub(super) fn unused_source(words: &str) -> Problem {
    Problem::new(t!(
        "The state is there already, and has no workflow for {words}.",
        "既存の state ファイルには {words} のワークフローがありません。"
    ))
    .hint(t!(
        "Leave out the source to go by the state, or add `rebuild` to replace it.",
        "そのまま使うならソースの指定を外し、作り直すなら `rebuild` を付けてください。"
    ))
}
