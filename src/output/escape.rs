//! Making text harmless in each format.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value as Json;
use unicode_width::UnicodeWidthChar;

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

/// Text that GitHub's Markdown shows as it is, in a table's cell or within a line.
pub fn markdown(text: &str) -> String {
    let text = clean(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '|' | '<' | '[' | '`' | '*' | '~' | '&' | '$' => true,
            // Between two letters or digits, as in `instance_type`, it never marks emphasis.
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !after.starts_with(char::is_alphanumeric)
            }
            // A bare address would become a link, within which backslashes show.
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// As [`markdown`], for a whole line, which could also become a list, a quote, a heading or code.
pub fn markdown_block(text: &str) -> String {
    let mut line = markdown(text).trim().replace('#', "\\#");
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = line.len() - after_digits.len();
    let first_word = after_digits.split(' ').next();
    if line.starts_with(['-', '+', '>']) || matches!(first_word, Some("." | ")")) {
        line.insert(digits, '\\');
    }
    line
}

/// A part of a note.
pub enum Phrase<'a> {
    Words(&'a str),
    Command(&'a str),
}

/// Tells the commands that a note advises, which stand in backticks, from its words. Any other
/// backtick may be the user's, and stays a character.
pub fn phrases(mut text: &str) -> Vec<Phrase<'_>> {
    let mut phrases = Vec::new();
    let openings = [
        " `ec2db ",
        " `aws ",
        " `kubectl ",
        " `helm ",
        " `kustomize ",
        " `--",
    ];
    while let Some(start) = openings
        .iter()
        .filter_map(|it| Some(text.find(it)? + 1))
        .min()
        && let Some((command, rest)) = text[start + 1..].split_once('`')
        && !rest.starts_with('`')
    {
        phrases.extend([Phrase::Words(&text[..start]), Phrase::Command(command)]);
        text = rest;
    }
    phrases.push(Phrase::Words(text));
    phrases
}

/// As [`markdown`], with each command as code.
pub fn markdown_note(text: &str) -> String {
    let escaped = |phrase| match phrase {
        Phrase::Words(words) => markdown(words),
        Phrase::Command(command) => format!("`{}`", clean(command)),
    };
    phrases(text).into_iter().map(escaped).collect()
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
        Json::Array(items) => Vec::from_iter(items.iter().map(cell_text)).join(" ").into(),
        other => other.to_string().into(),
    }
}

/// Whether a spreadsheet may run the text. Some trim a cell first, and some take the full-width
/// signs of East Asian keyboards.
fn is_formula(text: &str) -> bool {
    let is_blank = |c: char| c.is_whitespace() || is_active(c) || c.width() == Some(0);
    let signs = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    text.starts_with(['\t', '\r']) || text.trim_start_matches(is_blank).starts_with(signs)
}

/// One CSV record. Text that a spreadsheet would run as a formula gets a leading `'`;
/// numbers stay numbers.
pub fn csv_row(out: &mut dyn Write, values: &[Json]) -> Result<()> {
    for (index, value) in values.iter().enumerate() {
        let raw = cell_text(value);
        let needs_guard = !value.is_number() && is_formula(&raw);
        let guard = if needs_guard { "'" } else { "" };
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
struct EscapingFormatter;

impl serde_json::ser::Formatter for EscapingFormatter {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        mut text: &str,
    ) -> io::Result<()> {
        if text.bytes().fold(0, u8::max) >= 0x7f {
            while let Some((at, c)) = text.char_indices().find(|(_, c)| is_active(*c)) {
                write!(out, "{}\\u{:04x}", &text[..at], u32::from(c))?;
                text = &text[at + c.len_utf8()..];
            }
        }
        out.write_all(text.as_bytes())
    }
}

pub(super) fn json<W: Write + ?Sized>(out: &mut W, value: &impl Serialize) -> Result<()> {
    let mut serializer = serde_json::Serializer::with_formatter(out, EscapingFormatter);
    Ok(value.serialize(&mut serializer).map_err(io::Error::from)?)
}

/// `value` as JSON on one line.
pub fn json_line<W: Write + ?Sized>(out: &mut W, value: &impl Serialize) -> Result<()> {
    json(out, value)?;
    Ok(out.write_all(b"\n")?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn markdown_marks_are_escaped() {
        for (text, escaped) in [
            ("_a_ __b__ c_d", r"\_a\_ \_\_b\_\_ c_d"),
            ("~~a~~ &amp; $b$", r"\~\~a\~\~ \&amp; \$b\$"),
            ("![a](b) <c> *d* `e|`", r"!\[a](b) \<c> \*d\* \`e\|\`"),
            ("https://a.b/_c www.d.e", r"https\://a.b/\_c www\.d.e"),
            ("m5.large compute:1yr -1.5", "m5.large compute:1yr -1.5"),
        ] {
            assert_eq!(markdown(text), escaped);
        }
    }

    #[test]
    fn only_our_own_commands_become_code() {
        assert_eq!(
            markdown_note("a `<b>`; `ec2db update -r 'eu-*'` loads `ec2db *"),
            r"a \`\<b>\`; `ec2db update -r 'eu-*'` loads \`ec2db \*"
        );
        assert_eq!(markdown_note("a `ec2db <b>``"), r"a \`ec2db \<b>\`\`");
    }

    #[test]
    fn a_line_of_markdown_starts_no_block() {
        let lines = ["- a", "    > a", "# a #", "12. a", "1) a", "1.5 GiB"];
        let escaped = [r"\- a", r"\> a", r"\# a \#", r"12\. a", r"1\) a", "1.5 GiB"];
        assert_eq!(lines.map(markdown_block), escaped);
    }

    #[test]
    fn a_formula_is_guarded_behind_any_blank() {
        for blank in [
            "",
            "  ",
            "\t",
            "\n",
            "\u{a0}",
            "\u{3000}",
            "\u{200b}",
            "\u{feff} ",
        ] {
            for formula in ["=1+1", "+A1", "-A1", "@SUM(A1)", "＝1"] {
                let mut out = Vec::new();
                csv_row(&mut out, &[json!(format!("{blank}{formula}"))]).unwrap();
                assert_eq!(out[0], b'\'', "{blank:?}{formula}");
            }
        }
        let mut out = Vec::new();
        csv_row(&mut out, &[json!(-1), json!(" a=1")]).unwrap();
        assert_eq!(out, b"-1, a=1\n");
    }
}
