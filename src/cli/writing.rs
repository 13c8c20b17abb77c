//! What `import` and `update` share: their flags, and what they print.

use super::context::{Context, FLAGS};
use super::progress;
use crate::error::Result;
use crate::library::{CatalogWriter, ExtraPrices, WriteReport};
use crate::model::Tenancy;
use crate::output::{Exit, Report};

// A doc comment here would replace the command's summary.
#[derive(clap::Args)]
pub struct WriteArgs {
    /// Also load Reserved terms and Savings Plans
    #[arg(long)]
    commitments: bool,
    /// With `dedicated`, also load the prices of dedicated instances
    #[arg(long, value_name = "shared|dedicated", value_delimiter = ',')]
    #[arg(value_parser = Tenancy::parse)]
    tenancy: Vec<Tenancy>,
    /// Also load the prices of Dedicated Hosts, which are those of Macs
    #[arg(long)]
    hosts: bool,
    /// Start a missing catalog from nothing, not from the baked-in data
    #[arg(long)]
    empty: bool,
    /// Take a source even if it is empty, or lacks much of what it replaces
    #[arg(long)]
    force: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// A writer of the user's catalog, which shows its progress on standard error.
pub fn writer(context: &Context) -> Result<CatalogWriter> {
    let mut writer = CatalogWriter::new(context.catalog_path()?);
    writer.spelling = FLAGS;
    Ok(writer.on_progress(progress::display(context.console)))
}

impl WriteArgs {
    pub fn extra_prices(&self) -> ExtraPrices {
        ExtraPrices {
            commitments: self.commitments,
            dedicated: self.tenancy.contains(&Tenancy::Dedicated),
            hosts: self.hosts,
        }
    }

    /// Runs `write`, and says what it changed.
    pub fn run(
        &self,
        context: &Context,
        write: impl FnOnce(CatalogWriter) -> Result<WriteReport>,
    ) -> Result<Report<'static>> {
        let writer = writer(context)?.empty(self.empty).force(self.force);
        let report = write(writer.dry_run(self.dry_run))?;
        let path = context.catalog_path()?;
        let outcome = if report.loaded.is_empty() {
            "nothing to write".into()
        } else if self.dry_run {
            format!("dry run: {} is unchanged", path.display())
        } else {
            format!("wrote {}", path.display())
        };
        Ok(Report::streamed(move |printer| {
            let console = printer.console;
            report
                .loaded
                .iter()
                .for_each(|it| console.status(&it.to_string()));
            console.status(&outcome);
            if !report.failures.is_empty() {
                console.status("updated in part; what failed is as it was");
                printer.end_with(Exit::Partial);
            }
            Ok(())
        }))
    }
}
