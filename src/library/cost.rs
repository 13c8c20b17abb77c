//! `cost`, for programs.

use super::catalog::Catalog;
use super::requirements::Requirements;
pub use crate::cost::view::{Bill, BillLine, BillTotal};
use crate::cost::{self, BillOptions};
use crate::error::Result;
use crate::input::{Input, Inventory};
use crate::model::voice::Voice;

impl Catalog {
    /// Adds up what the machines and workloads in some text cost, as `ec2db cost` does. The
    /// requirements give the prices, and the region of the machines that name none.
    ///
    /// ```
    /// # use ec2db::{Catalog, Requirements};
    /// let fleet = "instance_type,count\nm5.large,10\n";
    /// let bill = Catalog::baked_in()?.cost(fleet, &Requirements::new())?;
    /// assert_eq!((bill.total.hourly, bill.total.unpriced), (Some(0.96), 0));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn cost(&self, text: &str, requirements: &Requirements) -> Result<Bill> {
        let asked = cost::request(&requirements.settings()?)?;
        let fleet = Inventory::read(&Input::text(text), None)?.fleet(asked.need.rules)?;
        let options = BillOptions::default();
        let bill =
            self.ask(|store| cost::bill(store, fleet, asked, &self.default_region, options))?;
        Ok(Bill::of(&bill, Voice(self.spelling)))
    }
}
