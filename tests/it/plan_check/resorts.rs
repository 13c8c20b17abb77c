//! Nodes that serve a pod only when nothing more usual will.

use super::case::Workload;
use super::checker::Rule;
use super::site::Site;

/// The sorts of node that a workload needs, each named by the rule that keeps others off it.
pub struct Resorts(Vec<Rule>);

fn is_of_sort(site: &Site, sort: Rule) -> bool {
    match sort {
        Rule::Spot => site.is_unasked_spot(),
        Rule::Architecture => site.machine.arch != "amd64",
        Rule::Accelerated => site.machine.accelerated == 1,
        Rule::Metal => site.machine.metal == 1,
        _ => false,
    }
}

const BY_LABELS: [Rule; 2] = [Rule::Spot, Rule::Architecture];
const BY_ROOM: [Rule; 2] = [Rule::Accelerated, Rule::Metal];

impl Resorts {
    /// Labels and taints alone decide on spot and arm64. Size also leads to the other two.
    pub fn of(workload: &Workload, sites: &[Site], holds: impl Fn(&Site) -> bool) -> Self {
        let mut open: Vec<_> = sites.iter().filter(|site| site.admits(workload)).collect();
        let mut needed = Vec::new();
        let mut shun = |open: &mut Vec<&Site>, sort| {
            if open.iter().all(|site| is_of_sort(site, sort)) {
                needed.push(sort);
            } else {
                open.retain(|site| !is_of_sort(site, sort));
            }
        };
        for sort in BY_LABELS {
            shun(&mut open, sort);
        }
        open.retain(|site| holds(site));
        for sort in BY_ROOM {
            shun(&mut open, sort);
        }
        Self(needed)
    }

    /// The rules that the workload breaks by running on the site.
    pub fn broken_on(&self, site: &Site) -> Vec<Rule> {
        let sorts = BY_LABELS.into_iter().chain(BY_ROOM);
        let is_needless = |sort: &Rule| is_of_sort(site, *sort) && !self.0.contains(sort);
        sorts.filter(is_needless).collect()
    }
}
