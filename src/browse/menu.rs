//! The menus of regions, purchase options and sort keys. Typing narrows one.

use super::clause::Clause;
use super::line::InputLine;
use super::query::{CAPACITY, COMMITMENT, REGION, SORT, ZONES};
use super::results::Results;
use crate::catalog::Store;
use crate::catalog::places::{self, ALL};
use crate::error::Result;
use crate::model::words::fold;
use crate::model::{Capacity, Commitment, Market, Purchase, Region, Scheme};
use crate::request::{Field, Sort};
use crate::select::view::cells::heading;

const NOT_LOADED: &str = "not loaded here";

#[derive(Clone, Copy)]
pub enum Topic {
    Region,
    Purchase,
    Sort,
}

impl Topic {
    pub fn title(self) -> &'static str {
        match self {
            Self::Region => "Region",
            Self::Purchase => "Purchase option",
            Self::Sort => "Sort by",
        }
    }

    /// The filters that a choice replaces.
    pub fn filters(self) -> &'static [&'static str] {
        match self {
            Self::Region => &[REGION, ZONES],
            Self::Purchase => &[CAPACITY, COMMITMENT],
            Self::Sort => &[SORT],
        }
    }
}

pub struct Item {
    pub label: String,
    pub detail: String,
    pub is_current: bool,
    clauses: Vec<Clause>,
}

pub struct Menu {
    pub topic: Topic,
    pub line: InputLine,
    /// Among the shown items.
    pub cursor: usize,
    /// With those that the typed line hides.
    pub items: Vec<Item>,
}

impl Menu {
    pub fn of(topic: Topic, store: &Store, results: &Results, columns: &[Field]) -> Result<Self> {
        let items = match topic {
            Topic::Region => regions(store, results)?,
            Topic::Purchase => purchases(store, results)?,
            Topic::Sort => sorts(results.request.listing.sort, columns),
        };
        Ok(Self {
            topic,
            line: InputLine::default(),
            cursor: items.iter().position(|item| item.is_current).unwrap_or(0),
            items,
        })
    }

    /// A label that is typed in full comes first, and one that starts so next.
    pub fn shown(&self) -> Vec<&Item> {
        let typed = fold(&self.line.text());
        let holds =
            |it: &&Item| fold(&it.label).contains(&typed) || fold(&it.detail).contains(&typed);
        let mut shown = Vec::from_iter(self.items.iter().filter(holds));
        shown.sort_by_cached_key(|item| {
            let label = fold(&item.label);
            (label != typed, !label.starts_with(&typed))
        });
        shown
    }

    pub fn narrow(&mut self, edit: impl FnOnce(&mut InputLine)) {
        edit(&mut self.line);
        self.cursor = 0;
    }

    pub fn step(&mut self, rows: isize) {
        let last = self.shown().len().saturating_sub(1);
        self.cursor = self.cursor.saturating_add_signed(rows).min(last);
    }

    pub fn chosen(&self) -> Option<Vec<Clause>> {
        Some(self.shown().get(self.cursor)?.clauses.clone())
    }
}

fn regions(store: &Store, results: &Results) -> Result<Vec<Item>> {
    let item = |code: &str, detail: &str| Item {
        label: code.into(),
        detail: detail.into(),
        is_current: results.regions() == [code],
        clauses: vec![Clause::new(REGION, code)],
    };
    let mut items = vec![item(ALL, "Every region of the catalog")];
    for region in places::regions(store, &[ALL.into()])? {
        let name = Region::name_of(&region.code).unwrap_or_default();
        items.push(item(&region.code, name));
    }
    Ok(items)
}

fn purchases(store: &Store, results: &Results) -> Result<Vec<Item>> {
    let pricing = &results.request.pricing;
    let on_demand = pricing.market(Capacity::OnDemand);
    let mut rankings = Vec::new();
    for region in places::regions(store, results.regions())? {
        let os = on_demand.os;
        rankings.extend_from_slice(&store.rankings(&region, os, pricing.as_of)?);
        rankings.extend_from_slice(&store.commitment_rankings(&region, os, pricing.as_of)?);
    }
    let is_loaded = |purchase| {
        let market: Market = on_demand.bought(purchase);
        rankings.iter().any(|it| it.is_of_market(market))
    };
    let is_asked = |clause: &Clause| results.clauses.contains(clause);
    let item = |clause: Clause, detail: &str, is_loaded: bool| Item {
        label: clause.value.clone().unwrap_or_default(),
        detail: if is_loaded { detail } else { NOT_LOADED }.into(),
        is_current: is_asked(&clause),
        clauses: vec![clause],
    };

    let has_spot = is_loaded(Purchase::Spot);
    let is_purchase = |clause: &Clause| Topic::Purchase.filters().contains(&clause.name);
    let usual = Clause::new(CAPACITY, Capacity::OnDemand.as_str());
    let mut items = vec![
        Item {
            is_current: is_asked(&usual) || !results.clauses.iter().any(is_purchase),
            clauses: Vec::new(),
            ..item(usual, "By the hour", is_loaded(Purchase::OnDemand))
        },
        item(
            Clause::new(CAPACITY, Capacity::Spot.as_str()),
            "May be taken back",
            has_spot,
        ),
        item(Clause::new(CAPACITY, "any"), "Both of these", true),
    ];
    // If no commitment is loaded, one is listed all the same. Choosing it tells how to load them.
    let is_on_offer = |commitment: &Commitment| is_loaded(Purchase::Committed(*commitment));
    let loaded = Vec::from_iter(Commitment::all().filter(is_on_offer));
    let stand_in = Commitment::all().next().filter(|_| loaded.is_empty());
    for commitment in loaded.into_iter().chain(stand_in) {
        let scheme = match commitment.kind.scheme() {
            Scheme::SavingsPlans => "Savings Plan",
            Scheme::Reserved => "Reserved",
        };
        let clause = Clause::new(COMMITMENT, commitment.to_string());
        items.push(Item {
            is_current: pricing.commitment == Some(commitment),
            ..item(clause, scheme, stand_in.is_none())
        });
    }
    Ok(items)
}

/// The table's own columns come first. Choosing the current key again flips the order.
fn sorts(current: Sort, columns: &[Field]) -> Vec<Item> {
    let others = Field::all().filter(|key| !columns.contains(key));
    let item = |key: Field| {
        let is_current = key == current.key;
        let is_descending = is_current && !current.is_descending;
        Item {
            label: key.name().into(),
            detail: match key {
                _ if is_current => format!("{}; again flips it", heading(key)),
                _ if columns.contains(&key) => heading(key),
                Field::Attribute(attribute) => attribute.meaning().into(),
                Field::Key(_) => String::new(),
            },
            is_current,
            clauses: Clause::of_sort(Sort { key, is_descending }),
        }
    };
    columns.iter().copied().chain(others).map(item).collect()
}
