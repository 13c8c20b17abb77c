//! What a price table's headings mean.

use std::collections::{BTreeMap, BTreeSet};

use strum::{IntoStaticStr, VariantArray};

use crate::error::{Error, Result, bail, invalid};
use crate::ingest::notes::{PRICE_COLUMNS_UNREAD, PRICE_TENANCY_ASSUMED};
use crate::ingest::source_data::SourceData;
use crate::io::delimited::{HeaderRow, header_candidates};
use crate::model::words::{closest, fold, quoted, some_of};
use crate::model::{Capacity, Os};

/// A column that says what a row's prices are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Heading {
    InstanceType,
    Region,
    ZoneId,
    CapacityType,
    Os,
    Tenancy,
    Currency,
    AsOf,
}

impl Heading {
    /// Folded. Where a table has several, the first in this order is read.
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::InstanceType => &["instancetype", "apiname", "instancename", "instance"],
            Self::Region => &["region", "regioncode", "awsregion"],
            Self::ZoneId => &[
                "zoneid",
                "availabilityzoneid",
                "zone",
                "availabilityzone",
                "az",
            ],
            Self::CapacityType => &["capacitytype", "capacity", "purchaseoption", "lifecycle"],
            Self::Os => &["os", "operatingsystem", "productdescription", "platform"],
            Self::Tenancy => &["tenancy"],
            Self::Currency => &["currency"],
            Self::AsOf => &["asof", "timestamp"],
        }
    }

    fn find(self, header: &HeaderRow) -> Option<usize> {
        self.spellings().iter().find_map(|name| header.column(name))
    }
}

/// A column of prices, with what its heading says of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PriceHeading {
    pub capacity: Option<Capacity>,
    pub os: Option<Os>,
}

impl PriceHeading {
    /// Takes `price`, `SpotPrice`, `On Demand`, `Windows On Demand cost` and the like.
    fn parse(folded: &str) -> Option<Self> {
        let (os, rest) = take_prefix(folded, Os::VARIANTS);
        let (capacity, rest) = take_prefix(rest, Capacity::VARIANTS);
        let hourly = ["price", "hourlyprice", "priceperhour"];
        let after_capacity = ["", "cost", "hourly", "hourlycost", "hourlyrate"];
        let is_price =
            hourly.contains(&rest) || capacity.is_some() && after_capacity.contains(&rest);
        is_price.then_some(Self { capacity, os })
    }
}

fn take_prefix<'t, T: Copy + Into<&'static str>>(text: &'t str, all: &[T]) -> (Option<T>, &'t str) {
    let names = all.iter().map(|&variant| (variant, fold(variant.into())));
    let found = names.filter(|(_, name)| text.starts_with(name));
    // The longest, since `windows` also starts `windows-sql-web`.
    match found.max_by_key(|(_, name)| name.len()) {
        Some((variant, name)) => (Some(variant), &text[name.len()..]),
        None => (None, text),
    }
}

fn known_headings() -> Vec<&'static str> {
    let mut names: Vec<&str> = Heading::VARIANTS.iter().map(Into::into).collect();
    names.splice(1..1, ["price", "on_demand_price", "spot_price"]);
    names
}

fn has_type(row: &HeaderRow) -> bool {
    Heading::InstanceType.find(row).is_some()
}

fn has_price(row: &HeaderRow) -> bool {
    let is_price = |cell| PriceHeading::parse(&fold(cell)).is_some();
    row.cells.iter().any(is_price)
}

/// The first line that names a type and a price.
pub fn find_header(head: &str) -> Option<HeaderRow> {
    header_candidates(head).find(|row| has_type(row) && has_price(row))
}

/// Why [`find_header`] found none.
pub fn missing_header(head: &str) -> Error {
    let known = known_headings().join(", ");
    let Some(row) = header_candidates(head).find(|row| has_type(row) || has_price(row)) else {
        return invalid!(
            "this is of no kind that ec2db imports: it is not JSON, not an offer file, and has no \
             CSV header with instance_type and price; the headings it takes are {known}"
        );
    };
    let lacking = if has_type(&row) {
        "price"
    } else {
        "instance_type"
    };
    invalid!(
        "line {}: the header has no {lacking} column among {}; the headings it takes are {known}",
        row.line,
        some_of(row.cells.iter().map(quoted))
    )
}

/// Which column holds what.
pub struct PriceLayout {
    pub columns: BTreeMap<Heading, usize>,
    pub prices: BTreeMap<PriceHeading, usize>,
    /// Without the empty cells that a spreadsheet leaves at the end.
    pub width: usize,
    /// The columns that are not read, with their headings.
    pub unread: Vec<(usize, String)>,
}

impl PriceLayout {
    pub fn of(header: &HeaderRow, data: &mut SourceData) -> Result<Self> {
        // The `price` of the view `commitment_prices` would pass for an on-demand price.
        let has = |name: &&str| header.column(name).is_some();
        if ["kind", "years", "payment"].iter().all(has) {
            bail!(
                "these are commitment_prices, which a price CSV cannot hold; \
                 import AWS's offer or Savings Plans file"
            );
        }
        let found = |&heading: &Heading| Some((heading, heading.find(header)?));
        let mut layout = Self {
            columns: Heading::VARIANTS.iter().filter_map(found).collect(),
            prices: BTreeMap::new(),
            width: 0,
            unread: Vec::new(),
        };
        let mut taken = BTreeSet::new();
        let headings = header.cells.iter().enumerate();
        for (index, cell) in headings.filter(|(_, cell)| !cell.is_empty()) {
            layout.width = index + 1;
            let is_repeated = match PriceHeading::parse(&fold(cell)) {
                Some(price) => layout.prices.insert(price, index).is_some(),
                None => taken.contains(&fold(cell)),
            };
            if is_repeated {
                bail!("two columns mean the same as {}; keep one", quoted(cell));
            }
            let mut read = layout.columns.values().chain(layout.prices.values());
            if read.any(|column| *column == index) {
                taken.insert(fold(cell));
            } else {
                layout.check_for_typo(cell)?;
                layout.unread.push((index, cell.into()));
            }
        }
        if !layout.unread.is_empty() {
            let unread = || layout.unread.iter().map(|(_, heading)| heading);
            let message = format!(
                "these columns are not read: {}; the headings it takes are {}",
                some_of(unread()),
                known_headings().join(", ")
            );
            data.notes
                .add(PRICE_COLUMNS_UNREAD.note(message).about(unread()));
        }
        if data.hints.extra.dedicated && !layout.columns.contains_key(&Heading::Tenancy) {
            let message = "it has no tenancy column, so its prices are taken for shared instances";
            data.notes.add(PRICE_TENANCY_ASSUMED.note(message));
        }
        Ok(layout)
    }

    /// Passing over a misspelt capacity_type would load spot prices as on-demand ones.
    fn check_for_typo(&self, unread: &str) -> Result<()> {
        use Heading::{CapacityType, Currency, Region, Tenancy, ZoneId};
        let mut missing = vec![ZoneId, CapacityType, Tenancy, Currency, Region];
        missing.retain(|heading| !self.columns.contains_key(heading));
        match closest(unread, missing.iter().map(Into::into)) {
            Some(meant) => bail!("unknown column {}; did you mean '{meant}'?", quoted(unread)),
            None => Ok(()),
        }
    }

    pub fn has_spot_column(&self) -> bool {
        let is_spot = |price: &PriceHeading| price.capacity == Some(Capacity::Spot);
        self.prices.keys().any(is_spot)
    }
}
