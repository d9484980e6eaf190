//! `gl work`

use clap::{Args, Subcommand};
use gtp_core::idd::workflow::candidates::{Pick, Wish};
use gtp_core::idd::workflow::claim::Brief;
use gtp_core::idd::workflow::work;
use gtp_core::idd::{Refusal, WaitReason};
use gtp_term::{Exit, Page, Problem, Tone, git, quoted, t};
use serde_json::json;

use super::role::{Mode, Report, WithBody, unless_idle};
use crate::context::Context;
use crate::report::{self, LABEL};
use crate::words::step::Act;
use crate::words::{Failure, feedback, refusal, wait};
use crate::{clone, input};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show the issue that `claim` would take, and change nothing
    Next(Labels),
    /// Take the first candidate, or issue N, and make its branch and draft MR
    Claim {
        /// Take this issue or none. It also resumes one that this node has, or takes back one whose MR has feedback
        #[arg(value_name = "N", value_parser = input::iid)]
        iid: Option<u64>,
        /// Check the branch out in a fresh temporary clone
        #[arg(long)]
        clone: bool,
        #[command(flatten)]
        labels: Labels,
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
    Submit {
        #[command(flatten)]
        args: WithBody,
        /// The task needs no code. Once it is approved, a person closes the issue
        #[arg(long)]
        no_changes: bool,
    },
    /// Answer a thread of the issue's MR. A person resolves it
    Reply {
        #[command(flatten)]
        args: WithBody,
        /// The thread's id, as `gl work claim` shows it
        thread: String,
    },
}

#[derive(Args)]
pub(crate) struct Labels {
    /// Take only issues that have this label (repeats)
    #[arg(long, value_name = "L")]
    label: Vec<String>,
}

impl Labels {
    fn wish(&self, only: Option<u64>) -> Wish {
        let mut wish = Wish::default();
        (wish.only, wish.labels) = (only, input::labels(&self.label));
        wish
    }
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<Exit, Failure> {
        match self {
            Self::Next(labels) => next(context, &labels.wish(None)),
            Self::Claim { iid, clone, labels, mode } => claim(context, labels.wish(iid), clone, mode),
            Self::Ask(args) => args.run(context, Act::Ask, work::ask),
            Self::Propose(args) => args.run(context, Act::Propose, work::propose),
            Self::Release { issue, mode } => mode.run_step(context, Act::Release, issue.iid, work::release),
            Self::Submit { args, no_changes } => submit(context, args, no_changes),
            Self::Reply { args, thread } => {
                args.run(context, Act::Reply, |facts, iid, body| work::reply(facts, iid, thread.trim(), body))
            }
        }
    }
}

fn next(context: &Context, wish: &Wish) -> Result<Exit, Failure> {
    let (pick, brief) = Mode::default().session(&context.gitlab()?)?.next_for(wish, &host())?;
    let Report { mut page, json, next, .. } = match &brief {
        Some(brief @ Brief { iid, .. }) => Report {
            next: vec![
                t!(
                    "If it is clear, take it with `gl work claim {iid} --clone`.",
                    "内容が明確なら、`gl work claim {iid} --clone` で着手してください。"
                ),
                t!(
                    "If not, ask with `gl work ask {iid} --body TEXT`.",
                    "不明な点は `gl work ask {iid} --body TEXT` で質問できます。"
                ),
            ],
            ..of_brief(&pick, brief, &t!("First candidate", "次の候補"), None)
        },
        None => of_nothing(&pick),
    };
    report::next(&mut page, context, &next);
    unless_idle(context.output.text(&page, &json).map_err(Into::into), brief.is_none())
}

fn claim(context: &Context, wish: Wish, clones: bool, mode: Mode) -> Result<Exit, Failure> {
    let gitlab = context.gitlab()?;
    let mut session = mode.session(&gitlab)?;
    let only = wish.only;
    let (pick, brief) = session.claim_for(wish, &host())?;
    let folder = match &brief {
        Some(brief) if clones && !mode.dry_run => Some(clone::fresh(context, gitlab.project()?, brief)),
        _ => None,
    };
    let verb = match (mode.dry_run, pick.resumes) {
        (true, _) => t!("Would take", "着手予定"),
        (false, true) => t!("Resumed", "再開しました"),
        (false, false) => t!("Taken", "着手しました"),
    };
    let cloned = folder.as_ref().and_then(|folder| Some(folder.as_ref().ok()?.display().to_string()));
    let mut report = match (&brief, only) {
        (Some(brief), _) => {
            Report { next: after_claim(brief, cloned.is_some()), ..of_brief(&pick, brief, &verb, cloned) }
        }
        (None, Some(iid)) => of_named(&pick, iid, session.decide(|facts| work::unclaimable(facts, iid))?),
        (None, None) => of_nothing(&pick),
    };
    report.json["resumed"] = pick.resumes.into();
    if matches!(folder, Some(Err(_))) {
        report.next.clear();
    }
    // The claim stands even if the clone failed, so it is printed first.
    let printed = mode.print(context, &session, report);
    folder.transpose()?;
    unless_idle(printed, brief.is_none())
}

fn submit(
    context: &Context,
    WithBody { issue, body, mode }: WithBody,
    no_changes: bool,
) -> Result<Exit, Failure> {
    let (body, gitlab) = (body.read_required()?, context.gitlab()?);
    let mut session = mode.session(&gitlab)?;
    if git::checkout_or_warn().is_some()
        && let Some((branch, sha)) = session.decide(|facts| work::pushed(facts, issue.iid))?
    {
        require_pushed(&branch, &sha)?;
    }
    let rule = if no_changes { work::submit_without_changes } else { work::submit };
    let (step, unblocked, is_retrospective_due) =
        session.hand_in(issue.iid, |facts, iid| rule(facts, iid, &body))?;
    let mut report = mode.of_step(Act::Submit, &step);
    if is_retrospective_due {
        report.next.push(t!(
            "Another ten issues are done: a retrospective is due.",
            "完了したイシューが 10 件増えました。振り返りをおすすめします。"
        ));
    }
    report.json["unblocked"] = unblocked.iter().map(|(iid, ..)| *iid).collect();
    report.json["retrospective_due"] = is_retrospective_due.into();
    mode.print(context, &session, Report { swept: unblocked, ..report })
}

/// In a clone that has the branch, what is submitted must be all that was committed.
fn require_pushed(branch: &str, pushed: &str) -> Result<(), Problem> {
    let Some(local) = git::commit(&format!("refs/heads/{branch}")) else { return Ok(()) };
    // A clone that has not fetched that commit still knows what it last saw of the branch.
    let known = git::commit(pushed).or_else(|| git::commit(&git::tracking_ref("origin", branch)));
    if known.is_none_or(|known| git::output(&["merge-base", "--is-ancestor", &local, &known]).is_ok()) {
        return Ok(());
    }
    Err(Problem::new(t!(
        "The branch {branch} has commits here that are not in GitLab.",
        "ローカルのブランチ {branch} に、GitLab へ push されていないコミットがあります。"
    ))
    .hint(t!(
        "Run `git push origin {branch}`, then submit.",
        "`git push origin {branch}` を実行してから提出してください。",
        branch = quoted(&branch)
    )))
}

pub(super) fn host() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

fn of_brief(pick: &Pick, brief: &Brief, verb: &str, clone_dir: Option<String>) -> Report {
    let (mut page, mut json) = (Page::new(), json!({ "issue": brief, "skipped": pick.skipped }));
    page.text(format!("{verb}: #{} {}", brief.iid, brief.title)).tone(Tone::Strong).line(&brief.url);
    page.field(&t!("Branch", "ブランチ"), LABEL, format!("{} -> {}", brief.branch, brief.target_branch));
    if let Some(mr) = &brief.mr {
        page.field("MR", LABEL, &mr.url);
    }
    if let Some(folder) = clone_dir {
        page.field(&t!("Clone", "クローン"), LABEL, &folder);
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
    report::texts(&mut page, &brief.description, &brief.acceptance, &brief.notes, brief.notes_left_out);
    report::feedback(&mut page, &brief.feedback);
    report::skipped(&mut page, &pick.skipped);
    Report { page, json, ..Report::default() }
}

fn after_claim(Brief { iid, branch, feedback, .. }: &Brief, is_cloned: bool) -> Vec<String> {
    let work = if is_cloned {
        t!("Work in the clone, then commit and push.", "クローン内で作業し、コミットして push してください。")
    } else {
        // A single-branch or shallow clone fetches no other branch until it is told to.
        let is_left_out = git::origin_url().is_some() && git::fetched_into("origin", branch).is_none();
        let widen = if is_left_out { "git remote set-branches --add origin '*' && " } else { "" };
        let switch = format!("`{widen}git fetch origin && git switch {}`", quoted(branch));
        t!(
            "Run {switch}, do the work, then commit and push.",
            "{switch} でブランチを切り替えて作業し、コミットして push してください。"
        )
    };
    let submit = t!(
        "Hand it in with `gl work submit {iid} --body TEXT`, or give it back with `gl work release {iid}`.",
        "終わったら `gl work submit {iid} --body TEXT` で提出します。途中でやめる場合は `gl work release {iid}` で担当を解除します。"
    );
    [work].into_iter().chain(feedback::to_dos(*iid, feedback)).chain([submit]).collect()
}

fn of_nothing(pick: &Pick) -> Report {
    let mut page = Page::new();
    page.text(t!("There is no issue to take.", "着手できるイシューはありません。"));
    report::skipped(&mut page, &pick.skipped);
    let own = pick.skipped.iter().find(|wait| wait.reason == WaitReason::SelfCreated);
    let board =
        t!("`gl board` shows what each issue waits for.", "各イシューの状況は `gl board` で確認できます。");
    let next = own.and_then(wait::remedy).into_iter().chain([board]).collect();
    Report { page, json: json!({ "issue": null, "skipped": pick.skipped }), next, ..Report::default() }
}

/// The issue that was named cannot be taken. `refusal` is the reason, if that lies in its labels.
fn of_named(pick: &Pick, iid: u64, refusal: Option<Refusal>) -> Report {
    let (message, hint) = match (refusal.as_ref().map(refusal::refused), pick.skipped.first()) {
        (Some(problem), _) => (problem.message, problem.hint),
        (None, Some(waiting)) => (
            t!(
                "You cannot take #{iid} now: {why}.",
                "現在、#{iid} には着手できません。{why}。",
                why = wait::describe(waiting)
            ),
            wait::remedy(waiting),
        ),
        (None, None) => return of_nothing(pick),
    };
    let mut page = Page::new();
    page.text(message);
    let another = t!("`gl work next` looks for another issue.", "ほかの候補は `gl work next` で探せます。");
    Report { page, next: hint.into_iter().chain([another]).collect(), ..of_nothing(pick) }
}
