//! `gl board`

mod output;
mod words;

use gtp_core::idd::workflow::board;
use gtp_term::Exit;
use serde_json::json;

use crate::shared::context::Context;
use crate::shared::failure::Failure;
use crate::shared::step::WriteMode;

pub(crate) fn run(context: &Context) -> Result<Exit, Failure> {
    let board = WriteMode::default().session(&context.gitlab()?)?.decide(board::board)?;
    Ok(context.output.text(&output::page(&board), &json!(board))?)
}
