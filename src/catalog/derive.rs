//! What publishing adds to the loaded data: facts that no API gives, and the derived tables.

use std::io;

use rusqlite::Connection;
use serde::de::DeserializeOwned;
use strum::VariantArray;

use super::sql::{Run, fill};
use crate::error::{Result, bail};
use crate::model::{Attribute, Currency, Market, Money, Os, Region};

pub fn derive(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction()?;
    transaction.execute_batch(query!("publish/clear"))?;
    add_systems_and_purchase_options(&transaction)?;
    name_regions(&transaction)?;
    add_burst_rules(&transaction)?;
    add_processors(&transaction)?;
    add_descriptions(&transaction)?;
    let rankings = fill(query!("select/rankings"), &[("prices", "price")]);
    transaction.run(&format!("INSERT INTO price_ranking {rankings}"), [])?;
    transaction.execute_batch(query!("publish/derive"))?;
    Ok(transaction.commit()?)
}

/// The first columns of each row of a file in `data/`.
fn rows<T: DeserializeOwned>(csv: &str) -> Result<Vec<T>> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let rows: Result<_, _> = reader.deserialize().collect();
    Ok(rows.map_err(io::Error::from)?)
}

fn add_systems_and_purchase_options(connection: &Connection) -> Result<()> {
    for os in Os::VARIANTS {
        connection.run("INSERT OR IGNORE INTO os VALUES (?, ?)", (os, os.as_str()))?;
    }
    for market in Market::all_of(Os::default()) {
        let commitment = market.purchase.commitment();
        let years = commitment.map(|commitment| commitment.term as i64);
        let payment = commitment.map(|commitment| <&str>::from(commitment.payment));
        let (id, kind) = (market.purchase_id(), market.purchase.kind());
        let row = (id, kind, years, payment, market.tenancy.as_str());
        connection.run("INSERT INTO purchase_option VALUES (?, ?, ?, ?, ?)", row)?;
    }
    Ok(())
}

fn name_regions(connection: &Connection) -> Result<()> {
    for code in connection.values::<String>("SELECT code FROM region", [])? {
        let region = Region::parse(&code).ok();
        let name = region.as_ref().and_then(Region::name);
        let partition = region.as_ref().map(Region::partition);
        let update = "UPDATE region SET full_name = ?, aws_partition = ? WHERE code = ?";
        connection.run(update, (name, partition, code))?;
    }
    Ok(())
}

/// The baseline of each burstable type, and the surcharge for running above it.
fn add_burst_rules(connection: &Connection) -> Result<()> {
    for (name, percent) in rows::<(String, f64)>(include_str!("../../data/burst-baselines.csv"))? {
        connection.run(query!("publish/baseline"), (percent, name))?;
    }
    let prices: Vec<[String; 4]> = rows(include_str!("../../data/credit-prices.csv"))?;
    for [family, os, price, currency] in prices {
        let (os, currency) = (Os::parse(&os)?, Currency::parse(&currency)?);
        let in_any_region = (0, os, family, currency, Money::parse(&price)?);
        connection.run(query!("write/credit_price"), in_any_region)?;
    }
    Ok(())
}

fn add_processors(connection: &Connection) -> Result<()> {
    connection.run(query!("publish/unknown_processor"), [])?;
    let families: Vec<(String, String)> = rows(include_str!("../../data/processors.csv"))?;
    let processors: Vec<(String, [Option<u8>; 5])> =
        rows(include_str!("../../data/instruction-sets.csv"))?;
    for (processor, [avx2, avx512, amx, sve, sve2]) in processors {
        let having = families.iter().filter(|(_, own)| *own == processor);
        let names: serde_json::Value = having.map(|(family, _)| family.as_str()).collect();
        let row = (processor, avx2, avx512, amx, sve, sve2, names.to_string());
        connection.run(query!("publish/processor"), row)?;
    }
    Ok(())
}

/// The attributes describe themselves; `data/descriptions.csv` has every other column.
fn add_descriptions(connection: &Connection) -> Result<()> {
    let insert =
        "INSERT INTO description (view_name, column_name, unit, description) VALUES (?, ?, ?, ?)";
    let described: Vec<[Option<String>; 4]> = rows(include_str!("../../data/descriptions.csv"))?;
    for [view, column, unit, text] in described {
        connection.run(insert, (&view, &column, unit, text))?;
        if view.as_deref() != Some("instance_types") || column.is_none() {
            continue;
        }
        // The attributes follow the type's name, which is the view's first column.
        let select = "SELECT name FROM pragma_table_info(?) WHERE cid > 0 ORDER BY cid";
        for column in connection.values::<String>(select, [&view])? {
            let Some(attribute) = Attribute::public(&column).map(Attribute::definition) else {
                bail!("the column {column} is no attribute");
            };
            let row = (&view, column, attribute.unit.name(), attribute.description);
            connection.run(insert, row)?;
        }
    }
    Ok(())
}
