//! One way to launch a node, and the rules that hold within a node.

use super::case::{
    ARCH, CAPACITY, CATEGORY, Case, Kubelet, Labels, POOL, Pool, TEAM, TYPE, Topology, VCPUS,
    Workload, ZONE_ID, ZONE_NAME,
};
use super::checker::Rule;
use super::market::{Market, Type};

/// A type in a zone and a pool, at a price.
pub struct Site<'a> {
    pub machine: &'a Type,
    pub zone: &'a str,
    pub pool: Option<&'a Pool>,
    pub capacity: &'static str,
    pub labels: Labels,
    price: f64,
    case: &'a Case,
}

/// The pods of one node: so many of each workload of the case, by its index.
pub type Load = Vec<u32>;

/// Every site that the flags and pools allow.
pub fn sites<'a>(case: &'a Case, market: &'a Market) -> Vec<Site<'a>> {
    let allows = |listed: &[&str], name: &str| listed.is_empty() || listed.contains(&name);
    let mut pools: Vec<_> = case.pools.iter().map(Some).collect();
    if pools.is_empty() {
        pools.push(None);
    }
    let mut sites = Vec::new();
    for machine in &market.types {
        for (zone, spot_price) in &machine.zones {
            if !allows(&case.flags.include, &machine.name) || !allows(&case.flags.zones, zone) {
                continue;
            }
            for (capacity, price) in [("on-demand", Some(machine.price)), ("spot", *spot_price)] {
                let Some(price) = price else { continue };
                sites.extend(pools.iter().map(|&pool| {
                    let labels = Labels::from([(ZONE_NAME, market.zones[zone].clone())]);
                    Site {
                        machine,
                        zone,
                        pool,
                        capacity,
                        labels,
                        price,
                        case,
                    }
                    .labelled()
                }));
            }
        }
    }
    sites.retain(Site::is_allowed);
    sites
}

impl Site<'_> {
    fn labelled(mut self) -> Self {
        let vcpus = self.machine.vcpus.to_string();
        let labels = [
            (ARCH, Some(self.machine.arch.as_str())),
            (TYPE, Some(&self.machine.name)),
            (CATEGORY, Some(&self.machine.category)),
            (VCPUS, Some(&vcpus)),
            (ZONE_ID, Some(self.zone)),
            (CAPACITY, Some(self.capacity)),
            (POOL, self.pool.map(|pool| pool.name.as_str())),
            (TEAM, self.pool.and_then(|pool| pool.team)),
        ];
        for (key, value) in labels {
            self.labels.extend(value.map(|value| (key, value.into())));
        }
        self
    }

    fn is_allowed(&self) -> bool {
        let capacity = self.case.flags.capacity.unwrap_or("any");
        let mut requirements = self.pool.iter().flat_map(|pool| &pool.requirements);
        ["any", self.capacity].contains(&capacity)
            && requirements.all(|part| part.holds(&self.labels))
    }

    /// A pool that names no capacity type allows spot. Without pools it takes a flag.
    pub fn is_unasked_spot(&self) -> bool {
        self.capacity == "spot" && self.pool.is_none() && self.case.flags.capacity.is_none()
    }

    pub fn admits(&self, workload: &Workload) -> bool {
        workload.selects(&self.labels) && self.is_tolerated_by(workload)
    }

    fn pods<'a>(&'a self, load: &'a Load) -> impl Iterator<Item = (&'a Workload, u32)> + Clone {
        let counted = self.case.workloads.iter().zip(load.iter().copied());
        counted.filter(|(_, count)| *count > 0)
    }

    fn sum(&self, load: &Load, amount: impl Fn(&Workload) -> u32) -> i64 {
        let each = |(workload, count)| i64::from(amount(workload)) * i64::from(count);
        self.pods(load).map(each).sum()
    }

    fn is_tolerated_by(&self, workload: &Workload) -> bool {
        self.pool
            .is_none_or(|pool| workload.tolerates(&pool.taints))
    }

    /// The same load, with a pod of each DaemonSet that runs here and of no other.
    pub fn with_daemons(&self, load: &Load) -> Load {
        let count = |(workload, &count): (&Workload, &u32)| match workload.replicas {
            Some(_) => count,
            None => u32::from(self.admits(workload)),
        };
        self.case.workloads.iter().zip(load).map(count).collect()
    }

    pub fn cost(&self, load: &Load) -> f64 {
        let cpus = self.sum(load, |pod| pod.millicores) as f64 / 1000.0;
        let above_baseline = cpus - self.machine.baseline_vcpus.unwrap_or(0.0);
        self.price + above_baseline.max(0.0) * self.machine.credit_price.unwrap_or(0.0)
    }

    fn kubelet(&self) -> Kubelet {
        self.pool.map(|pool| pool.kubelet).unwrap_or_default()
    }

    /// Millicores and MiB: the view's, with the pool's reservations in place of Karpenter's.
    pub fn allocatable(&self) -> (i64, i64) {
        let (machine, kubelet) = (self.machine, self.kubelet());
        let usual = (
            machine.vcpus * 1000 - machine.allocatable_millicores,
            11 * machine.max_pods + 255,
        );
        let kube = kubelet.kube_reserved.unwrap_or(usual);
        let system = kubelet.system_reserved.unwrap_or_default();
        let memory = machine.allocatable_memory_mib + usual.1 + 100;
        let reserved_memory = kube.1 + system.1 + kubelet.eviction_mib.unwrap_or(100);
        (
            i64::from(machine.vcpus * 1000) - i64::from(kube.0 + system.0),
            i64::from(memory) - i64::from(reserved_memory),
        )
    }

    /// For pods that are not on the host's network, as none of a case is.
    pub fn pod_slots(&self) -> u32 {
        let (machine, kubelet) = (self.machine, self.kubelet());
        let by_cores = kubelet.pods_per_core.map(|pods| pods * machine.vcpus);
        let managed = if machine.vcpus > 30 { 250 } else { 110 };
        let caps = [
            by_cores,
            self.case.flags.max_pods,
            self.pool.is_none().then_some(managed),
        ];
        let max_pods = kubelet.max_pods.unwrap_or(machine.max_pods);
        let mut slots = caps.into_iter().flatten().fold(max_pods, u32::min);
        // A `maxPods` above the type's stands for another network plugin.
        if max_pods <= machine.max_pods {
            slots = slots.min(machine.max_pods - 2);
        }
        slots * (100 - self.case.flags.headroom_percent) / 100
    }

    /// The rules that one node with this load would break.
    pub fn broken_rules(&self, load: &Load) -> Vec<Rule> {
        let (millicores, memory_mib) = self.allocatable();
        let usable = i64::from(100 - self.case.flags.headroom_percent);
        let any_pod = |is_wrong: &dyn Fn(&Workload, u32) -> bool| {
            self.pods(load).any(|(pod, count)| is_wrong(pod, count))
        };
        let any_pair = |clash: &dyn Fn(&Workload, &Workload) -> bool| {
            any_pod(&|one, count| {
                any_pod(&|other, _| (count > 1 || !std::ptr::eq(one, other)) && clash(one, other))
            })
        };
        // A new node can always be added, so the emptiest host counts as empty.
        let is_heaped = |pod: &Workload, count| {
            pod.spread(Topology::Host)
                .is_some_and(|spread| count > spread.max_skew)
        };
        let rules = [
            (
                Rule::Cpu,
                self.sum(load, |pod| pod.millicores) * 100 > millicores * usable,
            ),
            (
                Rule::Memory,
                self.sum(load, |pod| pod.memory_mib) * 100 > memory_mib * usable,
            ),
            (
                Rule::PodSlots,
                self.sum(load, |_| 1) > self.pod_slots().into(),
            ),
            (
                Rule::Gpus,
                self.sum(load, |pod| pod.gpus) > self.machine.gpus.into(),
            ),
            (Rule::Daemons, *load != self.with_daemons(load)),
            (
                Rule::Selector,
                any_pod(&|pod, _| !pod.selects(&self.labels)),
            ),
            (Rule::Taint, any_pod(&|pod, _| !self.is_tolerated_by(pod))),
            (Rule::HostSpread, any_pod(&is_heaped)),
            (Rule::HostPort, any_pair(&Workload::shares_a_port_with)),
            (
                Rule::HostAntiAffinity,
                any_pair(&|one, other| one.is_kept_from(other, Topology::Host)),
            ),
        ];
        let broken = rules.into_iter().filter(|(_, is_broken)| *is_broken);
        broken.map(|(rule, _)| rule).collect()
    }
}
