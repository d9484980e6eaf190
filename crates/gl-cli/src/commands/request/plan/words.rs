//! What is wrong with a line of a plan, and how to correct it.

use gtp_core::idd::plan::{Flaw, Limit};
use gtp_term::t;

pub(super) fn flaw(flaw: &Flaw) -> String {
    match flaw {
        Flaw::Syntax { cause } => t!(
            "This cannot be read as YAML ({cause}). Use plain spaces (no tab, no-break or full-width space), and quote text that holds \": \" or \"#\" or starts with a symbol.",
            "YAML として読めません（{cause}）。空白は（タブや全角ではなく）半角スペースにし、「: 」や「#」を含む文、記号で始まる文は引用符で囲んでください。"
        ),
        Flaw::SecondDocument => t!(
            "A second YAML document starts here. Keep one plan in a file.",
            "2 つ目の YAML ドキュメントがあります。プランは 1 ファイルに 1 つにしてください。"
        ),
        Flaw::Commented { text } => t!(
            "YAML drops \"{text}\" as a comment. Quote the value or, if it is a comment, put a space after the #.",
            "「{text}」は YAML のコメントとみなされ、無視されます。値を引用符で囲むか、コメントなら # の後に空白を入れてください。"
        ),
        Flaw::Split { text } => t!(
            "Inside brackets or braces, YAML cuts \"{text}\" at each comma. Put it in quotes or, if these are separate items, quote each.",
            "[ ] や {{ }} の中では、「{text}」がカンマの位置で分割されます。全体を引用符で囲むか、別々の項目ならそれぞれを引用符で囲んでください。"
        ),
        Flaw::PastLimit { limit } => past_limit(*limit),
        Flaw::UnknownKey { key, known } => t!(
            "\"{key}\" is not a key here. The keys are: {known}",
            "「{key}」というキーはありません。使えるキー: {known}",
            known = known.join(", ")
        ),
        Flaw::DuplicateKey { key } => t!(
            "{key} is given twice. Keep one, or start the next task with \"- \".",
            "{key} が重複しています。1 つにするか、次のタスクを「- 」で始めてください。"
        ),
        Flaw::Missing { key: "acceptance" } => t!(
            "This task has no acceptance criteria. List at least one under acceptance.",
            "このタスクに受け入れ条件がありません。acceptance に 1 つ以上書いてください。"
        ),
        Flaw::Missing { key: key @ ("files" | "lines") } => t!(
            "This task has no estimate of {key}. Add one, such as \"{key}: 2\".",
            "このタスクに {key} の見積もりがありません。「{key}: 2」のように書いてください。"
        ),
        Flaw::Missing { key } => t!("{key} is missing or empty.", "{key} がないか、空です。"),
        Flaw::NotKeys { known } => t!(
            "Keys with values are expected here: {known}",
            "ここには「キー: 値」の形で書いてください。使えるキー: {known}",
            known = known.join(", ")
        ),
        Flaw::NotText { key } => t!(
            "{key} takes text that is not empty. Put the value in quotes.",
            "{key} には空でない文字列を書きます。値を引用符で囲んでください。"
        ),
        Flaw::NotNumber { key, typed } => t!(
            "{key} takes a whole number in digits, not \"{typed}\".",
            "{key} には「{typed}」ではなく整数を数字で書いてください。"
        ),
        Flaw::BadPath { typed } => t!(
            "\"{typed}\" is not a path for a scope. Name a file, or a folder ending in /, from the repository's root and with no wildcard.",
            "「{typed}」は scope に使えません。リポジトリのルートからのファイル名か、/ で終わるフォルダー名を、ワイルドカードなしで指定してください。"
        ),
        Flaw::BadPriority { typed } => t!(
            "\"{typed}\" is not a priority. Use high, normal or low.",
            "「{typed}」という優先度はありません。high、normal、low のいずれかにしてください。"
        ),
        Flaw::BadId { typed } => t!(
            "\"{typed}\" cannot be an id. Use up to 64 letters and digits, joined by a single -, _ or dot.",
            "「{typed}」は id に使えません。文字と数字を 1 つの -、_、. でつなぎ、64 文字以内にしてください。"
        ),
        Flaw::BadFeature { typed } => t!(
            "\"{typed}\" cannot name an integration branch. Use up to 64 letters and digits, as in user-auth, and do not start with issue-N.",
            "「{typed}」は統合ブランチの名前に使えません。user-auth のように 64 文字以内で、issue-N 以外で始めてください。"
        ),
        Flaw::FeatureAndParent => t!(
            "feature and derived_from each decide the target branch. Keep one of them.",
            "feature と derived_from はどちらもターゲットブランチを決めます。片方だけにしてください。"
        ),
        Flaw::DuplicateId { id, first_line } => t!(
            "The id {id} is used on line {first_line} too. Give each task its own.",
            "id「{id}」は {first_line} 行目でも使われています。タスクごとに変えてください。"
        ),
        Flaw::TooLarge { size } => t!(
            "This task is size {size}. Split it into tasks of at most 5 files and 200 lines.",
            "このタスクの規模は {size} です。5 ファイル・200 行以内のタスクに分割してください。"
        ),
        Flaw::UnknownDependency { typed } => t!(
            "\"{typed}\" is neither the id of a task in this plan nor an issue's number.",
            "「{typed}」はこのプランのタスクの id でも、イシュー番号でもありません。"
        ),
        Flaw::NoIssue { iid } => t!(
            "The project has no issue #{iid} that this token may see.",
            "このトークンで閲覧できるイシュー #{iid} はプロジェクトにありません。"
        ),
        Flaw::Cycle { ids } => t!(
            "These tasks wait for each other: {ids}. Remove one of the dependencies.",
            "依存が循環しています: {ids}。いずれかの依存を外してください。",
            ids = ids.join(" -> ")
        ),
        Flaw::BadAccount { typed } => t!(
            "\"{typed}\" cannot be an account. Give the username that follows @, and part several with commas.",
            "「{typed}」はアカウント名として使えません。@ に続くユーザー名を、複数ならカンマで区切って書いてください。"
        ),
        Flaw::NoAccount { name } => t!(
            "GitLab has no user {name}. Give the username that follows @.",
            "GitLab にユーザー {name} が見つかりません。@ に続くユーザー名を書いてください。"
        ),
        Flaw::SeveralAssignees => t!(
            "A task has one assignee. Keep one, or leave the key out to offer the task to every worker.",
            "タスクの assignee は 1 人です。1 人にするか、誰でも着手できるようにキーを削除してください。"
        ),
        Flaw::BadLabel { typed } => t!(
            "\"{typed}\" cannot be a label. Use 1 to 255 characters, other than None and Any.",
            "「{typed}」はラベルに使えません。None と Any 以外の、255 文字以内の名前にしてください。"
        ),
        Flaw::ReservedLabel { typed } => t!(
            "The label \"{typed}\" would disturb the workflow. Remove it, and use the keys priority, assignee and depends_on.",
            "ラベル「{typed}」はワークフローが管理します。削除して、priority、assignee、depends_on キーを使ってください。"
        ),
    }
}

fn past_limit(limit: Limit) -> String {
    let most = limit.most();
    match limit {
        Limit::Bytes => t!(
            "With its aliases written out, the plan is past {most} bytes. Split it.",
            "エイリアスを展開するとプランが {most} バイトを超えます。分割してください。"
        ),
        Limit::Values => t!(
            "With its aliases written out, the plan has more than {most} keys, values and comments. Split it.",
            "エイリアスを展開すると、キー・値・コメントが合計 {most} 個を超えます。分割してください。"
        ),
        Limit::Criteria => t!(
            "A task has at most {most} acceptance criteria. Split it.",
            "1 つのタスクの受け入れ条件は {most} 件までです。分割してください。"
        ),
        Limit::Depth => t!(
            "This is nested more than {most} deep, which no plan needs.",
            "入れ子が {most} 段を超えています。プランにこの深さは不要です。"
        ),
        Limit::Tasks => t!(
            "A plan holds at most {most} tasks. Split it.",
            "1 つのプランのタスクは {most} 件までです。分割してください。"
        ),
        Limit::Issues => t!(
            "A plan names at most {most} existing issues. Split it.",
            "1 つのプランで参照できる既存イシューは {most} 件までです。分割してください。"
        ),
        Limit::Dependencies => t!(
            "A plan lists at most {most} dependencies in all. Split it.",
            "1 つのプランの依存は合計 {most} 件までです。分割してください。"
        ),
        Limit::Title => t!(
            "The title is past GitLab's {most} characters. Move the rest into body.",
            "タイトルが GitLab の上限 {most} 文字を超えています。残りは body に移してください。"
        ),
        Limit::TaskBytes => t!(
            "This task's body and criteria are past {most} bytes. Link to a file instead.",
            "このタスクの本文と受け入れ条件が {most} バイトを超えています。ファイルへのリンクにしてください。"
        ),
        Limit::Names => t!(
            "A plan names at most {most} accounts, and a task at most {most} labels.",
            "1 つのプランのアカウントと、1 つのタスクのラベルは、それぞれ {most} 件までです。"
        ),
    }
}
