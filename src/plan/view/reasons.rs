//! Why a pod has no node.

use crate::input::cluster::Taint;
use crate::model::voice::Voice;
use crate::model::words::{count, some_of};
use crate::model::{GIB, MIB};
use crate::output::figure;
use crate::plan::{Dimension, Misfit};

impl Voice {
    pub(super) fn misfit(self, misfit: &Misfit) -> String {
        let more_zones = self.0.of("zones");
        match misfit {
            Misfit::OfTheTypes(notes) => {
                Vec::from_iter(notes.iter().map(|note| self.selectors_note(note))).join("; ")
            }
            Misfit::NoNodes => "the filters and the NodePools leave no node at all".into(),
            Misfit::Labels(alternatives) => {
                let each = alternatives.iter().map(|labels| labels.join(" with "));
                let unmet = Vec::from_iter(each).join(", nor ");
                format!("no node to choose from has the label {unmet}")
            }
            Misfit::Taints(taints) => {
                let taints = some_of(taints.iter().map(taint));
                format!(
                    "every node that it selects has a taint that it does not tolerate: {taints}"
                )
            }
            Misfit::ShunsDaemon(daemon) => format!(
                "a host port or an anti-affinity keeps it from {daemon}, which runs on every node \
                 that it may use"
            ),
            Misfit::FullOfDaemons(dimension) => format!(
                "the kubelet's reserves and the DaemonSets alone need more {} than the nodes that \
                 it may use have",
                dimension_name(*dimension)
            ),
            Misfit::TooLarge {
                dimension: Dimension::Pods,
                ..
            } => "the DaemonSets take every pod slot of the nodes that it may use".into(),
            Misfit::TooLarge {
                dimension, most: 0, ..
            } => format!(
                "no node that it may use has any {} to give",
                dimension_name(*dimension)
            ),
            Misfit::TooLarge {
                dimension,
                needed,
                most,
            } => format!(
                "it requests {} of {}, and no node that it may use has more than {} to give",
                amount(*dimension, *needed),
                dimension_name(*dimension),
                amount(*dimension, *most)
            ),
            Misfit::TooLargeInAll(amounts) => {
                let each = amounts.iter().map(|(dimension, needed)| {
                    let name = dimension_name(*dimension);
                    format!("{} of {name}", amount(*dimension, *needed))
                });
                let all = Vec::from_iter(each).join(" and ");
                format!("no node that it may use has a pod slot, {all} at once")
            }
            Misfit::AboveLimits => "every node that holds it is above its NodePool's limits".into(),
            Misfit::NotOnTheType(name) => format!(
                "it does not go on {name}, the type that holds the most pods; leave {} out",
                self.0.of("single-type")
            ),
            Misfit::ApartByZone(zones) => format!(
                "an anti-affinity by zone leaves it no zone: it can use {}; see {more_zones}",
                count(*zones, "zone")
            ),
            Misfit::SpreadOverClosedZones(zones) => format!(
                "a topology spread by zone also counts {}, where it cannot run; see \
                 nodeTaintsPolicy, maxSkew and {more_zones}",
                some_of(zones)
            ),
            Misfit::Spread(zones) => format!(
                "a topology spread by zone allows no more of these pods in the {} that it can \
                 use; see maxSkew, minDomains and {more_zones}",
                count(*zones, "zone")
            ),
        }
    }
}

fn taint(Taint { key, value, effect }: &Taint) -> String {
    match value.is_empty() {
        true => format!("{key}:{effect}"),
        false => format!("{key}={value}:{effect}"),
    }
}

fn dimension_name(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Cpu => "CPU",
        Dimension::Memory => "memory",
        Dimension::Pods => "pod slots",
        Dimension::Disk => "ephemeral-storage",
        Dimension::Device(device) => device.resource_name(),
    }
}

/// As a Kubernetes quantity.
pub fn amount(dimension: Dimension, amount: i64) -> String {
    let in_units = |unit: i64| figure(amount as f64 / unit as f64);
    match dimension {
        Dimension::Cpu => in_units(1000),
        Dimension::Memory | Dimension::Disk if amount % GIB == 0 => in_units(GIB) + "Gi",
        Dimension::Memory | Dimension::Disk => format!("{}Mi", amount / MIB),
        Dimension::Pods | Dimension::Device(_) => amount.to_string(),
    }
}
