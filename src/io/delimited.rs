//! Delimited text: finding its header and separator, and reading its rows to a proven end.

use std::io::{self, BufRead, Chain, Read};

use csv::StringRecord;

use crate::error::{Error, Result, bail};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down a header may stand.
const TITLE_LINES: u64 = 100;
/// A row of our own after the last. The csv crate lets the end of its input close a quote, so
/// only this row, arriving by itself, shows that none was left open.
const END_ROW: &str = "\n\0end";

/// A line near the top, split in one way.
pub struct HeaderRow {
    pub line: u64,
    /// The bytes of the title rows above it.
    pub offset: usize,
    pub delimiter: u8,
    pub cells: StringRecord,
}

/// Each line near the top under each usual separator. The first that makes sense is the header.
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
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true);
    builder
}

pub struct RowReader<R>(csv::Reader<Chain<R, &'static [u8]>>);

impl<R: Read> RowReader<R> {
    pub fn new(source: R, delimiter: u8) -> Self {
        let source = source.chain(END_ROW.as_bytes());
        Self(
            builder(delimiter)
                .buffer_capacity(1 << 17)
                .from_reader(source),
        )
    }

    /// `false` at the end.
    pub fn read(&mut self, row: &mut StringRecord) -> Result<bool> {
        let has_row = self
            .0
            .read_record(row)
            .map_err(|error| Error::io(error.into()))?;
        if row.as_slice().ends_with(END_ROW) {
            bail!(
                "row {}: a quote is never closed, so the file is cut off or damaged; \
                 close it, or save the file again",
                self.rows_read()
            );
        }
        Ok(has_row && row.as_slice() != END_ROW.trim_start())
    }

    pub fn rows_read(&self) -> u64 {
        self.0.position().record()
    }

    pub fn source(&self) -> &R {
        self.0.get_ref().get_ref().0
    }
}

/// Feeds the parser one line at a time. Its own line count is off after blank lines and CRLF.
pub struct LineCounter<R> {
    source: R,
    pub current: u64,
    last_byte: u8,
}

impl<R> LineCounter<R> {
    pub fn starting_at(line: u64, source: R) -> Self {
        Self {
            source,
            current: line - 1,
            last_byte: b'\n',
        }
    }
}

impl<R: BufRead> Read for LineCounter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.source.fill_buf()?;
        let length = memchr::memchr2(b'\n', b'\r', available)
            .map_or(available.len(), |end| end + 1)
            .min(buffer.len());
        buffer[..length].copy_from_slice(&available[..length]);
        self.source.consume(length);
        if let [first, ..] = buffer[..length] {
            self.current +=
                u64::from(self.last_byte == b'\n' || (self.last_byte == b'\r' && first != b'\n'));
            self.last_byte = buffer[length - 1];
        }
        Ok(length)
    }
}
