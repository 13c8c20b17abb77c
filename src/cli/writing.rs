//! What `import` and `update` share: writing slices to the catalog.

use std::io::{self, Write};

use super::context::Context;
use super::drafting;
use crate::catalog::Seed;
use crate::error::{At, Error, Result};
use crate::ingest;
use crate::model::note::Note;
use crate::model::words::Notes;
use crate::model::{OptionalPrices, Slice, Tenancy};
use crate::output::clean;
use crate::update::ingestion;

// The prices that are loaded only on request. A doc comment would replace the command's summary.
#[derive(clap::Args)]
pub struct OptionalArgs {
    /// Also load Reserved terms and Savings Plans
    #[arg(long)]
    commitments: bool,
    /// With `dedicated`, also load the prices of dedicated instances
    #[arg(long, value_name = "shared|dedicated", value_delimiter = ',')]
    tenancy: Vec<String>,
    /// Also load the prices of Dedicated Hosts, which are those of Macs
    #[arg(long)]
    hosts: bool,
}

impl OptionalArgs {
    pub fn prices(&self) -> Result<OptionalPrices> {
        let tenancies: Result<Vec<_>> = self.tenancy.iter().map(|it| Tenancy::parse(it)).collect();
        Ok(OptionalPrices {
            reserved: self.commitments,
            savings_plans: self.commitments,
            dedicated: tenancies
                .at_setting("tenancy")?
                .contains(&Tenancy::Dedicated),
            hosts: self.hosts,
        })
    }
}

#[derive(clap::Args)]
pub struct WriteArgs {
    /// Start a missing catalog from nothing, not from the baked-in data
    #[arg(long)]
    pub empty: bool,
    /// Take a source even if it is empty, or lacks much of what it replaces
    #[arg(long)]
    pub force: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl WriteArgs {
    /// Returns how many slices landed. `failed` decides whether a refused one ends the run.
    pub fn write(
        &self,
        context: &Context,
        slices: Vec<Slice>,
        failed: impl FnMut(&Slice, Error) -> Result<()>,
    ) -> Result<usize> {
        let path = context.catalog_path()?;
        if self.empty && path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
            context.note(format_args!(
                "{} exists, so it is added to; --empty applies to a missing catalog",
                path.display()
            ));
        }
        let seed = if self.empty {
            Seed::Empty
        } else {
            Seed::BakedIn
        };
        let mut draft = drafting::open(context, &path, seed, self.dry_run)?;
        let applied = ingest::apply(&mut draft, &path, slices, self.force, failed)?;
        let landed = applied.len();
        if landed == 0 {
            return Ok(0);
        }
        let mut lines = ingestion::summary(&applied);
        let mut caveats = Notes::<Note>::default();
        for (_, outcome) in applied {
            caveats.extend(outcome.notes.into_vec());
        }
        // Only now, so that the slices and the work of publishing are not in memory together.
        draft.publish(self.dry_run).at(path.display())?;
        for caveat in caveats.into_vec() {
            context.note(caveat);
        }
        lines.push(match self.dry_run {
            true => format!("dry run: {} is unchanged", path.display()),
            false => format!("wrote {}", path.display()),
        });
        for line in lines {
            // The catalog is written; a closed stream changes nothing about that.
            writeln!(io::stderr(), "{}", clean(&line)).ok();
        }
        Ok(landed)
    }
}
