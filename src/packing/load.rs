//! A node that is being filled.

use super::problem::CPU;
use super::space::{Bin, SearchSpace};

#[derive(Clone)]
pub struct Load<'a> {
    space: &'a SearchSpace<'a>,
    bin: &'a Bin<'a>,
    /// For each item, its pods here.
    pub counts: Vec<u32>,
    /// What is left of each resource.
    pub free: Vec<i64>,
    /// What is left under each limit.
    spare: Vec<u32>,
    /// For each item, the pods here that it may not share a node with.
    conflicts: Vec<u32>,
}

impl<'a> Load<'a> {
    pub fn empty(space: &'a SearchSpace<'a>, bin: usize) -> Self {
        let bin = &space.bins[bin];
        Self {
            space,
            bin,
            counts: vec![0; space.items.len()],
            free: bin.kind.room.clone(),
            spare: space.limits.clone(),
            conflicts: vec![0; space.items.len()],
        }
    }

    /// How many more pods of the item fit, up to `wanted` in all. The bin must allow the item.
    #[inline]
    pub fn room_for(&self, item: usize, wanted: u32) -> u32 {
        let mut most = wanted - self.counts[item];
        if most == 0 || self.conflicts[item] > 0 {
            return 0;
        }
        let item = &self.space.items[item];
        for (&demand, &free) in item.demand.iter().zip(&self.free) {
            if demand > free {
                return 0;
            }
            if demand.saturating_mul(most.into()) > free {
                most = (free / demand) as u32;
            }
        }
        let limits = item.limits.iter().map(|&limit| self.spare[limit]);
        limits.fold(most, u32::min)
    }

    /// Sets the number of the item's pods here. They must fit.
    pub fn set(&mut self, item: usize, count: u32) {
        let change = i64::from(count) - i64::from(self.counts[item]);
        self.counts[item] = count;
        let item = &self.space.items[item];
        for (free, demand) in self.free.iter_mut().zip(item.demand) {
            *free -= demand * change;
        }
        for &limit in &item.limits {
            self.spare[limit] = (i64::from(self.spare[limit]) - change) as u32;
        }
        for &other in &item.conflicts {
            self.conflicts[other] = (i64::from(self.conflicts[other]) + change) as u32;
        }
    }

    pub fn add(&mut self, item: usize, pods: u32) {
        self.set(item, self.counts[item] + pods);
    }

    /// What a burstable node pays on top of its cost, with so much CPU added to what is here.
    pub fn surcharge(&self, added_millicores: i64) -> f64 {
        let kind = self.bin.kind;
        if kind.surcharge.is_none() {
            return 0.0;
        }
        let millicores = kind.room[CPU] - self.free[CPU] + added_millicores;
        (kind.cost_at(millicores) - kind.cost).to_f64()
    }
}
