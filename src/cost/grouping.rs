//! Subtotals.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Serialize;

use super::charge::{Charge, Item, Product};
use super::shares::shares;
use super::total::{BillTotal, Total};
use crate::catalog::Store;
use crate::error::{Error, Result, bail};
use crate::input::machines::{Description, Occupancy};
use crate::model::words::choose;
use crate::model::{Currency, Meter};

/// The group for the part of a node that no pod requests.
const IDLE: &str = "(idle)";
pub const NONE: &str = "(none)";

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
    /// The value that its lines share, or their values joined by ` / `. `None` where they have none.
    pub group: Option<String>,
    /// Its value for each key that the bill is grouped by.
    pub keys: Vec<Option<String>>,
    /// Its pods on Fargate, and those whose shares of nodes it holds. Such nodes are in no group's `count`.
    pub pods: u64,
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

    fn value(&self, item: &Item) -> Option<String> {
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
            Self::Tag(key) => item.tags.get(key).cloned(),
        }
    }

    /// Whether it tells the pods on these nodes apart.
    fn splits(&self, occupancy: &Occupancy, all: &[Charge]) -> bool {
        match self {
            Self::Namespace => true,
            // Planned nodes have no names of their own.
            Self::Name | Self::Kind => occupancy.is_planned,
            Self::Tag(key) => {
                let nodes = all.iter().flat_map(|charge| &charge.occupancy);
                let mut pods = nodes.flat_map(|nodes| &nodes.tenants);
                pods.any(|it| it.owner.tag_in_any_case(key).is_some())
            }
            _ => false,
        }
    }

    /// Pods that lack a label have that of their node.
    fn value_of_pods(&self, owner: &Description, node: &Item) -> Option<String> {
        let keys = Vec::from_iter(self.tag().map(String::from));
        let item = Item::new(owner, node.product.clone(), &node.region, &keys);
        self.value(&item).or(self.tag().and(self.value(node)))
    }
}

fn joined(values: &[Option<String>]) -> Option<String> {
    let words = Vec::from_iter(values.iter().map(|it| it.as_deref().unwrap_or(NONE)));
    values
        .iter()
        .any(Option::is_some)
        .then(|| words.join(" / "))
}

fn values(keys: &[GroupBy], item: &Item) -> Vec<Option<String>> {
    keys.iter().map(|key| key.value(item)).collect()
}

/// The name of the group that an item is in, unless it is split.
pub fn group_of(keys: &[GroupBy], item: &Item) -> Option<String> {
    joined(&values(keys, item))
}

/// The total and the pods of each set of values, in each currency.
type Subtotals = BTreeMap<(Vec<Option<String>>, Option<Currency>), (Total, u64)>;

/// The most expensive first. Values that are priced in two currencies have a group for each.
pub fn groups(store: &Store, keys: &[GroupBy], charges: &[Charge]) -> Result<Vec<BillGroup>> {
    let mut subtotals = Subtotals::new();
    let mut splitting = BTreeMap::new();
    let mut types = BTreeMap::new();
    if !keys.is_empty() && charges.iter().any(|charge| charge.occupancy.is_some()) {
        types.extend(
            store
                .node_facts()?
                .into_iter()
                .map(|it| (it.name.clone(), it)),
        );
    }
    let (priced, unpriced): (Vec<_>, Vec<_>) = charges
        .iter()
        .filter(|_| !keys.is_empty())
        .partition(|it| it.monthly().is_some());
    // The charge's nodes, and the keys that tell their pods apart, if any does.
    let mut split_of = |charge: &Charge| {
        let nodes = charge.occupancy.clone()?;
        let splits = splitting
            .entry(nodes.is_planned)
            .or_insert_with(|| Vec::from_iter(keys.iter().map(|key| key.splits(&nodes, charges))));
        splits.contains(&true).then(|| (nodes, splits.clone()))
    };
    for charge in priced {
        if let Some((nodes, splits)) = split_of(charge)
            && let Some(facts) = types.get(nodes.instance_type.as_str())
        {
            let shares = shares(&nodes, facts);
            add_split(&mut subtotals, keys, &splits, charge, &nodes, &shares);
            continue;
        }
        let currency = charge.priced().map(|price| price.currency);
        let (total, pods) = subtotals
            .entry((values(keys, &charge.item), currency))
            .or_default();
        total.add(charge);
        if charge.item.product == Product::Extra(Meter::fargate_cpu()) {
            *pods += charge.least_count();
        }
    }
    for charge in unpriced {
        subtotal_of(&mut subtotals, values(keys, &charge.item))
            .0
            .add(charge);
        // Its pods have a share of a cost that is unknown.
        for tenant in split_of(charge)
            .iter()
            .flat_map(|(nodes, _)| &nodes.tenants)
        {
            let values = keys
                .iter()
                .map(|key| key.value_of_pods(&tenant.owner, &charge.item));
            let (total, pods) = subtotal_of(&mut subtotals, values.collect());
            total.lacks_cost |= charge.lacks_cost();
            *pods += if charge.metered.is_none() {
                tenant.pods
            } else {
                0
            };
        }
    }

    let mut subtotals = Vec::from_iter(subtotals);
    subtotals.sort_by_key(|(_, (total, _))| Reverse(total.in_one_currency().map(|it| it.likely)));
    let group = |((keys, _), (total, pods)): ((Vec<_>, _), (Total, u64))| BillGroup {
        total: total.summary(None),
        group: joined(&keys),
        keys,
        pods,
    };
    Ok(subtotals.into_iter().map(group).collect())
}

/// What has no price joins the first currency of its values.
fn subtotal_of(subtotals: &mut Subtotals, values: Vec<Option<String>>) -> &mut (Total, u64) {
    let own = (values, None);
    let first = subtotals
        .range(own.clone()..)
        .next()
        .map(|(key, _)| key.clone());
    let key = first.filter(|(values, _)| *values == own.0).unwrap_or(own);
    subtotals.entry(key).or_default()
}

/// What is idle takes the rest, so that the shares sum to the charge exactly.
fn add_split(
    subtotals: &mut Subtotals,
    keys: &[GroupBy],
    splits: &[bool],
    charge: &Charge,
    nodes: &Occupancy,
    shares: &[f64],
) {
    let Some((price, whole)) = charge.priced().zip(charge.monthly()) else {
        return;
    };
    let mut add = |values, monthly, pods| {
        let (total, all_pods) = subtotals.entry((values, Some(price.currency))).or_default();
        total.add_amount(price.currency, monthly);
        total.lacks_cost |= charge.lacks_cost();
        *all_pods += if charge.metered.is_none() { pods } else { 0 };
    };
    let mut idle = whole;
    for (tenant, &share) in nodes.tenants.iter().zip(shares) {
        let values = keys
            .iter()
            .map(|key| key.value_of_pods(&tenant.owner, &charge.item));
        add(values.collect(), whole.share(share), tenant.pods);
        idle = idle - whole.share(share);
    }
    let of_idle = |(key, &splits): (&GroupBy, &bool)| match key {
        _ if splits => Some(IDLE.into()),
        GroupBy::Name | GroupBy::Kind => Some(IDLE.into()),
        _ => key.value(&charge.item),
    };
    add(keys.iter().zip(splits).map(of_idle).collect(), idle, 0);
}
