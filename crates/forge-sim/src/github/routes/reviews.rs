//! The reads of a PR's reviews and line comments.

use super::Routes;
use crate::github::refusals::Reply;
use crate::github::{LineComment, Pull, Review, ReviewState};

impl Routes<'_> {
    pub(super) fn reviews(&self, pull: &Pull) -> Reply {
        let shown = |review: &&Review| {
            review.state != ReviewState::Pending || self.viewer == Some(&review.user.login)
        };
        let reviews: Vec<_> = pull.reviews.iter().filter(shown).collect();
        Ok(self.pager.numbered(&reviews, |page| page.iter().map(|r| self.bodies.review(pull, r)).collect()))
    }

    pub(super) fn line_comments(&self, pull: &Pull) -> Reply {
        let since = self.since()?;
        let mut comments: Vec<_> = pull.line_comments().filter(|(_, c)| c.created_at >= since).collect();
        comments.sort_by_key(|(_, comment)| comment.id);
        if self.request.param("sort").is_some() && self.param_is("direction", "desc") {
            comments.reverse();
        }
        let render =
            |&(review, comment): &(&Review, &LineComment)| self.bodies.line_comment(pull, review, comment);
        Ok(self.pager.numbered(&comments, |page| page.iter().map(render).collect()))
    }
}
