//! `ec2db select --batch`: one JSON request a line in, one answer a line out.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::{Value as Json, json};

use crate::error::{At, Error, Result, bail};
use crate::io::text::decoded;
use crate::library::{Catalog, Requirements, Selection};
use crate::limits::{self, BATCH_LINE_BYTES};
use crate::model::words::count;
use crate::output::{Exit, Printer, cell_text, json_line};
use crate::request::Filter;
use crate::select::notes::STALE_PRICES;

/// The keys of a line with their values. A map would keep only the last of a repeated key.
type Entries = Vec<(String, Json)>;

/// Notes stay in the answers, but for one notice of stale prices.
pub fn run(catalog: &Catalog, defaults: &Requirements, printer: &mut Printer) -> Result<()> {
    let mut input = BufReader::with_capacity(64 << 10, decoded(io::stdin().lock()));
    let mut has_warned_of_age = false;
    let mut failures = 0;
    let mut first_failure: Option<Error> = None;
    let mut line = Vec::new();
    for number in 1_u64.. {
        // The caller may be waiting for an answer before it sends more.
        if !input.buffer().contains(&b'\n') {
            printer.flush()?;
        }
        line.clear();
        let mut capped = input.by_ref().take(BATCH_LINE_BYTES + 1);
        if capped.read_until(b'\n', &mut line).at("stdin")? == 0 {
            break;
        }
        if line.trim_ascii().is_empty() && !is_too_long(&line) {
            continue;
        }
        // Even a refusal echoes the request's name.
        let mut name = None;
        let answer = parse(&line).and_then(|mut entries| {
            name = take_name(&mut entries);
            catalog.select(&requirements(defaults.clone(), entries)?)
        });
        match answer.at(format_args!("line {number}")) {
            Ok(answer) => {
                let notice = answer.note_details.iter().find(|it| it.is(STALE_PRICES));
                if let Some(notice) = notice.filter(|_| !has_warned_of_age) {
                    printer.note(notice)?;
                    has_warned_of_age = true;
                }
                if !answer.satisfied {
                    printer.end_with(Exit::NoMatch);
                }
                json_line(printer.out(), &Selection { name, ..answer })?;
            }
            Err(error) => {
                let text = error.worded(catalog.spelling);
                let refusal = json!({
                    "name": name, "notes": [], "note_details": [], "matches": [], "error": text
                });
                json_line(printer.out(), &refusal)?;
                failures += 1;
                first_failure.get_or_insert(error);
            }
        }
        if is_too_long(&line) {
            printer.flush()?;
            input.skip_until(b'\n').at("stdin")?;
        }
    }
    let summary = format!("{} failed, the first", count(failures, "request"));
    first_failure.map_or(Ok(()), |first| Err(first.at(summary)))
}

fn take_name(entries: &mut Entries) -> Option<String> {
    let position = entries.iter().position(|(key, _)| key == "name")?;
    let (_, name) = entries.remove(position);
    (!name.is_null()).then(|| cell_text(&name).into_owned())
}

/// A key replaces the default of its flag; `null` and `[]` just remove it.
fn requirements(mut defaults: Requirements, entries: Entries) -> Result<Requirements> {
    let mut given = Vec::new();
    for (key, value) in entries {
        if key == "name" {
            bail!("name is given twice; keep one");
        }
        let filter = Filter::named(&key)?;
        defaults.given.retain(|(name, _)| name != filter.name);
        let values = match value {
            Json::Null => Vec::new(),
            Json::Array(items) => items,
            single => vec![single],
        };
        if values.len() > 1 && !filter.takes_several() {
            bail!("{key} takes one value, not a list; a range is written \"2..4\"");
        }
        for value in values {
            let text = match value {
                Json::String(text) => text,
                Json::Bool(_) | Json::Number(_) => value.to_string(),
                _ => bail!("{key} takes text or a number, as its flag does"),
            };
            given.push((filter.name.into(), text));
        }
    }
    defaults.given.extend(given);
    Ok(defaults)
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
