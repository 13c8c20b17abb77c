//! A bill in each format.

mod csv;
mod facets;
mod headline;
mod lines;
mod savings;
mod summary;

use std::io::Write;

use super::Bill;
use crate::error::Result;
use crate::model::note::Note;
use crate::output::{Exit, Page, View, json_line};

pub struct BillView {
    pub bill: Bill,
    /// Of each table. JSON and CSV hold every row.
    pub row_limit: usize,
}

impl View for BillView {
    fn name(&self) -> String {
        "Cost estimate".into()
    }

    fn page(&self, page: &mut Page) -> Result<()> {
        let (bill, limit) = (&self.bill, self.row_limit);
        page.title(&summary::title(bill))?;
        if page.is_html() {
            headline::write(page, bill)?;
        }
        match &bill.groups {
            _ if bill.lines.is_empty() && bill.charges.is_empty() => {}
            Some(groups) => page.table(&lines::groups(bill, groups, limit))?,
            None => lines::write(page, bill, limit)?,
        }
        page.facts(summary::facts(bill))?;
        if let Some(comparison) = &bill.comparison {
            lines::write_changes(page, comparison, limit)?;
        }
        match &bill.commitments {
            Some(commitments) => savings::write(page, bill, commitments, limit),
            None => Ok(()),
        }
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        json_line(out, &self.bill)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        csv::write(out, &self.bill)
    }

    fn note_details(&self) -> &[Note] {
        &self.bill.note_details
    }

    fn exit(&self) -> Exit {
        if self.bill.satisfied {
            Exit::Done
        } else {
            Exit::NoMatch
        }
    }
}
