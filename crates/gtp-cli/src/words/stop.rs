//! Why the loop launched nothing, and what a person must do about it.

use gtp_core::handoff::Stop;
use gtp_term::t;

use super::some_of;

pub(crate) fn describe(stop: &Stop) -> String {
    match stop {
        Stop::StateUnreadable => t!("there is no state to go by", "利用できる state ファイルがありません"),
        Stop::NoCandidate => t!("the state has no workflow", "state ファイルにワークフローがありません"),
        Stop::TargetRequired => t!("there are several workflows", "ワークフローが複数あります"),
        Stop::TargetNotFound => {
            t!("no workflow has that id or number", "指定された id または番号のワークフローがありません")
        }
        Stop::SelectorInvalid(selector, values) => t!(
            "{selector}={values} is neither none alone nor some of {known}",
            "{selector}={values} は不正です。none 単独か、{known} から選びます",
            values = values.join(","),
            known = selector.values().join(", ")
        ),
        Stop::SelectorConflict(selector, values) => t!(
            "the state says {selector}={values}, and the command differs",
            "コマンドの指定が state ファイルの {selector}={values} と一致しません",
            values = values.join(",")
        ),
        Stop::OutsideHandoff(names) => {
            t!(
                "the handoff does not include {names}",
                "handoff に含まれていません: {names}",
                names = some_of(names)
            )
        }
        Stop::SkillNotAllowed => t!(
            "only fix-github-issue, implement-from-plan, multi-review and agent-team-run are launched",
            "起動できるのは fix-github-issue、implement-from-plan、multi-review、agent-team-run だけです"
        ),
        Stop::ForbiddenOperation(names) => {
            t!("this is never allowed: {names}", "許可されない指定です: {names}", names = some_of(names))
        }
        Stop::ConfirmationRequired => t!(
            "a person must confirm, as for an Issue with no Contract, an outsider's Record, a fork's PR or anything closed",
            "人の確認が必要です（Contract のない Issue、部外者の Record、フォークの PR、クローズ済みなど）"
        ),
        Stop::HighRisk => t!(
            "the risk is high, as for a scope that is . or reaches .github/",
            "リスクが高いワークフローです（変更範囲が . や .github/ に及ぶ場合など）"
        ),
        Stop::DryRun => t!("this is a dry run", "ドライランです"),
        Stop::RuntimeUnavailable => {
            t!("no runner is named, or it cannot be started", "ランナーが未指定か、起動できません")
        }
        Stop::StateStale(Some(now)) => t!(
            "the task has changed since the state was built, and is now {state} ({action})",
            "state の作成後にタスクが変わりました。現在は {state}（{action}）です",
            state = now.state,
            action = now.next_action.map_or("-", |action| action.code())
        ),
        Stop::StateStale(None) => t!("the task could not be read again", "タスクを読み直せませんでした"),
        Stop::AlreadyRunning => {
            t!(
                "another controller is running from this state",
                "この state ファイルで別のコントローラーが実行中です"
            )
        }
        _ => stop.code().to_owned(),
    }
}

/// `yes` is not worth asking for while something else stands in the way.
pub(crate) fn required_action(stops: &[Stop], has_runner: bool) -> String {
    if stops == [Stop::DryRun] {
        return if has_runner {
            t!(
                "Read the command above. To launch it, say yes:",
                "上のコマンドを確認し、起動するなら yes を付けます:"
            )
        } else {
            t!(
                "To launch it, say yes and name a runner (runner=claude, codex, copilot or a path):",
                "起動するには yes とランナー（runner=claude、codex、copilot またはパス）を指定します:"
            )
        };
    }
    let mut actions = Vec::from_iter(stops.iter().filter_map(action));
    actions.dedup();
    actions.join(" ")
}

fn action(stop: &Stop) -> Option<String> {
    Some(match stop {
        Stop::StateUnreadable => {
            t!("Correct the state, or build a new one.", "state ファイルを修正するか、作り直してください。")
        }
        Stop::NoCandidate => t!(
            "There is nothing for an agent to do now. See what the tasks wait for.",
            "現在、エージェントに任せる作業はありません。タスクが何を待っているか確認してください。"
        ),
        Stop::TargetRequired | Stop::TargetNotFound => t!(
            "Choose one with target=ID or target=N, or look at all of them.",
            "target=ID か target=N で 1 つ選ぶか、target=all ですべてを確認してください。"
        ),
        Stop::SelectorInvalid(selector, _) | Stop::SelectorConflict(selector, _) => t!(
            "Leave {selector}= out of the command, or correct it there or in the state.",
            "コマンドから {selector}= を外すか、コマンドまたは state ファイルの値を修正してください。"
        ),
        Stop::OutsideHandoff(_) => t!(
            "A person corrects the workflow, or widens `handoff` in the state.",
            "人がワークフローを修正するか、state ファイルの `handoff` に追加してください。"
        ),
        Stop::SkillNotAllowed => t!(
            "Correct `next_invocation.skill`, or run that skill yourself.",
            "`next_invocation.skill` を修正するか、そのスキルを手動で実行してください。"
        ),
        Stop::ForbiddenOperation(_) => t!(
            "Take that out of the state or the command. Only a person merges or passes over a check.",
            "該当する指定を state ファイルまたはコマンドから削除してください。マージやチェックの省略は人だけが行えます。"
        ),
        Stop::ConfirmationRequired => t!(
            "A person decides, and sets `requires_confirmation` to false in the state or runs the skill themselves.",
            "人が判断し、state の `requires_confirmation` を false にするか、スキルを自分で実行してください。"
        ),
        Stop::HighRisk => t!(
            "A person decides, and sets `risk` to \"low\" in the state or runs the skill themselves.",
            "人が判断し、state の `risk` を \"low\" にするか、スキルを自分で実行してください。"
        ),
        Stop::RuntimeUnavailable => t!(
            "Name an installed runner with runner= or GTP_RUNNER: claude, codex, copilot or the path of a program.",
            "インストール済みのランナー（claude、codex、copilot またはプログラムのパス）を runner= か GTP_RUNNER で指定してください。"
        ),
        Stop::StateStale(_) => t!("Build the state again.", "state ファイルを作り直してください。"),
        Stop::AlreadyRunning => t!("Wait for it to end.", "終了を待ってください。"),
        _ => return None,
    })
}
