//! `ec2db select --batch`: one JSON request a line in, one answer a line out.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;

use crate::error::{At, Error, Result, bail};
use crate::io::text::decoded;
use crate::library::{Catalog, Requirements, Selection};
use crate::limits::{self, BATCH_LINE_BYTES};
use crate::model::words::count;
use crate::output::{Printer, Report, cell_text};
use crate::request::{Filter, Given};
use crate::select::view::BatchPrinter;

pub fn run<'a>(catalog: Catalog, defaults: Requirements) -> Report<'a> {
    let batch = Batch { catalog, defaults };
    Report::streamed(move |printer| batch.answer_stdin(printer))
}

struct Batch {
    catalog: Catalog,
    defaults: Requirements,
}

/// The keys of a line with their values. A map would keep only the last of a repeated key.
type Entries = Vec<(String, Json)>;

impl Batch {
    fn answer_stdin(&self, printer: &mut Printer) -> Result<()> {
        let mut input = BufReader::with_capacity(64 << 10, decoded(io::stdin().lock()));
        let mut answers = BatchPrinter::new(printer);
        let mut failures = 0;
        let mut first_failure: Option<Error> = None;
        let mut line = Vec::new();
        for number in 1_u64.. {
            // The caller may be waiting for an answer before it sends more.
            if !input.buffer().contains(&b'\n') {
                answers.flush()?;
            }
            line.clear();
            let mut capped = input.by_ref().take(BATCH_LINE_BYTES + 1);
            if capped.read_until(b'\n', &mut line).at("stdin")? == 0 {
                break;
            }
            if line.trim_ascii().is_empty() && !is_too_long(&line) {
                continue;
            }
            let (name, answer) = self.answer(&line);
            match answer.at(format_args!("line {number}")) {
                Ok(answer) => answers.print(&Selection { name, ..answer })?,
                Err(error) => {
                    answers.print_error(name, &error)?;
                    failures += 1;
                    first_failure.get_or_insert(error);
                }
            }
            if is_too_long(&line) {
                answers.flush()?;
                input.skip_until(b'\n').at("stdin")?;
            }
        }
        match first_failure {
            Some(first) => Err(first.at(format_args!(
                "{} failed, the first",
                count(failures, "request")
            ))),
            None => Ok(()),
        }
    }

    /// The request's name, which even a refusal echoes, and its answer.
    fn answer(&self, line: &[u8]) -> (Option<String>, Result<Selection>) {
        let mut entries = match parse(line) {
            Ok(entries) => entries,
            Err(error) => return (None, Err(error)),
        };
        let position = entries.iter().position(|(key, _)| key == "name");
        let name = position.map(|at| entries.remove(at).1);
        let name = name.filter(|name| !name.is_null());
        let requirements = self.requirements(entries);
        let answer = requirements.and_then(|it| self.catalog.select(&it));
        (name.map(|name| cell_text(&name).into_owned()), answer)
    }

    /// A key replaces the default of its flag; `null` and `[]` just remove it.
    fn requirements(&self, entries: Entries) -> Result<Requirements> {
        let mut requirements = self.defaults.clone();
        let mut seen = Vec::new();
        for (key, value) in entries {
            if key == "name" {
                bail!("name is given twice; keep one");
            }
            let filter = Filter::named(&key)?;
            if !seen.contains(&filter.name) {
                seen.push(filter.name);
                requirements = requirements.unset(filter.name);
            }
            let values = match value {
                Json::Null => Vec::new(),
                Json::Array(items) => items,
                single => vec![single],
            };
            if values.len() > 1 && !filter.takes_several() {
                bail!("{key} takes one value, not a list; a range is written \"2..4\"");
            }
            for value in values {
                let given = match value {
                    Json::String(text) => Given::Text(text),
                    Json::Bool(is_on) => Given::Switch(is_on),
                    Json::Number(number) => Given::Text(number.to_string()),
                    _ => bail!("{key} takes text or a number, as its flag does"),
                };
                requirements = requirements.typed(filter.name, given);
            }
        }
        Ok(requirements)
    }
}

fn is_too_long(line: &[u8]) -> bool {
    line.len() as u64 > BATCH_LINE_BYTES && !line.ends_with(b"\n")
}

fn parse(line: &[u8]) -> Result<Entries> {
    if is_too_long(line) {
        bail!(
            "it is longer than the limit of {}",
            limits::describe(BATCH_LINE_BYTES)
        );
    }
    let mut json = serde_json::Deserializer::from_slice(line.trim_ascii());
    let entries = json.deserialize_any(EntryReader);
    match entries.and_then(|entries| json.end().map(|()| entries)) {
        Ok(entries) => Ok(entries),
        Err(cause) if cause.is_data() => {
            bail!(r#"a request is a JSON object, such as {{"cpu":2,"memory":"4Gi"}}"#)
        }
        Err(cause) if cause.is_eof() => bail!("it is not JSON: it ends too soon"),
        Err(cause) => bail!("it is not JSON: it goes wrong at column {}", cause.column()),
    }
}

struct EntryReader;

impl<'de> Visitor<'de> for EntryReader {
    type Value = Entries;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
