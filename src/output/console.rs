//! The two output streams, and the messages that go to standard error.

use std::io::{self, Write};

use super::escape::clean;
use super::style::{RED, Style, YELLOW};
use super::wrap::wrap;
use crate::error::{Error, Spelling};
use crate::model::note::spell;

/// What each stream can show, and how its reader writes a setting.
#[derive(Clone, Copy)]
pub struct Console {
    pub stdout_style: Style,
    pub stderr_style: Style,
    pub spelling: Spelling,
    pub verbosity: Verbosity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verbosity {
    /// Only errors and warnings.
    Quiet,
    /// Tips give way to other notes.
    Usual,
    Verbose,
}

impl Console {
    pub fn is_quiet(&self) -> bool {
        self.verbosity == Verbosity::Quiet
    }

    pub fn note(&self, text: &str) {
        if !self.is_quiet() {
            self.warn(text);
        }
    }

    /// A note that is part of the answer, and so is printed even in a quiet run.
    pub fn warn(&self, text: &str) {
        self.message("note", YELLOW, &spell(text.into(), self.spelling));
    }

    pub fn error(&self, error: &Error) {
        self.message("error", RED.bold(), &error.worded(self.spelling));
    }

    /// One line with no label, such as what an import changed.
    pub fn status(&self, text: &str) {
        if !self.is_quiet() {
            to_stderr(&format!("{}\n", clean(text)));
        }
    }

    /// Lines after the first are indented, so that quoted text cannot pose as a message of its own.
    fn message(&self, label: &str, look: anstyle::Style, text: &str) {
        let style = self.stderr_style;
        let indent = label.len() + 2;
        let columns = if style.is_terminal {
            style.width.saturating_sub(indent)
        } else {
            usize::MAX
        };
        let lines = text.lines().flat_map(|line| wrap(&clean(line), columns));
        let text = Vec::from_iter(lines).join(&format!("\n{:indent$}", ""));
        let look = if style.color {
            look
        } else {
            anstyle::Style::new()
        };
        to_stderr(&format!("{look}{label}{look:#}: {text}\n"));
    }
}

fn to_stderr(text: &str) {
    // There is nowhere left to report that standard error is closed.
    io::stderr().write_all(text.as_bytes()).ok();
}
