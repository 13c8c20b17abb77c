//! Why a pod has no node.

use std::fmt::{self, Display};

use super::allocatable::Dimension;
use crate::input::cluster::Taint;
use crate::model::note::{Note, flag, messages};
use crate::model::words::{count, some_of};

#[derive(Clone, Debug)]
pub enum Unschedulable {
    /// The filters and the pools leave no node at all.
    NoNodes,
    /// What `select` says about the types that would do.
    NoOffer(Vec<Note>),
    /// For each term of the node affinity, requirements that no node meets together.
    Labels(Vec<Vec<String>>),
    /// What its volumes require of a node.
    Volumes(Vec<String>),
    Taints(Vec<Taint>),
    /// By a host port or an anti-affinity.
    ConflictsWithDaemon(String),
    FullOfDaemons(Dimension),
    TooLarge {
        dimension: Dimension,
        needed: i64,
        most: i64,
    },
    /// Each amount fits some node, but no node has room for them all.
    TooLargeInAll(Vec<(Dimension, i64)>),
    AboveLimits,
    /// With the one type of a single-type fleet.
    NotOnTheType(String),
    /// These two have the number of zones that the pod can use.
    ZoneAntiAffinity(usize),
    ZoneSpread(usize),
    /// A spread also counts these zones, where the pod cannot run.
    SpreadOverUnusableZones(Vec<String>),
}

impl Display for Unschedulable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zones_flag = flag("zones");
        match self {
            Self::NoOffer(notes) => f.write_str(&messages(notes).join("; ")),
            Self::NoNodes => f.write_str("the filters and the NodePools leave no node at all"),
            Self::Labels(terms) => {
                let terms = Vec::from_iter(terms.iter().map(|labels| labels.join(" with ")));
                let unmet = terms.join(", nor ");
                write!(f, "no node to choose from has the label {unmet}")
            }
            Self::Volumes(requirements) => write!(
                f,
                "no node that it selects can attach its volumes, which need {}",
                some_of(requirements)
            ),
            Self::Taints(taints) => write!(
                f,
                "every node that it selects has a taint that it does not tolerate: {}",
                some_of(taints.iter().map(taint))
            ),
            Self::ConflictsWithDaemon(daemon) => write!(
                f,
                "a host port or an anti-affinity keeps it from {daemon}, which runs on every node \
                 that it may use"
            ),
            Self::FullOfDaemons(dimension) => write!(
                f,
                "the kubelet's reserves and the DaemonSets alone need more {dimension} than the \
                 nodes that it may use have"
            ),
            Self::TooLarge {
                dimension: Dimension::Pods,
                ..
            } => f.write_str("the DaemonSets take every pod slot of the nodes that it may use"),
            Self::TooLarge {
                dimension, most: 0, ..
            } => write!(f, "no node that it may use has any {dimension} to give"),
            Self::TooLarge {
                dimension,
                needed,
                most,
            } => write!(
                f,
                "it requests {} of {dimension}, and no node that it may use has more than {} to \
                 give",
                dimension.quantity(*needed),
                dimension.quantity(*most)
            ),
            Self::TooLargeInAll(amounts) => {
                let each = amounts.iter().map(|(dimension, needed)| {
                    format!("{} of {dimension}", dimension.quantity(*needed))
                });
                let all = Vec::from_iter(each).join(" and ");
                write!(f, "no node that it may use has a pod slot, {all} at once")
            }
            Self::AboveLimits => {
                f.write_str("the limits of the NodePools that it may use leave no room for it")
            }
            Self::NotOnTheType(name) => write!(
                f,
                "it does not go on {name}, the type that holds the most pods; leave {} out",
                flag("single-type")
            ),
            Self::ZoneAntiAffinity(zones) => write!(
                f,
                "an anti-affinity by zone leaves it no zone: it can use {}; see {zones_flag}",
                count(*zones, "zone")
            ),
            Self::SpreadOverUnusableZones(zones) => write!(
                f,
                "a topology spread by zone also counts {}, where it cannot run; see \
                 nodeTaintsPolicy, maxSkew and {zones_flag}",
                some_of(zones)
            ),
            Self::ZoneSpread(zones) => write!(
                f,
                "a topology spread by zone allows no more of these pods in the {} that it can \
                 use; see maxSkew, minDomains and {zones_flag}",
                count(*zones, "zone")
            ),
        }
    }
}

fn taint(Taint { key, value, effect }: &Taint) -> String {
    if value.is_empty() {
        format!("{key}:{effect}")
    } else {
        format!("{key}={value}:{effect}")
    }
}
