//! A cluster's pods and rules as a packing problem.

use super::candidates::{Candidates, Yard, are_apart_by, positions, shun_each_other};
use super::labels::keep_only;
use super::proposal::Misfit;
use super::room::PLENTY;
use super::zones::{self, USUAL_ZONES, ZoneNeed, Zones, zones_of};
use crate::error::Result;
use crate::input::cluster::{Pods, Scheduling, SpreadRule, Topology};
use crate::model::Arch;
use crate::packing::{CPU, NodeKind, NodeLimit, Problem, Shape, Spread, Surcharge};
use crate::request::Credits;

pub struct Statement<'a> {
    pub problem: Problem,
    /// The first shapes of the problem. One more may follow, which keeps up the number of nodes.
    pub members: Vec<Member<'a>>,
    /// For each kind of the problem, its position in the supply.
    pub kinds: Vec<usize>,
    /// The pods that no node can hold.
    pub misfits: Vec<(&'a Pods, Misfit)>,
    /// Where nodes may stand.
    pub zones: Zones,
    /// Some rule is about zones.
    pub is_zoned: bool,
}

pub struct Member<'a> {
    pub pods: &'a Pods,
    pub candidates: Candidates,
    /// Some rule depends on the zone of these pods.
    pub is_zone_bound: bool,
}

/// A spread constraint, with the shape that states it and those that it counts.
struct Counted<'a> {
    rule: &'a SpreadRule,
    author: usize,
    shapes: Vec<usize>,
}

impl<'a> Statement<'a> {
    /// A pod gets `arch` unless something calls for another.
    pub fn of(yard: &mut Yard, workloads: &'a [Pods], arch: Arch) -> Result<Self> {
        let mut statement = Self {
            problem: Problem::default(),
            members: Vec::new(),
            kinds: Vec::new(),
            misfits: Vec::new(),
            zones: (0..yard.supply.zones.len()).collect(),
            is_zoned: false,
        };
        for pods in workloads {
            match yard.candidates(pods, &yard.demand(pods), arch)? {
                Ok(candidates) => statement.members.push(Member {
                    pods,
                    candidates,
                    is_zone_bound: false,
                }),
                Err(misfit) => statement.misfits.push((pods, misfit)),
            }
        }
        statement.keep_apart(yard.supply.knows_zones());
        let (by_node, mut by_zone) = statement.counted_spreads();
        by_zone.retain(|_| yard.supply.knows_zones());
        statement.settle_zones(yard, &by_zone);
        for Counted { rule, shapes, .. } in by_node {
            let most = rule.max_skew;
            statement
                .problem
                .node_limits
                .push(NodeLimit { shapes, most });
        }
        for counted in by_zone {
            let spread = statement.spread(yard, counted);
            statement.problem.spreads.extend(spread);
        }
        let mut shapes: Vec<Shape> = statement.members.iter().map(|it| it.shape(yard)).collect();
        if yard.controls.min_nodes > 0 {
            let filler = statement.filler(yard, arch, &shapes)?;
            shapes.push(filler);
        }
        statement.list_kinds(yard, shapes);
        Ok(statement)
    }

    fn keep_apart(&mut self, knows_zones: bool) {
        let has_rules = |member: &Member| {
            let rules = &member.pods.scheduling.neighbours;
            !rules.anti_affinity.is_empty() || !rules.host_ports.is_empty()
        };
        let has_rules: Vec<bool> = self.members.iter().map(has_rules).collect();
        for author in positions(&has_rules) {
            let others = (0..self.members.len()).filter(|it| *it >= author || !has_rules[*it]);
            for other in others {
                let [one, another] = [author, other].map(|shape| self.members[shape].pods);
                if author == other && one.count == 1 {
                    continue;
                }
                let pair = (author.min(other), author.max(other));
                if shun_each_other(one, another) {
                    self.problem.apart_by_node.push(pair);
                }
                if knows_zones && are_apart_by(Topology::Zone, one, another) {
                    self.problem.apart_by_zone.push(pair);
                }
            }
        }
    }

    /// Those by node, and those by zone.
    fn counted_spreads(&self) -> (Vec<Counted<'a>>, Vec<Counted<'a>>) {
        let mut all = Vec::new();
        for (author, Member { pods, .. }) in self.members.iter().enumerate() {
            for rule in &pods.scheduling.neighbours.spreads {
                let counts = |shape: &usize| {
                    let other = &self.members[*shape].pods.identity;
                    rule.selector.selects(&pods.identity, other)
                };
                let shapes: Vec<usize> = (0..self.members.len()).filter(counts).collect();
                all.extend((!shapes.is_empty()).then_some(Counted {
                    rule,
                    author,
                    shapes,
                }));
            }
        }
        all.into_iter()
            .partition(|it| it.rule.topology == Topology::Node)
    }

    fn settle_zones(&mut self, yard: &Yard, spreads: &[Counted]) {
        let wanted = self.zones_wanted(spreads);
        for (member, wanted) in self.members.iter_mut().zip(&wanted) {
            member.is_zone_bound = *wanted > 1;
            yard.keep_heaviest_pools(&mut member.candidates.usable, member.is_zone_bound);
        }
        self.is_zoned = self.members.iter().any(|member| member.is_zone_bound);
        if !self.is_zoned || yard.has_given_zones() {
            return;
        }
        let need = |(member, wanted): (&Member, usize)| {
            let names_zones = member.pods.scheduling.names_zones();
            ZoneNeed {
                possible: zones_of(yard.supply, &member.candidates.usable),
                wanted: if member.is_zone_bound && names_zones {
                    usize::MAX
                } else {
                    wanted
                },
            }
        };
        self.zones = zones::choose(self.members.iter().zip(wanted).map(need).collect());
    }

    /// For each shape, the number of zones that its rules can make use of.
    fn zones_wanted(&self, spreads: &[Counted]) -> Vec<usize> {
        let pairs = &self.problem.apart_by_zone;
        let zones_filled = |shape: usize| match pairs.contains(&(shape, shape)) {
            true => self.members[shape].pods.count as usize,
            false => 1,
        };
        let mut wanted: Vec<usize> = (0..self.members.len()).map(zones_filled).collect();
        for &(one, other) in pairs.iter().filter(|(one, other)| one != other) {
            wanted[one] += zones_filled(other);
            wanted[other] += zones_filled(one);
        }
        for zones in wanted.iter_mut().filter(|zones| **zones > 1) {
            *zones = USUAL_ZONES.max(*zones);
        }
        for Counted {
            rule,
            author,
            shapes,
        } in spreads
        {
            for &shape in shapes.iter().chain([author]) {
                wanted[shape] = wanted[shape]
                    .max(USUAL_ZONES)
                    .max(rule.min_domains as usize);
            }
        }
        wanted
    }

    /// `None` for a spread that cannot be broken.
    fn spread(
        &self,
        yard: &Yard,
        Counted {
            rule,
            author,
            shapes,
        }: Counted,
    ) -> Option<Spread> {
        let Member {
            pods, candidates, ..
        } = &self.members[author];
        let mut eligible = vec![true; yard.supply.kinds.len()];
        if rule.honours_affinity {
            keep_only(&mut eligible, &candidates.selected);
        }
        if rule.honours_taints {
            keep_only(&mut eligible, &yard.tolerated_by(&pods.scheduling));
        }
        let zones = Vec::from_iter(&zones_of(yard.supply, &eligible) & &self.zones);
        let lacks_zones = zones.len() < rule.min_domains as usize;
        (zones.len() > 1 || lacks_zones).then_some(Spread {
            shapes,
            zones,
            max_skew: rule.max_skew,
            lacks_zones,
        })
    }

    /// One pod a node that takes nothing, on a plain node or on any that the real pods use.
    fn filler(&mut self, yard: &mut Yard, arch: Arch, shapes: &[Shape]) -> Result<Shape> {
        let pods = Pods::made_up("", yard.controls.min_nodes, 0, Scheduling::anywhere());
        let demand = vec![0; yard.dimensions.len()];
        let mut may_use = match yard.candidates(&pods, &demand, arch)? {
            Ok(candidates) => candidates.usable,
            Err(_) => vec![false; yard.supply.kinds.len()],
        };
        for kind in shapes.iter().flat_map(|shape| positions(&shape.may_use)) {
            may_use[kind] = true;
        }
        let filler = shapes.len();
        self.problem.apart_by_node.push((filler, filler));
        let zones = Vec::from_iter(&zones_of(yard.supply, &may_use) & &self.zones);
        if zones.len() > 1 && (self.is_zoned || yard.has_given_zones()) {
            self.is_zoned = true;
            self.problem.spreads.push(Spread {
                shapes: vec![filler],
                zones,
                max_skew: 1,
                lacks_zones: false,
            });
        }
        Ok(Shape {
            count: pods.count,
            demand,
            may_use,
        })
    }

    /// Takes the shapes in, with only the kinds that one of them may use in the cluster's zones.
    fn list_kinds(&mut self, yard: &Yard, mut shapes: Vec<Shape>) {
        let is_of_use = |kind: &usize| {
            self.zones.contains(&yard.supply.kinds[*kind].zone)
                && shapes.iter().any(|shape| shape.may_use[*kind])
        };
        self.kinds = (0..yard.supply.kinds.len()).filter(is_of_use).collect();
        let mut totals = vec![0_i64; yard.dimensions.len()];
        for shape in &mut shapes {
            shape.may_use = self.kinds.iter().map(|kind| shape.may_use[*kind]).collect();
            for (total, amount) in totals.iter_mut().zip(&shape.demand) {
                *total = total.saturating_add(amount.saturating_mul(shape.count.into()));
            }
        }
        let kinds = self
            .kinds
            .iter()
            .map(|kind| node_kind(yard, *kind, &totals));
        self.problem.kinds = kinds.collect();
        self.problem.shapes = shapes;
    }
}

impl Member<'_> {
    fn shape(&self, yard: &Yard) -> Shape {
        Shape {
            count: self.pods.count,
            demand: yard.demand(self.pods),
            may_use: self.candidates.usable.clone(),
        }
    }
}

/// `totals` is what all the pods ask for, and stands in for room that has no known end.
fn node_kind(yard: &Yard, kind: usize, totals: &[i64]) -> NodeKind {
    let setup = yard.setup(kind);
    let mut room = yard.rooms[kind].clone();
    for (place, dimension) in yard.dimensions.iter().enumerate() {
        if setup.usable(*dimension) == PLENTY {
            room[place] = totals[place];
        }
    }
    let facts = &setup.offer.facts;
    let credits = facts.baseline_millicores.zip(setup.offer.credit_rate);
    let credits = credits.filter(|_| yard.filters.credit_mode() == Credits::Unlimited);
    let mut node = NodeKind {
        instance_type: facts.id as usize,
        zone: yard.supply.kinds[kind].zone,
        room,
        cost: setup.offer.item.cost,
        surcharge: credits.map(|(free_millicores, per_vcpu)| Surcharge {
            free_millicores,
            per_vcpu,
        }),
    };
    let of_daemons = setup.usable(yard.dimensions[CPU]) - node.room[CPU];
    node.cost = node.cost_at(of_daemons);
    if let Some(surcharge) = &mut node.surcharge {
        surcharge.free_millicores = (surcharge.free_millicores - of_daemons).max(0);
    }
    node
}
