//! Turning a file, as people save it, into UTF-8 text of bounded size.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Result, bail, invalid};
use crate::limits;

const HEAD_BYTES: u64 = 64 * 1024;
/// One row or value.
const RECORD_BYTES: u64 = 32 << 20;

/// Decompressed, decoded input.
pub struct Text {
    /// Its start, to tell its kind by. The reader yields it too.
    pub head: String,
    pub reader: BufReader<Metered>,
    pub meter: Rc<Meter>,
}

/// Counts what has been read, in all and since the last record.
#[derive(Default)]
pub struct Meter {
    limit: Cell<u64>,
    total: Cell<u64>,
    record_start: Cell<u64>,
}

impl Meter {
    pub fn raise_limit(&self, bytes: u64) {
        self.limit.set(bytes);
    }

    pub fn next_record(&self) {
        self.record_start.set(self.total.get());
    }

    fn count(&self, bytes: u64) -> io::Result<()> {
        let total = self.total.get() + bytes;
        self.total.set(total);
        let message = if total > self.limit.get() {
            let limit = limits::describe(self.limit.get());
            format!("it is larger than the limit of {limit}; split it into smaller files")
        } else if total - self.record_start.get() > RECORD_BYTES {
            format!(
                "one row or value is larger than the limit of {}; \
                 look for a quote or bracket that is never closed, or split it",
                limits::describe(RECORD_BYTES)
            )
        } else {
            return Ok(());
        };
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }
}

pub struct Metered {
    source: Box<dyn Read>,
    meter: Rc<Meter>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        self.meter.count(length as u64)?;
        Ok(length)
    }
}

/// Valid UTF-8 without a byte order mark, from UTF-8 or from UTF-16 with one. A stray byte becomes
/// U+FFFD, so that a comment in a legacy encoding does not make the document unreadable.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(source)
}

/// Reads the first bytes, and returns them with a reader that starts over.
fn peek(mut source: impl Read + 'static, bytes: u64) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut head = Vec::new();
    source.by_ref().take(bytes).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(source))))
}

/// The content of a source that may be gzipped.
pub fn unpacked(source: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    let (magic, source) = peek(source, 2)?;
    if magic == [0x1f, 0x8b] {
        return Ok(Box::new(MultiGzDecoder::new(source)));
    }
    Ok(source)
}

impl Text {
    /// `-` is standard input.
    pub fn open(path: &Path, limit: u64) -> Result<Self> {
        if path == Path::new("-") {
            Self::new(io::stdin(), limit)
        } else {
            Self::new(File::open(path)?, limit)
        }
    }

    pub fn new(source: impl Read + 'static, limit: u64) -> Result<Self> {
        let (head, source) = peek(decoded(unpacked(source)?), HEAD_BYTES)?;
        // The head may end in the middle of a character.
        let head = head.utf8_chunks().map(|chunk| chunk.valid()).collect();
        let meter = Rc::<Meter>::default();
        meter.raise_limit(limit);
        let metered = Metered {
            source,
            meter: meter.clone(),
        };
        let reader = BufReader::with_capacity(1 << 17, metered);
        Ok(Self {
            head,
            reader,
            meter,
        })
    }

    /// Refuses what is empty or binary, and names the commonest such files.
    pub fn expect_text(&self) -> Result<()> {
        if self.head.starts_with("PK\x03\x04") {
            bail!("this is a ZIP file or a spreadsheet; save it as CSV, or unpack it");
        }
        if self.head.starts_with("SQLite format 3") {
            let error = invalid!("this is a SQLite file");
            return Err(error.advising("to read a catalog, pass it with {db}"));
        }
        if self.head.contains('\0') {
            bail!(
                "this is not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8"
            );
        }
        if self.is_blank() {
            bail!("it is empty");
        }
        Ok(())
    }

    pub fn is_blank(&self) -> bool {
        self.head.trim_ascii().is_empty() && (self.head.len() as u64) < HEAD_BYTES
    }

    pub fn looks_like_json(&self) -> bool {
        self.head.trim_ascii_start().starts_with(['{', '['])
    }

    pub fn skip(&mut self, bytes: usize) -> io::Result<u64> {
        let mut skipped = self.reader.by_ref().take(bytes as u64);
        io::copy(&mut skipped, &mut io::sink())
    }

    pub fn into_string(mut self) -> Result<String> {
        self.expect_text()?;
        Ok(io::read_to_string(&mut self.reader)?)
    }
}

/// How a path is called in messages.
pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") {
        "stdin".into()
    } else {
        path.display().to_string()
    }
}
