//! When to read the comments of many Issues from the repository's one list of them, and when to believe it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::Time;
use crate::task::forge::{Comment, Issue};

const PER_PAGE: u64 = 100;
/// GitHub may cut the list at this page, so one that is this long may lack its end.
const DEEPEST_PAGE: u64 = 300;
/// The comments assumed for each PR or Issue that is not listed, until the list says better.
const FIRST_GUESS: u64 = 5;
/// For each try, how many requests it must promise to save. A try that is given up wastes one.
const LEAST_SAVING_PER_TRY: [u64; 3] = [16, 100, 100];
/// The list begins with a whole block of Issue numbers, so that its URL seldom changes and stays cached.
const BLOCK: u64 = 100;

/// A reading of `GET R/issues/comments?since=TIME&per_page=100`, for as long as that is cheaper than
/// reading each Issue's comments.
///
/// Ask for [`next_pages`](Self::next_pages) and [`record`](Self::record) each, until there are none. If a
/// page cannot be read, drop the whole. Read them after the Issues were listed, and before the closing list.
#[derive(Debug, Clone)]
pub struct BulkComments {
    /// The highest number first.
    issues: Vec<Listed>,
    max_kept_bytes: usize,
    tries: usize,
    guess: u64,
    window: Option<Window>,
}

#[derive(Debug, Clone, Copy)]
struct Listed {
    number: u64,
    created_at: Time,
    comments: u64,
}

/// The list from one time on. It has the whole history only of an Issue that is no older.
#[derive(Debug, Clone)]
struct Window {
    since: Time,
    /// How many numbers lie between its oldest Issue and the newest.
    span: u64,
    /// The requests that its Issues would take one by one.
    own_reads: u64,
    asked: u64,
    last_page: u64,
    found: BTreeMap<u64, Found>,
}

#[derive(Debug, Clone, Default)]
struct Found {
    /// By id: pages overlap if they shift between two reads.
    comments: BTreeMap<u64, Comment>,
    kept_bytes: usize,
}

impl BulkComments {
    /// For these Issues. One whose comments [keep](Comment::kept_bytes) more than `max_kept_bytes` is left out.
    pub fn new<'a>(issues: impl IntoIterator<Item = &'a Issue>, max_kept_bytes: usize) -> Self {
        let listed = |it: &Issue| Listed {
            number: it.url.number,
            created_at: it.created_at,
            // A count that no list could reach must not overflow a sum.
            comments: it.comment_count.min(DEEPEST_PAGE * PER_PAGE),
        };
        let mut issues = Vec::from_iter(issues.into_iter().map(listed));
        issues.sort_by_key(|issue| Reverse(issue.number));
        let mut bulk = Self { issues, max_kept_bytes, tries: 0, guess: FIRST_GUESS, window: None };
        bulk.window = bulk.choose();
        bulk
    }

    /// The `since` and the numbers of the pages to read next, in any order.
    pub fn next_pages(&mut self) -> Option<(Time, RangeInclusive<u64>)> {
        if let Some(dear) = self.window.take_if(|window| window.costs_more_than_it_saves()) {
            let seen = dear.last_page.min(DEEPEST_PAGE) * PER_PAGE / dear.span;
            (self.tries, self.guess) = (self.tries + 1, seen.max(self.guess * 2));
            self.window = self.choose();
        }
        let window = self.window.as_mut().filter(|window| window.asked < window.last_page)?;
        let pages = window.asked + 1..=window.last_page;
        window.asked = window.last_page;
        Some((window.since, pages))
    }

    /// Takes a page: the number of the last page according to this one, if it tells, and each comment
    /// with the number of its Issue or PR. Only the comments that are wanted are converted.
    pub fn record(
        &mut self,
        last_page: Option<u64>,
        page: impl IntoIterator<Item = (u64, impl Into<Comment>)>,
    ) {
        let Some(window) = &mut self.window else { return };
        window.last_page = window.last_page.max(last_page.unwrap_or(DEEPEST_PAGE));
        for (number, comment) in page {
            let Some(found) = window.found.get_mut(&number) else { continue };
            let comment: Comment = comment.into();
            found.kept_bytes += comment.kept_bytes();
            found.comments.insert(comment.id, comment);
            if found.kept_bytes > self.max_kept_bytes {
                window.found.remove(&number);
            }
        }
    }

    /// The comments of each Issue that has just as many as GitHub counts. Any other needs its own read.
    pub fn into_comments(self) -> BTreeMap<u64, Vec<Comment>> {
        // Stopping once the counts are reached would lose a late Stop if a count were too low.
        let whole = self.window.filter(|window| window.asked == window.last_page);
        let mut found = whole.map(|window| window.found).unwrap_or_default();
        let complete = |issue: &Listed| {
            let comments = found.remove(&issue.number)?.comments;
            (comments.len() as u64 == issue.comments)
                .then(|| (issue.number, comments.into_values().collect()))
        };
        self.issues.iter().filter_map(complete).collect()
    }

    /// The window that promises to save most. The gaps between the numbers show how much else is in it.
    fn choose(&self) -> Option<Window> {
        let newest = self.issues.first()?.number;
        let (mut own_reads, mut comments, mut best) = (0, 0, None);
        let (mut listed, mut to_beat) = (0, *LEAST_SAVING_PER_TRY.get(self.tries)?);
        for block in self.issues.chunk_by(|a, b| a.number / BLOCK == b.number / BLOCK) {
            listed += block.len() as u64;
            own_reads += block.iter().map(Listed::own_reads).sum::<u64>();
            comments += block.iter().map(|issue| issue.comments).sum::<u64>();
            let oldest = block.last()?;
            let span = (newest - oldest.number).saturating_add(1);
            let unlisted = span.saturating_sub(listed).saturating_mul(self.guess);
            let pages = unlisted.saturating_add(comments).div_ceil(PER_PAGE);
            let saving = own_reads.saturating_sub(pages);
            if pages < DEEPEST_PAGE && saving >= to_beat {
                (best, to_beat) = (Some((oldest.created_at, span)), saving);
            }
        }
        let (since, span) = best?;
        let within = self.issues.iter().filter(|issue| issue.created_at >= since && issue.comments > 0);
        Some(Window {
            since,
            span,
            own_reads: within.clone().map(Listed::own_reads).sum(),
            asked: 0,
            last_page: 1,
            found: within.map(|issue| (issue.number, Found::default())).collect(),
        })
    }
}

impl Listed {
    fn own_reads(&self) -> u64 {
        self.comments.div_ceil(PER_PAGE)
    }
}

impl Window {
    fn costs_more_than_it_saves(&self) -> bool {
        self.last_page >= DEEPEST_PAGE || self.last_page - self.asked >= self.own_reads
    }
}
