//! `cost`, for programs.

use super::catalog::Catalog;
use super::requirements::Requirements;
use crate::cost::{self, BillSettings};
pub use crate::cost::{
    Alternatives, Bill, BillGroup, BillLine, BillTotal, Change, ChangeSide, CommitmentTotal,
    Comparison, CostOptions, GroupBy, LimitCheck, LimitKind, Saving, SavingKind, Suggestion,
};
use crate::error::{At, Result};
pub use crate::extras::ChargeLine;
pub use crate::input::machines::NotCovered;
use crate::input::{Input, Inventory};
use crate::request::Command;

impl Catalog {
    /// Adds up what the machines and workloads in some text cost. The requirements give the
    /// prices, and the region of the machines that name none. [`Self::bill`] does more.
    ///
    /// ```
    /// # use ec2db::{Catalog, Requirements};
    /// let fleet = "instance_type,count\nm5.large,10\n";
    /// let bill = Catalog::baked_in()?.cost(fleet, &Requirements::new())?;
    /// assert_eq!((bill.total.hourly, bill.total.unpriced), (Some(0.96), 0));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn cost(&self, text: &str, requirements: &Requirements) -> Result<Bill> {
        self.bill(&Input::text(text), requirements, &CostOptions::new())
    }

    /// All that `ec2db cost` does. A limit that is not met is no error: the bill says so.
    ///
    /// ```
    /// # use ec2db::{Catalog, CostOptions, GroupBy, Input, Requirements};
    /// let fleet = Input::text("instance_type,count,team\nm5.large,10,shop\n");
    /// let options = CostOptions::new().group_by(GroupBy::Tag("team".into())).budget(500.0);
    /// let bill = Catalog::baked_in()?.bill(&fleet, &Requirements::new(), &options)?;
    /// assert_eq!((bill.satisfied, bill.limits[0].excess), (false, Some(200.8)));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn bill(
        &self,
        input: &Input,
        requirements: &Requirements,
        options: &CostOptions,
    ) -> Result<Bill> {
        let command = if options.suggests {
            Command::Suggest
        } else {
            Command::Cost
        };
        let filters = requirements.settings_for(command)?;
        let settings =
            self.ask(|it| BillSettings::new(it, &filters, options, &self.default_region))?;

        let (tags, rules) = (&settings.tags, settings.pod_rules());
        let fleet = Inventory::read(input, tags)?.fleet(rules)?;
        let earlier = options.before.as_ref();
        let earlier = earlier.map(|input| Inventory::read(input, tags)?.fleet_or_nothing(rules));
        let earlier = earlier.transpose().at_setting("before")?;
        self.ask(|store| cost::estimate(store, &settings, &fleet, earlier.as_ref(), self.spelling))
    }
}
