//! Printing answers as they come, so that none is held longer than it takes to write it.

use std::io::Write;

use serde_json::json;

use super::asks;
use super::overview::{Overview, Question};
use super::paste::{self, Target};
use super::table::SelectionPage;
use super::worded::Selection;
use crate::error::{Error, Result};
use crate::model::voice::Voice;
use crate::output::{Exit, Format, Printer, clean, csv_row, json_line};
use crate::request::{Columns, Field, Request};
use crate::select::wording::{About, Digest};
use crate::select::{Answer, Note};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    Names,
    Eksctl,
    Asg,
    #[value(skip)]
    WeightedAsg,
    Karpenter,
}

impl Output {
    fn target(self) -> Option<Target> {
        match self {
            Self::Eksctl => Some(Target::Eksctl),
            Self::Asg => Some(Target::Asg),
            Self::WeightedAsg => Some(Target::WeightedAsg),
            Self::Karpenter => Some(Target::Karpenter),
            _ => None,
        }
    }

    pub fn is_for_pasting(self) -> bool {
        self.target().is_some()
    }

    /// Has the engine find what this output shows. It comes before the request is bound.
    pub fn prepare(self, request: &mut Request, has_several: bool) {
        if self.page_format().is_none() {
            return;
        }
        let listing = &mut request.listing;
        if !has_several || listing.limit.is_some() {
            return request.follow_question();
        }
        listing.is_one_row = true;
        // A set is counted, and a type that `why` names is placed among all in any case.
        listing.limit = (!listing.is_whole()).then_some(1);
        request.follow_settings();
    }

    fn page_format(self) -> Option<Format> {
        match self {
            Self::Table => Some(Format::Table),
            Self::Markdown => Some(Format::Markdown),
            _ => None,
        }
    }
}

/// What printing an answer needs to know of its request.
pub struct Interests {
    columns: Columns,
    /// Set for a request that gets one row.
    asks: Option<String>,
    is_set: bool,
    is_quiet: bool,
}

impl Interests {
    pub fn of(Request { need, listing, .. }: &Request) -> Self {
        Self {
            columns: listing.columns.clone(),
            asks: listing.is_one_row.then(|| asks::summary(need)),
            is_set: listing.is_whole(),
            is_quiet: listing.is_quiet,
        }
    }
}

/// What a table says in place of matches.
fn verdict(answer: &Answer, is_quiet: bool) -> &'static str {
    let is_unpriced = |note: &Note| matches!(note, Note::OnlyUnpriced(_));
    match answer.notes.iter().any(is_unpriced) {
        // Without notes, nothing has looked at the types that lack a price.
        _ if is_quiet => "no match",
        true => "no priced match",
        false => "nothing fits",
    }
}

/// Keys of a match, or else of its selection.
const CSV_COLUMNS: &str = "instance_type,region,arch,vcpus,memory_mib,gpus,clock_mhz,capacity_type,\
    zones,price,cost,currency,price_as_of,sustained_cpu,confirmed,gpu_model,network_gbps,\
    missing_zones,interruption,spot_saving_percent,saving,saving_percent,os,name,kind,namespace,\
    loses,quota,commitment,upfront,score,tenancy";

fn is_stale_notice(note: &Note) -> bool {
    matches!(note, Note::StalePrices { .. })
}

pub struct SelectionPrinter<'a> {
    printer: &'a mut Printer,
    output: Output,
    /// With several answers, each note says which one it is about.
    has_several: bool,
    /// Said at the end.
    notes: Digest,
    overview: Overview,
    /// Text to paste is short, and is held back until all of it is known to be good.
    snippets: Vec<Vec<u8>>,
    has_csv_header: bool,
}

impl<'a> SelectionPrinter<'a> {
    pub fn new(printer: &'a mut Printer, output: Output, has_several: bool) -> Self {
        Self {
            printer,
            output,
            has_several,
            notes: Digest::default(),
            overview: Overview::default(),
            snippets: Vec::new(),
            has_csv_header: false,
        }
    }

    pub fn print(&mut self, answer: Answer, interests: Interests) -> Result<()> {
        let voice = Voice(self.printer.spelling());
        let subject = answer.subject.clone();
        let about = About {
            subject: subject.as_ref().filter(|_| self.has_several),
            has_failed: !answer.is_satisfied,
        };
        for note in &answer.notes {
            self.notes.add(note, voice, about);
        }
        if about.has_failed {
            self.printer.end_with(Exit::NoMatch);
        }
        if self.notes.is_full() {
            self.say_notes()?;
        }

        let verdict = verdict(&answer, interests.is_quiet);
        let selection = Selection::of(answer, voice);
        if let Some(asks) = interests.asks {
            let question = Question {
                asks,
                is_set: interests.is_set,
                verdict,
            };
            self.overview.add(selection, question, interests.columns);
            return Ok(());
        }
        let page = SelectionPage {
            selection: &selection,
            subject: subject.as_ref(),
            columns: &interests.columns,
            verdict,
        };
        let mut notes = Vec::new();
        match self.output {
            Output::Table => self.printer.page(Format::Table, |out| page.write(out))?,
            Output::Markdown => self.printer.page(Format::Markdown, |out| page.write(out))?,
            Output::Json => json_line(self.printer.out(), &selection)?,
            Output::Csv => self.write_csv(&selection, &interests.columns.named)?,
            Output::Names => {
                for name in paste::type_names(&selection) {
                    writeln!(self.printer.out(), "{}", clean(name))?;
                }
            }
            Output::Eksctl | Output::Asg | Output::WeightedAsg | Output::Karpenter => {}
        }
        if let Some(target) = self.output.target() {
            let snippet = paste::snippet(target, &selection);
            let snippet = snippet.map_err(|error| subject.iter().fold(error, Error::at))?;
            self.snippets.push(snippet.text);
            notes.extend(snippet.notes.into_iter().filter(|_| !interests.is_quiet));
        }
        if !matches!(self.output, Output::Table | Output::Markdown | Output::Json) {
            notes.extend(selection.why);
        }
        for text in notes {
            self.notes.add_text(text, about);
        }
        Ok(())
    }

    fn say_notes(&mut self) -> Result<()> {
        let mut lines = self.notes.take_lines().into_iter();
        lines.try_for_each(|line| self.printer.note(line))
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(format) = self.output.page_format()
            && !self.overview.is_empty()
        {
            let limit = self.printer.spelling().of("limit");
            let overview = &self.overview;
            self.printer
                .page(format, |page| overview.write(page, &limit))?;
        }
        let separator: &[u8] = if matches!(self.output, Output::Asg | Output::WeightedAsg) {
            b""
        } else {
            b"---\n"
        };
        self.snippets.retain(|text| !text.is_empty());
        let text = self.snippets.join(separator);
        self.printer.out().write_all(&text)?;
        self.say_notes()?;
        let voice = Voice(self.printer.spelling());
        let notice = self.notes.stale_notice();
        notice.map_or(Ok(()), |note| self.printer.note(voice.note(&note)))
    }

    fn write_csv(&mut self, selection: &Selection, named: &[Field]) -> Result<()> {
        let mut columns = Vec::from_iter(CSV_COLUMNS.split(','));
        for name in named.iter().map(|field| field.name()) {
            if !columns.contains(&name) {
                columns.push(name);
            }
        }
        let out = self.printer.out();
        if !std::mem::replace(&mut self.has_csv_header, true) {
            writeln!(out, "{}", columns.join(","))?;
        }
        let Selection {
            os,
            tenancy,
            name,
            kind,
            namespace,
            ..
        } = selection;
        let shared = json!({
            "os": os, "tenancy": tenancy, "name": name, "kind": kind, "namespace": namespace,
        });
        for found in &selection.matches {
            let own = json!(found);
            let value = |column: &&str| own.get(column).unwrap_or(&shared[column]).clone();
            csv_row(out, &Vec::from_iter(columns.iter().map(value)))?;
        }
        Ok(())
    }
}

/// One line of JSON for each request. Notes stay in it, but for one notice of stale prices.
pub struct BatchPrinter<'a> {
    printer: &'a mut Printer,
    has_warned_of_age: bool,
}

impl<'a> BatchPrinter<'a> {
    pub fn new(printer: &'a mut Printer) -> Self {
        Self {
            printer,
            has_warned_of_age: false,
        }
    }

    pub fn print(&mut self, name: Option<String>, answer: Answer) -> Result<()> {
        let voice = Voice(self.printer.spelling());
        if !self.has_warned_of_age
            && let Some(notice) = answer.notes.iter().find(|note| is_stale_notice(note))
        {
            self.printer.note(voice.note(notice))?;
            self.has_warned_of_age = true;
        }
        if !answer.is_satisfied {
            self.printer.end_with(Exit::NoMatch);
        }
        json_line(
            self.printer.out(),
            &Selection {
                name,
                ..Selection::of(answer, voice)
            },
        )
    }

    pub fn print_error(&mut self, name: Option<String>, error: &Error) -> Result<()> {
        let error = error.worded(self.printer.spelling());
        json_line(
            self.printer.out(),
            &json!({"name": name, "notes": [], "matches": [], "error": error}),
        )
    }

    pub fn flush(&mut self) -> Result<()> {
        self.printer.flush()
    }
}
