//! Collects the rates of commitments, and settles those that disagree.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::ingest::limits::check_row_count;
use crate::ingest::notes;
use crate::ingest::source_data::SourceData;
use crate::model::{
    Commitment, CommitmentSet, CommittedRate, Content, Os, Region, Scheme, Tenancy, TypeName,
};

/// What a list of prices is for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PriceScope {
    pub region: Region,
    pub os: Os,
    pub tenancy: Tenancy,
}

#[derive(Default)]
struct Rates {
    stated: Vec<CommittedRate>,
    disputed: BTreeSet<(Commitment, TypeName)>,
    halves: BTreeSet<(Commitment, TypeName)>,
}

#[derive(Default)]
pub struct RateBook {
    scopes: BTreeMap<PriceScope, Rates>,
    row_count: usize,
}

impl RateBook {
    pub fn add(&mut self, scope: PriceScope, rate: CommittedRate) -> Result<()> {
        let stated = &mut self.scopes.entry(scope).or_default().stated;
        // A list takes a third of the memory of a set. Its repeats are dropped before it grows.
        if stated.len() == stated.capacity() {
            self.row_count -= stated.len();
            stated.sort_unstable();
            stated.dedup();
            stated.reserve(stated.len());
            self.row_count += stated.len();
        }
        stated.push(rate);
        self.row_count += 1;
        check_row_count(self.row_count)
    }

    pub fn dispute(&mut self, scope: PriceScope, commitment: Commitment, name: TypeName) {
        let rates = self.scopes.entry(scope).or_default();
        rates.disputed.insert((commitment, name));
    }

    /// A term of which only one row was listed.
    pub fn add_half(&mut self, scope: PriceScope, commitment: Commitment, name: TypeName) {
        let rates = self.scopes.entry(scope).or_default();
        rates.halves.insert((commitment, name));
    }

    pub fn finish(self, scheme: Scheme, whole: bool, data: &mut SourceData) -> Vec<Content> {
        let mut contents = Vec::new();
        for (scope, mut rates) in self.scopes {
            rates.settle();
            let PriceScope {
                region,
                os,
                tenancy,
            } = scope;
            if !rates.disputed.is_empty() {
                data.notes
                    .add(notes::rates_disagree(&names(&rates.disputed), os, &region));
            }
            if !rates.halves.is_empty() {
                data.notes
                    .add(notes::term_incomplete(&names(&rates.halves), os, &region));
            }
            rates.disputed.append(&mut rates.halves);
            contents.push(Content::Commitments(CommitmentSet {
                rates: rates.stated,
                disputed: rates.disputed,
                ..CommitmentSet::new(region, os, tenancy, scheme, whole)
            }));
        }
        contents
    }
}

impl Rates {
    fn settle(&mut self) {
        let key = |rate: &CommittedRate| (rate.commitment, rate.instance_type.clone());
        self.stated.sort_unstable();
        self.stated.dedup();
        for pair in self.stated.windows(2) {
            if key(&pair[0]) == key(&pair[1]) {
                self.disputed.insert(key(&pair[0]));
            }
        }
        for rate in &self.stated {
            self.halves.remove(&key(rate));
        }
        self.stated
            .retain(|rate| !self.disputed.contains(&key(rate)));
        self.stated.shrink_to_fit();
    }
}

fn names(rates: &BTreeSet<(Commitment, TypeName)>) -> BTreeSet<TypeName> {
    rates.iter().map(|(_, name)| name.clone()).collect()
}
