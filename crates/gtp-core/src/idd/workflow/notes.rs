//! The notes that the steps post: a heading, the writer's text and the markers.

use super::facts::Stop;
use super::step::Write;
use super::task::Task;
use crate::idd::thread::{ANSWER_HEADINGS, Entry, REWORK_HEADING};
use crate::idd::{Feedback, Language, Markdown, Marker};
use crate::run::Effect;
use crate::task::Offer;

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    Claim { branch: &'a str },
    Renewal { branch: &'a str },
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
    Reviewing,
    Defining,
    Withdrawal,
    OfRun(Effect),
    Offer(&'a Offer),
    Agreed { offer: &'a Offer, branch: Option<&'a str> },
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
        let earlier = if self.task.is_listed_without_notes() { &[] } else { facts.notes(iid)? };
        let after = earlier.iter().map(|note| note.id).max().unwrap_or(0);
        Ok((!self.is_among(entries)?).then_some(Write::Note { iid, text: self.text(facts.language)?, after }))
    }

    fn text(&self, language: Language) -> Result<Markdown, Stop> {
        let node = self.task.facts.node.id.to_string();
        let say = |en: &str, ja: &str| language.pick(en, ja);
        let (iid, requester) = (self.task.iid(), &self.task.issue.author.username);
        let clarify = format!("`gl request clarify {iid} --body TEXT`");
        let (heading, mut markers) = match self.kind {
            Kind::Claim { branch } => (
                say("## 🚀 Work started", "## 🚀 作業開始"),
                vec![Marker::Worker(node), Marker::WorkBranch(branch.to_owned())],
            ),
            Kind::Renewal { branch } => (
                say("⏳ Still at work.", "⏳ 作業を続けています。"),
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
            Kind::Reviewing => (say("## 🔎 Review started", "## 🔎 レビュー開始"), Vec::new()),
            Kind::Defining => (
                say("⏳ An agent is defining the task.", "⏳ エージェントがタスクを定義しています。"),
                Vec::new(),
            ),
            Kind::Withdrawal => (
                say(
                    "The issue is closed, so the offer of another try has ended.",
                    "イシューがクローズされたため、やり直しの提案は終了しました。",
                ),
                vec![Marker::WorkerNote],
            ),
            // It holds nothing up if the MR is reopened.
            Kind::Offer(Offer::Retry(_)) => (say("## ❓ Question", "## ❓ 確認依頼"), Vec::new()),
            Kind::Agreed { offer, branch } => (
                match offer {
                    Offer::Terms { .. } => say("## 📋 The task", "## 📋 タスクの定義"),
                    _ => say("## 🤝 Agreed", "## 🤝 合意"),
                },
                [Marker::Agreed(offer.value())]
                    .into_iter()
                    .chain(branch.map(|it| Marker::WorkBranch(it.into())))
                    .collect(),
            ),
            Kind::OfRun(Effect::Asks) | Kind::Offer(_) => {
                (say("## ❓ Question", "## ❓ 確認依頼"), vec![Marker::Question, Marker::AskedBy(node)])
            }
            Kind::OfRun(Effect::Failed) => {
                (say("## ⚠️ Attempt failed", "## ⚠️ 試行失敗"), vec![Marker::Failed])
            }
            Kind::OfRun(_) => (say("## ↩️ Given back", "## ↩️ 担当解除"), Vec::new()),
        };
        if let Some(run) = &self.task.facts.run {
            markers.push(Marker::Run(run.id.clone()));
            markers.extend(matches!(self.kind, Kind::Summary { .. }).then(|| Marker::Seen(run.seen.clone())));
            markers.extend(
                run.stamp.clone().filter(|_| matches!(self.kind, Kind::Summary { .. })).map(Marker::Proof),
            );
            markers.extend(run.lease.and_then(|lease| match self.kind {
                Kind::Claim { .. } | Kind::Renewal { .. } | Kind::Reviewing | Kind::Defining => {
                    Some(Marker::Lease(lease.as_secs().try_into().unwrap_or(u32::MAX)))
                }
                Kind::Summary { .. } | Kind::Approval { .. } | Kind::Rework { .. } | Kind::Advice => {
                    Some(Marker::Launched)
                }
                _ => None,
            }));
        }
        let body = Markdown::inert(self.body);
        if let Kind::Offer(offer) = self.kind {
            markers.extend([Marker::Offer(offer.value()), Marker::sealing(&format!("{heading}\n\n{body}"))]);
        }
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
        Feedback::Comment(comment) => {
            format!("- {} {}\n", say("A comment has no answer:", "未対応のコメント:"), comment.url)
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
