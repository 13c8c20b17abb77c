//! Headings, prose and tables in sequence, for a terminal or as Markdown.

use std::io::Write;

use super::escape::{clean, markdown, markdown_block};
use super::lines::{Cell, Lines};
use super::style::{BOLD, Format, Style};
use super::table::{Column, Table};
use super::wrap::wrap;
use crate::error::Result;

pub struct Page<'a> {
    out: Lines<'a>,
    format: Format,
    pub style: Style,
    last: Option<Block>,
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Heading,
    Body,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn Write, format: Format, style: Style) -> Self {
        Self {
            out: Lines::Stream(out, style),
            format,
            style,
            last: None,
        }
    }

    /// The lines that a terminal of this width would get.
    pub fn spans(
        width: usize,
        write: impl FnOnce(&mut Page) -> Result<()>,
    ) -> Result<Vec<Vec<Cell>>> {
        let mut lines = Vec::new();
        write(&mut Page {
            out: Lines::Spans(&mut lines),
            format: Format::Table,
            style: Style {
                is_terminal: true,
                width,
                color: true,
            },
            last: None,
        })?;
        Ok(lines)
    }

    pub fn is_markdown(&self) -> bool {
        self.format == Format::Markdown
    }

    pub fn heading(&mut self, text: &str) -> Result<()> {
        self.start(Block::Heading)?;
        if self.is_markdown() {
            return self.out.plain(format!("### {}", markdown_block(text)));
        }
        self.wrapped(BOLD, text)
    }

    /// A bold line that stands apart from what follows.
    pub fn title(&mut self, text: &str) -> Result<()> {
        self.start(Block::Body)?;
        if self.is_markdown() {
            return self.out.plain(format!("**{}**", markdown(text).trim()));
        }
        self.wrapped(BOLD, text)
    }

    pub fn paragraph(&mut self, text: &str) -> Result<()> {
        self.start(Block::Body)?;
        if self.is_markdown() {
            return self.out.plain(markdown_block(text));
        }
        self.wrapped(anstyle::Style::new(), text)
    }

    pub fn table(&mut self, table: &Table) -> Result<()> {
        self.start(Block::Body)?;
        table.write(&mut self.out, self.format, self.style.width)?;
        Ok(())
    }

    /// Labels and their values.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl AsRef<str>, String)>,
    ) -> Result<()> {
        if self.is_markdown() {
            self.start(Block::Body)?;
            for (label, value) in facts {
                let (label, value) = (markdown(label.as_ref()), markdown(&value));
                self.out.plain(format!("- **{label}**: {value}"))?;
            }
            return Ok(());
        }
        let mut table = Table::new([Column::text(""), Column::prose("")]);
        for (label, value) in facts {
            table.row([label.as_ref(), &value]);
        }
        self.table(&table)
    }

    fn wrapped(&mut self, look: anstyle::Style, text: &str) -> Result<()> {
        for text in wrap(&clean(text), self.style.width) {
            self.out.line(vec![Cell { text, look }])?;
        }
        Ok(())
    }

    /// Writes the blank line between two blocks. On a terminal there is none under a heading.
    fn start(&mut self, block: Block) -> Result<()> {
        match self.last.replace(block) {
            Some(Block::Heading) if block == Block::Body && !self.is_markdown() => Ok(()),
            Some(_) => self.out.plain(""),
            None => Ok(()),
        }
    }
}
