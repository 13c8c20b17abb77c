//! What a finished plan does not honour, and what its operator should know of it.

use std::collections::{BTreeMap, BTreeSet};

use super::candidates::{are_apart_by, positions, shun_each_other};
use super::grouping::{Placed, Solved};
use super::labels::is_about_presence;
use super::note::PlanNote;
use super::room::{Dimension, Setup};
use super::supply::NodeOffer;
use crate::input::cluster::{Pods, Topology, Unhonoured};
use crate::input::{Device, Meaning, Requirement};
use crate::model::{Capacity, Resource, STANDARD_QUOTA};
use crate::request::Credits;
use crate::select::Note;

pub struct Review<'a> {
    pub solved: &'a Solved<'a>,
    pub placed: &'a [Placed],
    pub workloads: &'a [Pods],
}

impl Review<'_> {
    fn daemons(&self) -> &[Pods] {
        &self.solved.yard.daemons[..self.solved.listed_daemons]
    }

    fn all_pods(&self) -> impl Iterator<Item = &Pods> {
        self.workloads.iter().chain(self.daemons())
    }

    fn setup(&self, nodes: &Placed) -> Setup<'_> {
        self.solved.yard.setup(nodes.kind)
    }

    fn count_nodes(&self, counts: impl Fn(&Placed) -> bool) -> u32 {
        let counted = self.placed.iter().filter(|nodes| counts(nodes));
        counted.map(|nodes| nodes.count).sum()
    }

    pub fn shortfalls(&self) -> Vec<PlanNote> {
        let mut notes = self.unhonoured();
        notes.extend(self.on_limits());
        let (wanted, planned) = (
            self.solved.yard.controls.min_nodes,
            self.count_nodes(|_| true),
        );
        notes.extend((planned < wanted).then_some(PlanNote::TooFewNodes { wanted, planned }));
        notes
    }

    fn unhonoured(&self) -> Vec<PlanNote> {
        let mut found = BTreeMap::<Unhonoured, BTreeSet<String>>::new();
        let mut add = |what, object: String| found.entry(what).or_default().insert(object);
        for pods in self.all_pods() {
            for what in self.unhonoured_of(pods) {
                add(what, pods.subject.to_string());
            }
        }
        for pool in &self.solved.yard.supply.pools {
            let name = pool.name.as_deref().unwrap_or_default();
            for what in &pool.unhonoured {
                add(what.clone(), format!("NodePool {name}"));
            }
        }
        let pod_eni = Dimension::Device(Device::PodEni);
        for nodes in self.placed {
            if self.solved.requested(nodes, pod_eni) > 1 {
                let users = self.solved.pods_on(nodes);
                for (pods, _) in users.filter(|(pods, _)| pod_eni.demand(pods) > 0) {
                    add(Unhonoured::PodEniCount, pods.subject.to_string());
                }
            }
        }
        for daemon in self.clashing_daemons() {
            add(Unhonoured::DaemonClash, daemon.subject.to_string());
        }
        let note = |(what, objects): (_, BTreeSet<String>)| PlanNote::Unhonoured {
            what,
            objects: objects.into_iter().collect(),
        };
        found.into_iter().map(note).collect()
    }

    fn unhonoured_of(&self, pods: &Pods) -> Vec<Unhonoured> {
        let (supply, scheduling) = (self.solved.yard.supply, &pods.scheduling);
        let mut unhonoured = scheduling.unhonoured.clone();
        for requirement in scheduling.requirements() {
            let key = &requirement.key;
            let is_known = is_about_presence(key) || supply.pools.iter().all(|it| it.gives(key));
            if requirement.meaning == Meaning::Hardware && requirement.is_wanted && !is_known {
                unhonoured.push(Unhonoured::HardwareLabel(requirement.as_written()));
            }
        }
        let minds_zones =
            scheduling.names_zones() || scheduling.neighbours.has_one_by(Topology::Zone);
        if minds_zones && !supply.knows_zones() {
            unhonoured.push(Unhonoured::Zones);
        }
        let spreads = &scheduling.neighbours.spreads;
        let involves = |daemon: &Pods| {
            let by_zone = spreads
                .iter()
                .filter(|rule| rule.topology == Topology::Zone);
            let mut selectors = by_zone.map(|rule| &rule.selector);
            selectors.any(|selector| selector.selects(&pods.identity, &daemon.identity))
                || are_apart_by(Topology::Zone, pods, daemon)
        };
        if self.daemons().iter().any(involves) {
            unhonoured.push(Unhonoured::ZoneRuleOnDaemons);
        }
        unhonoured
    }

    fn clashing_daemons(&self) -> impl Iterator<Item = &Pods> {
        let (daemons, kinds) = (self.daemons(), &self.solved.yard.daemon_kinds);
        let clash = move |one: usize, other: usize| {
            let runs_both = |nodes: &Placed| kinds[one][nodes.kind] && kinds[other][nodes.kind];
            one != other
                && shun_each_other(&daemons[one], &daemons[other])
                && self.placed.iter().any(runs_both)
        };
        let clashing =
            (0..daemons.len()).filter(move |it| (0..daemons.len()).any(|b| clash(*it, b)));
        clashing.map(|daemon| &daemons[daemon])
    }

    fn on_zone_names(&self) -> Option<PlanNote> {
        let region = &self.solved.yard.supply.region;
        let requirements = self.all_pods().flat_map(|it| it.scheduling.requirements());
        let on_zones = requirements.filter(|it| it.meaning == Meaning::Zone);
        let mut names = on_zones.filter_map(Requirement::choices).flatten();
        let is_borrowed = |name: &String| region.borrows_name(name);
        let region = region.code.clone();
        names.any(is_borrowed).then_some(PlanNote::Offers {
            about: None,
            note: Note::BorrowedZoneNames { region },
        })
    }

    fn on_limits(&self) -> Vec<PlanNote> {
        let mut notes = Vec::new();
        for pool in &self.solved.yard.supply.pools {
            for (resource, limit) in &pool.limits {
                let own = self.placed.iter();
                let own = own.filter(|nodes| self.setup(nodes).pool.name == pool.name);
                let amounts = own.map(|nodes| {
                    let of_one = self.setup(nodes).against_limit(resource);
                    of_one.saturating_mul(nodes.count.into())
                });
                let planned = amounts.fold(0, i64::saturating_add);
                notes.extend((planned > *limit).then(|| PlanNote::AboveLimit {
                    pool: pool.name.clone().unwrap_or_default(),
                    resource: resource.clone(),
                    limit: *limit,
                    planned,
                }));
            }
        }
        notes
    }

    pub fn remarks(&self) -> Vec<PlanNote> {
        let mut notes = Vec::from_iter(self.workloads.is_empty().then_some(PlanNote::NoPods));
        let zones = distinct(self.solved.chosen_zones().into_iter());
        notes.extend(zones.map(PlanNote::ChosenZones));
        let empty = self.count_nodes(|nodes| nodes.members.is_empty());
        notes.extend((empty > 0).then_some(PlanNote::EmptyNodes(empty)));
        notes.extend(self.on_zone_names());
        notes.extend(self.on_pods());
        notes.extend(self.on_mixed_platforms());
        notes.extend(self.on_types());
        if self
            .placed
            .iter()
            .any(|it| self.setup(it).pool.is_auto_mode())
        {
            notes.push(PlanNote::AutoModeFee);
        }
        notes
    }

    fn on_pods(&self) -> Vec<PlanNote> {
        let workloads = |test: &dyn Fn(&Pods) -> bool| {
            let pods = self.workloads.iter().filter(|pods| test(pods));
            distinct(pods.map(|pods| pods.subject.to_string()))
        };
        let mut notes = Vec::new();
        for resource in [Resource::Cpu, Resource::Memory] {
            let objects = workloads(&|pods| pods.requests.get(&resource).unwrap_or(0) == 0);
            notes.extend(objects.map(|objects| PlanNote::NoRequest { resource, objects }));
        }
        let with_volumes = workloads(&|pods| pods.scheduling.has_bound_volume);
        notes.extend(with_volumes.map(PlanNote::BoundVolumes));

        let daemons = self.daemons().iter().zip(&self.solved.yard.daemon_kinds);
        let idle = daemons.filter(|(_, kinds)| !self.placed.iter().any(|nodes| kinds[nodes.kind]));
        let idle = distinct(idle.map(|(daemon, _)| daemon.subject.to_string()));
        notes.extend(
            idle.filter(|_| !self.placed.is_empty())
                .map(PlanNote::IdleDaemons),
        );

        let on_arm = self.placed.iter();
        let on_arm = on_arm.filter(|nodes| self.setup(nodes).offer.is_arm_unasked());
        let names_arch = |pods: &Pods| {
            pods.scheduling
                .requirements()
                .any(|it| it.meaning == Meaning::Arch)
        };
        let on_arm = on_arm.flat_map(|nodes| self.solved.pods_on(nodes));
        let unwitting = on_arm.filter(|(pods, _)| !names_arch(pods));
        let unwitting = distinct(unwitting.map(|(pods, _)| pods.subject.to_string()));
        notes.extend(unwitting.map(PlanNote::OnlyOnArm));
        notes
    }

    /// The scheduler does not know the plan, and puts a pod on any node that it does not rule out.
    fn on_mixed_platforms(&self) -> Option<PlanNote> {
        let mut strays = Vec::new();
        for member in &self.solved.statement.members {
            let (scheduling, candidates) = (&member.pods.scheduling, &member.candidates);
            let leaves_open = |meaning| scheduling.requirements().all(|it| it.meaning != meaning);
            let tolerated = self.solved.yard.tolerated_by(scheduling);
            let open_to_it = self.placed.iter().filter(|nodes| {
                let kind = nodes.kind;
                candidates.selected[kind] && tolerated[kind] && !candidates.usable[kind]
            });
            let is_foreign = |offer: &NodeOffer| {
                offer.is_arm_unasked() && leaves_open(Meaning::Arch)
                    || offer.os.is_windows() && leaves_open(Meaning::Os)
            };
            let mut own_offers =
                positions(&candidates.usable).map(|kind| self.solved.yard.supply.offer(kind));
            let mut other_offers = open_to_it.map(|nodes| self.setup(nodes).offer);
            if other_offers.any(is_foreign) && !own_offers.any(is_foreign) {
                strays.push(member.pods.subject.to_string());
            }
        }
        distinct(strays.into_iter()).map(PlanNote::MixedPlatforms)
    }

    fn on_types(&self) -> Vec<PlanNote> {
        let types = |test: &dyn Fn(&Placed, Setup) -> bool| {
            let nodes = self.placed.iter().filter(|it| test(it, self.setup(it)));
            distinct(nodes.map(|nodes| self.setup(nodes).offer.facts.name.clone()))
        };
        let filters = self.solved.yard.filters;
        let crowded = types(&|nodes, setup| {
            self.solved.requested(nodes, Dimension::Pods) > setup.addressable_pods()
        });
        let bursting = types(&|nodes, setup| {
            filters.credit_mode() == Credits::Unlimited && nodes.cost > setup.offer.item.cost
        });
        let uncommitted = types(&|_, Setup { offer, .. }| {
            offer.item.capacity == Capacity::OnDemand
                && offer.item.commitment != filters.pricing.commitment
        });
        let outside_quota = types(&|_, Setup { offer, .. }| {
            let quota = offer.facts.quota.as_ref();
            !offer.facts.is_accelerated && quota.is_some_and(|quota| quota != STANDARD_QUOTA)
        });
        let standing_in = types(&|_, setup| setup.offer.item.stands_in_for_spot);
        let on_xen = types(&|_, setup| setup.offer.facts.is_xen);
        let notes = [
            standing_in.map(PlanNote::SpotAtOnDemand),
            on_xen.map(PlanNote::OnXen),
            crowded.map(PlanNote::ShortOfAddresses),
            bursting.map(PlanNote::PaysCredits),
            uncommitted.map(PlanNote::AtOnDemand),
            outside_quota.map(PlanNote::OtherQuota),
        ];
        notes.into_iter().flatten().collect()
    }

    /// What becomes of those of EKS's own DaemonSets that the input lacks.
    pub fn on_eks_daemons(&self, missing: &[Pods]) -> Option<PlanNote> {
        let would_run = |nodes: &Placed| {
            let Setup { offer, pool, .. } = self.setup(nodes);
            !pool.is_auto_mode() && !offer.os.is_windows()
        };
        let names = distinct(missing.iter().filter_map(|pods| pods.subject.name.clone()))?;
        if self.count_nodes(would_run) == 0 {
            return None;
        }
        if self.solved.yard.controls.has_eks_daemons {
            return Some(PlanNote::EksDaemonsAdded(names));
        }
        let lacks = |nodes: &Placed, dimension: Dimension| {
            let needed: i64 = missing.iter().map(|pods| dimension.demand(pods)).sum();
            self.solved.requested(nodes, dimension) + needed
                > self.setup(nodes).allocatable(dimension)
        };
        let tight_nodes = self.count_nodes(|nodes| {
            would_run(nodes) && (lacks(nodes, Dimension::Cpu) || lacks(nodes, Dimension::Pods))
        });
        (tight_nodes > 0).then_some(PlanNote::EksDaemonsMissing { names, tight_nodes })
    }
}

/// Each once, in order; `None` if there are none.
fn distinct(names: impl Iterator<Item = String>) -> Option<Vec<String>> {
    let names: BTreeSet<String> = names.collect();
    (!names.is_empty()).then(|| names.into_iter().collect())
}
