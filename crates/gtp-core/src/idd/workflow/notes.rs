//! The notes that the steps post: a heading, the writer's text and the markers.

use super::facts::Stop;
use super::step::Write;
use super::task::Task;
use crate::idd::thread::{ANSWER_HEADINGS, Entry, REWORK_HEADING};
use crate::idd::{Feedback, Language, Markdown, Marker};

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Claim { branch: &'a str },
    Question,
    Proposal,
    Answer,
    Summary { mr: u64, needs_no_changes: bool },
    Release,
    DependencyWait,
    Approval { author: &'a str, mr: u64, sha: &'a str, needs_no_changes: bool },
    Rework { sha: Option<&'a str> },
    Conflict { sha: Option<&'a str> },
    Advice,
}

pub(super) struct Note<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) task: Task<'a>,
    pub(super) body: &'a str,
}

impl Note<'_> {
    /// Whether this account has posted it among these notes, in either language.
    pub(super) fn is_among(&self, entries: &[Entry]) -> Result<bool, Stop> {
        let texts = [self.text(Language::Ja)?, self.text(Language::En)?];
        let mut mine =
            entries.iter().map(|entry| &entry.note).filter(|note| note.author.id == self.task.me.id);
        Ok(mine.any(|note| texts.iter().any(|text| text.is_stored_as(&note.body))))
    }

    /// Its posting, unless it is among these notes.
    pub(super) fn unless_among(&self, entries: &[Entry]) -> Result<Option<Write>, Stop> {
        let (facts, iid) = (self.task.facts, self.task.iid());
        let earlier = if self.task.seems_silent() { &[] } else { facts.notes(iid)? };
        let after = earlier.iter().map(|note| note.id).max().unwrap_or(0);
        Ok((!self.is_among(entries)?).then_some(Write::Note { iid, text: self.text(facts.language)?, after }))
    }

    fn text(&self, language: Language) -> Result<Markdown, Stop> {
        let node = self.task.facts.node.id.to_string();
        let say = |en: &str, ja: &str| if language == Language::Ja { ja } else { en }.to_owned();
        let (iid, requester) = (self.task.iid(), &self.task.issue.author.username);
        let clarify = format!("`gl request clarify {iid} --body TEXT`");
        let (heading, markers) = match self.kind {
            Kind::Claim { branch } => (
                say("## 🚀 Work started", "## 🚀 作業開始"),
                vec![Marker::Worker(node), Marker::WorkBranch(branch.to_owned())],
            ),
            Kind::Question => (
                say(
                    &format!(
                        "## ❓ Question\n\n@{requester} please answer in a comment, or with {clarify}. After 24 hours without an answer, work goes on with the guess below."
                    ),
                    &format!(
                        "## ❓ 確認依頼\n\n@{requester} コメントか {clarify} で回答をお願いします。24 時間以内に回答がなければ、以下の想定で作業を進めます。"
                    ),
                ),
                vec![Marker::Question, Marker::AskedBy(node)],
            ),
            Kind::Proposal => (
                say(
                    &format!(
                        "## 💡 Proposal\n\n@{requester} please accept it or choose in a comment, or with {clarify}. After 24 hours without an answer, work goes on as recommended below."
                    ),
                    &format!(
                        "## 💡 方針の提案\n\n@{requester} 採用する案をコメントか {clarify} でお知らせください。24 時間以内に回答がなければ、以下の推奨案で作業を進めます。"
                    ),
                ),
                vec![Marker::Proposal, Marker::AskedBy(node)],
            ),
            Kind::Answer => (say(ANSWER_HEADINGS[0], ANSWER_HEADINGS[1]), Vec::new()),
            Kind::Release => (say("## ↩️ Given back", "## ↩️ 担当解除"), vec![Marker::Released]),
            Kind::Summary { needs_no_changes: true, .. } => (
                say("## 📦 Ready for review (no changes)", "## 📦 レビュー依頼（変更なし）"),
                vec![Marker::Submitted, Marker::NoChanges],
            ),
            Kind::Summary { mr, .. } => (
                format!("{} (!{mr})", say("## 📦 Ready for review", "## 📦 レビュー依頼")),
                vec![Marker::Submitted],
            ),
            Kind::DependencyWait => (
                say("## ⏳ Waiting for dependencies", "## ⏳ 依存イシューの完了待ち"),
                vec![Marker::DependencyWait],
            ),
            Kind::Approval { author, mr, sha, needs_no_changes: true } => (
                say(
                    &format!(
                        "## ✅ Approved\n\n@{author} nothing needs merging. Please close this issue and !{mr}."
                    ),
                    &format!(
                        "## ✅ 承認\n\n@{author} マージは不要です。このイシューと !{mr} のクローズをお願いします。"
                    ),
                ),
                vec![Marker::Approved(node), Marker::ApprovedSha(sha.to_owned())],
            ),
            Kind::Approval { author, mr, sha, .. } => (
                say(
                    &format!("## ✅ Approved\n\n@{author} please merge !{mr}, at {sha}."),
                    &format!("## ✅ 承認\n\n@{author} !{mr}（コミット {sha}）のマージをお願いします。"),
                ),
                vec![Marker::Approved(node), Marker::ApprovedSha(sha.to_owned())],
            ),
            Kind::Rework { sha } => (
                say("## ❌ Sent back", REWORK_HEADING),
                [Marker::Rework]
                    .into_iter()
                    .chain(sha.map(|sha| Marker::ReworkSha(sha.to_owned())))
                    .collect(),
            ),
            Kind::Conflict { sha } => (
                say("## 🔀 Sent back for a conflict", "## 🔀 コンフリクトの解消依頼"),
                [Marker::Conflict]
                    .into_iter()
                    .chain(sha.map(|sha| Marker::ReworkSha(sha.to_owned())))
                    .collect(),
            ),
            Kind::Advice => (say("## 👀 Advice", "## 👀 レビューコメント"), vec![Marker::Advised(node)]),
        };
        let body = Markdown::inert(self.body);
        let text = Markdown::marked(&format!("{heading}\n\n{body}"), &markers)?;
        if text.as_str().starts_with(&heading) {
            return Ok(text);
        }
        // The markers must precede this body, but `gl.py` nodes know a note by how it begins.
        Ok(Markdown::new(&format!("{}\n\n{body}", Markdown::marked(&heading, &markers)?.as_str()))?)
    }
}

/// What a sweep says of the feedback. It only points at a thread, which may be an internal one.
pub(super) fn about(feedback: &[Feedback], language: Language) -> String {
    let say = |en, ja| if language == Language::Ja { ja } else { en };
    let line = |feedback: &Feedback| match feedback {
        Feedback::Thread(thread) => {
            format!("- {} {}\n", say("A thread has no answer:", "未対応のスレッド:"), thread.url)
        }
        Feedback::Pipeline { url, .. } => {
            format!(
                "- {} {}\n",
                say("The pipeline failed:", "失敗したパイプライン:"),
                url.as_deref().unwrap_or("-")
            )
        }
        Feedback::Conflict { .. } => {
            format!(
                "- {}\n",
                say(
                    "The MR conflicts with its target branch.",
                    "MR がターゲットブランチとコンフリクトしています。"
                )
            )
        }
    };
    feedback.iter().map(line).collect()
}

/// A text for an MR in which "fixes #7" closes nothing. GitLab wants a plain space after the verb, so a
/// no-break one reads the same and does not match.
pub(super) fn without_closing_patterns(text: &str) -> String {
    const VERBS: [&str; 4] = ["clos", "fix", "resolv", "implement"];
    const ENDINGS: [&str; 6] = ["", "e", "s", "es", "ed", "ing"];
    let is_verb = |word: &str| {
        let word = word.trim_end_matches(':').rsplit(|c: char| !c.is_ascii_alphanumeric()).next();
        let word = word.unwrap_or_default().to_ascii_lowercase();
        VERBS.iter().filter_map(|verb| word.strip_prefix(verb)).any(|ending| ENDINGS.contains(&ending))
    };
    let is_reference = |rest: &str| {
        let is_filler = |word: &&str| ["", "issue", "issues"].iter().any(|it| word.eq_ignore_ascii_case(it));
        let word = rest.split(' ').find(|word| !is_filler(word)).and_then(|word| word.lines().next());
        let is_numbered = |sign| {
            word.unwrap_or_default()
                .split(sign)
                .skip(1)
                .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        ["#", "GL-", "/issues/", "/work_items/"].into_iter().any(is_numbered)
    };
    let (mut safe, mut rest) = (String::new(), text);
    while let Some((word, after)) = rest.split_once(' ') {
        safe.extend([word, if is_verb(word) && is_reference(after) { "\u{a0}" } else { " " }]);
        rest = after;
    }
    safe + rest
}

#[cfg(test)]
mod tests {
    use super::without_closing_patterns;

    #[test]
    fn only_a_closing_pattern_changes() {
        for text in ["let prefix #1", "./fix #comment", "fix the issue", "fixes\n#7"] {
            assert_eq!(without_closing_patterns(text), text);
        }
        for text in ["Fixes_#7", "(closing:_issue acme/app#7)", "a\nimplemented_https://x/a/-/issues/7"] {
            assert_eq!(without_closing_patterns(&text.replace('_', " ")), text.replace('_', "\u{a0}"));
        }
    }
}
