//! `gl work`

use clap::Subcommand;
use gtp_core::idd::workflow::candidates::Pick;
use gtp_core::idd::workflow::claim::Brief;
use gtp_core::idd::workflow::work;
use gtp_term::{Exit, Page, Tone, t};
use serde_json::{Value, json};

use super::role::{Mode, WithBody, unless_idle};
use crate::context::Context;
use crate::report::{self, LABEL};
use crate::words::Failure;
use crate::{clone, input};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show the issue that `claim` would take, and change nothing
    Next,
    /// Take the first candidate, or issue N, and make its branch and draft MR
    Claim {
        /// Take this issue or none. It also resumes one that this node has
        #[arg(value_name = "N", value_parser = input::iid)]
        iid: Option<u64>,
        /// Check the branch out in a fresh temporary clone
        #[arg(long)]
        clone: bool,
        #[command(flatten)]
        mode: Mode,
    },
    /// Ask the requester a question. Give your best guess with it
    Ask(WithBody),
    /// Offer options with a recommendation, which holds the issue for a day
    Propose(WithBody),
    /// Give an issue back
    Release {
        #[command(flatten)]
        issue: super::Issue,
        #[command(flatten)]
        mode: Mode,
    },
    /// Hand in the pushed work for review, with a summary
    Submit(WithBody),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Next => next(context),
            Self::Claim { iid, clone, mode } => claim(context, iid, clone, mode),
            Self::Ask(args) => args.run(context, work::ask),
            Self::Propose(args) => args.run(context, work::propose),
            Self::Release { issue, mode } => mode.run_step(context, issue.iid, work::release),
            Self::Submit(args) => submit(context, args),
        }
    }
}

fn next(context: &Context) -> Result<Exit, Failure> {
    let (pick, brief) = Mode::default().session(&context.gitlab()?)?.next(&host())?;
    let (page, json) = of_pick(&pick, brief.as_ref(), &t!("Next", "次の候補"), None);
    unless_idle(context.output.text(&page, &json).map_err(Into::into), brief.is_none())
}

fn claim(context: &Context, only: Option<u64>, clones: bool, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let (pick, brief) = session.claim(only, &host())?;
    let folder = match &brief {
        Some(brief) if clones && !mode.dry_run => {
            Some(clone::fresh(context, gitlab.project()?, &brief.branch))
        }
        _ => None,
    };
    let verb = match (mode.dry_run, pick.resumes) {
        (true, _) => t!("Would take", "着手予定"),
        (false, true) => t!("Resumed", "再開"),
        (false, false) => t!("Taken", "着手"),
    };
    let cloned = folder.as_ref().and_then(|folder| Some(folder.as_ref().ok()?.display().to_string()));
    let (page, mut json) = of_pick(&pick, brief.as_ref(), &verb, cloned);
    json["resumed"] = pick.resumes.into();
    // The claim stands even if the clone failed, so it is printed first.
    let printed = mode.print(context, &session, page, json);
    folder.transpose()?;
    unless_idle(printed, brief.is_none())
}

fn submit(context: &Context, WithBody { issue, body, mode }: WithBody) -> Result<Exit, Failure> {
    let (body, gitlab) = (body.read_required()?, context.gitlab()?);
    let mut session = mode.session(&gitlab)?;
    let (step, unblocked, is_retrospective_due) = session.submit(issue.iid, &body)?;
    let (mut page, mut json) = mode.of_step(&step);
    if is_retrospective_due {
        page.text(t!(
            "Another ten issues are done: a retrospective is due.",
            "完了イシューが 10 件の区切りに達しました。振り返りの時期です。"
        ));
    }
    json["unblocked"] = unblocked.iter().map(|(iid, _)| *iid).collect();
    json["retrospective_due"] = is_retrospective_due.into();
    mode.print(context, &session, page, json)
}

fn host() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

fn of_pick(pick: &Pick, brief: Option<&Brief>, verb: &str, clone_dir: Option<String>) -> (Page, Value) {
    let (mut page, mut json) = (Page::new(), json!({ "issue": brief, "skipped": pick.skipped }));
    if let Some(brief) = brief {
        page.text(format!("{verb}: #{} {}", brief.iid, brief.title)).tone(Tone::Strong).line(&brief.url);
        page.field(&t!("Branch", "ブランチ"), LABEL, format!("{} -> {}", brief.branch, brief.target_branch));
        if let Some(mr) = &brief.mr {
            page.field("MR", LABEL, &mr.url);
        }
        if let Some(folder) = clone_dir {
            page.field(&t!("Clone", "クローン"), LABEL, &folder);
            json["issue"]["clone_dir"] = folder.into();
        }
        report::quotation(page.heading(t!("Description", "説明")), &brief.description);
        for note in &brief.notes {
            report::quotation(
                page.heading(t!("Note by @{author}", "@{author} のコメント", author = note.author)),
                &note.body,
            );
        }
    } else {
        page.text(t!("There is no issue to take.", "着手できるイシューはありません。"));
    }
    report::skipped(&mut page, &pick.skipped);
    (page, json)
}
