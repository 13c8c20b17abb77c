//! A user's benchmark: a table of `instance_type` and `score` or `score_per_vcpu`.

use std::path::Path;

use super::price_csv::{DecimalMarks, is_blank};
use crate::error::{At, Result, bail};
use crate::io::delimited::{HeaderRow, header_candidates, read_rows};
use crate::io::text::{Text, display_name};
use crate::limits::DOCUMENT_BYTES;
use crate::model::words::{fold, quoted};
use crate::model::{Score, Scores, decimal};
use crate::request::quantity::glob;

pub fn read_scores(path: &Path) -> Result<Scores> {
    Text::open(path, DOCUMENT_BYTES)
        .and_then(read)
        .at(display_name(path))
}

fn columns(header: &HeaderRow) -> [Option<usize>; 3] {
    ["instance_type", "score", "score_per_vcpu"].map(|name| header.column(name))
}

fn read(text: Text) -> Result<Scores> {
    text.expect_text()?;
    let is_header =
        |row: &HeaderRow| matches!(columns(row), [Some(_), Some(_), _] | [Some(_), _, Some(_)]);
    let Some(header) = header_candidates(&text.head).find(is_header) else {
        bail!("it has no header with instance_type, and score or score_per_vcpu");
    };
    let columns = columns(&header);
    let width = header.cells.iter().filter(|cell| !cell.is_empty()).count();
    // The numbers are read once the whole file has shown its decimal mark.
    let mut marks = DecimalMarks::default();
    let mut rows = Vec::new();
    read_rows(text, &header, |line, cells| {
        let cell = |index: Option<usize>| {
            cells
                .get(index?)
                .filter(|it| !it.is_empty() && !is_blank(it))
        };
        let [name, whole, per_vcpu] = columns.map(cell);
        let name = name.unwrap_or_default();
        if cells.get(0).is_some_and(|first| first.starts_with('#')) || fold(name) == "instancetype"
        {
            return Ok(());
        }
        if cells.iter().filter(|cell| !cell.is_empty()).count() > width {
            bail!(
                "it has more fields than the header; a decimal comma needs quotes, \
                 or another separator"
            );
        }
        if whole.is_some() && per_vcpu.is_some() {
            bail!("it has both a score and a score_per_vcpu; keep one");
        }
        if let Some(number) = whole.or(per_vcpu) {
            marks.observe(number);
            rows.push((line, glob(name)?, number.to_string(), per_vcpu.is_some()));
        }
        Ok(())
    })?;
    if rows.is_empty() {
        bail!("it holds no scores");
    }
    let mut scores = Vec::new();
    for (line, pattern, number, is_per_vcpu) in rows {
        let figure = figure(&number, &marks).at(format_args!("line {line}"))?;
        scores.push(Score {
            pattern,
            figure,
            is_per_vcpu,
        });
    }
    Ok(Scores(scores))
}

fn figure(text: &str, marks: &DecimalMarks) -> Result<f64> {
    match decimal::parse(&marks.plain("score", text)?).map(f64::try_from) {
        Some(Ok(figure)) if figure > 0.0 => Ok(figure),
        _ => bail!("the score {} is not a number above zero", quoted(text)),
    }
}
