//! What an Issue's prose gives to the links of a brief.

use super::{Place, Talk};
use crate::run::links::{Link, Remark};
use crate::task::{Mark, Verdict};

impl Talk {
    /// The Issues of these numbers, and those that this one's text and its members' comments point to.
    pub fn links(&self, verdict: &Verdict, dependencies: &[u64]) -> Vec<Link> {
        let own = self.text().map(|text| (text, self.is_by_member.then_some(self.opened_at)));
        let words = self.said.iter().filter(|it| it.is_word()).map(|it| (&*it.text, Some(it.at)));
        let repository = verdict.repository.name.web_url();
        Link::all_in(&repository, verdict.issue.url.number, dependencies, own.into_iter().chain(words))
    }

    /// For the brief of a task that depends on this one.
    pub fn remarks(&self) -> Vec<Remark<'_>> {
        let on_issue = self.said.iter().filter(|it| it.place == Place::Issue);
        let remarks = on_issue.filter_map(|it| match it.mark() {
            Some(Mark::Question) if !it.is_plan() => Some(Remark::Question(&it.text)),
            Some(_) => Some(Remark::Marked),
            None => it.is_word().then_some(Remark::Word(&it.text, it.at)),
        });
        remarks.collect()
    }
}
