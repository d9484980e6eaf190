//! Whose Records count.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::forge::{Comment, is_outsider};
use super::wire::url::{CommentUrl, IssueUrl};

/// The logins whose Carriers count, in any letter case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authors(BTreeSet<String>);

impl Authors {
    /// The logins, in order.
    pub fn logins(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether it names this login.
    pub fn contains(&self, login: &str) -> bool {
        self.0.iter().any(|known| known.eq_ignore_ascii_case(login))
    }
}

/// Whether this is the login of an App.
pub fn is_bot(login: &str) -> bool {
    login.to_ascii_lowercase().ends_with("[bot]")
}

/// Whether this author is named, or with nobody named, is an owner, member or collaborator.
pub fn is_trusted(authors: Option<&Authors>, author: Option<&str>, association: Option<&str>) -> bool {
    match authors {
        Some(authors) => author.is_some_and(|it| authors.contains(it)),
        None => !is_outsider(association),
    }
}

impl<S: Into<String>> FromIterator<S> for Authors {
    fn from_iter<I: IntoIterator<Item = S>>(logins: I) -> Self {
        Self(logins.into_iter().map(Into::into).collect())
    }
}

/// A Carrier that was read as an ordinary comment because of [`Authors`]. It is serialized as its URL.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Ignored {
    /// The comment.
    pub url: CommentUrl,
    /// Who posted it, unless the account is gone.
    #[serde(skip)]
    pub author: Option<String>,
    /// Whether that is someone who is not an owner, member or collaborator.
    #[serde(skip)]
    pub is_by_outsider: bool,
}

impl Ignored {
    pub(super) fn new(issue: &IssueUrl, comment: &Comment) -> Self {
        Self {
            url: issue.comment(comment.id),
            author: comment.author.clone(),
            is_by_outsider: comment.is_by_outsider(),
        }
    }
}

/// Who posted the Carriers of an Issue on which an outsider has posted one, when no [`Authors`] are named.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Posters {
    /// The owners, members and collaborators.
    pub insiders: Authors,
    /// The others. A deleted account has no login, so this may be empty.
    pub outsiders: Authors,
}

impl Posters {
    pub(super) fn in_doubt<'a>(
        comments: impl IntoIterator<Item = &'a Comment>,
        authors: Option<&Authors>,
    ) -> Option<Box<Self>> {
        let carriers = comments.into_iter().filter(|comment| authors.is_none() && comment.is_carrier());
        let (outside, inside): (Vec<_>, Vec<_>) = carriers.partition(|comment| comment.is_by_outsider());
        let logins = |comments: &[&Comment]| comments.iter().filter_map(|it| it.author.as_deref()).collect();
        (!outside.is_empty())
            .then(|| Box::new(Self { insiders: logins(&inside), outsiders: logins(&outside) }))
    }
}
