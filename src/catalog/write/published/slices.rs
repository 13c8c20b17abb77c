//! All that a published catalog holds without history, as the slices that would have loaded it.

use std::collections::HashMap;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::catalog::sql::Run;
use crate::error::{Result, invalid};
use crate::model::{
    Attribute, Content, Currency, DescribedType, Hardware, KipFigures, ListPrice, Listed, Moment,
    Money, Offerings, Os, PriceSet, Region, Slice, SourceKey, SourceKind, SpotRisk, TypeName,
    Value, Zone, ZoneRef,
};

record! {
    struct ZoneRow { region: String, named_at: Moment, code: String, name: String, kind: String, state: Option<String> }
}

record! {
    struct TypeRow {
        name: String,
        source: String,
        described_at: Moment,
        memory_gib: Option<f64>,
        baseline: Option<f64>,
        generation: Option<String>,
        gpu_types: Option<String>,
    }
}

record! {
    struct OfferingRow { region: String, offered_at: Moment, zone: String, name: Option<String> }
}

record! {
    /// A host's price has no system.
    struct FamilyRow {
        region: String,
        os: Option<Os>,
        as_of: Moment,
        is_whole: bool,
        family: String,
        amount: Money,
        currency: Currency,
    }
}

record! {
    struct RiskRow {
        region: String,
        os: Os,
        as_of: Moment,
        name: String,
        band: String,
        max_percent: u32,
        saving_percent: Option<i32>,
    }
}

/// In the order that they must be applied.
pub fn all(published: &Connection) -> Result<Vec<Slice>> {
    let mut slices = Vec::new();
    for kind in [zones, types, offerings, family_prices, risks] {
        slices.extend(kind(published)?);
    }
    Ok(slices)
}

pub fn slice(key: SourceKey, as_of: Moment, content: Content) -> Slice {
    Slice {
        key,
        origin: String::new(),
        as_of,
        version: None,
        is_whole: false,
        content,
    }
}

fn zones(published: &Connection) -> Result<Vec<Slice>> {
    let rows: Vec<ZoneRow> = published.records(query!("published/zones"), [])?;
    let of_region = |rows: &[ZoneRow]| {
        let zone = |row: &ZoneRow| Zone {
            id: row.code.clone(),
            name: row.name.clone(),
            kind: row.kind.clone(),
            state: row.state.clone(),
        };
        // The publisher's own names may be those of another account than the reader's.
        let content = Content::Zones {
            zones: rows.iter().map(zone).collect(),
            own_names: false,
        };
        let key = SourceKey::new(SourceKind::Zones, &Region::parse(&rows[0].region)?, None);
        Ok(slice(key, rows[0].named_at, content))
    };
    rows.chunk_by(|one, next| one.region == next.region)
        .map(of_region)
        .collect()
}

fn types(published: &Connection) -> Result<Vec<Slice>> {
    let rows: Vec<TypeRow> = published.records(query!("published/types"), [])?;
    let mut hardware = hardware_by_name(published)?;
    let mut described = |row: &TypeRow| {
        let source = row.source.parse();
        Ok(DescribedType {
            name: TypeName::parse(&row.name)?,
            source: source.map_err(|_| invalid!("{} has an unknown source", row.name))?,
            hardware: hardware.remove(&row.name).unwrap_or_default(),
            kip_figures: row.kip_figures(),
        })
    };
    let of_date = |rows: &[TypeRow]| {
        let types = rows.iter().map(&mut described).collect::<Result<_>>()?;
        Ok(slice(
            SourceKey::of_types(None),
            rows[0].described_at,
            Content::Types(types),
        ))
    };
    rows.chunk_by(|one, next| one.described_at == next.described_at)
        .map(of_date)
        .collect()
}

impl TypeRow {
    fn kip_figures(&self) -> Option<KipFigures> {
        let gpu_types = self.gpu_types.as_deref();
        Some(KipFigures {
            memory_gib: self.memory_gib?,
            baseline: self.baseline?,
            generation: self.generation.clone(),
            gpu_types: gpu_types.and_then(|json| serde_json::from_str(json).ok()),
        })
    }
}

fn hardware_by_name(published: &Connection) -> Result<HashMap<String, Hardware>> {
    let mut statement = published.prepare("SELECT * FROM instance_type")?;
    let mut columns = Vec::new();
    for attribute in Attribute::all().filter(|it| it.definition().is_stated) {
        columns.push((attribute, statement.column_index(attribute.column())?));
    }
    let rows = statement.query_map([], |row| {
        let mut hardware = Hardware::default();
        for (attribute, index) in &columns {
            let value = match row.get_ref(*index)? {
                ValueRef::Null => None,
                ValueRef::Text(_) => Some(Value::Text(row.get(*index)?)),
                _ => Some(Value::Number(row.get(*index)?)),
            };
            hardware.set_or_erase(*attribute, value);
        }
        Ok((row.get("name")?, hardware))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn offerings(published: &Connection) -> Result<Vec<Slice>> {
    let rows: Vec<OfferingRow> = published.records(query!("published/offerings"), [])?;
    let of_list = |rows: &[OfferingRow]| {
        let mut by_zone = Offerings::new();
        for row in rows {
            let names = by_zone.entry(ZoneRef::Id(row.zone.clone())).or_default();
            names.extend(row.name.as_deref().map(TypeName::parse).transpose()?);
        }
        let content = Content::Offerings {
            by_zone,
            is_one_page: false,
        };
        let key = SourceKey::new(
            SourceKind::Offerings,
            &Region::parse(&rows[0].region)?,
            None,
        );
        Ok(slice(key, rows[0].offered_at, content))
    };
    rows.chunk_by(|one, next| (&one.region, one.offered_at) == (&next.region, next.offered_at))
        .map(of_list)
        .collect()
}

fn family_prices(published: &Connection) -> Result<Vec<Slice>> {
    let rows: Vec<FamilyRow> = published.records(query!("published/family_prices"), [])?;
    let of_list = |rows: &[FamilyRow]| {
        let first = &rows[0];
        let listed = |row: &FamilyRow| {
            (
                row.family.clone(),
                Listed::At(ListPrice::new(row.amount, row.currency)),
            )
        };
        let set = PriceSet {
            by_family: rows.iter().map(listed).collect(),
            ..PriceSet::default()
        };
        let kind = match first.os {
            Some(_) => SourceKind::CreditPrices,
            None => SourceKind::HostPrices,
        };
        let key = SourceKey::new(kind, &Region::parse(&first.region)?, first.os);
        Ok(Slice {
            is_whole: first.is_whole,
            ..slice(key, first.as_of, Content::Prices(set))
        })
    };
    rows.chunk_by(|one, next| {
        (&one.region, one.os, one.as_of) == (&next.region, next.os, next.as_of)
    })
    .map(of_list)
    .collect()
}

fn risks(published: &Connection) -> Result<Vec<Slice>> {
    let rows: Vec<RiskRow> = published.records(query!("published/risks"), [])?;
    let risk = |row: &RiskRow| {
        Ok(SpotRisk {
            instance_type: TypeName::parse(&row.name)?,
            band: row.band.clone(),
            max_percent: row.max_percent,
            saving_percent: row.saving_percent,
        })
    };
    let of_list = |rows: &[RiskRow]| {
        let (region, os) = (Region::parse(&rows[0].region)?, Some(rows[0].os));
        let key = SourceKey::new(SourceKind::SpotInterruptions, &region, os);
        let risks = rows.iter().map(risk).collect::<Result<_>>()?;
        Ok(slice(key, rows[0].as_of, Content::Risks(risks)))
    };
    rows.chunk_by(|one, next| (&one.region, one.os) == (&next.region, next.os))
        .map(of_list)
        .collect()
}
