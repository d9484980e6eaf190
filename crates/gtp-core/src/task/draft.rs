//! A Start or a Done, filled in from a verdict and from what a person would type.
//!
//! Nothing here says that the Record is safe to post. [`Facts::with_draft`](super::Facts::with_draft) does.

use super::forge::{CheckRun, PullRequest};
use super::verdict::{NextAction, Verdict};
use super::wire::paste::PastedUrl;
use super::wire::record::{ByCondition, Done, Start};
use super::wire::url::EvidenceUrl;
use super::wire::values::{BranchName, ConditionId, EvidenceKind, Sha};

/// Why a Record cannot be filled in.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// It is not the task's next step.
    NotNow,
    /// This Record is one of [`Verdict::unvouched`].
    Unvouched(String),
    /// The Contract has no such condition.
    UnknownCondition(ConditionId),
    /// A condition was offered more than one piece of Evidence.
    OfferedTwice(ConditionId),
    /// No Check Run of the PR's head fits the condition.
    NoCheck(ConditionId),
    /// These Check Runs all fit it.
    SeveralChecks(ConditionId, Vec<CheckRun>),
    /// The condition needs a file, and was offered no usable path.
    NoFile(ConditionId),
    /// It was offered the page of a file on another branch.
    FileOfOtherBranch(ConditionId),
}

/// The Start of a task that is ready.
pub fn start(verdict: &Verdict, branch: BranchName) -> Result<Start, Refusal> {
    let contract = due(verdict, NextAction::PostStart, &verdict.contract)?;
    Ok(Start { contract_ref: contract.url.clone(), branch })
}

/// The commit whose Check Runs [`done`] needs, if it needs any.
pub fn commit_with_checks(verdict: &Verdict) -> Option<&Sha> {
    let pull = due(verdict, NextAction::PostDone, &verdict.pull).ok()?;
    let mut conditions = verdict.contract.as_ref()?.content.done_conditions.iter();
    conditions.any(|(_, condition)| condition.evidence_kind == EvidenceKind::Check).then_some(&pull.head.sha)
}

/// The Done for the PR's head. An offer is a Check Run's name, a path, or the URL of a page of either.
/// A check with no offer is the one of `runs` that is named like its condition.
pub fn done(
    verdict: &Verdict,
    runs: &[CheckRun],
    offers: &[(ConditionId, String)],
) -> Result<Done, Vec<Refusal>> {
    let pull = due(verdict, NextAction::PostDone, &verdict.pull).map_err(|refusal| vec![refusal])?;
    let conditions = &verdict.contract.as_ref().ok_or(vec![Refusal::NotNow])?.content.done_conditions;
    let unknown = offers.iter().filter(|(id, _)| conditions.get(id).is_none());
    let mut refusals = Vec::from_iter(unknown.map(|(id, _)| Refusal::UnknownCondition(id.clone())));

    let head = Head { verdict, pull, runs };
    let mut evidence = Vec::new();
    for (id, condition) in conditions.iter() {
        let mut offered = offers.iter().filter(|(other, _)| other == id).map(|(_, offer)| offer.trim());
        let found = match (offered.next(), offered.next()) {
            (_, Some(_)) => Err(Refusal::OfferedTwice(id.clone())),
            (offer, None) => head.evidence(id, condition.evidence_kind, offer.filter(|it| !it.is_empty())),
        };
        match found {
            Ok(url) => evidence.push((id.clone(), url)),
            Err(refusal) => refusals.push(refusal),
        }
    }
    match ByCondition::new(evidence) {
        Ok(evidence) if refusals.is_empty() => Ok(Done {
            pr_ref: verdict.repository.name.pull(pull.number),
            head_sha: pull.head.sha.clone(),
            evidence,
        }),
        _ => Err(refusals),
    }
}

/// A path as a shell completes it (`./src/`, `.\src\`), as a Record spells it.
pub fn repository_path(typed: &str) -> String {
    match typed.replace('\\', "/").trim_start_matches("./") {
        "" if !typed.is_empty() => ".".to_owned(),
        path => path.to_owned(),
    }
}

fn due<'a, T>(verdict: &Verdict, action: NextAction, fact: &'a Option<T>) -> Result<&'a T, Refusal> {
    if let Some(url) = verdict.unvouched().next() {
        return Err(Refusal::Unvouched(url.to_owned()));
    }
    fact.as_ref().filter(|_| verdict.next_action() == action).ok_or(Refusal::NotNow)
}

/// The commit that is being claimed.
struct Head<'a> {
    verdict: &'a Verdict,
    pull: &'a PullRequest,
    runs: &'a [CheckRun],
}

impl Head<'_> {
    /// A pasted URL keeps its repository, kind and commit, so that the verdict says if one is wrong.
    fn evidence(
        &self,
        id: &ConditionId,
        kind: EvidenceKind,
        offer: Option<&str>,
    ) -> Result<EvidenceUrl, Refusal> {
        let no_file = || Refusal::NoFile(id.clone());
        match (offer.and_then(|offer| offer.parse().ok()), kind) {
            (Some(PastedUrl::CheckRun(repo, run)), _) => Ok(repo.check_run(run)),
            (Some(PastedUrl::Blob(repo, rest)), _) => {
                let (sha, path) =
                    self.split_ref(&rest).ok_or_else(|| Refusal::FileOfOtherBranch(id.clone()))?;
                repo.artifact(&sha, path).map_err(|_| no_file())
            }
            (_, EvidenceKind::Check) => self.check(id, offer),
            (_, EvidenceKind::Artifact) => {
                let path = repository_path(offer.ok_or_else(no_file)?);
                let home = &self.verdict.repository.name;
                home.artifact(&self.pull.head.sha, path.trim_end_matches('/')).map_err(|_| no_file())
            }
        }
    }

    fn check(&self, id: &ConditionId, name: Option<&str>) -> Result<EvidenceUrl, Refusal> {
        let mut fits = Vec::from_iter(self.runs.iter().filter(|run| Some(&*run.name) == name));
        if fits.is_empty()
            && let Some(wanted) = name.map_or(Some(id.clone()), ConditionId::from_name)
        {
            fits.extend(
                self.runs.iter().filter(|run| ConditionId::from_name(&run.name).as_ref() == Some(&wanted)),
            );
        }
        match fits[..] {
            [] => Err(Refusal::NoCheck(id.clone())),
            [run] => Ok(self.verdict.repository.name.check_run(run.id)),
            _ => Err(Refusal::SeveralChecks(id.clone(), fits.into_iter().cloned().collect())),
        }
    }

    /// The commit and the path in `REF/PATH`, where the ref is the task's branch or a commit.
    fn split_ref<'t>(&self, rest: &'t str) -> Option<(Sha, &'t str)> {
        let head = &self.pull.head;
        let short = rest.strip_prefix("refs/heads/").unwrap_or(rest);
        if let Some(path) = short.strip_prefix(&head.branch).and_then(|path| path.strip_prefix('/')) {
            return Some((head.sha.clone(), path));
        }
        let (commit, path) = rest.split_once('/')?;
        let commit = commit.to_ascii_lowercase();
        let is_head = commit.len() >= 7 && head.sha.as_str().starts_with(&commit);
        Some((if is_head { head.sha.clone() } else { commit.parse().ok()? }, path))
    }
}
