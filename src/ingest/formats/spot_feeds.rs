//! AWS's public spot feed and Spot Instance Advisor data. Neither is a documented API.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{At, Result, bail};
use crate::ingest::notes::{self, Skip};
use crate::ingest::source_data::SourceData;
use crate::model::{
    Content, Currency, Grain, Market, Money, Os, Place, PriceRow, PriceSet, Region, SpotRisk,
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
        match self.label.strip_prefix('>') {
            Some(_) => Some(100),
            None => self
                .label
                .strip_suffix('%')?
                .rsplit(['<', '-'])
                .next()?
                .trim()
                .parse()
                .ok(),
        }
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
        (Ok(Place::Region(_)), _) => Skip::OtherOs,
        (Ok(Place::Edge), _) => Skip::EdgeZone,
        (Err(_), _) => Skip::NoRegion,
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
            data.push(Content::Risks { region, os, risks }, None);
        }
        Ok(())
    }
}

impl FeedColumn {
    fn price(&self) -> Result<Option<(Money, Currency)>> {
        let quoted = self
            .prices
            .iter()
            .find(|(_, amount)| !amount.is_empty() && !amount.starts_with("N/A"));
        let Some((currency, amount)) = quoted else {
            return Ok(None);
        };
        Ok(Money::parse(amount)?
            .nonzero()
            .zip(Some(Currency::parse(currency)?)))
    }
}

impl PriceFeed {
    fn finish(self, data: &mut SourceData) -> Result<()> {
        let mut sets = BTreeMap::<(Region, Os), BTreeMap<TypeName, Vec<(Money, Currency)>>>::new();
        for listed in &self.regions {
            let region = &listed.region;
            for size in listed.instance_types.iter().flat_map(|group| &group.sizes) {
                for column in &size.value_columns {
                    let Some(key) = scope(region, &column.name, data) else {
                        continue;
                    };
                    let name = TypeName::parse(&size.size).at(region)?;
                    let Some(price) = column.price().at(format_args!("{name} in {region}"))? else {
                        data.skip(Skip::NoPrice);
                        continue;
                    };
                    let types = sets.entry(key).or_default();
                    types.entry(name).or_default().push(price);
                }
            }
        }
        for ((region, os), types) in sets {
            let mut set = PriceSet::new(region, Market::spot(os), Grain::Region, true);
            for (name, prices) in types {
                // The feed lists some types twice.
                if prices.iter().all(|price| *price == prices[0]) {
                    set.rows.push(PriceRow::regional(name, Some(prices[0])));
                } else {
                    set.disputed.insert(name);
                }
            }
            if !set.disputed.is_empty() {
                data.notes
                    .add(notes::feed_disagrees(&set.disputed, &set.region));
            }
            data.push(Content::Prices(set), None);
        }
        Ok(())
    }
}
