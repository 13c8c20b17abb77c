//! The flags that choose the rows of a KIP export.

use super::filter_args::{FilterArgs, FilterSet};
use crate::catalog::Store;
use crate::error::{At, Result};
use crate::kip::{ExportNote, instance_data, to_json};
use crate::model::Arch;
use crate::model::words::Notes;
use crate::request::{Filter, Request};

#[derive(clap::Args)]
pub struct KipRows {
    /// Architectures to export; an unmodified KIP boots amd64 only
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "amd64"
    )]
    arch: Vec<String>,
    #[command(flatten)]
    filters: FilterArgs<ForKip>,
}

struct ForKip;

impl FilterSet for ForKip {
    fn takes(filter: &Filter) -> bool {
        const TAKEN: &[&str] = &[
            "zones",
            "quota",
            "without",
            "include",
            "exclude",
            "discount",
            "commitment",
            "max-age",
            "include-unconfirmed",
        ];
        TAKEN.contains(&filter.name)
    }
}

impl KipRows {
    pub fn json(
        &self,
        store: &Store,
        regions: Vec<String>,
        notes: &mut Notes<ExportNote>,
    ) -> Result<String> {
        let mut request = self.filters.settings()?.apply(Request::default())?;
        request.need.regions = regions;
        let arches = self.arch.iter().map(|arch| Arch::parse(arch.trim()));
        let arches = arches.collect::<Result<Vec<_>>>().at_setting("arch")?;
        to_json(&instance_data(store, request, &arches, notes)?)
    }
}
