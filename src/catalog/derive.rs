//! What publishing adds to the loaded data: facts that no API gives, and the derived tables.

use std::io;

use rusqlite::{Connection, named_params};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use strum::VariantArray;

use super::processors::add_processors;
use super::sql::{Run, fill};
use crate::error::{Result, bail};
use crate::model::{Attribute, Currency, Market, Money, Os};

pub fn derive(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction()?;
    transaction.execute_batch(query!("publish/clear"))?;
    add_systems(&transaction)?;
    add_burst_baselines(&transaction)?;
    let families = rows(include_str!("../../data/processors.csv"))?;
    let instruction_sets = rows(include_str!("../../data/instruction-sets.csv"))?;
    add_processors(&transaction, &families, &instruction_sets)?;
    add_credit_prices(&transaction)?;
    add_purchase_options(&transaction)?;
    add_descriptions(&transaction)?;
    let rankings = fill(query!("select/rankings"), &[("prices", "price")]);
    let insert = fill(query!("publish/rankings"), &[("rankings", &rankings)]);
    transaction.run(&insert, [])?;
    transaction.execute_batch(query!("publish/derive"))?;
    Ok(transaction.commit()?)
}

fn rows<T: DeserializeOwned>(csv: &str) -> Result<Vec<T>> {
    let rows: Result<_, _> = csv::Reader::from_reader(csv.as_bytes())
        .deserialize()
        .collect();
    Ok(rows.map_err(io::Error::from)?)
}

fn add_systems(connection: &Connection) -> Result<()> {
    for os in Os::VARIANTS {
        let params = named_params! {":os": os, ":name": os.as_str()};
        connection.run(query!("publish/os"), params)?;
    }
    Ok(())
}

fn add_burst_baselines(connection: &Connection) -> Result<()> {
    #[derive(Deserialize)]
    struct Baseline {
        instance_type: String,
        baseline_percent_per_vcpu: f64,
    }
    for row in rows::<Baseline>(include_str!("../../data/burst-baselines.csv"))? {
        let params =
            named_params! {":name": row.instance_type, ":percent": row.baseline_percent_per_vcpu};
        connection.run(query!("publish/baseline"), params)?;
    }
    Ok(())
}

fn add_credit_prices(connection: &Connection) -> Result<()> {
    #[derive(Deserialize)]
    struct Rate {
        family: String,
        os: String,
        price: String,
        currency: String,
    }
    for row in rows::<Rate>(include_str!("../../data/credit-prices.csv"))? {
        let (os, currency) = (Os::parse(&row.os)?, Currency::parse(&row.currency)?);
        let everywhere = (0, os, row.family, currency, Money::parse(&row.price)?);
        connection.run(query!("write/credit_price"), everywhere)?;
    }
    Ok(())
}

fn add_purchase_options(connection: &Connection) -> Result<()> {
    for market in Market::all_of(Os::default()) {
        let commitment = market.purchase.commitment();
        let params = named_params! {
            ":purchase": market.purchase_id(),
            ":kind": market.purchase.kind(),
            ":years": commitment.map(|commitment| commitment.term as i64),
            ":payment": commitment.map(|commitment| <&str>::from(commitment.payment)),
            ":tenancy": <&str>::from(market.tenancy),
        };
        connection.run(query!("publish/purchase_option"), params)?;
    }
    Ok(())
}

/// The attributes describe themselves; `data/descriptions.csv` has every other column.
fn add_descriptions(connection: &Connection) -> Result<()> {
    #[derive(Deserialize)]
    struct Description {
        view: String,
        column: Option<String>,
        unit: Option<String>,
        description: String,
    }
    for row in rows::<Description>(include_str!("../../data/descriptions.csv"))? {
        let values = (&row.view, &row.column, row.unit, row.description);
        connection.run(query!("publish/description"), values)?;
        if row.view == "instance_types" && row.column.is_some() {
            describe_attributes(connection, &row.view)?;
        }
    }
    Ok(())
}

fn describe_attributes(connection: &Connection, view: &str) -> Result<()> {
    for column in connection.values::<String>(query!("publish/type_columns"), [])? {
        let Some(attribute) = Attribute::public(&column) else {
            bail!("the column {column} is no attribute");
        };
        let definition = attribute.definition();
        let row = (view, column, definition.unit.name(), definition.description);
        connection.run(query!("publish/description"), row)?;
    }
    Ok(())
}
