//! What AWS's price CSVs share: five lines about the file, a header, then rows of one width.

use csv::StringRecord;

use crate::error::{At, Result, bail};
use crate::ingest::limits::STREAMED_BYTES;
use crate::io::delimited::{HeaderRow, RowReader, header_candidates};
use crate::io::text::Text;
use crate::model::Moment;
use crate::model::words::fold;

#[derive(Default)]
pub struct Preamble {
    pub published: Option<Moment>,
    pub version: Option<String>,
}

/// The first row near the top that has all of these folded headings.
pub fn find_header(head: &str, headings: &[&str]) -> Option<HeaderRow> {
    header_candidates(head).find(|row| has_all(&row.cells, headings))
}

fn has_all(row: &StringRecord, headings: &[&str]) -> bool {
    headings
        .iter()
        .all(|name| row.iter().any(|cell| fold(cell) == *name))
}

/// Columns come and go between versions, so they are found by name.
pub struct Headings(Vec<String>);

impl Headings {
    pub fn of(header: &HeaderRow) -> Self {
        Self(header.cells.iter().map(fold).collect())
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let name = fold(name);
        self.0.iter().position(|heading| *heading == name)
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        match self.find(name) {
            Some(index) => Ok(index),
            None => bail!("the file has no {name} column"),
        }
    }
}

/// Hands each row below the header, which has `headings`, to `take`.
pub fn read_rows(
    mut text: Text,
    header: &HeaderRow,
    headings: &[&str],
    mut take: impl FnMut(&StringRecord) -> Result<()>,
) -> Result<Preamble> {
    text.meter.raise_limit(STREAMED_BYTES);
    let mut reader = RowReader::new(&mut text.reader, header.delimiter);
    let mut preamble = Preamble::default();
    let mut record = StringRecord::new();
    let mut is_below_header = false;
    for row in 1_u64.. {
        if !reader.read(&mut record).at(format_args!("row {row}"))? {
            break;
        }
        text.meter.next_record();
        if !is_below_header {
            is_below_header = has_all(&record, headings);
            if !is_below_header {
                preamble.read(&record)?;
            }
        } else if !record.as_slice().trim_ascii_start().is_empty() {
            let taken = check_width(&record, header.cells.len()).and_then(|()| take(&record));
            taken.at(format_args!("row {row}"))?;
        }
    }
    Ok(preamble)
}

fn check_width(record: &StringRecord, width: usize) -> Result<()> {
    if record.len() != width {
        bail!(
            "it has {} of the header's {width} fields; the file is cut off or damaged; \
             download it again",
            record.len()
        );
    }
    Ok(())
}

impl Preamble {
    fn read(&mut self, record: &StringRecord) -> Result<()> {
        let value = record.get(1).unwrap_or_default().trim();
        match fold(record.get(0).unwrap_or_default()).as_str() {
            "publicationdate" => {
                self.published = Some(Moment::parse(value).at("Publication Date")?);
            }
            "version" => self.version = Some(value.into()),
            _ => {}
        }
        Ok(())
    }
}
