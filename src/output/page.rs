//! Headings, prose and tables in sequence, for a terminal or as Markdown.

use std::io::Write;

use serde::Serialize;

use super::escape::{clean, markdown};
use super::rows::write_records;
use super::style::{BOLD, Format, Style};
use super::table::{Column, Table};
use super::wrap::wrap;
use crate::error::Result;

pub struct Page<'a> {
    out: &'a mut dyn Write,
    format: Format,
    pub style: Style,
    last: Option<Section>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Heading,
    Body,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn Write, format: Format, style: Style) -> Self {
        Self {
            out,
            format,
            style,
            last: None,
        }
    }

    pub fn is_markdown(&self) -> bool {
        self.format == Format::Markdown
    }

    pub fn heading(&mut self, text: &str) -> Result<()> {
        self.text(Section::Heading, "### ", BOLD, text)
    }

    /// A bold line that stands apart from what follows.
    pub fn title(&mut self, text: &str) -> Result<()> {
        if !self.is_markdown() {
            return self.text(Section::Body, "", BOLD, text);
        }
        self.start(Section::Body)?;
        Ok(writeln!(self.out, "**{}**", markdown(text))?)
    }

    pub fn paragraph(&mut self, text: &str) -> Result<()> {
        self.text(Section::Body, "", anstyle::Style::new(), text)
    }

    pub fn table(&mut self, table: &Table) -> Result<()> {
        self.start(Section::Body)?;
        table.write(self.out, self.format, self.style)
    }

    /// A table of the named fields of structs or maps.
    pub fn records(
        &mut self,
        names: &[&str],
        records: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<()> {
        self.start(Section::Body)?;
        write_records(self.out, self.format, self.style, names, records)
    }

    /// Labels and their values.
    pub fn facts(
        &mut self,
        facts: impl IntoIterator<Item = (impl AsRef<str>, String)>,
    ) -> Result<()> {
        if self.is_markdown() {
            self.start(Section::Body)?;
            for (label, value) in facts {
                writeln!(
                    self.out,
                    "- **{}**: {}",
                    markdown(label.as_ref()),
                    markdown(&value)
                )?;
            }
            return Ok(());
        }
        let mut table = Table::new([Column::text(""), Column::prose("")]);
        facts
            .into_iter()
            .for_each(|(label, value)| table.row([label.as_ref(), &value]));
        self.table(&table)
    }

    fn text(&mut self, block: Section, mark: &str, look: anstyle::Style, text: &str) -> Result<()> {
        self.start(block)?;
        if self.is_markdown() {
            return Ok(writeln!(self.out, "{mark}{}", markdown(text))?);
        }
        for line in wrap(&clean(text), self.style.width) {
            writeln!(self.out, "{}", self.style.paint(look, &line))?;
        }
        Ok(())
    }

    /// A blank line parts the blocks, but on a terminal a heading sits right on its body.
    fn start(&mut self, block: Section) -> Result<()> {
        match self.last.replace(block) {
            Some(Section::Heading) if block == Section::Body && !self.is_markdown() => Ok(()),
            Some(_) => Ok(writeln!(self.out)?),
            None => Ok(()),
        }
    }
}
