//! What a pod asks of its machine, and the two ways to add that up: KIP's and the scheduler's.

/// CPU is counted in millicores, memory and storage in bytes, and the rest in whole devices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resource {
    Cpu,
    Memory,
    /// Such as `nvidia.com/gpu` or `hugepages-2Mi`.
    Named(String),
}

impl Resource {
    pub fn new(name: &str) -> Self {
        match name {
            "cpu" => Self::Cpu,
            "memory" => Self::Memory,
            _ => Self::Named(name.into()),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Cpu => "cpu",
            Self::Memory => "memory",
            Self::Named(name) => name,
        }
    }

    fn has_pod_level_amount(&self) -> bool {
        matches!(self, Self::Cpu | Self::Memory) || self.name().starts_with("hugepages-")
    }
}

/// So much of each resource. A list, since there are few, and a cluster has many containers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Amounts(Vec<(Resource, i64)>);

impl Amounts {
    pub fn get(&self, resource: &Resource) -> Option<i64> {
        let found = self.0.iter().find(|(known, _)| known == resource);
        found.map(|(_, amount)| *amount)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.0.iter().map(|(resource, _)| resource)
    }

    /// The larger amount of each resource that either has.
    pub fn max(&self, other: &Self) -> Self {
        let mut larger = self.clone();
        larger.fill_from(other);
        for (resource, amount) in &mut larger.0 {
            *amount = other
                .get(resource)
                .map_or(*amount, |others| others.max(*amount));
        }
        larger
    }

    /// Takes over what `other` has and this lacks.
    pub fn fill_from(&mut self, other: &Self) {
        for (resource, amount) in &other.0 {
            if self.get(resource).is_none() {
                self.0.push((resource.clone(), *amount));
            }
        }
    }
}

impl From<Vec<(Resource, i64)>> for Amounts {
    fn from(mut amounts: Vec<(Resource, i64)>) -> Self {
        // A fixed order makes equal amounts compare equal, however a manifest lists them.
        amounts.sort_by(|(one, _), (other, _)| one.name().cmp(other.name()));
        amounts.shrink_to_fit();
        Self(amounts)
    }
}

/// The `resources` of a container or of a whole pod.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demand {
    pub requests: Amounts,
    pub limits: Amounts,
}

impl Demand {
    /// The API server copies a limit to a request that is not set.
    pub fn requested(&self, resource: &Resource) -> Option<i64> {
        self.requests.get(resource).or(self.limits.get(resource))
    }

    /// KIP goes the other way: by the limit, else by the request.
    pub fn as_kip_counts(&self, resource: &Resource) -> i64 {
        let limit = self.limits.get(resource).filter(|limit| *limit > 0);
        limit.or(self.requests.get(resource)).unwrap_or(0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct InitContainer {
    pub name: String,
    pub demand: Demand,
    /// It keeps running beside the containers.
    pub is_sidecar: bool,
}

/// One pod's resources, as its manifest states them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodResources {
    pub containers: Vec<Demand>,
    /// In the order in which they start.
    pub init_containers: Vec<InitContainer>,
    pub pod_level: Demand,
    pub overhead: Amounts,
}

impl PodResources {
    /// Each resource that is named anywhere, here or in `defaults`, once.
    pub fn resources<'a>(&'a self, defaults: &'a Amounts) -> Vec<&'a Resource> {
        let demands = self.container_demands().chain([&self.pod_level]);
        let stated = demands.flat_map(|demand| [&demand.limits, &demand.requests]);
        let all = stated.chain([&self.overhead, defaults]);
        let mut resources: Vec<&Resource> = all.flat_map(Amounts::resources).collect();
        resources.sort_unstable_by_key(|resource| resource.name());
        resources.dedup();
        resources
    }

    /// KIP counts the containers, and nothing else.
    pub fn as_kip_counts(&self, resource: &Resource) -> i64 {
        let containers = self.containers.iter();
        sum(containers.map(|demand| demand.as_kip_counts(resource)))
    }

    /// What the scheduler sets aside. `defaults` are the requests that the namespace's
    /// `LimitRange` gives a container that states none.
    pub fn as_scheduled(&self, resource: &Resource, defaults: &Amounts) -> i64 {
        let default = defaults.get(resource).unwrap_or(0);
        let of_containers = || self.peak(|demand| demand.requested(resource).unwrap_or(default));
        let request = self
            .pod_level_request(resource)
            .unwrap_or_else(of_containers);
        request.saturating_add(self.overhead.get(resource).unwrap_or(0))
    }

    /// The most that runs at once: all containers and sidecars, or one init container beside the
    /// sidecars that started before it.
    pub fn peak(&self, amount: impl Fn(&Demand) -> i64) -> i64 {
        let mut sidecars = 0_i64;
        let mut while_starting = 0;
        for init in &self.init_containers {
            let with_sidecars = sidecars.saturating_add(amount(&init.demand));
            while_starting = while_starting.max(with_sidecars);
            if init.is_sidecar {
                sidecars = with_sidecars;
            }
        }
        let containers = sum(self.containers.iter().map(&amount));
        containers.saturating_add(sidecars).max(while_starting)
    }

    fn pod_level_request(&self, resource: &Resource) -> Option<i64> {
        if !resource.has_pod_level_amount() {
            return None;
        }
        if let Some(request) = self.pod_level.requests.get(resource) {
            return Some(request);
        }
        let limit = self.pod_level.limits.get(resource)?;
        let asks = |demand: &Demand| demand.requested(resource).is_some();
        if self.container_demands().any(asks) {
            return Some(self.peak(|demand| demand.requested(resource).unwrap_or(0)));
        }
        Some(limit)
    }

    fn container_demands(&self) -> impl Iterator<Item = &Demand> {
        let init = self.init_containers.iter().map(|init| &init.demand);
        self.containers.iter().chain(init)
    }
}

fn sum(amounts: impl Iterator<Item = i64>) -> i64 {
    amounts.fold(0, i64::saturating_add)
}
