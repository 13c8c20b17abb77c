//! YAML or JSON text, handed over a piece at a time.

use std::io::{BufReader, Read};

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, UserMessageFormatter};

use super::tree::{Builder, Piece, Sink, Tree, too_many_values};
use crate::error::{Error, Result, bail, invalid};
use crate::io::text::Text;
use crate::limits::{
    self, DOCUMENT_BYTES, DOCUMENT_NODES, YAML_ALIASES, YAML_ANCHORED_NODES, YAML_DEPTH,
    YAML_FILE_BYTES,
};

/// The parser also counts what is skipped, and all the documents of a file.
const PARSED_NODES: usize = 8 * DOCUMENT_NODES;

fn parse_whole(text: &str, sink: Sink) -> Result<()> {
    let start = text.trim_start();
    // A Helm template starts as JSON does, and so does YAML's flow style.
    if !start.starts_with(['{', '[']) || start.starts_with("{{") {
        return yaml(text, sink, |error| yaml_error(error, text));
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.find_map(Result::err) {
        None => json(serde_json::Deserializer::from_str(text), sink),
        Some(error) => yaml(text, sink, |_| invalid!("not valid JSON: {error}")),
    }
}

/// Large JSON is never held whole.
pub fn parse(mut text: Text, sink: Sink) -> Result<()> {
    text.expect_text()?;
    let is_json = text.looks_like_json();
    let most = if is_json {
        DOCUMENT_BYTES
    } else {
        YAML_FILE_BYTES
    };
    let start = read_past(&mut text, most)?;
    if start.len() as u64 <= most {
        return parse_whole(&String::from_utf8_lossy(&start), sink);
    }
    if !is_json {
        bail!(
            "it is larger than the limit of {} for YAML; split it, or give it as JSON \
             (`kubectl get -o json`, `aws --output json`)",
            limits::describe(YAML_FILE_BYTES)
        );
    }
    let all = BufReader::new(start.as_slice().chain(text.reader));
    let mut metered = |piece| {
        text.meter.next_record();
        sink(piece)
    };
    json(serde_json::Deserializer::from_reader(all), &mut metered)
}

/// All of the text, or a little more than `bytes` of it.
fn read_past(text: &mut Text, bytes: u64) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    while start.len() as u64 <= bytes {
        text.meter.next_record();
        if text.reader.by_ref().take(1 << 20).read_to_end(&mut start)? == 0 {
            break;
        }
    }
    Ok(start)
}

fn json<'de, R: serde_json::de::Read<'de>>(
    mut parser: serde_json::Deserializer<R>,
    sink: Sink,
) -> Result<()> {
    let mut has_siblings = false;
    // `end` fails while there is more to read.
    while let Err(more) = parser.end() {
        if more.is_io() {
            return Err(json_error(more));
        }
        let mut builder = Builder::streaming_to(&mut *sink);
        let tree = match builder.deserialize(&mut parser) {
            Ok(value) => builder.finish(value)?,
            Err(error) => return Err(builder.failure.unwrap_or_else(|| json_error(error))),
        };
        sink(Piece::Document { tree, has_siblings })?;
        has_siblings = true;
    }
    Ok(())
}

fn json_error(error: serde_json::Error) -> Error {
    if error.is_io() {
        return Error::io(error.into());
    }
    invalid!("not valid JSON: {error}")
}

/// A tree, or the limit that it is past.
struct YamlDocument(Result<Tree>);

impl<'de> Deserialize<'de> for YamlDocument {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut builder = Builder::default();
        let value = builder.deserialize(deserializer)?;
        Ok(Self(builder.finish(value)))
    }
}

fn yaml(text: &str, sink: Sink, word: impl Fn(&serde_saphyr::Error) -> Error) -> Result<()> {
    let options = serde_saphyr::options! {
        // A label value such as `no` or `on` is text, and so is a commit id such as `74e8123`.
        strict_booleans: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        // CloudFormation's `!Ref Size` becomes `{"Ref": "Size"}`.
        local_tags_as_maps: true,
        ignore_binary_tag_for_string: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_nodes: PARSED_NODES,
            max_events: 3 * PARSED_NODES,
            max_documents: PARSED_NODES,
            max_depth: YAML_DEPTH,
            max_aliases: YAML_ALIASES,
            max_recorded_anchor_events: YAML_ANCHORED_NODES,
            enforce_alias_anchor_ratio: false,
        },
    };
    let mut bytes = text.as_bytes();
    let mut documents = serde_saphyr::read_with_options(&mut bytes, options).peekable();
    let mut has_siblings = false;
    while let Some(document) = documents.next() {
        let YamlDocument(tree) = document.map_err(|error| word(&error))?;
        has_siblings |= documents.peek().is_some();
        sink(Piece::Document {
            tree: tree?,
            has_siblings,
        })?;
    }
    Ok(())
}

fn yaml_error(error: &serde_saphyr::Error, text: &str) -> Error {
    const FEWER_ALIASES: &str = "write the values out, or split the file";
    match error {
        serde_saphyr::Error::AliasError { error, .. } => yaml_error(error, text),
        serde_saphyr::Error::Budget { breach, .. } => match breach {
            BudgetBreach::Depth { .. } => invalid!(
                "it nests deeper than the limit of {YAML_DEPTH}; check its indentation, or \
                 leave out the deep part"
            ),
            BudgetBreach::Aliases { .. } => {
                invalid!("it has more aliases than the limit of {YAML_ALIASES}; {FEWER_ALIASES}")
            }
            BudgetBreach::RecordedAnchorEvents { .. }
            | BudgetBreach::RecordedAnchorBytes { .. } => invalid!(
                "its anchors, with their aliases expanded, are larger than the limit of \
                 {YAML_ANCHORED_NODES} values; {FEWER_ALIASES}"
            ),
            _ => too_many_values(),
        },
        serde_saphyr::Error::AliasReplayLimitExceeded { .. } => too_many_values(),
        _ => {
            let cause = error.render_with_formatter(&UserMessageFormatter);
            let advice = if text.contains("{{") {
                "; if this is a Helm template, pipe in `helm template`"
            } else {
                ""
            };
            invalid!("not valid YAML: {cause}{advice}")
        }
    }
}
