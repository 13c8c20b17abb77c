//! Where the lines of a page go.

use std::io::Write;

use super::style::Style;
use crate::error::Result;

/// Text in one look: a cell of a table, or a part of a line.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub text: String,
    pub look: anstyle::Style,
}

impl Cell {
    pub fn styled(text: impl Into<String>, look: anstyle::Style) -> Self {
        Self {
            text: text.into(),
            look,
        }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(text, anstyle::Style::new())
    }
}

pub(super) enum Lines<'a> {
    Stream(&'a mut dyn Write, Style),
    /// For a caller that draws the screen itself.
    Spans(&'a mut Vec<Vec<Cell>>),
}

impl Lines<'_> {
    /// Writes one line, without the padding at its end. Its text is already escaped.
    pub fn line(&mut self, mut spans: Vec<Cell>) -> Result<()> {
        while let Some(last) = spans.last_mut() {
            last.text.truncate(last.text.trim_end().len());
            if !last.text.is_empty() {
                break;
            }
            spans.pop();
        }
        spans.retain(|span| !span.text.is_empty());
        match self {
            Self::Spans(lines) => lines.push(spans),
            Self::Stream(out, style) => {
                for Cell { text, look } in spans {
                    if style.color {
                        write!(out, "{look}{text}{look:#}")?;
                    } else {
                        out.write_all(text.as_bytes())?;
                    }
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }

    pub fn plain(&mut self, text: impl Into<String>) -> Result<()> {
        self.line(vec![Cell::from(text)])
    }
}
