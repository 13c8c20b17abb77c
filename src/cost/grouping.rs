//! Subtotals.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Serialize;

use super::charge::{Charge, Item};
use super::total::{BillTotal, Total};
use crate::error::{Error, Result, bail};
use crate::model::words::choose;

/// What the subtotals of a bill go by. It parses from the text that `--group-by` takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GroupBy {
    /// The name of the workload or group, with its namespace.
    Name,
    /// Such as `Deployment` or `Instance`.
    Kind,
    /// The namespace of a workload.
    Namespace,
    /// Such as `m5.large`.
    InstanceType,
    /// Such as `m5`.
    Family,
    /// Such as `us-east-1`.
    Region,
    /// On-demand or spot.
    CapacityType,
    /// Such as `linux`.
    Os,
    /// The key of an AWS tag, of a Kubernetes label, or of a table's column.
    Tag(String),
}

/// The first name of each is its heading.
static FIELDS: [(&str, &GroupBy); 10] = [
    ("name", &GroupBy::Name),
    ("kind", &GroupBy::Kind),
    ("namespace", &GroupBy::Namespace),
    ("type", &GroupBy::InstanceType),
    ("instance_type", &GroupBy::InstanceType),
    ("family", &GroupBy::Family),
    ("region", &GroupBy::Region),
    ("capacity", &GroupBy::CapacityType),
    ("capacity_type", &GroupBy::CapacityType),
    ("os", &GroupBy::Os),
];

/// One subtotal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BillGroup {
    /// Its amounts are `None` where none of its lines has a price.
    #[serde(flatten)]
    pub total: BillTotal,
    /// The value that its lines share. `None` for the lines that have none.
    pub group: Option<String>,
}

impl FromStr for GroupBy {
    type Err = Error;

    /// A word that names no field is a tag's key, and so is what follows `tag:` or `label:`.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let key = match text.split_once([':', '=']) {
            Some((prefix, key)) if ["tag", "label"].contains(&&*prefix.to_lowercase()) => key,
            _ if ["tag", "label"].contains(&text) => "",
            _ => match choose("field", text, &FIELDS) {
                Ok(field) => return Ok(field.clone()),
                Err(_) => text,
            },
        };
        if key.is_empty() {
            bail!("it names no key; write it like tag:team, label:app or namespace");
        }
        Ok(Self::Tag(key.into()))
    }
}

impl GroupBy {
    pub(super) fn field_names<'a>() -> impl Iterator<Item = &'a str> {
        FIELDS.iter().map(|(name, _)| *name)
    }

    pub(crate) fn tag(&self) -> Option<&str> {
        match self {
            Self::Tag(key) => Some(key),
            _ => None,
        }
    }

    pub(super) fn name(&self) -> &str {
        let field = FIELDS.iter().find(|(_, field)| *field == self);
        let name = self.tag().or(field.map(|(name, _)| *name));
        name.unwrap_or_default()
    }

    pub(super) fn value(&self, item: &Item) -> Option<String> {
        let machine = item.product.machine();
        match self {
            Self::Name => item.full_name(),
            Self::Kind => Some(item.kind.clone()),
            Self::Namespace => item.namespace.clone(),
            Self::InstanceType => machine?.instance_type.clone(),
            Self::Family => Some(machine?.instance_type.as_ref()?.split('.').next()?.into()),
            Self::Region => Some(item.region.clone()),
            Self::CapacityType => Some(machine?.capacity?.to_string()),
            Self::Os => Some(machine?.os.to_string()),
            Self::Tag(_) => item.tag.clone(),
        }
    }

    /// The most expensive first. A value that is priced in two currencies has a group for each.
    pub(super) fn groups(&self, charges: &[Charge]) -> Vec<BillGroup> {
        let mut first_currencies = BTreeMap::new();
        let mut totals = BTreeMap::<_, Total>::new();
        // The unpriced charges come last, and join their value's first currency.
        for charge in charges {
            let value = self.value(&charge.item);
            let own = charge.priced().map(|price| price.currency);
            let first = *first_currencies.entry(value.clone()).or_insert(own);
            totals
                .entry((value, own.or(first)))
                .or_default()
                .add(charge);
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|(_, total)| Reverse(total.in_one_currency().map(|sum| sum.likely)));
        let group = |((group, _), total): (_, Total)| BillGroup {
            total: total.summary(None),
            group,
        };
        totals.into_iter().map(group).collect()
    }
}
