//! The source that a state is built from: which one the words name, and reading it.

use std::path::Path;

use gtp_core::handoff::{LoopState, Scope, Workflow, build};
use gtp_core::task::{Authors, Facts, IssueUrl, PastedUrl, PullUrl, RepoName, Verdict};
use gtp_github::{GitHub, IssueState};
use gtp_term::{Problem, files, t};

use super::args::Loop;
use crate::report::looping::Waiting;
use crate::words::no_state;
use crate::{github, report, target};

const MAX_DOCUMENT_MIB: u64 = 16;

pub(super) enum Source {
    Issue(IssueUrl),
    Pull(PullUrl),
    Document(String, Option<RepoName>),
    Repository(RepoName),
}

impl Source {
    pub(super) fn named_by(args: &Loop) -> Result<Option<Self>, Problem> {
        let home = || args.repo.as_deref().map_or_else(target::origin, target::repository);
        let implied = args.repo.as_ref().map(|_| "repo");
        Ok(Some(match (&args.issue, &args.pr_ref, &args.doc, args.scope.as_deref()) {
            (Some(issue), None, None, None | Some("issue")) => {
                Self::Issue(target::issue_or_number(issue, home)?)
            }
            (None, Some(pull), None, None | Some("pr")) => Self::Pull(pull_or_number(pull, home)?),
            (None, None, Some(path), None | Some("doc")) => {
                Self::Document(path.clone(), if args.repo.is_some() { Some(home()?) } else { home().ok() })
            }
            (None, None, None, scope) if scope.or(implied) == Some("repo") => Self::Repository(home()?),
            (None, None, None, None | Some("issue" | "pr" | "doc")) => return Ok(None),
            (.., None | Some("issue" | "pr" | "doc" | "repo")) => return Err(Self::usage()),
            (.., Some(scope)) => {
                let message = t!("There is no scope \"{scope}\".", "「{scope}」という scope はありません。");
                return Err(Problem::new(message)
                    .hint(t!("Give issue, pr, doc or repo.", "issue、pr、doc、repo から選んでください。")));
            }
        }))
    }

    pub(super) fn usage() -> Problem {
        Problem::new(t!(
            "gtp loop needs a state, or one source that fits its scope.",
            "gtp loop には state か、scope に合ったソースが 1 つ必要です。"
        ))
        .hint(t!(
            "Give one of state=PATH, issue=REF, pr-ref=REF, doc=PATH and scope=repo.",
            "state=PATH、issue=REF、pr-ref=REF、doc=PATH、scope=repo のいずれか 1 つを指定してください。"
        ))
    }

    /// Fit to name a folder.
    pub(super) fn name(&self) -> String {
        let name = match self {
            Self::Issue(issue) => format!("issue-{}", issue.number),
            Self::Pull(pull) => format!("pr-{}", pull.number),
            Self::Document(path, _) => {
                format!("doc-{}", Path::new(path.trim_start_matches("./")).with_extension("").display())
            }
            Self::Repository(repo) => format!("repo-{repo}"),
        };
        name.chars().take(80).map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect()
    }

    /// The words that name it from any folder.
    pub(super) fn words(&self) -> Vec<String> {
        match self {
            Self::Issue(issue) => vec![format!("issue={issue}")],
            Self::Pull(pull) => vec![format!("pr-ref={pull}")],
            Self::Document(path, repo) => [format!("doc={path}")]
                .into_iter()
                .chain(repo.iter().map(|it| format!("repo={it}")))
                .collect(),
            Self::Repository(repo) => vec!["scope=repo".to_owned(), format!("repo={repo}")],
        }
    }

    /// Whether a state that is there already may have come from it.
    pub(super) fn fits(&self, state: &LoopState) -> bool {
        let mut workflows = state.workflows.iter();
        let names = |key: &str, workflow: &Workflow| {
            workflow.next_invocation.args.get(key)?.as_str().map(str::to_owned)
        };
        match self {
            _ if state.workflows.is_empty() => true,
            Self::Issue(url) => {
                workflows.any(|it| it.issue().is_some_and(|issue| issue.number == url.number))
            }
            Self::Pull(url) => workflows
                .any(|it| names("pr", it).is_some_and(|pr| pr.ends_with(&format!("/{}", url.number)))),
            Self::Document(path, _) => workflows.any(|it| names("doc", it).as_ref() == Some(path)),
            Self::Repository(repo) => {
                state.handoff.repository.as_ref().is_none_or(|home| home.is_same_name(repo))
            }
        }
    }

    /// The state, and the tasks that have no workflow in it.
    pub(super) fn build(&self, authors: Option<Authors>) -> Result<(LoopState, Vec<Waiting>), Problem> {
        match self {
            Self::Document(path, repo) => {
                files::read_bytes(Path::new(path), MAX_DOCUMENT_MIB)?;
                Ok((
                    build::state(Scope::Doc, repo.clone(), vec![build::of_document(&self.name(), path)]),
                    Vec::new(),
                ))
            }
            Self::Pull(url) => {
                let github = github::connect()?;
                let (repository, pull) = github
                    .read_pull(url)
                    .map_err(|failure| no_state::no_pull(url, &failure, github.has_token()))?;
                let workflows = vec![build::of_pull(&repository, &pull)];
                Ok((build::state(Scope::Pr, Some(repository.name), workflows), Vec::new()))
            }
            Self::Issue(url) => {
                let github = github::connect()?;
                let verdict = read_verdict(&github, url, authors)?;
                of_tasks(&github, Scope::Issue, verdict.repository.name.clone(), vec![verdict])
            }
            Self::Repository(repo) => {
                let github = github::connect()?;
                let survey = github.survey(repo, IssueState::Open, authors.as_ref(), |_, _| ());
                let survey =
                    survey.map_err(|failure| no_state::no_listing(repo, &failure, github.has_token()))?;
                // A state that left out an Issue which could not be read would pass for the whole repository.
                if let Some(gap) = &survey.gap {
                    let row = survey.tasks.iter().find(|row| row.verdict.as_ref().err() == Some(gap));
                    let issue = row.map_or_else(|| repo.issue(0), |row| row.issue.url.clone());
                    return Err(no_state::explain(&issue, gap, report::Source::live(&github)));
                }
                let mut verdicts = Vec::from_iter(survey.tasks.into_iter().flat_map(|row| row.verdict));
                verdicts.sort_by_key(|verdict| verdict.issue.url.number);
                of_tasks(&github, Scope::Repo, survey.repository.name, verdicts)
            }
        }
    }
}

pub(super) fn read_verdict(
    github: &GitHub,
    issue: &IssueUrl,
    authors: Option<Authors>,
) -> Result<Verdict, Problem> {
    let verdict = github.read_task(&Facts::new(issue.clone()).with_authors(authors)).verdict();
    verdict.map_err(|no_state| no_state::explain(issue, &no_state, report::Source::live(github)))
}

fn of_tasks(
    github: &GitHub,
    scope: Scope,
    repo: RepoName,
    verdicts: Vec<Verdict>,
) -> Result<(LoopState, Vec<Waiting>), Problem> {
    let (workable, waiting): (Vec<_>, Vec<_>) = verdicts.into_iter().partition(build::is_workable);
    let workflows = gtp_http::fan_out(&workable, |verdict| {
        let issue = &verdict.issue.url;
        let sub_issues = github.sub_issues(issue);
        let sub_issues = sub_issues
            .map_err(|failure| no_state::failed(&issue.to_string(), &failure, github.has_token()))?;
        Ok(build::of_issue(verdict, &sub_issues))
    });
    let workflows = workflows.into_iter().filter_map(Result::transpose).collect::<Result<_, Problem>>()?;
    Ok((build::state(scope, Some(repo), workflows), waiting.iter().map(Waiting::of).collect()))
}

fn pull_or_number(text: &str, home: impl FnOnce() -> Result<RepoName, Problem>) -> Result<PullUrl, Problem> {
    match text.parse() {
        Ok(PastedUrl::Pull(pull)) => Ok(pull),
        _ => target::issue_or_number(text, home).map(|issue| issue.repo.pull(issue.number)),
    }
}
