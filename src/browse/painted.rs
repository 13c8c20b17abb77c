//! A page of `output`, as lines for the screen.

use anstyle::{AnsiColor, Color::Ansi, Effects};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use crate::error::Result;
use crate::output::{self, Page};

/// What `write` would put on a terminal of this width.
pub fn lines(
    width: usize,
    write: impl FnOnce(&mut Page) -> Result<()>,
) -> Result<Vec<Line<'static>>> {
    let line = |spans: Vec<_>| Line::from_iter(spans.into_iter().map(span));
    Ok(Page::spans(width, write)?.into_iter().map(line).collect())
}

fn span(output::Span { text, look }: output::Span) -> Span<'static> {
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
