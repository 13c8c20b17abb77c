//! The parts of a bill, in their order.

use std::io::Write;

use super::{advice, changes, data, lines, summary};
use crate::cost::Bill;
use crate::error::{Result, Spelling};
use crate::model::voice::Voice;
use crate::output::Page;
use crate::output::report::{Exit, View};

pub struct BillView {
    pub bill: Bill,
    /// Of each table. JSON and CSV hold every row.
    pub row_limit: usize,
    pub spelling: Spelling,
}

impl View for BillView {
    fn page(&self, page: &mut Page) -> Result<()> {
        let bill = &self.bill;
        page.title(&summary::title(bill))?;
        match &bill.group_by {
            _ if bill.lines.is_empty() => {}
            Some(group_by) => page.table(&lines::groups(bill, group_by, self.row_limit))?,
            None => lines::tables(bill, self.row_limit).try_for_each(|it| page.table(&it))?,
        }
        page.facts(summary::facts(bill))?;
        if let Some(comparison) = &bill.comparison {
            changes::write(page, comparison, self.row_limit)?;
        }
        match &bill.advice {
            Some(found) => advice::write(page, bill, found, self.row_limit),
            None => Ok(()),
        }
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        data::write_json(out, &self.bill, self.notes(self.spelling))
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        data::write_rows(out, &self.bill)
    }

    fn notes(&self, spelling: Spelling) -> Vec<String> {
        Voice(spelling).bill_notes(&self.bill)
    }

    fn exit(&self) -> Exit {
        match self.bill.is_satisfied {
            true => Exit::Done,
            false => Exit::NoMatch,
        }
    }
}
