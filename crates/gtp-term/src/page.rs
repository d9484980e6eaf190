//! Text for people: escaped, coloured and wrapped for the terminal that shows it.

use std::fmt::Write as _;
use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use crate::escape::{escape, inert_in_logs};
use crate::problem::Problem;
use crate::{output, t, wrap};

/// Longer lines are hard to read, however wide the terminal.
const MAX_WIDTH: usize = 110;

/// What a line's colour says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    /// Nothing.
    Plain,
    /// It is a heading.
    Strong,
    /// All is well.
    Good,
    /// Take care.
    Caution,
    /// Something is wrong.
    Bad,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Caution => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
        }
    }
}

#[derive(Debug)]
struct Line {
    tone: Tone,
    /// Stands before the first row. Later rows are indented as far.
    lead: String,
    text: String,
    wraps: bool,
}

/// Lines to show. Each call adds exactly one, whatever its text holds.
#[derive(Debug, Default)]
pub struct Page(Vec<Line>);

impl Page {
    /// An empty page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Prose that may wrap.
    pub fn text(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.item("", text)
    }

    /// Prose after a lead such as an indent, a bullet or a label. It wraps under itself.
    pub fn item(&mut self, lead: impl AsRef<str>, text: impl AsRef<str>) -> &mut Self {
        self.push(lead.as_ref(), text.as_ref(), true)
    }

    /// A line that never wraps: a command to paste, or one that scripts read.
    pub fn line(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.push("", text.as_ref(), false)
    }

    /// An indented label in a column `width` wide, then prose.
    pub fn field(&mut self, label: &str, width: usize, text: impl AsRef<str>) -> &mut Self {
        self.item(format!("  {label}{:1$} ", "", width.saturating_sub(display_width(label))), text)
    }

    /// An empty line, unless the page is empty.
    pub fn gap(&mut self) -> &mut Self {
        if self.0.is_empty() { self } else { self.line("") }
    }

    /// A gap and a heading.
    pub fn heading(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.gap().text(text).tone(Tone::Strong)
    }

    /// Colours the last line.
    pub fn tone(&mut self, tone: Tone) -> &mut Self {
        if let Some(line) = self.0.last_mut() {
            line.tone = tone;
        }
        self
    }

    /// Shows the page on stdout, as a result.
    pub fn print(&self) -> Result<(), Problem> {
        output::write(anstream::stdout().lock(), &self.render(width_of(&std::io::stdout())))
    }

    /// Shows the page on stderr, as a remark. If that fails there is nowhere left to say so.
    pub fn remark(&self) {
        let _ = output::write(anstream::stderr().lock(), &self.render(width_of(&std::io::stderr())));
    }

    /// The page as a Markdown code block, where nothing renders as a link, an image, a mention or HTML.
    pub fn fenced(&self) -> String {
        let text = String::from_iter(self.0.iter().flat_map(|line| [&*line.lead, &line.text, "\n"]));
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        format!("{0}text\n{text}{0}\n", "`".repeat(longest_run.max(2) + 1))
    }

    fn push(&mut self, lead: &str, text: &str, wraps: bool) -> &mut Self {
        self.0.push(Line { tone: Tone::Plain, lead: escape(lead).into(), text: escape(text).into(), wraps });
        self
    }

    fn render(&self, width: Option<usize>) -> String {
        let mut out = String::new();
        for Line { tone, lead, text, wraps } in &self.0 {
            let rows = match width.filter(|_| *wraps) {
                Some(width) => wrap::rows(lead, text, width),
                None => vec![format!("{lead}{text}")],
            };
            let style = tone.style();
            for row in rows {
                let _ = writeln!(out, "{style}{}{style:#}", inert_in_logs(row.into()));
            }
        }
        out
    }
}

impl Problem {
    /// Shows it on stderr.
    pub fn report(&self) {
        let mut page = Page::new();
        page.item(t!("error: ", "エラー: "), &self.message).tone(Tone::Bad);
        if let Some(hint) = &self.hint {
            page.item(t!("next: ", "対処: "), hint);
        }
        page.remark();
    }
}

/// Only a terminal gets wrapped text. In a pipe, a sentence stays on its line for `grep`.
fn width_of(stream: &impl IsTerminal) -> Option<usize> {
    let (terminal_size::Width(columns), _) = stream.is_terminal().then(terminal_size::terminal_size)??;
    Some(usize::from(columns).min(MAX_WIDTH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_add_a_line_or_an_escape_sequence() {
        let page = Page::new().item("- ", "a\n{\u{1b}[2J\u{202e}\u{85}").render(None);
        assert_eq!(page, "- a\\n{\\u{1b}[2J\\u{202e}\\u{85}\n");
    }

    #[test]
    fn no_row_is_a_command_to_the_actions_runner() {
        let shown = |lead, text, width| Page::new().item(lead, text).render(width);
        assert_eq!(shown("#", "#[error]a ###[b]", None), "##\\u005berror]a ###\\u005bb]\n");
        assert_eq!(shown(" \u{3000}", ":::error::a", None), " \u{3000}:\\u003a:error::a\n");
        assert_eq!(shown("- ", "title ::error::a", Some(12)), "- title\n  :\\u003aerror::a\n");
        assert_eq!(shown("", "#\u{200b}#[a]", None), "#\u{200b}#\\u005ba]\n");
        assert_eq!(shown("- ", "::a std::fs #[test] ## [b]", None), "- ::a std::fs #[test] ## [b]\n");
    }
}
