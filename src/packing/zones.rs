//! The rules that reach across nodes: spread, and anti-affinity by zone.

use super::problem::{NodeKind, Problem, Spread};
use super::stock::Portion;

/// For each shape, its pods in each zone.
pub type ZoneCounts = Vec<Vec<u32>>;

/// A change to the zones that pods are dealt to. The larger come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Move {
    /// These shapes' pods in two zones change places.
    Exchange(Vec<usize>, usize, usize),
    AllPods {
        shape: usize,
        from: usize,
        to: usize,
    },
    OnePod {
        shape: usize,
        from: usize,
        to: usize,
    },
}

pub struct ZoneRules<'a> {
    problem: &'a Problem,
    pub count: usize,
    /// For each shape, the zones that can hold it, the cheapest first.
    usable: Vec<Vec<usize>>,
}

impl<'a> ZoneRules<'a> {
    /// `kinds` are the positions of those that may be used.
    pub fn new(problem: &'a Problem, kinds: &[usize]) -> Self {
        let of_kinds = problem.kinds.iter().map(|kind| kind.zone);
        let of_rules = problem.spreads.iter().flat_map(|rule| rule.zones.clone());
        let count = of_kinds.chain(of_rules).max().map_or(0, |last| last + 1);
        let usable = (0..problem.shapes.len()).map(|shape| {
            let mut shares = vec![f64::INFINITY; count];
            for &index in kinds.iter().filter(|&&kind| problem.holds(kind, shape)) {
                let kind = &problem.kinds[index];
                let share = share_of_cost(kind, &problem.shapes[shape].demand);
                shares[kind.zone] = shares[kind.zone].min(share);
            }
            let mut zones: Vec<usize> = (0..count).filter(|&it| shares[it].is_finite()).collect();
            zones.sort_by(|&one, &other| shares[one].total_cmp(&shares[other]));
            zones
        });
        Self {
            problem,
            count,
            usable: usable.collect(),
        }
    }

    pub fn have_rules(&self) -> bool {
        !(self.problem.spreads.is_empty() && self.problem.apart_by_zone.is_empty())
    }

    /// For each shape, all its pods, or none if no node holds it.
    pub fn placeable(&self) -> Vec<u32> {
        let shapes = self.problem.shapes.iter().zip(&self.usable);
        let count = shapes.map(|(shape, zones)| if zones.is_empty() { 0 } else { shape.count });
        count.collect()
    }

    pub fn accept(&self, census: &ZoneCounts) -> bool {
        let are_apart = |&(one, other): &(usize, usize)| {
            let mut zones = census[one].iter().zip(&census[other]);
            zones.all(|(&ones, &others)| {
                if one == other {
                    ones <= 1
                } else {
                    ones.min(others) == 0
                }
            })
        };
        let is_even = |spread: &Spread| {
            let most = most_in_a_zone(spread, census);
            spread
                .zones
                .iter()
                .all(|&zone| pods_in(zone, spread, census) <= most)
        };
        self.problem.apart_by_zone.iter().all(are_apart) && self.problem.spreads.iter().all(is_even)
    }

    /// Deals each pod under a rule to a zone, one at a time as the scheduler does. A pod for which
    /// no zone is left is not dealt.
    pub fn settle(&self) -> ZoneCounts {
        let mut census = vec![vec![0; self.count]; self.usable.len()];
        let mut waiting = self.placeable();
        let mut ruled = Vec::from_iter(self.ruled());
        ruled.sort_by_key(|rules| self.usable[rules.shape].len());
        let mut is_moving = true;
        while std::mem::take(&mut is_moving) {
            // In turns, so that no shape takes every zone before its rival has one.
            for rules in &ruled {
                let mut zones = self.usable[rules.shape].iter();
                let open =
                    zones.find(|&&zone| waiting[rules.shape] > 0 && rules.admit(zone, &census));
                if let Some(&zone) = open {
                    census[rules.shape][zone] += 1;
                    waiting[rules.shape] -= 1;
                    is_moving = true;
                }
            }
        }
        census
    }

    /// The pods that are dealt, each tied to its zone, and those that no rule binds.
    pub fn portions(&self, census: &ZoneCounts) -> Vec<Portion> {
        let mut free = self.placeable();
        self.ruled().for_each(|rules| free[rules.shape] = 0);
        let portion = |shape, zone, count| Portion { shape, zone, count };
        let free = free.into_iter().enumerate();
        let mut portions = Vec::from_iter(free.map(|(shape, count)| portion(shape, None, count)));
        for (shape, counts) in census.iter().enumerate() {
            let zones = counts.iter().enumerate();
            portions.extend(zones.map(|(zone, &count)| portion(shape, Some(zone), count)));
        }
        portions.retain(|portion| portion.count > 0);
        portions
    }

    /// Every small change to a deal. It may break a rule.
    pub fn moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        for Rules { shape, rivals, .. } in self.ruled() {
            let mut with_rivals = [vec![shape], rivals].concat();
            with_rivals.sort_unstable();
            with_rivals.dedup();
            for &from in &self.usable[shape] {
                for &to in self.usable[shape].iter().filter(|&&to| to != from) {
                    moves.push(Move::Exchange(
                        with_rivals.clone(),
                        from.min(to),
                        from.max(to),
                    ));
                    moves.push(Move::Exchange(vec![shape], from.min(to), from.max(to)));
                    moves.push(Move::AllPods { shape, from, to });
                    moves.push(Move::OnePod { shape, from, to });
                }
            }
        }
        moves.sort_unstable();
        moves.dedup();
        moves
    }

    /// `None` if the move changes nothing, or breaks a rule.
    pub fn after(&self, change: &Move, before: &ZoneCounts) -> Option<ZoneCounts> {
        let mut census = before.clone();
        match *change {
            Move::Exchange(ref shapes, one, other) => {
                shapes.iter().for_each(|&it| census[it].swap(one, other));
            }
            Move::AllPods { shape, from, to } => {
                census[shape][to] += std::mem::take(&mut census[shape][from]);
            }
            Move::OnePod { shape, from, to } => {
                census[shape][from] = census[shape][from].checked_sub(1)?;
                census[shape][to] += 1;
            }
        }
        let can_run = |(counts, usable): (&Vec<u32>, &Vec<usize>)| {
            (0..self.count).all(|zone| counts[zone] == 0 || usable.contains(&zone))
        };
        let is_sound = census.iter().zip(&self.usable).all(can_run) && self.accept(&census);
        (is_sound && census != *before).then_some(census)
    }

    /// What holds however the pods are spread: the portions that every zone must get, with the
    /// rest left free, and for each shape the most pods in one zone.
    pub fn certain(&self, counts: &[u32]) -> (Vec<Portion>, Vec<u32>) {
        let mut portions = Vec::new();
        let mut most_in_zone = counts.to_vec();
        for (shape, &count) in counts.iter().enumerate() {
            let mut free = count;
            let governs = |spread: &&Spread| {
                let mut usable = self.usable[shape].iter();
                spread.shapes == [shape] && usable.all(|zone| spread.zones.contains(zone))
            };
            if let Some(spread) = self
                .problem
                .spreads
                .iter()
                .find(governs)
                .filter(|_| count > 0)
            {
                let zones = spread.zones.len() as u32;
                let leeway = spread.max_skew.saturating_mul(zones - 1);
                let least = count.saturating_sub(leeway).div_ceil(zones);
                most_in_zone[shape] = count.saturating_add(leeway) / zones;
                free = count.saturating_sub(least * zones);
                let tied = |&zone: &usize| Portion {
                    shape,
                    zone: Some(zone),
                    count: least,
                };
                portions.extend(spread.zones.iter().map(tied));
            }
            portions.push(Portion {
                shape,
                zone: None,
                count: free,
            });
        }
        portions.retain(|portion| portion.count > 0);
        (portions, most_in_zone)
    }

    fn ruled(&self) -> impl Iterator<Item = Rules<'a>> {
        let all = (0..self.usable.len()).map(|shape| self.rules_of(shape));
        all.filter(|rules| !rules.spreads.is_empty() || !rules.rivals.is_empty())
    }

    fn rules_of(&self, shape: usize) -> Rules<'a> {
        let spreads = self.problem.spreads.iter();
        let pairs = self.problem.apart_by_zone.iter();
        let both_ways = pairs.flat_map(|&(one, other)| [(one, other), (other, one)]);
        Rules {
            shape,
            spreads: spreads.filter(|it| it.shapes.contains(&shape)).collect(),
            rivals: both_ways
                .filter(|pair| pair.0 == shape)
                .map(|pair| pair.1)
                .collect(),
        }
    }
}

/// Those that bind one shape.
struct Rules<'a> {
    shape: usize,
    spreads: Vec<&'a Spread>,
    rivals: Vec<usize>,
}

impl Rules<'_> {
    fn admit(&self, zone: usize, census: &ZoneCounts) -> bool {
        let has_room = |spread: &&Spread| {
            !spread.zones.contains(&zone)
                || pods_in(zone, spread, census) < most_in_a_zone(spread, census)
        };
        self.rivals.iter().all(|&rival| census[rival][zone] == 0)
            && self.spreads.iter().all(has_room)
    }
}

fn pods_in(zone: usize, spread: &Spread, census: &ZoneCounts) -> u32 {
    spread.shapes.iter().map(|&shape| census[shape][zone]).sum()
}

fn most_in_a_zone(spread: &Spread, census: &ZoneCounts) -> u32 {
    let counts = spread
        .zones
        .iter()
        .map(|&zone| pods_in(zone, spread, census));
    let least = counts.min().filter(|_| !spread.lacks_zones).unwrap_or(0);
    least.saturating_add(spread.max_skew)
}

/// The part of a full node's cost that falls to a pod, by the resource that it takes the most of.
fn share_of_cost(kind: &NodeKind, demand: &[i64]) -> f64 {
    let parts = demand.iter().zip(&kind.room);
    let shares = parts.map(|(&demand, &room)| demand as f64 / room.max(1) as f64);
    shares.fold(0.0, f64::max) * kind.cost_when_full().to_f64()
}
