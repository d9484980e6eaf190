//! Remarks beside a result, as every command shows them.

use gtp_term::{Page, Tone, t};

pub(crate) fn show_notes(page: &mut Page, notes: impl IntoIterator<Item = impl AsRef<str>>) {
    for note in notes {
        page.item(t!("Note: ", "注意: "), note).tone(Tone::Caution);
    }
}
