//! A user's benchmark: a table of `instance_type` and `score` or `score_per_vcpu`.

use std::path::Path;

use csv::StringRecord;

use super::price_csv::{DecimalMarks, is_blank};
use crate::error::{At, Result, bail, invalid};
use crate::io::delimited::{HeaderRow, header_candidates, read_rows};
use crate::io::text::{Text, display_name};
use crate::model::words::{fold, quoted};
use crate::model::{Score, Scores, decimal};
use crate::request::quantity::glob;

/// Far more than a row for each type takes.
const FILE_BYTES: u64 = 16 << 20;

pub fn read_scores(path: &Path) -> Result<Scores> {
    Text::open(path, FILE_BYTES)
        .and_then(read)
        .at(display_name(path))
}

struct ScoreColumns {
    pattern: usize,
    whole: Option<usize>,
    per_vcpu: Option<usize>,
}

/// A row whose number is read once the whole file has shown its decimal mark.
struct ScoreRow {
    pattern: String,
    number: String,
    is_per_vcpu: bool,
}

impl ScoreColumns {
    fn of(header: &HeaderRow) -> Option<Self> {
        let find = |name: &str| header.cells.iter().position(|cell| fold(cell) == name);
        let columns = Self {
            pattern: find("instancetype")?,
            whole: find("score"),
            per_vcpu: find("scorepervcpu"),
        };
        columns.whole.or(columns.per_vcpu).map(|_| columns)
    }

    /// `None` for a row without a score.
    fn row(&self, header: &HeaderRow, cells: &StringRecord) -> Result<Option<ScoreRow>> {
        let cell = |index: Option<usize>| {
            let text = cells.get(index?)?;
            Some(text).filter(|text| !text.is_empty() && !is_blank(text))
        };
        let is_comment = cells.get(0).is_some_and(|first| first.starts_with('#'));
        if is_comment || cell(Some(self.pattern)).is_some_and(|name| fold(name) == "instancetype") {
            return Ok(None);
        }
        let width = header.cells.iter().filter(|cell| !cell.is_empty()).count();
        if cells.iter().filter(|cell| !cell.is_empty()).count() > width {
            bail!(
                "it has more fields than the header; a decimal comma needs quotes, \
                 or another separator"
            );
        }
        let (number, is_per_vcpu) = match (cell(self.whole), cell(self.per_vcpu)) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => bail!("it has both a score and a score_per_vcpu; keep one"),
            (Some(number), None) => (number, false),
            (None, Some(number)) => (number, true),
        };
        let pattern = glob(cell(Some(self.pattern)).unwrap_or_default())?;
        Ok(Some(ScoreRow {
            pattern,
            number: number.into(),
            is_per_vcpu,
        }))
    }
}

fn read(text: Text) -> Result<Scores> {
    text.expect_text()?;
    let with_columns = |header| Some((ScoreColumns::of(&header)?, header));
    let Some((columns, header)) = header_candidates(&text.head).find_map(with_columns) else {
        bail!("it has no header with instance_type, and score or score_per_vcpu");
    };
    let mut marks = DecimalMarks::default();
    let mut rows = Vec::new();
    read_rows(text, &header, |line, cells| {
        if let Some(row) = columns.row(&header, cells)? {
            marks.observe(&row.number);
            rows.push((line, row));
        }
        Ok(())
    })?;
    if rows.is_empty() {
        bail!("it holds no scores");
    }
    let scores = rows
        .into_iter()
        .map(|(line, row)| row.into_score(&marks).at(format_args!("line {line}")));
    scores.collect::<Result<_>>().map(Scores)
}

impl ScoreRow {
    fn into_score(self, marks: &DecimalMarks) -> Result<Score> {
        let figure = decimal::parse(&marks.plain("score", &self.number)?)
            .and_then(|number| f64::try_from(number).ok())
            .filter(|figure| *figure > 0.0)
            .ok_or_else(|| {
                invalid!(
                    "the score {} is not a number above zero",
                    quoted(&self.number)
                )
            })?;
        Ok(Score {
            pattern: self.pattern,
            figure,
            is_per_vcpu: self.is_per_vcpu,
        })
    }
}
