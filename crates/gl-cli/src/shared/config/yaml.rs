//! Reading the YAML of a configuration file, within stated limits in place of the parser's own.

use std::path::Path;

use gtp_term::{Problem, t};
use serde::de::DeserializeOwned;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, NonFiniteFloatPolicy};

const MAX_DEPTH: usize = 64;
/// This and the next count an alias as what it stands for.
const MAX_VALUES: usize = 100_000;
const MAX_TEXT_MIB: usize = 4;

pub(super) fn from_yaml<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    let options = serde_saphyr::options! {
        // Another service's section may hold `.inf`, or a bare id such as `12e4567`, which reads as infinity.
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        emit_comments: false,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: MAX_TEXT_MIB << 20,
            max_aliases: MAX_VALUES,
            max_anchors: MAX_VALUES,
            max_merge_keys: MAX_VALUES,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options)
}

/// The parser's own words are left out, since they quote the file, which holds tokens.
pub(super) fn problem(file: &Path, error: &Error) -> Problem {
    let (file, line) = (file.display(), error.location().map_or(1, |at| at.line()));
    let is_too_deep = matches!(error.budget_breach(), Some(BudgetBreach::Depth { .. }))
        || error.to_string().contains("recursion limit exceeded");
    let message = if is_too_deep {
        t!(
            "{file} is nested more than {MAX_DEPTH} levels deep at line {line}.",
            "{file} の {line} 行目で、入れ子が {MAX_DEPTH} 段を超えています。"
        )
    } else if error.budget_breach().is_some() {
        t!(
            "With its aliases written out, {file} is past the limit of {MAX_VALUES} keys and values, or {MAX_TEXT_MIB} MiB.",
            "エイリアスを展開すると、{file} は上限（キーと値 {MAX_VALUES} 個、または {MAX_TEXT_MIB} MiB）を超えます。"
        )
    } else {
        return Problem::new(t!("{file} does not parse at line {line}.", "{file} の {line} 行目を解析できません。")).hint(t!(
            "Check the indentation (no tabs), quotes, repeated keys and a second `---`. A key ends in an ASCII colon and space. Under `gitlab:` each entry starts with `- `.",
            "インデント（タブは不可）、引用符、キーの重複、2 つ目の `---` を確認してください。キーの後には半角のコロンとスペースが必要です。`gitlab:` の下の各項目は `- ` で始めます。"
        ));
    };
    Problem::new(message).hint(t!(
        "Put the `gitlab:` section in a file of its own, and name that in SKILL_CONNECTIONS_FILE.",
        "`gitlab:` セクションを別のファイルに移し、SKILL_CONNECTIONS_FILE に指定してください。"
    ))
}
