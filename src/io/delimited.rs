//! Delimited text: finding its header and separator, and reading its rows to a proven end.

use std::cell::Cell;
use std::io::{self, BufRead, Chain, Read};

use csv::StringRecord;

use super::text::Text;
use crate::error::{At, Error, Result, bail};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down a header may stand.
const TITLE_LINES: u64 = 100;
/// A row that is added after the last. The csv crate closes an open quote at the end of its
/// input without a word, and such a quote shows by swallowing this row.
const END_ROW: &str = "\n\0end";

/// A line near the top of a file, split at one separator.
pub struct HeaderRow {
    pub line: u64,
    /// The bytes of the title rows above it.
    pub offset: usize,
    pub delimiter: u8,
    pub cells: StringRecord,
}

impl HeaderRow {
    /// The first column with this heading, whatever its case, spacing and punctuation.
    pub fn column(&self, heading: &str) -> Option<usize> {
        let letters = |text: &str| {
            text.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        let heading = letters(heading);
        self.cells.iter().position(|cell| letters(cell) == heading)
    }
}

/// Each line near the top, split at each usual separator in turn.
pub fn header_candidates(head: &str) -> impl Iterator<Item = HeaderRow> {
    let line_end = if head.contains('\n') { '\n' } else { '\r' };
    let mut next_offset = 0;
    let lines = (1..=TITLE_LINES).zip(head.split_inclusive(line_end));
    lines.flat_map(move |(line, text)| {
        let offset = next_offset;
        next_offset += text.len();
        DELIMITERS.into_iter().filter_map(move |delimiter| {
            let mut reader = builder(delimiter).from_reader(text.as_bytes());
            let mut cells = reader.records().next()?.ok()?;
            cells.trim();
            Some(HeaderRow {
                line,
                offset,
                delimiter,
                cells,
            })
        })
    })
}

fn builder(delimiter: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter);
    builder.has_headers(false).flexible(true);
    builder
}

pub struct RowReader<R>(csv::Reader<Chain<R, &'static [u8]>>);

impl<R: Read> RowReader<R> {
    pub fn new(source: R, delimiter: u8) -> Self {
        let source = source.chain(END_ROW.as_bytes());
        let mut builder = builder(delimiter);
        Self(builder.buffer_capacity(1 << 17).from_reader(source))
    }

    /// Returns `false` at the end.
    pub fn read(&mut self, row: &mut StringRecord) -> Result<bool> {
        let read = self.0.read_record(row);
        let has_row = read.map_err(|error| Error::io(error.into()))?;
        if row.as_slice().ends_with(END_ROW) {
            bail!(
                "a quote is never closed, so the file is cut off or damaged; \
                 close it, or save the file again"
            );
        }
        Ok(has_row && row.as_slice() != END_ROW.trim_start())
    }
}

/// Hands the header and each row below it to `take`, trimmed, with the line where it starts. An
/// error gains that line. AWS's large files use [`RowReader`], which is faster.
pub fn read_rows(
    mut text: Text,
    header: &HeaderRow,
    mut take: impl FnMut(u64, &StringRecord) -> Result<()>,
) -> Result<()> {
    text.skip(header.offset)?;
    let row_start = Cell::new(None);
    let lines = LineCounter {
        source: &mut text.reader,
        line: header.line - 1,
        last_byte: b'\n',
        row_start: &row_start,
    };
    let mut reader = RowReader::new(lines, header.delimiter);
    let mut cells = StringRecord::new();
    loop {
        let has_row = reader.read(&mut cells);
        let Some(line) = row_start.take() else {
            return has_row.map(drop);
        };
        text.meter.next_record();
        cells.trim();
        let taken = has_row.and_then(|_| take(line, &cells));
        taken.at(format_args!("line {line}"))?;
    }
}

/// Feeds the parser one line at a time, because its own count is off after blank lines and CRLF.
struct LineCounter<'a, R> {
    source: R,
    line: u64,
    last_byte: u8,
    /// The first line that is not empty since this was last taken.
    row_start: &'a Cell<Option<u64>>,
}

impl<R: BufRead> Read for LineCounter<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.source.fill_buf()?;
        let length = memchr::memchr2(b'\n', b'\r', available)
            .map_or(available.len(), |end| end + 1)
            .min(buffer.len());
        buffer[..length].copy_from_slice(&available[..length]);
        self.source.consume(length);
        let [first, ..] = buffer[..length] else {
            return Ok(0);
        };
        if self.last_byte == b'\n' || (self.last_byte == b'\r' && first != b'\n') {
            self.line += 1;
        }
        if self.row_start.get().is_none() && !matches!(first, b'\n' | b'\r') {
            self.row_start.set(Some(self.line));
        }
        self.last_byte = buffer[length - 1];
        Ok(length)
    }
}
