//! What the two output streams can show.

use std::io::{self, IsTerminal};

use terminal_size::{Height, Width, terminal_size_of};

use crate::io::environment::variable;
use crate::output::Style;

pub fn stdout_style() -> Style {
    let size = || terminal_size_of(io::stdout());
    style(io::stdout().is_terminal(), size)
}

pub fn stderr_style() -> Style {
    let size = || terminal_size_of(io::stderr());
    style(io::stderr().is_terminal(), size)
}

/// Such a terminal has neither colours nor a cursor that can be moved.
pub fn is_dumb() -> bool {
    variable("TERM").is_some_and(|term| term == "dumb")
}

pub fn wants_color() -> bool {
    variable("NO_COLOR").is_none() && !is_dumb() && takes_escapes()
}

/// A Windows console prints escape codes as text until it is told to obey them. A terminal that
/// sets `TERM`, as Git Bash does, is no such console.
fn takes_escapes() -> bool {
    anstyle_query::windows::enable_ansi_colors() != Some(false)
        || anstyle_query::term_supports_ansi_color()
}

fn style(is_terminal: bool, size: impl Fn() -> Option<(Width, Height)>) -> Style {
    if !is_terminal {
        return Style::PLAIN;
    }
    Style {
        is_terminal,
        color: wants_color(),
        width: size().map_or(Style::PLAIN.width, |(width, _)| width.0.into()),
    }
}
