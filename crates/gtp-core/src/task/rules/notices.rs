//! What a reader should know beside the verdict.

use crate::task::diagnostic::{MAX_DIAGNOSTICS, Notice, NoticeKind};
use crate::task::forge::Comment;
use crate::task::verdict::Verdict;
use crate::task::wire::carrier::Carrier;

type Test = fn(&Comment) -> bool;

const OF_COMMENTS: [(NoticeKind, Test); 3] = [
    (NoticeKind::NearMiss, |comment| matches!(comment.carrier(), Carrier::Ordinary(Some(_)))),
    (NoticeKind::CrlfRecord, |comment| comment.is_carrier() && comment.has_crlf()),
    (NoticeKind::OutsideAuthor, |comment| comment.is_carrier() && comment.is_by_outsider()),
];

/// Each kind has its own cap, so that a flood of one kind cannot hide another.
pub(super) fn of(comments: &[&Comment], is_short: bool, verdict: &Verdict) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (kind, applies) in OF_COMMENTS {
        let found = comments.iter().filter(|comment| applies(comment)).take(MAX_DIAGNOSTICS);
        notices.extend(
            found.map(|comment| Notice { kind, url: verdict.issue.url.comment(comment.id).to_string() }),
        );
    }
    if is_short {
        notices.push(Notice { kind: NoticeKind::CommentsMissing, url: verdict.issue.url.to_string() });
    }
    if let Some(pull) = &verdict.pull {
        let of_pull = [
            (NoticeKind::PrClosed, !pull.is_open && pull.merged_at.is_none()),
            (NoticeKind::BaseNotDefault, pull.base.branch != verdict.repository.default_branch),
        ];
        let url = verdict.repository.name.pull(pull.number).to_string();
        notices.extend(
            of_pull
                .into_iter()
                .filter(|(_, applies)| *applies)
                .map(|(kind, _)| Notice { kind, url: url.clone() }),
        );
    }
    notices
}
