//! `ec2db select --batch`: one JSON request a line in, one answer a line out.

use std::io::{self, BufRead, BufReader, Read};

use serde_json::{Map, Value as Json};

use super::context::Context;
use crate::catalog::Store;
use crate::error::{At, Error, Result, bail};
use crate::ingest::read_scores;
use crate::io::text::decoded;
use crate::limits::{self, BATCH_LINE_BYTES};
use crate::model::words::count;
use crate::output::{Printer, Report, cell_text};
use crate::request::{Given, Request, Settings, Takes};
use crate::select::view::BatchPrinter;
use crate::select::{self, Answer};

pub fn run(defaults: Settings, context: &Context) -> Result<Report<'_>> {
    let batch = Batch {
        store: context.open()?,
        default_region: context.default_region(),
        defaults,
    };
    Ok(Report::streamed(move |printer| batch.answer_stdin(printer)))
}

struct Batch {
    store: Store,
    default_region: String,
    defaults: Settings,
}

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
                Ok(answer) => answers.print(name, answer)?,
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
    fn answer(&self, line: &[u8]) -> (Option<String>, Result<Answer>) {
        let mut fields = match parse(line) {
            Ok(fields) => fields,
            Err(error) => return (None, Err(error)),
        };
        let name = fields.shift_remove("name").filter(|name| !name.is_null());
        let answer = self
            .request(fields)
            .and_then(|request| select::select(&self.store, request, &self.default_region));
        (name.map(|name| cell_text(&name).into_owned()), answer)
    }

    /// A key replaces the default of its flag; `null` and `[]` just remove it.
    fn request(&self, fields: Map<String, Json>) -> Result<Request> {
        let mut settings = self.defaults.clone();
        for (name, value) in fields {
            let takes = settings.clear(&name)?;
            let values = match value {
                Json::Null => Vec::new(),
                Json::Array(items) => items,
                single => vec![single],
            };
            if values.len() > 1 && matches!(takes, Takes::Nothing | Takes::One(_)) {
                bail!("{name} takes one value, not a list; a range is written \"2..4\"");
            }
            for value in values {
                let given = match value {
                    Json::String(text) => Given::Text(text),
                    Json::Bool(is_on) => Given::Switch(is_on),
                    Json::Number(number) => Given::Text(number.to_string()),
                    _ => bail!("{name} takes text or a number, as its flag does"),
                };
                settings.add(&name, given)?;
            }
        }
        settings.read_scores_with(read_scores)?;
        settings.apply(Request::default())
    }
}

fn is_too_long(line: &[u8]) -> bool {
    line.len() as u64 > BATCH_LINE_BYTES && !line.ends_with(b"\n")
}

fn parse(line: &[u8]) -> Result<Map<String, Json>> {
    if is_too_long(line) {
        bail!(
            "it is longer than the limit of {}",
            limits::describe(BATCH_LINE_BYTES)
        );
    }
    match serde_json::from_slice(line.trim_ascii()) {
        Ok(Json::Object(fields)) => Ok(fields),
        Ok(_) => bail!(r#"a request is a JSON object, such as {{"cpu":2,"memory":"4Gi"}}"#),
        Err(cause) if cause.is_eof() => bail!("it is not JSON: it ends too soon"),
        Err(cause) => bail!("it is not JSON: it goes wrong at column {}", cause.column()),
    }
}
