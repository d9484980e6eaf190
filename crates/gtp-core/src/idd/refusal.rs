//! Why the rules forbid a step.

/// A step that must not be taken, with the facts that say why.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Refusal {
    #[error("only the author of issue {iid}, {author}, may do this")]
    NotRequester { iid: u64, author: String },
    #[error("auto-merge is armed on {url}, and this could set it off")]
    AutoMergeArmed { url: String },
    #[error("there is no branch {name}")]
    NoBranch { name: String },
    #[error("the repository has no default branch")]
    EmptyRepository,
    #[error("{url} is open already between these branches")]
    MrExists { url: String },
    #[error("the text is longer than GitLab's limit of {limit} bytes")]
    TooLong { limit: usize },
}
