//! The first columns of a bill's tables, which say what a row is about.

use itertools::Itertools;

use crate::cost::{BillLine, Change};
use crate::model::words::full_name;
use crate::model::{Capacity, HOURS_PER_MONTH, Os, Tenancy};
use crate::output::numbers::or_unknown;
use crate::output::widths::LAST_RESORT;
use crate::output::{Column, Table};

/// What one row is about.
pub struct Subject<'a> {
    name: Option<String>,
    /// A machine's type, or what a charge is for.
    what: Option<String>,
    kind: &'a str,
    region: &'a str,
    priced_as: String,
    hours: f64,
}

impl<'a> From<&'a BillLine> for Subject<'a> {
    fn from(line: &'a BillLine) -> Self {
        let purchase = line.commitment.as_deref().or(line.capacity_type.as_deref());
        Self {
            name: full_name(&line.namespace, &line.name),
            what: line.instance_type.clone(),
            kind: &line.kind,
            region: &line.region,
            priced_as: priced_as([Some(&line.os), Some(&line.tenancy), purchase]),
            hours: line.hours,
        }
    }
}

impl<'a> From<&'a Change> for Subject<'a> {
    fn from(change: &'a Change) -> Self {
        let market = [&change.os, &change.tenancy, &change.capacity_type];
        Self {
            name: full_name(&change.namespace, &change.name),
            what: change.instance_type.clone().or(charged_for(change)),
            kind: &change.kind,
            region: &change.region,
            priced_as: match change.product {
                Some(_) => priced_as([None, None, Some(Capacity::OnDemand.as_str())]),
                None => priced_as(market.map(Option::as_deref)),
            },
            hours: change.hours,
        }
    }
}

/// Such as `volume gp3` or `ipv4 idle`.
fn charged_for(change: &Change) -> Option<String> {
    let product = change.product.as_ref()?;
    Some([product].into_iter().chain(&change.detail).join(" "))
}

/// Whatever sets a row apart from shared Linux on demand.
fn priced_as(market @ [.., purchase]: [Option<&str>; 3]) -> String {
    let usual = [
        Os::Linux.as_str(),
        Tenancy::Shared.as_str(),
        Capacity::OnDemand.as_str(),
    ];
    let unusual = Vec::from_iter(
        market
            .into_iter()
            .flatten()
            .filter(|it| !usual.contains(it)),
    );
    if unusual.is_empty() {
        return or_unknown(purchase);
    }
    unusual.join(" ")
}

type Facet = (Column, fn(&Subject) -> String);

/// The name and type, and whatever else differs among some rows. The title has the rest.
pub struct Facets(Vec<Facet>);

impl Facets {
    pub fn of<'a>(rows: impl IntoIterator<Item = impl Into<Subject<'a>>>) -> Self {
        let rows = Vec::from_iter(rows.into_iter().map(Into::into));
        let mut facets: Vec<Facet> = Vec::new();
        if rows.iter().any(|row| row.name.is_some()) {
            facets.push((Column::name("NAME"), |it| or_unknown(it.name.as_ref())));
        }
        facets.push((Column::text("TYPE"), |it| or_unknown(it.what.as_ref())));
        let others: [Facet; 3] = [
            (Column::text("KIND").optional(1), |it| it.kind.into()),
            (Column::text("REGION").optional(LAST_RESORT), |it| {
                it.region.into()
            }),
            (Column::prose("PRICED AS").optional(LAST_RESORT), |it| {
                it.priced_as.clone()
            }),
        ];
        let differs = |(_, value): &Facet| rows.windows(2).any(|it| value(&it[0]) != value(&it[1]));
        facets.extend(others.into_iter().filter(differs));
        if rows.iter().any(|row| row.hours != HOURS_PER_MONTH) {
            facets.push((Column::number("HOURS"), |it| format!("{:.0}", it.hours)));
        }
        Self(facets)
    }

    /// A table with these columns after the facets.
    pub fn table(&self, columns: impl IntoIterator<Item = Column>) -> Table {
        Table::new(
            self.0
                .iter()
                .map(|(column, _)| column.clone())
                .chain(columns),
        )
    }

    pub fn cells<'a>(&self, row: impl Into<Subject<'a>>) -> Vec<String> {
        let subject = row.into();
        self.0.iter().map(|(_, value)| value(&subject)).collect()
    }

    /// The cells of a row that stands for several.
    pub fn rest(&self, rows: usize) -> Vec<String> {
        let mut cells = vec![format!("({rows} more)")];
        cells.resize(self.0.len(), String::new());
        cells
    }
}

/// The rows that are shown, and those that are left. One row is never summed up as "1 more".
pub fn split<T>(rows: &[T], limit: usize) -> (&[T], &[T]) {
    if rows.len() > limit.saturating_add(1) {
        return rows.split_at(limit);
    }
    (rows, &[])
}
