//! The one region that a cluster lives in.

use std::sync::Arc;

use crate::catalog::{RegionData, Store};
use crate::error::{Result, invalid};
use crate::input::cluster::Cluster;
use crate::input::{Meaning, Requirement};
use crate::model::words::some_of;
use crate::request::{Quantifier, Request};
use crate::select::scope;

/// The region that the filters name, else the first that a node, a pool or a pod names, else the
/// default.
pub fn region(
    store: &Store,
    cluster: &Cluster,
    filters: &Request,
    default: &str,
) -> Result<Arc<RegionData>> {
    let named = named_region(store, cluster)?;
    let default = named.as_deref().unwrap_or(default);
    match scope::regions(store, &filters.need, default)?.as_slice() {
        [region] => Ok(region.clone()),
        regions => {
            let codes = some_of(regions.iter().map(|region| &region.code));
            let error = invalid!("a cluster lives in one region, but this would span {codes}");
            Err(error.advising("give one with {region}"))
        }
    }
}

fn named_region(store: &Store, cluster: &Cluster) -> Result<Option<String>> {
    let mut nodes = cluster.nodes.iter().flatten();
    if let Some(region) = nodes.find_map(|group| group.description.region.as_ref()) {
        return Ok(Some(region.to_string()));
    }
    let of_pools = cluster.pools.iter().map(|pool| &pool.request.need.common);
    let rules = of_pools.flat_map(|conditions| conditions.regions.iter().chain(&conditions.zones));
    let rules = rules.filter(|rule| rule.quantifier != Quantifier::NoneOf);

    let of_pods = cluster.workloads.iter();
    let requirements = of_pods.flat_map(|pods| pods.scheduling.requirements());
    let on_places = requirements.filter(|it| matches!(it.meaning, Meaning::Region | Meaning::Zone));
    let of_pods = on_places.filter_map(Requirement::choices).flatten();

    for name in rules.flat_map(|rule| &rule.names).chain(of_pods) {
        let region = match store.region(name)? {
            Some(region) => Some(region),
            None => scope::locate(store, name)?.into_region(name).ok(),
        };
        if let Some(region) = region {
            return Ok(Some(region.code.clone()));
        }
    }
    Ok(None)
}
