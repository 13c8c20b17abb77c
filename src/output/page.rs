//! Headings, prose and tables in sequence, for a terminal, as Markdown or as HTML.

use std::cmp::Reverse;
use std::io::Write;

use maud::{Markup, Render};

use super::escape::{clean, markdown, markdown_block, markdown_note};
use super::html::{self, Figure};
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
    shortfalls: usize,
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
            shortfalls: 0,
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
            shortfalls: 0,
        })?;
        Ok(lines)
    }

    pub fn is_markdown(&self) -> bool {
        self.format == Format::Markdown
    }

    /// Only HTML has a headline and charts.
    pub fn is_html(&self) -> bool {
        self.format == Format::Html
    }

    /// Takes from the notes what belongs at the top. Call it before anything is written.
    pub fn caption_with<'n>(&mut self, notes: impl IntoIterator<Item = &'n Note>) {
        for note in notes {
            self.captions.extend(note.heading.clone());
            self.shortfalls += usize::from(note.is_shortfall());
        }
    }

    /// The large numbers that open a page in HTML, after its title.
    pub fn headline(&mut self, figures: &[Figure]) -> Result<()> {
        self.html(html::headline(figures, self.shortfalls))
    }

    /// A `BarChart` or a `TimeChart`, for a page in HTML.
    pub fn chart(&mut self, chart: &impl Render) -> Result<()> {
        self.html(chart.render())
    }

    pub fn heading(&mut self, text: &str) -> Result<()> {
        self.separate(Block::Heading)?;
        match self.format {
            Format::Html => self.html(html::heading(text))?,
            Format::Markdown => self.out.plain(format!("### {}", markdown_block(text)))?,
            _ => self.wrapped(BOLD, text)?,
        }
        self.write_captions()
    }

    /// A bold line that stands apart from what follows.
    pub fn title(&mut self, text: &str) -> Result<()> {
        self.separate(Block::Body)?;
        match self.format {
            Format::Html => self.html(html::title(text))?,
            Format::Markdown => self.out.plain(format!("**{}**", markdown(text).trim()))?,
            _ => self.wrapped(BOLD, text)?,
        }
        self.write_captions()
    }

    pub fn paragraph(&mut self, text: &str) -> Result<()> {
        self.start_body()?;
        match self.format {
            Format::Html => self.html(html::paragraph(text)),
            Format::Markdown => self.out.plain(markdown_block(text)),
            _ => self.wrapped(anstyle::Style::new(), text),
        }
    }

    pub fn table(&mut self, table: &Table) -> Result<()> {
        self.start_body()?;
        if self.is_html() {
            return self.html(table.html());
        }
        table.write(&mut self.out, self.format, self.style.width)?;
        Ok(())
    }

    /// Labels and their values.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl AsRef<str>, String)>,
    ) -> Result<()> {
        if self.is_html() {
            return self.html(html::facts(&Vec::from_iter(facts)));
        }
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

    /// A page that is handed on leaves standard error behind. So Markdown ends with the
    /// shortfalls and the assumptions, and HTML with every note.
    pub fn notes(&mut self, notes: &[Note]) -> Result<()> {
        let label = |note: &Note| match (note.severity, self.format) {
            (Severity::Shortfall, Format::Markdown | Format::Html) => Some("Shortfall"),
            (Severity::Assumption, Format::Markdown | Format::Html) => Some("Assumed"),
            (Severity::Info, Format::Html) if note.heading.is_none() => Some("Note"),
            _ => None,
        };
        let mut labelled = Vec::from_iter(notes.iter().filter_map(|it| Some((label(it)?, it))));
        labelled.sort_by_key(|(_, note)| Reverse(note.severity));
        if labelled.is_empty() {
            return Ok(());
        }
        if self.is_html() {
            return self.html(html::notes(&labelled));
        }
        self.heading("Notes")?;
        self.start_body()?;
        for (label, note) in labelled {
            let text = markdown_note(&note.message);
            self.out.plain(format!("- **{label}**: {text}"))?;
        }
        Ok(())
    }

    fn html(&mut self, markup: Markup) -> Result<()> {
        if !self.is_html() {
            return Ok(());
        }
        self.out.plain(markup.into_string())
    }

    fn write_captions(&mut self) -> Result<()> {
        for text in std::mem::take(&mut self.captions) {
            match self.format {
                Format::Html => self.html(html::caption(&text))?,
                Format::Markdown => {
                    self.separate(Block::Body)?;
                    self.out.plain(markdown_note(&text))?;
                }
                _ => self.wrapped(DIM, &text)?,
            }
            self.last = Some(Block::Body);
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
