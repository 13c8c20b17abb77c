//! Printing answers as they come, so that none is held longer than it takes to write it.

use std::io::Write;

use itertools::Itertools;
use serde_json::json;

use super::digest::Digest;
use super::overview::Overview;
use super::paste::{self, Output};
use super::table;
use crate::error::{Error, Result};
use crate::model::note::{Note, Severity, messages};
use crate::output::{Exit, Printer, clean, csv_row, json_line};
use crate::select::Selection;
use crate::select::notes::{STRICT_FAILED, TRADE_OFFS, WHY};

/// Keys of a match, or else of its selection.
const CSV_COLUMNS: &str = "instance_type,region,arch,vcpus,memory_mib,gpus,clock_mhz,capacity_type,\
    zones,price,cost,currency,price_as_of,sustained_cpu,confirmed,gpu_model,network_gbps,\
    missing_zones,interruption,spot_saving_percent,saving,saving_percent,os,name,kind,namespace,\
    loses,quota,commitment,upfront,score,tenancy";

pub struct SelectionPrinter<'a> {
    printer: &'a mut Printer,
    output: Output,
    /// With several answers, each note says which one it is about.
    has_several: bool,
    /// The notes on the files as a whole that the next line of JSON is to carry.
    file_notes: Vec<Note>,
    /// Said at the end.
    notes: Digest,
    /// The assumptions and shortfalls that were said, with which Markdown ends.
    caveats: Vec<Note>,
    /// What the last heading said of the prices' age, which the next need not repeat.
    last_caption: Option<Note>,
    overview: Overview,
    /// Text to paste is short, and is held back until all of it is known to be good.
    snippets: Vec<u8>,
    has_csv_header: bool,
    /// A shortfall of the files fails the strict check.
    files_fail: bool,
}

impl<'a> SelectionPrinter<'a> {
    pub fn new(printer: &'a mut Printer, output: Output, has_several: bool) -> Self {
        Self {
            printer,
            output,
            has_several,
            file_notes: Vec::new(),
            notes: Digest::default(),
            caveats: Vec::new(),
            last_caption: None,
            overview: Overview::default(),
            snippets: Vec::new(),
            has_csv_header: false,
            files_fail: false,
        }
    }

    /// Comes before the first answer.
    pub fn print_file_notes(&mut self, notes: &[Note], is_satisfied: bool) -> Result<()> {
        self.file_notes = notes.to_vec();
        self.files_fail = !is_satisfied;
        if self.files_fail {
            self.printer.end_with(Exit::NoMatch);
        }
        self.say(notes.to_vec())
    }

    pub fn print(&mut self, mut selection: Selection) -> Result<()> {
        let has_own_table = self.output.page_format().is_some() && selection.context.asks.is_none();
        for note in &selection.note_details {
            // Its own table lists the trade-offs.
            if !(has_own_table && note.is(TRADE_OFFS)) {
                self.notes.add(note, &selection, self.has_several);
            }
        }
        if !selection.satisfied {
            self.printer.end_with(Exit::NoMatch);
        }
        if self.notes.is_full() {
            self.say_notes()?;
        }
        if let Some(asks) = selection.context.asks.take() {
            self.overview.add(selection, asks);
            return Ok(());
        }
        if let Some(format) = self.output.page_format() {
            let mut notes = selection.note_details.iter();
            let caption = notes.find(|note| note.heading.is_some());
            let is_new = caption != self.last_caption.as_ref();
            self.last_caption = caption.cloned();
            return self.printer.page(format, |page| {
                page.caption_with(caption.filter(|_| is_new));
                table::write(&selection, page)
            });
        }
        let mut notes = Vec::new();
        match self.output {
            Output::Json => return self.write_json(selection),
            Output::Csv => self.write_csv(&selection)?,
            Output::Names => {
                for found in paste::first_of_each_type(&selection) {
                    writeln!(self.printer.out(), "{}", clean(&found.instance_type))?;
                }
            }
            output => {
                let blame = |error| selection.context.subject.iter().fold(error, Error::at);
                notes = paste::write(&mut self.snippets, output, &selection).map_err(blame)?;
                notes.retain(|_| !selection.context.is_quiet);
            }
        }
        notes.extend(selection.why.iter().map(|why| WHY.note(why)));
        for note in &notes {
            self.notes.add(note, &selection, self.has_several);
        }
        Ok(())
    }

    /// The first line has all the notes on the files, and the others repeat their shortfalls.
    fn write_json(&mut self, mut selection: Selection) -> Result<()> {
        if !self.file_notes.is_empty() {
            let (own, shared) = (&mut selection.note_details, &mut self.file_notes);
            own.retain(|it| !shared.contains(it));
            own.splice(..0, shared.clone());
            shared.retain(|it| it.is_shortfall() || it.is(STRICT_FAILED));
            selection.notes = messages(own);
        }
        selection.satisfied &= !self.files_fail;
        json_line(self.printer.out(), &selection)
    }

    fn say_notes(&mut self) -> Result<()> {
        let notes = self.notes.take_notes();
        self.say(notes)
    }

    fn say(&mut self, notes: Vec<Note>) -> Result<()> {
        // A quiet selection has no note but the answer to `--why`, which was asked for.
        if self.printer.console.is_quiet() {
            return notes.iter().try_for_each(|note| self.printer.warn(note));
        }
        if self.output == Output::Markdown {
            let caveats = notes.iter().filter(|it| it.severity != Severity::Info);
            self.caveats.extend(caveats.cloned());
        }
        self.printer.notes(notes)
    }

    pub fn finish(mut self) -> Result<()> {
        let stale_notice = self.notes.stale_notice();
        let Some(format) = self.output.page_format() else {
            self.printer.out().write_all(&self.snippets)?;
            let mut notes = self.notes.take_notes();
            notes.extend(stale_notice);
            return self.say(notes);
        };
        if !self.overview.is_empty() {
            self.printer.page(format, |page| {
                page.caption_with(&stale_notice);
                self.overview.write(page)
            })?;
        }
        self.say_notes()?;
        if self.caveats.is_empty() {
            return Ok(());
        }
        self.printer.page(format, |page| page.notes(&self.caveats))
    }

    fn write_csv(&mut self, selection: &Selection) -> Result<()> {
        let named = selection.context.columns.named.iter().map(|it| it.name());
        let columns = Vec::from_iter(CSV_COLUMNS.split(',').chain(named).unique());
        let out = self.printer.out();
        if !std::mem::replace(&mut self.has_csv_header, true) {
            writeln!(out, "{}", columns.join(","))?;
        }
        let shared = json!({
            "os": selection.os,
            "tenancy": selection.tenancy,
            "name": selection.name,
            "kind": selection.kind,
            "namespace": selection.namespace,
        });
        for found in &selection.matches {
            let own = json!(found);
            let value = |column: &&str| own.get(column).unwrap_or(&shared[column]).clone();
            csv_row(out, &Vec::from_iter(columns.iter().map(value)))?;
        }
        Ok(())
    }
}
