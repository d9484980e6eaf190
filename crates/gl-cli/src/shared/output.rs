//! A command's result on stdout: whole, or the one value that `--get` names.

use clap::Args;
use gtp_gitlab::Row;
use gtp_term::{Exit, Page, Problem, json_text, print_json, print_verbatim, t};
use serde_json::Value;

use crate::exit::DONE;

#[derive(Args)]
pub(crate) struct Output {
    /// Print one value of the JSON, named by a path such as 0.author.username
    #[arg(long, global = true, value_name = "PATH", display_order = 100)]
    get: Option<String>,
    /// Print JSON alone
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

impl Output {
    /// For a command whose result is JSON.
    pub(crate) fn json(&self, result: &Value) -> Result<Exit, Problem> {
        match &self.get {
            Some(path) => print_part(select(result, path.split('.'), path)?),
            None => print_json(result),
        }
        .map(|()| DONE)
    }

    /// For a command whose result is a list, which may be too long to hold decoded.
    pub(crate) fn list(&self, rows: &[Row]) -> Result<Exit, Problem> {
        match &self.get {
            _ if rows.is_empty() => return self.json(&Value::Array(Vec::new())),
            Some(path) => {
                let mut keys = path.split('.');
                let key = keys.next().unwrap_or_default();
                let row = item(rows, key).ok_or_else(|| missing(path, key, &list_of(rows)))?;
                print_part(select(&row.json(), keys, path)?)?;
            }
            None => {
                for (at, row) in rows.iter().enumerate() {
                    let row = json_text(&row.json()).trim_end().replace('\n', "\n  ");
                    print_verbatim(&format!("{}\n  {row}", if at == 0 { '[' } else { ',' }))?;
                }
                print_verbatim("\n]\n")?;
            }
        }
        Ok(DONE)
    }

    /// For a command whose result is text, unless JSON is asked for.
    pub(crate) fn text(&self, page: &Page, json: &Value) -> Result<Exit, Problem> {
        if self.json || self.get.is_some() { self.json(json) } else { page.print().map(|()| DONE) }
    }
}

fn select<'a, 'k>(
    mut value: &'a Value,
    keys: impl Iterator<Item = &'k str>,
    path: &str,
) -> Result<&'a Value, Problem> {
    for key in keys {
        let found = if let Value::Array(items) = value { item(items, key) } else { value.get(key) };
        value = found.ok_or_else(|| {
            let there = match value {
                Value::Array(items) => list_of(items),
                Value::Object(fields) => Vec::from_iter(fields.keys().map(String::as_str)).join(", "),
                other => other.to_string(),
            };
            missing(path, key, &there)
        })?;
    }
    Ok(value)
}

/// A negative index counts from the end.
fn item<'a, T>(items: &'a [T], key: &str) -> Option<&'a T> {
    let index: isize = key.parse().ok()?;
    items.get(if index < 0 { items.len().checked_add_signed(index)? } else { index.unsigned_abs() })
}

fn list_of<T>(items: &[T]) -> String {
    t!("a list of {count} items", "{count} 件のリスト", count = items.len())
}

fn missing(path: &str, key: &str, there: &str) -> Problem {
    Problem::new(t!(
        "--get {path}: the result has no \"{key}\".",
        "--get {path}: 結果に「{key}」がありません。"
    ))
    .hint(t!("At that point it has: {there}", "その階層の内容: {there}"))
}

fn print_part(part: &Value) -> Result<(), Problem> {
    match part {
        Value::String(text) => print_lines(text),
        // Scripts compare with Python's spelling.
        Value::Bool(is_true) => print_lines(if *is_true { "True" } else { "False" }),
        _ => print_json(part),
    }
}

/// Scripts read a description back with `--get`, so its line breaks and tabs stay.
fn print_lines(text: &str) -> Result<(), Problem> {
    let line = |line: &str| Vec::from_iter(line.split('\t').map(gtp_term::escape)).join("\t") + "\n";
    print_verbatim(&String::from_iter(text.replace("\r\n", "\n").split('\n').map(line)))
}
