//! A page of `output`, as lines for the screen.

use anstyle::{AnsiColor, Color::Ansi, Effects};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use crate::error::Result;
use crate::output::{Cell, Page, clean, wrap};

/// What `write` would put on a terminal of this width, or else its error.
pub fn lines(width: usize, write: impl FnOnce(&mut Page) -> Result<()>) -> Vec<Line<'static>> {
    let line = |cells: Vec<_>| Line::from_iter(cells.into_iter().map(span));
    match Page::spans(width, write) {
        Ok(lines) => lines.into_iter().map(line).collect(),
        Err(error) => wrapped(&error.to_string(), width, Style::new().red()),
    }
}

/// Text that may come from anywhere, in one style.
pub fn wrapped(text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    let lines = wrap(&clean(text), width).into_iter();
    lines.map(|line| Line::styled(line, style)).collect()
}

fn span(Cell { text, look }: Cell) -> Span<'static> {
    let mut style = Style::new();
    if look.get_effects().contains(Effects::BOLD) {
        style = style.bold();
    }
    style.fg = match look.get_fg_color() {
        Some(Ansi(AnsiColor::Red)) => Some(Color::Red),
        Some(Ansi(AnsiColor::Green)) => Some(Color::Green),
        Some(Ansi(AnsiColor::Yellow)) => Some(Color::Yellow),
        _ => None,
    };
    Span::styled(text, style)
}
