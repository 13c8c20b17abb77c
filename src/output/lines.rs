//! Where the lines of a page go.

use std::io::Write;

use super::style::Style;
use crate::error::Result;

/// A part of a line, in one look. Its text is already escaped.
#[derive(Clone, Debug, Default)]
pub struct Span {
    pub text: String,
    pub look: anstyle::Style,
}

impl Span {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            look: anstyle::Style::new(),
        }
    }
}

pub(super) enum Lines<'a> {
    Stream(&'a mut dyn Write, Style),
    /// For a caller that draws the screen itself.
    Spans(&'a mut Vec<Vec<Span>>),
}

impl Lines<'_> {
    /// Writes one line, without the padding at its end.
    pub fn line(&mut self, mut spans: Vec<Span>) -> Result<()> {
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
                for Span { text, look } in spans {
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
        self.line(vec![Span::plain(text)])
    }
}
