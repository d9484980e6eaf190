//! Generated comment bodies: a valid Carrier with its values, its JSON text or its lines spoiled.

use forge_sim::cases::Input;
use forge_sim::github::carrier;
use serde_json::{Value, json};

use super::dice::Dice;

const SHA: &str = "a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1";
const MARKER: &str = "<!-- gtp-record:v1 -->";
const DETAILS: &str = "<details><summary>記録(JSON)</summary>";

/// Characters that one idea of white space, control or line break has and another lacks. No CR, which
/// the two CLIs read differently by design.
const SPACES: &[&str] = &[
    " ", "\t", "\u{b}", "\u{c}", "\u{1c}", "\u{1f}", "\u{7f}", "\u{85}", "\u{a0}", "\u{180e}", "\u{200b}",
    "\u{2028}", "\u{3000}", "\u{feff}", "\0",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "", ".", "..", "./", "./a", "a/./b", "a/../b", "a//b", "a//", "/", "/a", "a/", "*", "a?", "[a]", "a\\b", "a\nb",
    "a\n", "src/", "日本語", "refs/heads/a", "refs/heads", "refs/tags/a", "//", "//host/a", "///a", "//?a", "//#a", "a:b",
    "a+b.c-d:e", "1a:b", "a_b:c", ":a", "a/b:c", "é:b", "a:1", "a:", "https://x", "1.0", "1", "contract", "start", "done",
    "stop", "Stop", "check", "artifact", "abandoned", "superseded", "CD613E30-D8F1-4ADF-91B7-584A2265B1F5",
    "cd613e30-d8f1-1adf-91b7-584a2265b1f5", "cd613e30-d8f1-4adf-c1b7-584a2265b1f5",
    "cd613e30-d8f1-4adf-91b7-584a2265b1f5\n", "cd613e30d8f14adf91b7584a2265b1f5", "a1a1a1a",
];

const KEYS: &[&str] = &[
    "a", "a1_2", "A", "a_", "_a", "a__b", "1a", "a-b", "a.b", "", "é", "a\n", "goal", "branch", "text",
    "reason",
];

#[rustfmt::skip]
const URL_PIECES: &[&str] = &[
    "", ".", "..", "0", "01", "7", "-1", "+1", "١", "1.0", "a b", "%41", "%2F", "%2e", "%2E%2e", "%5C", "%00", "%0A", "%FF",
    "%E3%81%82", "%", "%zz", "a\\b", "あ", "a;b", "1;b", "a@b", "a:b", "a?b=1", "1?b=1", "a#L1", "issues", "pull", "pulls", "runs",
    "blob", "tree", "app.git", "1#issuecomment-2", "1#issuecomment-02", "1#issuecomment-0", "1#issuecomment-", "1/",
    "18446744073709551615", "www.github.com", "github.com:443", "u@github.com", "@github.com", "github.com.", SHA,
];

pub(super) fn generate(mut dice: Dice) -> Input {
    let mut record = record(&mut dice);
    let (values, text, lines) =
        dice.pick(&[(1, 0, 0), (1, 0, 0), (3, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 3), (1, 0, 1)]);
    (0..values).for_each(|_| spoil_value(&mut dice, &mut record));
    let mut body = carrier("Record", &record);
    (0..text).for_each(|_| spoil_json(&mut dice, &mut body));
    let mut rows: Vec<_> = body.split('\n').map(str::to_owned).collect();
    (0..lines).for_each(|_| spoil_lines(&mut dice, &mut rows));
    Input::Comment { body: rows.join("\n") }
}

fn record(dice: &mut Dice) -> Value {
    let url = |path: &str| format!("https://github.com/acme/app/{path}");
    let conditions = json!({"a": {"text": "A", "evidence_kind": "check"}, "b": {"text": "B", "evidence_kind": "artifact"}});
    let evidence = json!({"a": url("runs/3"), "b": url(&format!("blob/{SHA}/src/a.rs"))});
    let mut record = dice.pick(&[
        json!({"type": "contract", "goal": "Goal", "scope": ["src/", "a.md"], "done_conditions": conditions}),
        json!({"type": "start", "contract_ref": url("issues/1#issuecomment-2"), "branch": "agent/a"}),
        json!({"type": "done", "pr_ref": url("pull/2"), "head_sha": SHA, "evidence": evidence}),
        json!({"type": "stop", "reason": "superseded", "successor_ref": url("issues/2")}),
        json!({"type": "stop", "reason": "abandoned", "successor_ref": null}),
    ]);
    (record["gtp"], record["id"]) = ("1.0".into(), dice.uuid().into());
    record
}

fn spoil_value(dice: &mut Dice, value: &mut Value) {
    match value {
        Value::Object(map) if !map.is_empty() && dice.chance(95) => {
            // The common fields have the shortest names and the fewest rules, so they are chosen less.
            let keys: Vec<_> = map.keys().filter(|key| dice.chance(30) || key.len() > 4).cloned().collect();
            let key = if keys.is_empty() {
                dice.pick(&Vec::from_iter(map.keys().cloned()))
            } else {
                dice.pick(&keys)
            };
            match dice.below(12) {
                0 => drop(map.shift_remove(&key)),
                1 => drop(map.insert(dice.pick(KEYS).into(), map[&key].clone())),
                _ => spoil_value(dice, &mut map[&key]),
            }
        }
        Value::Array(items) if !items.is_empty() && dice.chance(90) => {
            let at = dice.below(items.len());
            if dice.chance(75) {
                spoil_value(dice, &mut items[at]);
            }
            if dice.chance(30) {
                items.push(items[at].clone());
            }
        }
        Value::String(url) if url.starts_with("https://") && dice.chance(85) => {
            let mut parts: Vec<_> = url.split('/').collect();
            let at = (2 + dice.below(parts.len() - 1)).min(parts.len());
            parts.splice(at..parts.len().min(at + 1), [dice.pick(URL_PIECES)]);
            *url = parts.join("/");
        }
        Value::String(text) if !text.starts_with("https://") && dice.chance(25) => pad(dice, text),
        _ if dice.chance(75) => *value = dice.pick(WORDS).into(),
        _ => {
            *value = dice.pick(&[
                json!(null),
                json!(true),
                json!(1.0),
                json!([]),
                json!({}),
                json!([1]),
                json!({"a": 1}),
            ])
        }
    }
}

fn pad(dice: &mut Dice, text: &mut String) {
    let middle = text.char_indices().nth(1).map_or(0, |(at, _)| at);
    text.insert_str(dice.pick(&[0, middle, text.len()]), dice.pick(SPACES));
}

fn spoil_json(dice: &mut Dice, body: &mut String) {
    let (from, to) = match dice.below(4) {
        0 => {
            let values = [
                "NaN",
                "-Infinity",
                "1e999",
                "-0",
                "01",
                "1.",
                "'1.0'",
                r#""1\u002e0""#,
                r#""\ud83d\ude00""#,
            ];
            ("\"1.0\"", dice.pick(&values).to_owned())
        }
        1 => {
            let members = [
                r#""gtp": "1.0","#,
                r#""\u0067tp": 1,"#,
                r#""x": [{"k": 1, "k": 2}],"#,
                r#""x": {"k": 1, "k": 2},,"#,
            ];
            ("{\n", format!("{{{}\n", dice.pick(&members)))
        }
        2 => (
            "\n}\n",
            dice.pick(&["\n,}\n", "\n} {}\n", "\n} // end\n", "\n\n}\n\n", "\n", "\n,\"id\":1} x\n"]).into(),
        ),
        _ => ("{\n", dice.pick(&["\n{_\n", "_{\n", "_\n{\n"]).replace('_', dice.pick(SPACES))),
    };
    *body = body.replacen(from, &to, 1);
}

fn spoil_lines(dice: &mut Dice, lines: &mut Vec<String>) {
    // The frame is the first six lines and the last five.
    let offset = dice.below(6).min(lines.len() - 2);
    let at = if dice.chance(55) { offset } else { lines.len() - 1 - offset };
    let strays =
        ["", "", "Prose", MARKER, DETAILS, "<details>", "</details>", "```json", "```", "```JSON", "````"];
    match dice.below(8) {
        0 => drop(lines.remove(at)),
        1 => lines.swap(at, at.saturating_sub(1)),
        2 => lines[at] = dice.pick(&strays).into(),
        3 | 4 => lines.insert(at, dice.pick(&strays).into()),
        5 => lines.insert(at, dice.pick(SPACES).into()),
        _ => pad(dice, &mut lines[at]),
    }
}
