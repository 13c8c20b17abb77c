//! What `import` and `update` share: their flags, and what they print.

use super::context::{Context, FLAGS};
use super::progress::ProgressDisplay;
use crate::error::{At, Result};
use crate::library::{CatalogWriter, ExtraPrices, WriteReport};
use crate::model::{Os, Tenancy};
use crate::output::{Exit, Report};

// A doc comment here would replace the command's summary.
#[derive(clap::Args)]
pub struct WriteArgs {
    /// Also load Reserved terms and Savings Plans
    #[arg(long)]
    commitments: bool,
    /// With `dedicated`, also load the prices of dedicated instances
    #[arg(long, value_name = "shared|dedicated", value_delimiter = ',')]
    tenancy: Vec<String>,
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

pub fn systems(names: &[String]) -> Result<Vec<Os>> {
    let parse = |name: &String| Os::parse(name).at_setting("os");
    names.iter().map(parse).collect()
}

/// A writer of the user's catalog, which shows its progress on standard error.
pub fn writer(context: &Context) -> Result<CatalogWriter> {
    let display = ProgressDisplay::new(context.console());
    let mut writer = CatalogWriter::new(context.catalog_path()?);
    writer.spelling = FLAGS;
    Ok(writer.on_progress(move |event| display.show(event)))
}

impl WriteArgs {
    pub fn extra_prices(&self) -> Result<ExtraPrices> {
        let tenancies: Result<Vec<_>> = self.tenancy.iter().map(|it| Tenancy::parse(it)).collect();
        let tenancies = tenancies.at_setting("tenancy")?;
        Ok(ExtraPrices {
            commitments: self.commitments,
            dedicated: tenancies.contains(&Tenancy::Dedicated),
            hosts: self.hosts,
        })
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
        let mut lines = Vec::from_iter(report.loaded.iter().map(ToString::to_string));
        lines.push(if report.loaded.is_empty() {
            "nothing to write".into()
        } else if self.dry_run {
            format!("dry run: {} is unchanged", path.display())
        } else {
            format!("wrote {}", path.display())
        });
        if report.failures.is_empty() {
            return Ok(Report::status(lines, Exit::Done));
        }
        lines.push("updated in part; what failed is as it was".into());
        Ok(Report::status(lines, Exit::Partial))
    }
}
