//! AWS's public spot feed and Spot Instance Advisor data. Neither is a documented API.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{At, Result, bail};
use crate::ingest::notes::Skip;
use crate::ingest::source_data::{PriceSets, SourceData};
use crate::model::{
    Content, ListPrice, Listed, Market, Os, Place, Region, SourceKey, SourceKind, SpotRisk,
    TypeName,
};

type ByName<T> = BTreeMap<String, T>;

#[derive(Default)]
pub struct Feeds {
    pub prices: Option<PriceFeed>,
    /// By region, operating system and type.
    pub risks: Option<ByName<ByName<ByName<AdvisorRow>>>>,
    pub bands: Vec<AdvisorRange>,
}

#[derive(Deserialize)]
pub struct PriceFeed {
    regions: Vec<FeedRegion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FeedRegion {
    region: String,
    instance_types: Vec<FeedGroup>,
}

#[derive(Deserialize)]
struct FeedGroup {
    sizes: Vec<FeedSize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FeedSize {
    size: String,
    value_columns: Vec<FeedColumn>,
}

#[derive(Deserialize)]
struct FeedColumn {
    name: String,
    prices: ByName<String>,
}

#[derive(Deserialize)]
pub struct AdvisorRow {
    #[serde(rename = "r")]
    band: u32,
    #[serde(rename = "s")]
    saving_percent: Option<i32>,
}

#[derive(Deserialize)]
pub struct AdvisorRange {
    index: u32,
    label: String,
}

impl AdvisorRange {
    /// From the label, as the file's own `max` says 11 for "5-10%".
    fn max_percent(&self) -> Option<u32> {
        if self.label.starts_with('>') {
            return Some(100);
        }
        let top = self.label.strip_suffix('%')?.rsplit(['<', '-']).next()?;
        top.trim().parse().ok()
    }
}

impl AdvisorRow {
    fn into_risk(self, name: &str, bands: &[AdvisorRange]) -> Result<SpotRisk> {
        let band = bands.iter().find(|band| band.index == self.band);
        let Some((band, max_percent)) = band.zip(band.and_then(AdvisorRange::max_percent)) else {
            bail!(
                "{name} has band {}, which \"ranges\" does not explain",
                self.band
            );
        };
        Ok(SpotRisk {
            instance_type: TypeName::parse(name)?,
            band: band.label.clone(),
            max_percent,
            saving_percent: self.saving_percent,
        })
    }
}

/// The region and system of a row, unless it is one to skip.
fn scope(place: &str, os: &str, data: &mut SourceData) -> Option<(Region, Os)> {
    let reason = match (Place::parse(place), Os::parse(os)) {
        (Ok(Place::Region(region)), Ok(os)) if data.hints.wants_spot(os) => {
            return Some((region, os));
        }
        (Ok(Place::Region(_)), _) => Skip::OTHER_OS,
        (Ok(Place::Edge), _) => Skip::EDGE_ZONE,
        (Err(_), _) => Skip::NO_REGION,
    };
    data.skip(reason);
    None
}

impl Feeds {
    pub fn finish(self, data: &mut SourceData) -> Result<()> {
        if let Some(feed) = self.prices {
            feed.finish(data)?;
        }
        let mut sets = BTreeMap::<(Region, Os), Vec<SpotRisk>>::new();
        for (place, systems) in self.risks.unwrap_or_default() {
            for (os, types) in systems {
                for (name, row) in types {
                    if let Some(key) = scope(&place, &os, data) {
                        let risk = row.into_risk(&name, &self.bands).at(&place)?;
                        sets.entry(key).or_default().push(risk);
                    }
                }
            }
        }
        for ((region, os), risks) in sets {
            let key = SourceKey::new(SourceKind::SpotInterruptions, &region, Some(os));
            data.push(key, Content::Risks(risks), None).is_whole = true;
        }
        Ok(())
    }
}

impl FeedColumn {
    fn price(&self) -> Result<Option<ListPrice>> {
        let is_stated = |amount: &str| !amount.is_empty() && !amount.starts_with("N/A");
        let Some((currency, amount)) = self.prices.iter().find(|(_, it)| is_stated(it)) else {
            return Ok(None);
        };
        ListPrice::parse(amount, currency)
    }
}

impl PriceFeed {
    fn finish(self, data: &mut SourceData) -> Result<()> {
        let mut prices = PriceSets::whole();
        for listed in &self.regions {
            for size in listed.instance_types.iter().flat_map(|group| &group.sizes) {
                for column in &size.value_columns {
                    let Some((region, os)) = scope(&listed.region, &column.name, data) else {
                        continue;
                    };
                    let name = TypeName::parse(&size.size).at(&region)?;
                    let Some(price) = column.price().at(format_args!("{name} in {region}"))? else {
                        data.skip(Skip::NO_PRICE);
                        continue;
                    };
                    prices.add(&region, Market::spot(os), (name, None), Listed::At(price))?;
                }
            }
        }
        data.push_prices(prices);
        Ok(())
    }
}
