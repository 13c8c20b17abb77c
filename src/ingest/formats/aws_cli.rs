//! The rows of EC2's four listings, as the AWS CLI saves them. Live replies become the same rows.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::ec2_type::{Completeness, Description};
use crate::error::{Result, bail, invalid};
use crate::ingest::limits::check_row_count;
use crate::ingest::notes::{self, Skip};
use crate::ingest::source_data::SourceData;
use crate::io::spool::Spool;
use crate::model::words::kebab;
use crate::model::{
    Content, DescribedType, Extent, Grain, Market, Moment, Money, Os, PriceSet, Region, TypeName,
    Zone, ZoneRef,
};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct OfferingRow {
    pub instance_type: String,
    pub location_type: Option<String>,
    pub location: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ZoneRow {
    pub zone_id: String,
    pub zone_name: String,
    pub zone_type: Option<String>,
    pub region_name: Option<String>,
    pub state: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct SpotRow {
    pub instance_type: String,
    pub availability_zone: Option<String>,
    pub availability_zone_id: Option<String>,
    pub product_description: String,
    pub spot_price: serde_json::Value,
    /// ISO 8601, or Unix seconds from version 1 of the CLI.
    pub timestamp: serde_json::Value,
}

#[derive(Default)]
pub struct CliOutput {
    pub has_more_pages: bool,
    types: BTreeMap<TypeName, DescribedType>,
    zones: BTreeMap<Region, Vec<Zone>>,
    offerings: BTreeMap<Region, BTreeMap<ZoneRef, BTreeSet<TypeName>>>,
    spot: BTreeMap<(Region, Os), Spool<(TypeName, ZoneRef)>>,
    last_spot_change: Option<Moment>,
    trimmed_types: usize,
}

fn region_of(zone: &ZoneRef, data: &SourceData) -> Result<Region> {
    let region = zone.region().or_else(|| data.hints.region.clone());
    region.ok_or_else(|| {
        invalid!("the region of zone {} is unknown", zone.as_str())
            .advising("give it with {region}")
    })
}

fn text(value: &serde_json::Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

impl CliOutput {
    pub fn add_saved_type(&mut self, description: Description) -> Result<()> {
        let completeness = description.completeness();
        self.trimmed_types += usize::from(completeness == Completeness::Trimmed);
        self.add_type(description, completeness)
    }

    pub fn add_type(&mut self, description: Description, completeness: Completeness) -> Result<()> {
        let described = description.into_type(completeness)?;
        if self
            .types
            .get(&described.name)
            .is_some_and(|earlier| *earlier != described)
        {
            bail!("{} is described twice, and differently", described.name);
        }
        self.types.insert(described.name.clone(), described);
        Ok(())
    }

    pub fn add_offering(&mut self, row: OfferingRow, data: &mut SourceData) -> Result<()> {
        match row.location_type.as_deref() {
            Some("outpost") => data.skip(Skip::Outpost),
            Some("region") => {
                bail!(
                    "offerings by region say nothing of zones; \
                     list them with `--location-type availability-zone-id`"
                )
            }
            _ => {
                let zone = ZoneRef::parse(&row.location)?;
                let in_region = self.offerings.entry(region_of(&zone, data)?).or_default();
                in_region
                    .entry(zone)
                    .or_default()
                    .insert(TypeName::parse(&row.instance_type)?);
            }
        }
        Ok(())
    }

    pub fn add_zone(&mut self, row: ZoneRow, data: &mut SourceData) -> Result<()> {
        let (id, name) = (
            ZoneRef::parse(&row.zone_id)?,
            ZoneRef::parse(&row.zone_name)?,
        );
        let region = row
            .region_name
            .as_deref()
            .map_or_else(|| region_of(&name, data), Region::parse)?;
        if let Some(other) = [&id, &name]
            .into_iter()
            .filter_map(ZoneRef::region)
            .find(|other| *other != region)
        {
            bail!(
                "zone {} ({}) is in {other}, not in {region}",
                id.as_str(),
                name.as_str()
            );
        }
        let kind = row.zone_type.map_or_else(
            || id.kind().as_str().into(),
            |kind| kind.trim().to_lowercase(),
        );
        let zone = Zone {
            id: id.as_str().into(),
            name: name.as_str().into(),
            kind,
            state: row
                .state
                .as_deref()
                .map(kebab)
                .filter(|state| !state.is_empty()),
        };
        let zones = self.zones.entry(region).or_default();
        match zones
            .iter()
            .find(|other| other.id == zone.id || other.name == zone.name)
        {
            Some(same) if same.id == zone.id && same.name == zone.name => {}
            Some(other) => bail!(
                "{} is {} here, but {} is {} above",
                zone.name,
                zone.id,
                other.name,
                other.id
            ),
            None if zones.len() >= 1000 => {
                bail!("a region has more zones than the limit of 1000; leave some out")
            }
            None => zones.push(zone),
        }
        Ok(())
    }

    pub fn add_spot_price(&mut self, row: SpotRow, data: &mut SourceData) -> Result<()> {
        let Some(os) = Os::parse(&row.product_description)
            .ok()
            .filter(|os| data.hints.wants_spot(*os))
        else {
            data.skip(Skip::OtherOs);
            return Ok(());
        };
        let Some(amount) = Money::parse(&text(&row.spot_price))?.nonzero() else {
            data.skip(Skip::NoPrice);
            return Ok(());
        };
        let parse = |code: Option<String>| {
            code.filter(|code| !code.is_empty())
                .map(|code| ZoneRef::parse(&code))
                .transpose()
        };
        let (id, name) = (
            parse(row.availability_zone_id)?,
            parse(row.availability_zone)?,
        );
        let named_region = name.as_ref().and_then(ZoneRef::region);
        let Some(zone) = id.or(name) else {
            bail!("it has no AvailabilityZone")
        };
        let region = named_region.map_or_else(|| region_of(&zone, data), Ok)?;
        let since = match row.timestamp.as_f64() {
            Some(seconds) if (1.0..1e11).contains(&seconds) => Moment(seconds as i64),
            _ => Moment::parse(&text(&row.timestamp))?,
        };
        self.last_spot_change = self.last_spot_change.max(Some(since));
        let changes = self.spot.entry((region, os)).or_default();
        let series = (TypeName::parse(&row.instance_type)?, zone);
        changes.push(series, [since.0, amount.0])?;
        check_row_count(changes.keys().len())
    }

    pub fn finish(self, data: &mut SourceData) {
        if self.trimmed_types > 0 {
            data.notes.add(notes::trimmed_types(self.trimmed_types));
        }
        if !self.types.is_empty() {
            let region = data.hints.region.clone();
            let types = self.types.into_values().collect();
            data.push(Content::Types { region, types }, None);
        }
        for (region, zones) in self.zones {
            let own_names = data.hints.own_zone_names;
            let content = Content::Zones {
                region,
                zones,
                own_names,
            };
            data.push(content, None);
        }
        let extent = if self.has_more_pages {
            Extent::Page
        } else {
            Extent::Zones
        };
        for (region, by_zone) in self.offerings {
            let content = Content::Offerings {
                region,
                by_zone,
                extent,
            };
            data.push(content, None);
        }
        // A saved history proves its prices up to its last change, or to the day the user names.
        let as_of = self.last_spot_change.max(data.hints.date);
        for ((region, os), changes) in self.spot {
            let mut set = PriceSet::new(region, Market::spot(os), Grain::Zone, false);
            set.changes = changes;
            data.push(Content::Prices(set), as_of);
        }
    }
}
