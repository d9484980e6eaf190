//! A command's result on stdout: whole, or the one value that `--get` names.

use clap::Args;
use gtp_term::{Exit, Page, Problem, print_json, t};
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
        match self.get.as_deref().map(|path| select(result, path)).transpose()? {
            Some(Value::String(text)) => print_lines(text),
            // Scripts compare with Python's spelling.
            Some(Value::Bool(is_true)) => print_lines(if *is_true { "True" } else { "False" }),
            part => print_json(part.unwrap_or(result)),
        }
        .map(|()| DONE)
    }

    /// For a command whose result is text, unless JSON is asked for.
    pub(crate) fn text(&self, page: &Page, json: &Value) -> Result<Exit, Problem> {
        if self.json || self.get.is_some() { self.json(json) } else { page.print().map(|()| DONE) }
    }
}

fn select<'a>(mut value: &'a Value, path: &str) -> Result<&'a Value, Problem> {
    for key in path.split('.') {
        let found = match value {
            Value::Array(items) => key.parse().ok().and_then(|index: isize| {
                items.get(if index < 0 {
                    items.len().checked_add_signed(index)?
                } else {
                    index.unsigned_abs()
                })
            }),
            _ => value.get(key),
        };
        value = found.ok_or_else(|| {
            let there = match value {
                Value::Array(items) => {
                    t!("a list of {count} items", "{count} 件のリスト", count = items.len())
                }
                Value::Object(fields) => Vec::from_iter(fields.keys().map(String::as_str)).join(", "),
                other => other.to_string(),
            };
            Problem::new(t!(
                "--get {path}: the result has no \"{key}\".",
                "--get {path}: 結果に「{key}」がありません。"
            ))
            .hint(t!("At that point it has: {there}", "その階層の内容: {there}"))
        })?;
    }
    Ok(value)
}

/// Scripts read a description back with `--get`, so its line breaks and tabs stay.
fn print_lines(text: &str) -> Result<(), Problem> {
    let line = |line: &str| Vec::from_iter(line.split('\t').map(gtp_term::escape)).join("\t") + "\n";
    gtp_term::print_verbatim(&String::from_iter(text.replace("\r\n", "\n").split('\n').map(line)))
}
