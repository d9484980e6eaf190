//! Pointing at a place in a file, as a compiler does.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use gtp_term::{Page, Tone, escape, t};

pub(super) struct Snippets<'a> {
    name: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
    char_starts: Vec<usize>,
}

impl<'a> Snippets<'a> {
    pub(super) fn new(name: &'a str, text: &'a str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name, text, line_starts, char_starts: text.char_indices().map(|(at, _)| at).collect() }
    }

    /// The line and the column in characters, from 1.
    pub(super) fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        let chars_before = |offset| self.char_starts.partition_point(|start| *start < offset);
        (line, chars_before(offset) - chars_before(self.line_starts[line - 1]) + 1)
    }

    /// Shows the first line of `span`, underlined.
    pub(super) fn point(&self, page: &mut Page, code: &str, message: &str, span: Range<usize>, fix: &str) {
        let (number, _) = self.position(span.start);
        let start = self.line_starts[number - 1];
        let line = self.text[start..].lines().next().unwrap_or_default();
        let within = |offset: usize| (offset - start).min(line.len());
        let underline = AnnotationKind::Primary.span(within(span.start)..within(span.end));
        let snippet = Snippet::source(line).line_start(number).path(escape(self.name)).annotation(underline);
        let drawn =
            Renderer::plain().term_width(80).render(&[Level::ERROR.primary_title("").element(snippet)]);

        page.item(format!("error[{code}]: "), message).tone(Tone::Bad);
        for row in drawn.lines().skip(1) {
            page.line(row);
        }
        page.item(t!("  fix: ", "  修正: "), fix);
    }
}
