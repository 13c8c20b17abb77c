//! What a command returns, and the one function that prints it.
//!
//! A result that is whole is a [`View`], and becomes a report with [`Report::of`]. One that is too
//! long to hold, or that waits for input, is [`Report::streamed`] to a [`Printer`] piece by piece.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use super::console::{Console, Verbosity};
use super::html;
use super::page::Page;
use super::style::{Format, Style};
use crate::error::Result;
use crate::model::note::Note;
use crate::model::words::count;

/// The exit code of an error.
pub const FAILURE: u8 = 2;

/// Tips are printed only until an answer has so many notes.
const USUAL_NOTES: usize = 2;

/// How a command ended, short of an error. The discriminants are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    NoMatch = 1,
    Partial = 3,
}

/// One result, in each format.
pub trait View {
    /// What the page is called in HTML.
    fn name(&self) -> String {
        "ec2db".into()
    }

    /// For people: on a terminal, as Markdown or as HTML.
    fn page(&self, page: &mut Page) -> Result<()>;

    fn json(&self, out: &mut impl Write) -> Result<()>;

    fn csv(&self, out: &mut impl Write) -> Result<()>;

    /// For standard error, after the result.
    fn note_details(&self) -> &[Note] {
        &[]
    }

    fn exit(&self) -> Exit {
        Exit::Done
    }
}

type Source<'a> = Box<dyn FnOnce(&mut Printer) -> Result<()> + 'a>;

/// All that a command has to say. Nothing is printed before [`render`].
#[must_use]
pub struct Report<'a>(Source<'a>);

impl<'a> Report<'a> {
    pub fn of(view: impl View + 'a, format: Format) -> Self {
        Self::streamed(move |printer| printer.show(&view, format))
    }

    /// `source` runs when the report is rendered. Its error ends the report where it stands.
    pub fn streamed(source: impl FnOnce(&mut Printer) -> Result<()> + 'a) -> Self {
        Self(Box::new(source))
    }

    /// Text that is in its final form, such as a script.
    pub fn text(bytes: Vec<u8>) -> Self {
        Self::streamed(move |printer| Ok(printer.out().write_all(&bytes)?))
    }
}

/// Takes the pieces of a report as they come.
pub struct Printer {
    out: BufWriter<StdoutLock<'static>>,
    pub console: Console,
    has_page: bool,
    notes_said: usize,
    exit: Exit,
}

impl Printer {
    /// The view, then its notes.
    pub fn show(&mut self, view: &impl View, format: Format) -> Result<()> {
        let mut notes = view.note_details().to_vec();
        notes.retain(|_| !self.console.is_quiet());
        let write = |page: &mut Page| {
            page.caption_with(&notes);
            view.page(page)?;
            page.notes(&notes)
        };
        match format {
            Format::Json => view.json(&mut self.out)?,
            Format::Csv => view.csv(&mut self.out)?,
            Format::Table | Format::Markdown => self.page(format, write)?,
            Format::Html => {
                let mut body = Vec::new();
                write(&mut Page::new(&mut body, format, Style::PLAIN))?;
                let document = html::document(&view.name(), &String::from_utf8_lossy(&body));
                writeln!(self.out, "{}", document.into_string())?;
            }
        }
        if !matches!(format, Format::Json | Format::Csv) {
            notes.retain(|note| note.heading.is_none());
        }
        self.end_with(view.exit());
        self.notes(notes)
    }

    /// Puts a blank line between one page and the next.
    pub fn page(
        &mut self,
        format: Format,
        write: impl FnOnce(&mut Page) -> Result<()>,
    ) -> Result<()> {
        if std::mem::replace(&mut self.has_page, true) {
            writeln!(self.out)?;
        }
        let style = self.console.stdout_style;
        write(&mut Page::new(&mut self.out, format, style))
    }

    /// Standard output, buffered, for output that is not a [`View`]: names, snippets, lines of JSON.
    pub fn out(&mut self) -> &mut impl Write {
        &mut self.out
    }

    /// Flushes first, so that on a terminal the note follows what it is about.
    pub fn note(&mut self, text: impl Display) -> Result<()> {
        self.flush()?;
        self.console.note(&text.to_string());
        Ok(())
    }

    /// As [`Self::note`], even in a quiet run.
    pub fn warn(&mut self, text: impl Display) -> Result<()> {
        self.flush()?;
        self.console.warn(&text.to_string());
        Ok(())
    }

    /// Leaves out the last tips if there is much to read. Where the answer is no, any note may
    /// hold the reason, so all are printed.
    pub fn notes(&mut self, notes: impl IntoIterator<Item = Note>) -> Result<()> {
        let mut notes = Vec::from_iter(notes);
        let keeps_all = self.console.verbosity == Verbosity::Verbose || self.exit != Exit::Done;
        let mut left_out = 0;
        while !keeps_all
            && self.notes_said + notes.len() > USUAL_NOTES
            && let Some(last_tip) = notes.iter().rposition(|note| note.is_tip)
        {
            notes.remove(last_tip);
            left_out += 1;
        }
        self.notes_said += notes.len();
        let mut lines = Vec::from_iter(notes.into_iter().map(|note| note.message));
        if left_out > 0 {
            let rest = format!("{} with -v", count(left_out, "more note"));
            match lines.last_mut() {
                Some(last) => *last += &format!(" ({rest})"),
                None => lines.push(rest),
            }
        }
        lines.into_iter().try_for_each(|line| self.note(line))
    }

    /// Call it before waiting for input: the reader may be waiting for an answer.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }

    /// Where it is called several times, the worst exit code counts.
    pub fn end_with(&mut self, exit: Exit) {
        self.exit = self.exit.max(exit);
    }
}

/// Prints a command's report or its error, and returns the exit code.
pub fn render(report: Result<Report>, console: Console) -> u8 {
    let mut printer = Printer {
        out: BufWriter::with_capacity(64 << 10, io::stdout().lock()),
        console,
        has_page: false,
        notes_said: 0,
        exit: Exit::Done,
    };
    let printed = report.and_then(|Report(source)| source(&mut printer));
    let flushed = printer.flush();
    match printed.and(flushed) {
        Ok(()) => printer.exit as u8,
        Err(error) if error.is_closed_pipe() => Exit::Done as u8,
        Err(error) => {
            console.error(&error);
            FAILURE
        }
    }
}
