//! Headings, prose and tables in sequence, for a terminal or as Markdown.

use std::io::Write;

use super::escape::{clean, markdown, markdown_block, markdown_note};
use super::lines::{Cell, Lines};
use super::style::{BOLD, DIM, Format, Style};
use super::table::{Column, Table};
use super::wrap::wrap;
use crate::error::Result;
use crate::model::note::{Note, Severity};

pub struct Page<'a> {
    out: Lines<'a>,
    format: Format,
    pub style: Style,
    last: Option<Block>,
    /// The lines that are still to go under the first title or heading.
    captions: Vec<Box<str>>,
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
            captions: Vec::new(),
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
            captions: Vec::new(),
        })?;
        Ok(lines)
    }

    pub fn is_markdown(&self) -> bool {
        self.format == Format::Markdown
    }

    /// Takes those of the notes that belong in the heading. Call it before anything is written.
    pub fn caption_with<'n>(&mut self, notes: impl IntoIterator<Item = &'n Note>) {
        let headings = notes.into_iter().filter_map(|note| note.heading.clone());
        self.captions.extend(headings);
    }

    pub fn heading(&mut self, text: &str) -> Result<()> {
        self.separate(Block::Heading)?;
        if self.is_markdown() {
            self.out.plain(format!("### {}", markdown_block(text)))?;
        } else {
            self.wrapped(BOLD, text)?;
        }
        self.write_captions()
    }

    /// A bold line that stands apart from what follows.
    pub fn title(&mut self, text: &str) -> Result<()> {
        self.separate(Block::Body)?;
        if self.is_markdown() {
            self.out.plain(format!("**{}**", markdown(text).trim()))?;
        } else {
            self.wrapped(BOLD, text)?;
        }
        self.write_captions()
    }

    pub fn paragraph(&mut self, text: &str) -> Result<()> {
        self.start_body()?;
        if self.is_markdown() {
            return self.out.plain(markdown_block(text));
        }
        self.wrapped(anstyle::Style::new(), text)
    }

    pub fn table(&mut self, table: &Table) -> Result<()> {
        self.start_body()?;
        table.write(&mut self.out, self.format, self.style.width)?;
        Ok(())
    }

    /// Labels and their values.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl AsRef<str>, String)>,
    ) -> Result<()> {
        if self.is_markdown() {
            self.start_body()?;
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

    /// A page that is handed on leaves standard error behind, so Markdown ends with the
    /// shortfalls and the assumptions.
    pub fn notes(&mut self, notes: &[Note]) -> Result<()> {
        if !self.is_markdown() || notes.iter().all(|note| note.severity == Severity::Info) {
            return Ok(());
        }
        self.heading("Notes")?;
        self.start_body()?;
        for (severity, label) in [
            (Severity::Shortfall, "Shortfall"),
            (Severity::Assumption, "Assumed"),
        ] {
            for note in notes.iter().filter(|note| note.severity == severity) {
                let text = markdown_note(&note.message);
                self.out.plain(format!("- **{label}**: {text}"))?;
            }
        }
        Ok(())
    }

    fn write_captions(&mut self) -> Result<()> {
        for text in std::mem::take(&mut self.captions) {
            if self.is_markdown() {
                self.separate(Block::Body)?;
                self.out.plain(markdown_note(&text))?;
            } else {
                self.wrapped(DIM, &text)?;
                self.last = Some(Block::Body);
            }
        }
        Ok(())
    }

    /// On a page that opens without a heading, the captions come first.
    fn start_body(&mut self) -> Result<()> {
        self.write_captions()?;
        self.separate(Block::Body)
    }

    fn wrapped(&mut self, look: anstyle::Style, text: &str) -> Result<()> {
        for text in wrap(&clean(text), self.style.width) {
            self.out.line(vec![Cell { text, look }])?;
        }
        Ok(())
    }

    /// Writes the blank line between two blocks. On a terminal there is none under a heading.
    fn separate(&mut self, block: Block) -> Result<()> {
        match self.last.replace(block) {
            Some(Block::Heading) if block == Block::Body && !self.is_markdown() => Ok(()),
            Some(_) => self.out.plain(""),
            None => Ok(()),
        }
    }
}
