//! Making text harmless in each format.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value as Json;

use crate::error::Result;

/// Whether a terminal or an editor would act on the character instead of showing it.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control and bidirectional characters, as `\n` or `\u{1b}`.
pub fn clean(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    let mut cleaned = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) {
            cleaned.extend(c.escape_default())
        } else {
            cleaned.push(c)
        }
    }
    cleaned.into()
}

/// Text that can neither end a table's cell nor open a link or a tag.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in clean(text).chars() {
        if matches!(c, '\\' | '|' | '<' | '[' | '`' | '*') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// ` --db FILE`, to end a command that will be pasted into a shell.
pub fn db_flag(file: &str) -> String {
    // Only a name with a NUL cannot be quoted, and that opens no file.
    let quoted = shlex::try_quote(file).unwrap_or_default();
    format!(" --db {quoted}")
}

/// A value as a cell shows it: NULL is empty, and a list is separated by spaces.
pub fn cell_text(value: &Json) -> Cow<'_, str> {
    match value {
        Json::Null => "".into(),
        Json::String(text) => text.into(),
        Json::Array(items) => items
            .iter()
            .map(cell_text)
            .collect::<Vec<_>>()
            .join(" ")
            .into(),
        other => other.to_string().into(),
    }
}

/// One CSV record. Text that a spreadsheet would run as a formula gets a leading `'`;
/// numbers stay numbers.
pub fn csv_row(out: &mut dyn Write, values: &[Json]) -> Result<()> {
    for (index, value) in values.iter().enumerate() {
        let raw = cell_text(value);
        let guard = if !value.is_number() && raw.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            "'"
        } else {
            ""
        };
        let (text, comma) = (clean(&raw), if index > 0 { "," } else { "" });
        // Some spreadsheets split at semicolons, and most readers skip an empty line.
        if text.contains([',', ';', '"']) || (text.is_empty() && values.len() == 1) {
            write!(out, "{comma}\"{guard}{}\"", text.replace('"', "\"\""))?;
        } else {
            write!(out, "{comma}{guard}{text}")?;
        }
    }
    Ok(writeln!(out)?)
}

/// Compact JSON. serde_json itself escapes only the ASCII controls below the space.
struct Inert;

impl serde_json::ser::Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        if text.bytes().any(|byte| byte >= 0x7f) {
            while let Some((at, c)) = text.char_indices().find(|(_, c)| is_active(*c)) {
                write!(out, "{}\\u{:04x}", &text[..at], u32::from(c))?;
                text = &text[at + c.len_utf8()..];
            }
        }
        out.write_all(text.as_bytes())
    }
}

pub(super) fn json<W: Write + ?Sized>(out: &mut W, value: &impl Serialize) -> Result<()> {
    let mut serializer = serde_json::Serializer::with_formatter(out, Inert);
    Ok(value.serialize(&mut serializer).map_err(io::Error::from)?)
}

/// `value` as JSON on one line.
pub fn json_line<W: Write + ?Sized>(out: &mut W, value: &impl Serialize) -> Result<()> {
    json(out, value)?;
    Ok(out.write_all(b"\n")?)
}
