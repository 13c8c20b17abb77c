//! The rows of EC2's four listings, as the AWS CLI saves them. Live replies become the same rows.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::ec2_type::Description;
use crate::error::{Result, bail, invalid};
use crate::ingest::notes::{Skip, TRIMMED_TYPES};
use crate::ingest::source_data::{PriceSets, SourceData};
use crate::limits::check_row_count;

use crate::model::words::{count, kebab};
use crate::model::{
    Content, DescribedType, Moment, Money, Offerings, Os, Region, SourceKey, SourceKind, TypeName,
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
    offerings: BTreeMap<Region, Offerings>,
    spot: PriceSets,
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
        let is_whole = description.is_whole();
        self.trimmed_types += usize::from(!is_whole);
        self.add_type(description, is_whole)
    }

    pub fn add_type(&mut self, description: Description, is_whole: bool) -> Result<()> {
        let described = description.into_type(is_whole)?;
        let earlier = self.types.insert(described.name.clone(), described.clone());
        if earlier.is_some_and(|earlier| earlier != described) {
            bail!("{} is described twice, and differently", described.name);
        }
        Ok(())
    }

    pub fn add_offering(&mut self, row: OfferingRow, data: &mut SourceData) -> Result<()> {
        match row.location_type.as_deref() {
            Some("outpost") => data.skip(Skip("for an Outpost")),
            Some("region") => bail!(
                "offerings by region say nothing of zones; \
                 list them with `--location-type availability-zone-id`"
            ),
            _ => {
                let zone = ZoneRef::parse(&row.location)?;
                let in_region = self.offerings.entry(region_of(&zone, data)?).or_default();
                let in_zone = in_region.entry(zone).or_default();
                in_zone.insert(TypeName::parse(&row.instance_type)?);
            }
        }
        Ok(())
    }

    pub fn add_zone(&mut self, row: ZoneRow, data: &mut SourceData) -> Result<()> {
        let id = ZoneRef::parse(&row.zone_id)?;
        let name = ZoneRef::parse(&row.zone_name)?;
        let region = match &row.region_name {
            Some(code) => Region::parse(code)?,
            None => region_of(&name, data)?,
        };
        for zone in [&id, &name] {
            zone.check_region(&region)?;
        }
        let zone = Zone {
            id: id.as_str().into(),
            name: name.as_str().into(),
            kind: kebab(row.zone_type.as_deref().unwrap_or(id.kind().as_str())),
            state: row.state.as_deref().map(kebab).filter(|it| !it.is_empty()),
        };
        let zones = self.zones.entry(region).or_default();
        let Zone { id, name, .. } = &zone;
        match zones.iter().find(|it| it.id == *id || it.name == *name) {
            Some(same) if same.id == *id && same.name == *name => {}
            Some(other) => bail!(
                "{name} is {id} here, but {} is {} above",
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
        let os = Os::parse(&row.product_description).ok();
        let Some(os) = os.filter(|os| data.hints.wants_spot(*os)) else {
            data.skip(Skip::OTHER_OS);
            return Ok(());
        };
        let Some(amount) = Money::parse(&text(&row.spot_price))?.nonzero() else {
            data.skip(Skip::NO_PRICE);
            return Ok(());
        };
        let parse = |code: Option<String>| {
            let code = code.filter(|code| !code.is_empty());
            code.map(|code| ZoneRef::parse(&code)).transpose()
        };
        let id = parse(row.availability_zone_id)?;
        let name = parse(row.availability_zone)?;
        let named_region = name.as_ref().and_then(ZoneRef::region);
        let Some(zone) = id.or(name) else {
            bail!("it has no AvailabilityZone")
        };
        let region = named_region.map_or_else(|| region_of(&zone, data), Ok)?;
        let since = match row.timestamp.as_f64() {
            Some(seconds) if (1.0..1e11).contains(&seconds) => Moment(seconds as i64),
            _ => Moment::parse(&text(&row.timestamp))?,
        };
        // A saved history proves its prices up to its last change, or to the day the user names.
        self.spot.date = self.spot.date.max(Some(since)).max(data.hints.date);
        let key = SourceKey::new(SourceKind::SpotPrices, &region, Some(os));
        let changes = &mut self.spot.set(key).changes;
        let series = (TypeName::parse(&row.instance_type)?, Some(zone));
        changes.push(series, [since.0, amount.0])?;
        check_row_count(changes.keys().len())
    }

    pub fn finish(self, data: &mut SourceData) {
        if self.trimmed_types > 0 {
            data.notes.add(TRIMMED_TYPES.note(format!(
                "it describes {} only in part; GPUs, disks and whatever else it leaves out stay as \
                 they were, or unknown",
                count(self.trimmed_types, "type")
            )));
        }
        if !self.types.is_empty() {
            let key = SourceKey::of_types(data.hints.region.clone());
            let types = self.types.into_values().collect();
            data.push(key, Content::Types(types), None);
        }
        let own_names = !data.hints.other_account;
        for (region, zones) in self.zones {
            let key = SourceKey::new(SourceKind::Zones, &region, None);
            data.push(key, Content::Zones { zones, own_names }, None);
        }
        let is_one_page = self.has_more_pages;
        for (region, by_zone) in self.offerings {
            let key = SourceKey::new(SourceKind::Offerings, &region, None);
            data.push(
                key,
                Content::Offerings {
                    by_zone,
                    is_one_page,
                },
                None,
            );
        }
        data.push_prices(self.spot);
    }
}
