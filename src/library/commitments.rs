//! `commitments`, for programs.

use super::catalog::Catalog;
use super::requirements::Requirements;
pub use crate::commitments::{
    CommitmentAdvice, CommitmentOption, CommitmentOptions, HeldCommitment, UsageLine, UsagePeriod,
};
use crate::commitments::{add_steady_use, advise};
use crate::cost::CostOptions;
use crate::error::Result;
use crate::input::Input;
use crate::input::usage::Usage;

impl Catalog {
    /// How much Savings Plan to buy for some usage, on top of the commitments that the input shows.
    /// A catalog without the plans' rates gives no options, and a note says how to load them.
    ///
    /// ```
    /// # use ec2db::{Catalog, CommitmentOptions, Input};
    /// let usage = Input::text("hour,instance_type,count\n2026-11-01T00:00,m5.large,10\n");
    /// let advice = Catalog::baked_in()?.commitments(&usage, &CommitmentOptions::new())?;
    /// assert_eq!((advice.period.hours, advice.on_demand), (1, 0.96));
    /// if let Some(best) = &advice.recommendation {
    ///     println!("buy {} an hour of {}", best.hourly_commitment, best.commitment);
    /// }
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn commitments(
        &self,
        input: &Input,
        options: &CommitmentOptions,
    ) -> Result<CommitmentAdvice> {
        let question = options.question(&self.default_region)?;
        let mut usage = Usage::read(input, &question.region)?;
        if let Some(machines) = &usage.machines {
            let mut requirements = Requirements::new();
            if question.is_region_given {
                requirements = requirements.region(question.region.as_str());
            }
            let bill = self.bill(machines, &requirements, &CostOptions::new())?;
            add_steady_use(&bill, &mut usage)?;
        }
        self.ask(|store| advise(store, usage, &question, self.spelling))
    }
}
