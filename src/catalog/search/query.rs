//! What a search asks, and what it finds.

use crate::catalog::region::{Ranking, RegionData};
use crate::model::{Commitment, Currency, Market, Moment, Money, Purchase, ZoneSet};
use crate::request::{Discount, Test};

/// Everything that decides what a type costs.
#[derive(Clone, Copy)]
pub struct Tariff<'a> {
    pub region: &'a RegionData,
    pub market: Market,
    pub currency: Currency,
    pub as_of: Option<Moment>,
    /// `None` where the region has no such prices.
    pub ranking: Option<Ranking>,
    /// Its rates take the place of the market's prices, for the types that have one.
    pub commitment: Option<Commitment>,
    pub discounts: &'a [Discount],
    /// The CPU that burstable types are charged for.
    pub load_millicores: i64,
}

impl Tariff<'_> {
    /// Charges burstable types for running this much CPU all the time.
    pub fn with_load(mut self, millicores: i64) -> Self {
        self.load_millicores = millicores;
        self
    }

    /// The commitment whose rate an offer has, if it has one.
    pub fn commitment_of(&self, offer: &Offer) -> Option<Commitment> {
        self.commitment.filter(|_| offer.upfront.is_some())
    }

    pub fn committed_market(&self) -> Option<Market> {
        Some(self.market.bought(Purchase::Committed(self.commitment?)))
    }

    pub fn is_by_zone(&self) -> bool {
        self.ranking.is_some_and(|ranking| ranking.by_zone)
    }
}

#[derive(Clone)]
pub struct Search<'a> {
    pub tariff: Tariff<'a>,
    pub source: Source,
    pub tests: Vec<&'a Test>,
    pub zones: ZoneScope,
    /// Globs, each with the zones where its types cannot be had.
    pub blocked: Vec<(&'a str, ZoneSet)>,
    pub confirmation: Confirmation,
    pub interruption: Interruption,
}

impl<'a> Search<'a> {
    /// Every priced offer in these zones.
    pub fn of(tariff: Tariff<'a>, zones: ZoneScope) -> Self {
        Self {
            tariff,
            source: Source::Priced,
            tests: Vec::new(),
            zones,
            blocked: Vec::new(),
            confirmation: Confirmation::Any,
            interruption: Interruption::Any,
        }
    }

    pub fn over(&self, source: Source) -> Self {
        Self {
            source,
            ..self.clone()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Priced,
    /// Offered types that lack a price under the tariff.
    Unpriced,
    /// Every offered type, where the region's prices do not apply.
    Offered,
    /// Every described type, where nothing is known of the region.
    Described,
}

/// Whether a type is known to launch in the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Confirmation {
    Any,
    Confirmed,
    Unconfirmed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    Any,
    AtMostPercent(f64),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ZoneScope {
    pub set: ZoneSet,
    /// An offer must hold in every one of them, not just in one.
    pub needs_every: bool,
}

impl ZoneScope {
    pub fn any_of(set: ZoneSet) -> Self {
        Self {
            set,
            needs_every: false,
        }
    }
}

record! {
    /// One type at one price.
    #[derive(Clone, Copy, Debug)]
    pub struct Offer {
        /// The list price, or the rate of a commitment.
        price: Option<Money>,
        /// After discounts, and with CPU credits.
        cost: Option<Money>,
        /// Set only if the price is a commitment's rate.
        upfront: Option<Money>,
        type_id: i64,
        /// The date of `price`.
        as_of: Option<Moment>,
        /// Where the region offers the type; `None` if that is unknown.
        offered: Option<ZoneSet>,
        /// Where this offer can be bought, within the zones asked for.
        zones: ZoneSet,
        is_confirmed: bool,
    }
}

/// The conditions of a search, in the order that an explanation replays them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Test(usize),
    Price,
    Offering,
    Zones,
    Unavailable,
    Interruption,
    Passed,
}
