//! What a catalog holds for one region.

use crate::model::{Commitment, Currency, Market, Moment, Os, Purchase, ZoneKind, ZoneSet};

#[derive(Debug, Default)]
pub struct RegionData {
    pub id: i64,
    pub code: String,
    pub has_unconfirmed_types: bool,
    pub has_host_prices: bool,
    pub zones: Vec<ZoneData>,
    pub(super) rankings: Vec<Ranking>,

    ordinary_zones: ZoneSet,
    zones_with_offerings: ZoneSet,
}

record! {
    #[derive(Debug)]
    pub struct ZoneData {
        key: i64,
        code: String,
        kind: String,
        is_available: bool,
        name: Option<String>,
        own_name: bool,
        named_at: Option<Moment>,
        /// One bit, or 0 for a zone without offerings or spot prices.
        bit: i64,
        offered_at: Option<Moment>,
    }
}

record! {
    /// A region's prices in one market and currency: those by zone, or the region-wide ones.
    #[derive(Clone, Copy, Debug)]
    pub struct Ranking {
        os: Os,
        purchase_id: i64,
        currency: Currency,
        by_zone: bool,
        id: i64,
        row_count: i64,
        newest: Moment,
        /// A market may have spot prices both by zone and by region. Only one kind is in use.
        in_use: bool,
        oldest: Moment,
    }
}

impl Ranking {
    /// A few later prices do not make a list fresh. Spot prices are each of a date of their own.
    pub fn date(&self) -> Moment {
        if self.purchase_id == Purchase::Spot.id() {
            self.newest
        } else {
            self.oldest
        }
    }

    pub fn is_of(&self, market: Market, currency: Currency) -> bool {
        self.is_of_market(market) && self.currency == currency
    }

    pub fn is_of_market(&self, market: Market) -> bool {
        self.os == market.os && self.purchase_id == market.purchase_id()
    }

    /// Whether these are the rates of some commitment to the same machines.
    pub fn commits(&self, market: Market) -> bool {
        Commitment::all().any(|commitment| {
            let committed = market.bought(Purchase::Committed(commitment));
            self.is_of_market(committed)
        })
    }
}

impl ZoneData {
    /// Local and Wavelength Zones count only where they are asked for by name.
    pub fn is_ordinary(&self) -> bool {
        self.kind == ZoneKind::Availability.as_str() && self.is_available
    }

    pub fn as_set(&self) -> ZoneSet {
        ZoneSet(self.bit)
    }

    /// Whether `typed` is a name that may mean another zone in the user's account.
    pub fn is_borrowed_name(&self, typed: &str) -> bool {
        self.code != typed && !self.own_name
    }
}

record! {
    pub(super) struct RegionRow { id: i64, has_unconfirmed_types: bool, has_host_prices: bool }
}

impl RegionData {
    pub(super) fn new(
        row: RegionRow,
        code: &str,
        zones: Vec<ZoneData>,
        rankings: Vec<Ranking>,
    ) -> Self {
        let ordinary = || zones.iter().filter(|zone| zone.is_ordinary());
        let listed = ordinary().filter(|zone| zone.offered_at.is_some());
        Self {
            id: row.id,
            code: code.into(),
            has_unconfirmed_types: row.has_unconfirmed_types,
            has_host_prices: row.has_host_prices,
            ordinary_zones: ordinary().map(ZoneData::as_set).collect(),
            zones_with_offerings: listed.map(ZoneData::as_set).collect(),
            zones,
            rankings,
        }
    }

    /// A region of which the catalog knows nothing.
    pub fn empty(code: &str) -> Self {
        Self {
            code: code.into(),
            ..Self::default()
        }
    }

    pub fn has_offerings(&self) -> bool {
        !self.zones_with_offerings.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.rankings.is_empty() && !self.has_offerings()
    }

    pub fn is_priced_only_in(&self, currency: Currency) -> bool {
        self.rankings
            .iter()
            .all(|ranking| ranking.currency == currency)
    }

    /// Whether the region has any prices in this market and currency.
    pub fn has_prices(&self, market: Market, currency: Currency) -> bool {
        let counts = |ranking: &Ranking| ranking.in_use && ranking.is_of(market, currency);
        self.rankings.iter().any(counts)
    }

    /// The ordinary zones whose offerings are known.
    pub fn zones_with_offerings(&self) -> ZoneSet {
        self.zones_with_offerings
    }

    /// Where a machine may stand if no zone is named.
    pub fn anywhere(&self) -> ZoneSet {
        if self.has_offerings() {
            return self.ordinary_zones;
        }
        self.ordinary_zones | ZoneSet::UNZONED
    }

    pub fn zones_in(&self, set: ZoneSet) -> impl Iterator<Item = &ZoneData> {
        self.zones
            .iter()
            .filter(move |zone| zone.as_set().overlaps(set))
    }

    pub fn zone_ids(&self, set: ZoneSet) -> Vec<String> {
        self.zones_in(set).map(|zone| zone.code.clone()).collect()
    }

    /// By id or by name.
    pub fn zone(&self, code: &str) -> Option<&ZoneData> {
        self.zones
            .iter()
            .find(|zone| zone.code == code || zone.name.as_deref() == Some(code))
    }

    /// The zones with these ids or names, as far as they are known. `None` if none is given.
    pub fn named_zones(&self, codes: impl IntoIterator<Item = impl AsRef<str>>) -> Option<ZoneSet> {
        let known = |code: &str| self.zone(code).map_or(ZoneSet::NONE, ZoneData::as_set);
        let sets = codes.into_iter().map(|code| known(code.as_ref()));
        sets.reduce(|all, set| all | set)
    }

    pub fn borrows_name(&self, typed: &str) -> bool {
        self.zone(typed)
            .is_some_and(|zone| zone.is_borrowed_name(typed))
    }
}
