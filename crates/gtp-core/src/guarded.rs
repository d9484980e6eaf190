//! The paths that act before a person has read them: CI runs with the repository's secrets, and an agent CLI
//! obeys its settings. An agent's change to one is never pushed.

/// Each stands for a file, or a folder with all that is in it.
const AT_THE_TOP: &str = ".github/workflows .github/actions .gitlab/ci .gitlab-ci .circleci .buildkite \
    .woodpecker .woodpecker.yml .woodpecker.yaml .drone.yml .travis.yml appveyor.yml azure-pipelines.yml \
    bitbucket-pipelines.yml \
    .agents/run.toml .gitmodules .lfsconfig codeowners .github/codeowners .gitlab/codeowners docs/codeowners \
    .github/hooks .github/copilot .github/mcp.json .github/lsp.json .github/extensions .vscode/mcp.json";
/// An agent CLI also reads these in a folder further down.
const ANYWHERE: &str = ".mcp.json .claude .codex .copilot .gemini .cursor/hooks.json .cursor/mcp.json";
const ENDINGS: [&str; 2] = [".gitlab-ci.yml", "jenkinsfile"];

/// `own` is the project's own place for its CI configuration. Some file systems ignore letter case.
pub(crate) fn is_guarded(path: &str, own: Option<&str>) -> bool {
    let (path, own) = (path.to_lowercase(), own.map(str::to_lowercase));
    let is_within = |inner: &str, outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
    let mut at_the_top = AT_THE_TOP.split_whitespace().chain(ANYWHERE.split(' ')).chain(own.as_deref());
    ENDINGS.iter().any(|ending| path.ends_with(ending))
        || ANYWHERE.split(' ').any(|name| format!("/{path}/").contains(&format!("/{name}/")))
        // A link in the place of a folder above such a path changes it too.
        || at_the_top.any(|guarded| is_within(&path, guarded) || is_within(guarded, &path))
}
