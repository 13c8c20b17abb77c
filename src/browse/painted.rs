//! A page of `render`, as lines for the screen.

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use crate::error::Result;
use crate::output::{self, Format, Page};

/// What `write` would put on a terminal that is so wide.
pub fn lines(
    width: usize,
    write: impl FnOnce(&mut Page) -> Result<()>,
) -> Result<Vec<Line<'static>>> {
    let style = output::Style {
        is_terminal: true,
        width,
        color: true,
    };
    let mut out = Vec::new();
    write(&mut Page::new(&mut out, Format::Table, style))?;
    Ok(String::from_utf8_lossy(&out).lines().map(line).collect())
}

/// A page cleans its text, so each escape is one of its own few colours.
fn line(text: &str) -> Line<'static> {
    let mut pieces = text.split("\x1b[");
    let mut line = Line::raw(pieces.next().unwrap_or_default().to_string());
    let mut style = Style::new();
    for (code, text) in pieces.filter_map(|piece| piece.split_once('m')) {
        style = match code {
            "1" => style.bold(),
            "31" => style.fg(Color::Red),
            "32" => style.fg(Color::Green),
            "33" => style.fg(Color::Yellow),
            _ => Style::new(),
        };
        line.push_span(Span::styled(text.to_string(), style));
    }
    line
}
