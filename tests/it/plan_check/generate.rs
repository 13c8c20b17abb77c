//! Seeded cases.

use fastrand::Rng;

use super::case::Operator::{DoesNotExist, Exists, Gt, In, Lt, NotIn};
use super::case::{
    ARCH, Avoidance, CAPACITY, CATEGORY, Case, Flags, Kubelet, POOL, Pool, Port, Requirement,
    Spread, TEAM, TYPE, Taint, Toleration, Topology, VCPUS, Workload, ZONE_ID, ZONE_NAME,
};

/// Offered in five zones or six.
const ORDINARY: [&str; 12] = [
    "c6a.large",
    "c6a.2xlarge",
    "c5a.xlarge",
    "m6a.large",
    "m6a.xlarge",
    "m5.4xlarge",
    "m4.large",
    "r6a.large",
    "r4.xlarge",
    "t3a.small",
    "t3a.medium",
    "t2.xlarge",
];
/// Arm, accelerated, metal, or offered in few zones.
const UNUSUAL: [&str; 8] = [
    "m6g.large",
    "t4g.medium",
    "g4dn.xlarge",
    "g4dn.12xlarge",
    "inf1.xlarge",
    "c5.metal",
    "c3.large",
    "r5b.large",
];
/// The third offers few types.
const ZONES: [&str; 4] = ["use1-az1", "use1-az2", "use1-az3", "use1-az4"];
const NAMESPACES: [&str; 2] = ["shop", "blog"];
const TIERS: [&str; 3] = ["front", "back", "data"];
const EFFECTS: [&str; 3] = ["NoSchedule", "NoExecute", "PreferNoSchedule"];

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// Few enough pods, types and zones to try every fleet.
    Small,
    Large,
}

pub fn case(seed: u64, size: Size) -> Case {
    let mut dice = Dice(Rng::with_seed(seed));
    let pool_count = if dice.one_in(2) {
        dice.0.usize(1..=3)
    } else {
        0
    };
    let pools: Vec<_> = (0..pool_count).map(|index| dice.pool(index)).collect();
    let (most_workloads, most_replicas) = match size {
        Size::Small => (4, 3),
        Size::Large => (8, dice.pick(&[3, 8, 25])),
    };
    let mut workloads = Vec::new();
    for index in 0..dice.0.usize(2..=most_workloads) {
        workloads.push(dice.deployment(index, most_replicas, &pools));
    }
    for index in 0..dice.0.usize(..=2) {
        workloads.push(dice.daemon_set(index, &pools));
    }
    let flags = dice.flags(size);
    Case {
        workloads,
        pools,
        flags,
    }
}

struct Dice(Rng);

impl Dice {
    fn one_in(&mut self, odds: u32) -> bool {
        self.0.u32(..odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    /// One of the choices, once in `odds` times.
    fn maybe<T: Clone>(&mut self, odds: u32, choices: &[T]) -> Option<T> {
        self.one_in(odds).then(|| self.pick(choices))
    }

    fn several<T: Clone>(&mut self, choices: &[T], least: usize, most: usize) -> Vec<T> {
        let mut chosen = choices.to_vec();
        self.0.shuffle(&mut chosen);
        chosen.truncate(self.0.usize(least..=most));
        chosen
    }

    fn flags(&mut self, size: Size) -> Flags {
        let mut include = self.several(&ORDINARY, 2, if size == Size::Small { 4 } else { 10 });
        include.extend(self.several(&UNUSUAL, 0, 4));
        let mut zones = self.several(&ZONES, 1, 3);
        if zones == ["use1-az3"] {
            include.push("m4.xlarge");
        }
        if size == Size::Large && self.one_in(3) {
            zones.clear();
        }
        if size == Size::Large && self.one_in(12) {
            include.clear();
        }
        Flags {
            include,
            zones,
            capacity: self.maybe(4, &["any", "on-demand"]),
            min_nodes: self.maybe(4, &[1, 2, 3, 5]).unwrap_or(0),
            max_pods: self.maybe(5, &[3, 4, 6, 20]),
            headroom_percent: self.maybe(4, &[5, 20, 50]).unwrap_or(0),
            is_single_type: self.one_in(6),
            is_for_scheduler: false,
        }
    }

    fn pool(&mut self, index: usize) -> Pool {
        let on_demand = Requirement::new(CAPACITY, In, &["on-demand"]);
        let mut requirements = Vec::from_iter((!self.one_in(3)).then_some(on_demand));
        // The first pool is open to all, so that most pods have somewhere to go.
        let is_open = index == 0;
        if !is_open && self.one_in(2) {
            requirements.push(self.requirement_on_machine());
        }
        let taint = Taint {
            key: self.pick(&["dedicated", "batch"]),
            value: self.pick(&["yes", "no"]),
            effect: self.pick(&EFFECTS),
        };
        let kubelet = Kubelet {
            max_pods: self.maybe(4, &[3, 5, 110]),
            pods_per_core: self.maybe(6, &[2, 3]),
            kube_reserved: self.maybe(5, &[(20, 200), (400, 1200)]),
            system_reserved: self.maybe(5, &[(100, 100), (300, 700)]),
            eviction_mib: self.maybe(6, &[50, 500]),
        };
        Pool {
            name: format!("pool-{index}"),
            team: self.maybe(2, &["red", "blue"]),
            requirements,
            taints: Vec::from_iter((!is_open && !self.one_in(3)).then_some(taint)),
            kubelet,
        }
    }

    fn requirement_on_machine(&mut self) -> Requirement {
        let operator = self.pick(&[In, NotIn]);
        let zone_names = ["us-east-1a", "us-east-1b", "us-east-1d"];
        match self.0.u8(..6) {
            0 => Requirement::new(
                CATEGORY,
                operator,
                &self.several(&["c", "m", "r", "t"], 2, 2),
            ),
            1 => Requirement::new(TYPE, operator, &self.several(&ORDINARY, 5, 7)),
            2 => Requirement::new(VCPUS, self.pick(&[Gt, Lt]), &[self.pick(&["3", "4"])]),
            3 => Requirement::new(ZONE_ID, operator, &self.several(&ZONES, 1, 2)),
            4 => Requirement::new(ZONE_NAME, operator, &self.several(&zone_names, 1, 2)),
            _ => Requirement::new(CAPACITY, operator, &["on-demand"]),
        }
    }

    fn requirement(&mut self, pools: &[Pool]) -> Requirement {
        if pools.iter().all(|pool| pool.team.is_none()) || self.one_in(2) {
            return self.requirement_on_machine();
        }
        match self.0.u8(..3) {
            0 => Requirement::new(TEAM, self.pick(&[Exists, DoesNotExist]), &[]),
            1 => Requirement::new(TEAM, self.pick(&[In, NotIn]), &["red"]),
            _ => Requirement::new(POOL, self.pick(&[In, NotIn]), &["pool-0"]),
        }
    }

    /// What Deployments and DaemonSets have in common.
    fn workload(&mut self, name: String, pools: &[Pool]) -> Workload {
        let mut workload = Workload {
            name,
            namespace: self.maybe(4, &NAMESPACES).unwrap_or("shop"),
            ..Workload::default()
        };
        let mut labels = vec![(CATEGORY, "m"), (ZONE_NAME, "us-east-1a"), (ARCH, "amd64")];
        labels.push((ARCH, "arm64"));
        labels.extend(pools.iter().map(|pool| (POOL, pool.name.as_str())));
        labels.extend(pools.iter().filter_map(|pool| Some((TEAM, pool.team?))));
        if let Some((key, value)) = self.maybe(4, &labels) {
            workload.node_selector.insert(key, value.into());
        }
        for _ in 0..self.maybe(4, &[1, 1, 2]).unwrap_or(0) {
            let parts = 0..self.pick(&[1, 1, 2]);
            workload
                .affinity
                .push(parts.map(|_| self.requirement(pools)).collect());
        }
        if !pools.is_empty() && self.one_in(2) {
            let key = (!self.one_in(4)).then(|| self.pick(&["dedicated", "batch"]));
            let value = key.and(self.maybe(2, &["yes", "no"]));
            let effect = self.maybe(3, &EFFECTS);
            workload.tolerations.push(Toleration { key, value, effect });
        }
        if self.one_in(5) {
            workload.ports.push(Port {
                number: self.pick(&[80, 80, 443]),
                protocol: self.maybe(3, &["TCP", "UDP"]),
                address: self.maybe(3, &["0.0.0.0", "10.0.0.1", "10.0.0.2"]),
            });
        }
        workload
    }

    fn daemon_set(&mut self, index: usize, pools: &[Pool]) -> Workload {
        let mut workload = self.workload(format!("agent-{index}"), pools);
        // Two DaemonSets on one port would leave one pending, whatever the plan.
        workload
            .ports
            .iter_mut()
            .for_each(|port| port.number += index as u16);
        Workload {
            tier: "node",
            millicores: self.pick(&[0, 50, 200]),
            memory_mib: self.pick(&[0, 64, 400]),
            ..workload
        }
    }

    fn deployment(&mut self, index: usize, most_replicas: u32, pools: &[Pool]) -> Workload {
        let mut workload = self.workload(format!("app-{index}"), pools);
        workload.tier = self.pick(&TIERS);
        workload.replicas = Some(self.0.u32(1..=most_replicas));
        let (most_millicores, most_mib) = (self.pick(&[300, 1000, 3000]), self.pick(&[500, 5000]));
        workload.millicores = self.0.u32(..=most_millicores / 10) * 10;
        workload.memory_mib = self.0.u32(..=most_mib);
        if self.one_in(25) {
            // More than any type has.
            workload.millicores = 2_000_000;
        }
        workload.gpus = self.maybe(10, &[1, 1, 2]).unwrap_or(0);
        for (topology, odds) in [(Topology::Host, 3), (Topology::Zone, 7)] {
            if self.one_in(odds) {
                workload
                    .avoids
                    .push(self.avoidance(topology, &workload.name));
            }
        }
        for (topology, odds) in [(Topology::Host, 10), (Topology::Zone, 4)] {
            let min_domains = self
                .maybe(5, &[2, 3])
                .filter(|_| topology == Topology::Zone);
            let max_skew = self.pick(&[1, 1, 2]);
            let spread = Spread {
                topology,
                max_skew,
                min_domains,
            };
            workload.spreads.extend(self.one_in(odds).then_some(spread));
        }
        workload
    }

    fn avoidance(&mut self, topology: Topology, own_name: &str) -> Avoidance {
        let label = match self.0.u8(..4) {
            0 => ("tier", self.pick(&TIERS).into()),
            1 => ("app", format!("app-{}", self.0.u8(..3))),
            _ => ("app", own_name.into()),
        };
        let listed = self.maybe(5, &[1, 2]).unwrap_or(0);
        let namespaces = self.several(&NAMESPACES, listed, listed);
        Avoidance {
            topology,
            label,
            namespaces,
        }
    }
}
