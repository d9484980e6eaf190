//! What the tool says on the forge when a job is not handed in.

use super::text::{quoted, verbatim};
use crate::Language;
use crate::task::{Contract, Offer};

/// How many launches a task gets with no word from a person.
pub const MAX_LAUNCHES: u32 = 5;
pub(super) const MAX_NEW_FILES: usize = 1000;
pub(super) const MAX_NEW_FILE_MB: u64 = 20;

/// Why a launch counts as a failed attempt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// The runner exited with this code, or was killed.
    Crashed(Option<i32>),
    /// Its time ran out.
    TimedOut,
    /// The agent gave up, and said this.
    GaveUp(String),
    /// Its result has this flaw.
    BadResult(String),
    /// It made no change and no reply to any feedback, and said this.
    NothingDone(String),
    /// It left conflict markers in these files.
    Unresolved(Vec<String>),
    /// It changed these paths outside the scope, and no launch was left for putting that right.
    OutsideScope(Vec<String>),
    /// It put a secret into these files.
    Secret(Vec<String>),
    /// It made these folders repositories of their own.
    NestedRepository(Vec<String>),
    /// It added these files, which are too many or too large, and no launch was left for putting that right.
    TooLarge(Vec<String>),
    /// `verify` or `setup` still fails with its work, and printed this.
    Unverified(String),
    /// git cannot record these paths.
    LeftOut(Vec<String>),
    /// It left its work somewhere else than in the files of its branch.
    Stranded,
    /// The branch moved during the launch, and the work no longer applies.
    Overtaken,
    /// The forge shows something that keeps the job from being handed in.
    NotAccepted,
}

/// What a person is asked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    /// The agent's own question, and the paths that it asks for.
    OfAgent(String, Vec<String>),
    /// Whether these may be the task's terms.
    Plan(Box<Contract>),
    /// Whether these paths may change, which are outside the scope.
    Scope(Vec<String>),
    /// To change these files of CI configuration, which the tool never pushes.
    CiConfiguration(Vec<String>),
    /// The same for these submodules, or paths under a git filter.
    Opaque(Vec<String>),
    /// Whether the scope may hold these paths, which a person has committed.
    PersonsPaths(Vec<String>),
    /// What to do about these new files, which are too many or too large.
    TooLarge(Vec<String>),
    /// To lift what made the forge refuse the work, in these words.
    Refused(String),
    /// What to do after this many failures in a row, with the last if it is not posted yet.
    Attempts(u32, Option<Failure>),
    /// What to do about these findings of a reviewer, now that the work cannot be sent back again.
    Rounds(String),
    /// Whether to go on after [`MAX_LAUNCHES`].
    Launches,
    /// What to do, since the agent holds that nothing should change, for this reason.
    NoChange(String),
    /// What to do about these failed checks, or another fault, that an agent has left as they were.
    Repetition { checks: Vec<String>, said: String },
}

/// One comment or note.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Message {
    /// The task waits until a person replies.
    Question(Question),
    /// An attempt has failed.
    Failure {
        /// Why.
        failure: Failure,
        /// How many launches it took.
        launches: u32,
    },
    /// The task is free again, and nothing is counted.
    GivenBack,
}

/// What a posted message says of a launch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// A launch failed.
    Failed,
    /// A person is asked.
    Asks,
    /// Nothing.
    GivenBack,
}

impl Failure {
    /// Whether the runner itself may be at fault, as with an expired key.
    pub fn is_crash(&self) -> bool {
        matches!(self, Self::Crashed(_))
    }

    /// One sentence, and the untrusted text that goes with it.
    pub fn words(&self, language: Language) -> (String, String) {
        let say = |en: &str, ja: &str| language.pick(en, ja);
        let sentence = match self {
            Self::Crashed(Some(code)) => language.pick(
                format!("The agent exited with code {code}."),
                format!("エージェントが終了コード {code} で終了しました。"),
            ),
            Self::Crashed(None) => say("The agent was killed.", "エージェントが強制終了されました。"),
            Self::TimedOut => {
                say("The agent ran out of time.", "エージェントが制限時間内に終了しませんでした。")
            }
            Self::GaveUp(_) => say("The agent gave up.", "エージェントが作業を断念しました。"),
            Self::BadResult(_) => {
                say("The agent's result cannot be used.", "エージェントの結果に不備があります。")
            }
            Self::NothingDone(_) => {
                say("The agent left nothing to hand in.", "エージェントは提出できる変更を残しませんでした。")
            }
            Self::Unresolved(_) => {
                say("The agent left conflict markers.", "コンフリクトマーカーが残っています。")
            }
            Self::OutsideScope(_) => say(
                "The agent changed paths outside the scope, so nothing was pushed.",
                "エージェントが変更範囲外のパスを変更したため、push していません。",
            ),
            Self::Secret(_) => say(
                "The agent put a key or a token into these files, so nothing was pushed.",
                "エージェントが次のファイルにキーまたはトークンを書き込んだため、push していません。",
            ),
            Self::NestedRepository(_) => say(
                "These folders have a `.git` of their own, so nothing was pushed.",
                "次のフォルダーに独自の `.git` があるため、push していません。",
            ),
            Self::TooLarge(_) => too_large(language),
            Self::LeftOut(_) => say(
                "git would leave these paths out, since they are no plain files or were moved to where it ignores them. Nothing was pushed.",
                "次のパスは、通常のファイルでないか git が無視する場所へ移動されたため、記録できません。push していません。",
            ),
            Self::Unverified(_) => say(
                "The tests fail with the agent's change, so nothing was pushed.",
                "エージェントの変更でテストが失敗するため、push していません。",
            ),
            Self::Stranded => say(
                "The agent left its branch, dropped commits of it, or put work in a stash or on another branch. Nothing was pushed.",
                "エージェントがブランチを離れたか、コミットを取り消したか、作業を stash や別のブランチに残したため、push していません。",
            ),
            Self::Overtaken => say(
                "Someone pushed to the branch meanwhile, and the agent's change no longer applies.",
                "作業中にブランチへ push があり、エージェントの変更を適用できなくなりました。",
            ),
            Self::NotAccepted => say(
                "The agent finished, but the task changed or still has open feedback.",
                "エージェントは終了しましたが、タスクの状態が変わったか、未対応のフィードバックが残っています。",
            ),
        };
        let detail = match self {
            Self::GaveUp(text) | Self::Unverified(text) | Self::BadResult(text) | Self::NothingDone(text) => {
                text.clone()
            }
            Self::Unresolved(paths)
            | Self::OutsideScope(paths)
            | Self::Secret(paths)
            | Self::TooLarge(paths)
            | Self::LeftOut(paths)
            | Self::NestedRepository(paths) => paths.join("\n"),
            _ => String::new(),
        };
        (sentence, detail)
    }
}

impl Question {
    /// One sentence or two, and the untrusted text that goes with them.
    pub fn words(&self, language: Language) -> (String, String) {
        let say = |en: &str, ja: &str| language.pick(en, ja);
        match self {
            Self::Plan(contract) => (
                say(
                    "This is the agent's plan. No work begins until a person agrees to it.",
                    "これはエージェントの計画です。人が同意するまで作業は始まりません。",
                ),
                contract.goal.to_string(),
            ),
            Self::OfAgent(text, _) => {
                (say("The agent has a question.", "エージェントから質問があります。"), text.clone())
            }
            Self::Scope(paths) => (
                say(
                    "The agent changed paths outside the scope, so nothing was pushed.",
                    "エージェントが変更範囲外のパスを変更したため、push していません。",
                ),
                paths.join("\n"),
            ),
            Self::CiConfiguration(paths) => (
                say(
                    "The agent changed CI configuration or another file that acts before a person has read it, so nothing was pushed. Make that change yourself, or say how to do without it.",
                    "エージェントが CI の設定など、人が読む前に効力を持つファイルを変更したため、push していません。この変更はご自身で行うか、変更せずに進める方法を指示してください。",
                ),
                paths.join("\n"),
            ),
            Self::Opaque(paths) => (
                say(
                    "The work needs a change in a submodule, or to a file under a git filter such as LFS or git-crypt, so nothing was pushed. Make that change yourself, or say how to do without it.",
                    "サブモジュール、または LFS や git-crypt などの git フィルターの対象ファイルの変更が必要なため、push していません。この変更はご自身で行うか、変更せずに進める方法を指示してください。",
                ),
                paths.join("\n"),
            ),
            Self::PersonsPaths(paths) => (
                say(
                    "A person's commit on the branch changes paths outside the scope. No agent will undo it. The scope has to grow, or the commit be reverted.",
                    "ブランチ上の人のコミットが、変更範囲外のパスを変更しています。エージェントはこれを取り消しません。範囲を広げるか、そのコミットを revert する必要があります。",
                ),
                paths.join("\n"),
            ),
            Self::Refused(words) => (
                say(
                    "The work is saved, but it was refused in these words. Remove the cause, and the same machine hands it in with no launch.",
                    "作業は保存されていますが、次の理由で拒否されました。原因を解消すると、同じマシンがエージェントを起動せずに提出します。",
                ),
                words.clone(),
            ),
            Self::TooLarge(paths) => (too_large(language), paths.join("\n")),
            Self::Attempts(count, last) => {
                let (last, detail) = last.as_ref().map(|it| it.words(language)).unwrap_or_default();
                let sentence = language.pick(
                    format!("{last} Failed launches in a row: {count}. Their logs are on the machines that ran them. Is it ready for another try?"),
                    format!("{last}連続 {count} 回失敗しました。ログは実行したマシンにあります。もう一度試してよいですか？"),
                );
                (sentence.trim_start().to_owned(), detail)
            }
            Self::Rounds(text) => (
                say(
                    "The agent would send the work back, but it has had all its rounds of rework.",
                    "エージェントの判定は差し戻しですが、差し戻しの回数が上限に達しています。",
                ),
                text.clone(),
            ),
            Self::NoChange(text) => (
                say(
                    "The agent finds that nothing should change. Close the issue if you agree, or say what is still needed.",
                    "エージェントは変更不要と判断しました。同意する場合はイシューをクローズし、そうでなければ必要な対応を指示してください。",
                ),
                text.clone(),
            ),
            Self::Repetition { checks, said } if checks.is_empty() => (
                say(
                    "An agent has changed nothing, and the work still cannot go on. Another would be shown the same. Say what to do.",
                    "エージェントは何も変更せず、作業は止まったままです。再び起動しても状況は同じため、対応方法を指示してください。",
                ),
                said.clone(),
            ),
            Self::Repetition { checks, said } => (
                say(
                    "An agent has seen these checks fail, and has changed nothing. Run them again, or say what to do.",
                    "エージェントは次のチェックの失敗を確認しましたが、何も変更しませんでした。チェックを再実行するか、対応方法を指示してください。",
                ),
                paragraphs([checks.join("\n"), said.clone()]),
            ),
            Self::Launches => (
                language.pick(
                    format!(
                        "Agents were launched {MAX_LAUNCHES} times for this task with no word from a person."
                    ),
                    format!("人の応答がないまま、このタスクでエージェントを {MAX_LAUNCHES} 回起動しました。"),
                ),
                String::new(),
            ),
        }
    }
}

impl Message {
    /// Its Markdown, with no marker. A question is for `author`.
    pub(crate) fn text(&self, offer: Option<&Offer>, author: Option<&str>, language: Language) -> String {
        let to = author.map(|author| format!("@{author} ")).unwrap_or_default();
        let ((sentence, detail), next) = match self {
            Self::Question(question) if offer.is_some() => {
                let next = language.pick(
                    format!("{to}To agree, reply with only `yes`. Any other reply, even “yes please”, goes to the next agent. The task waits until then."),
                    format!("{to}同意する場合は「はい」とだけ返信してください。「はい、お願いします」も含め、それ以外の返信は次のエージェントに渡されます。返信があるまでタスクは待機します。"),
                );
                // The offer's words show the plan or the paths.
                let (sentence, detail) = question.words(language);
                (
                    (
                        sentence,
                        if matches!(question, Question::OfAgent(..)) { detail } else { String::new() },
                    ),
                    next,
                )
            }
            Self::Question(question @ Question::Scope(_)) => {
                let next = language.pick(
                    format!("{to}These are too many or too risky to add with a yes. Reply in a comment on this issue: say how to do without them, or which folder the agent should ask for."),
                    format!("{to}数が多すぎるか危険なため、「はい」では追加できません。これらを変更せずに進める方法か、エージェントが追加を求めるべきフォルダーを、このイシューのコメントで指示してください。"),
                );
                (question.words(language), next)
            }
            Self::Question(question) => {
                let next = language.pick(
                    format!("{to}Please reply in a comment on this issue. The task waits until then."),
                    format!(
                        "{to}このイシューにコメントで返信してください。返信があるまでタスクは待機します。"
                    ),
                );
                (question.words(language), next)
            }
            Self::Failure { failure, .. } => (
                failure.words(language),
                language.pick("A later run takes the task up again.", "次回以降の実行で再開します。"),
            ),
            Self::GivenBack => {
                return language.pick(
                    "The run ended before the job did. This counts as no attempt.",
                    "作業の途中で実行が終了しました。試行回数には数えません。",
                );
            }
        };
        let is_prose = match self {
            Self::Question(Question::Attempts(_, Some(failure))) | Self::Failure { failure, .. } => {
                matches!(failure, Failure::GaveUp(_) | Failure::NothingDone(_))
            }
            Self::Question(
                Question::OfAgent(..)
                | Question::NoChange(_)
                | Question::Rounds(_)
                | Question::Repetition { .. },
            ) => true,
            _ => false,
        };
        let offer = offer.map(|offer| offer.words(language)).unwrap_or_default();
        paragraphs([offer, sentence, if is_prose { quoted(&detail) } else { verbatim(&detail) }, next])
    }

    /// What is shown on a PR whose feedback has led to an agent's question.
    pub(crate) fn echo(&self, issue: u64, language: Language) -> Option<String> {
        let Self::Question(question @ (Question::OfAgent(..) | Question::NoChange(_))) = self else {
            return None;
        };
        let (sentence, detail) = question.words(language);
        let next =
            language.pick(format!("Please reply on #{issue}."), format!("返信は #{issue} にお願いします。"));
        Some(paragraphs([sentence, quoted(&detail), next]))
    }
}

pub(crate) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n")
}

fn too_large(language: Language) -> String {
    language.pick(
        format!("The agent added over {MAX_NEW_FILES} files, or a file over {MAX_NEW_FILE_MB} MB, so nothing was pushed."),
        format!("新しいファイルが {MAX_NEW_FILES} 個、または 1 個で {MAX_NEW_FILE_MB} MB を超えているため、push していません。"),
    )
}
