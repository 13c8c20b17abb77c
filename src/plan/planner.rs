//! One plan, from start to finish.

use std::collections::BTreeSet;

use super::adviser::Adviser;
use super::candidates::Yard;
use super::controls::Controls;
use super::grouping::Solved;
use super::note::PlanNote;
use super::pools::pools;
use super::proposal::Proposal;
use super::region::region;
use super::review::Review;
use super::room::Dimension;
use super::searches::{Fleets, problem_on_arm64, search};
use super::statement::Statement;
use super::supply::Supply;
use super::today::cost_today;
use crate::catalog::Store;
use crate::error::Result;
use crate::input::cluster::{Cluster, Pods, Scheduling};
use crate::model::words::Notes;
use crate::model::{Arch, Region};
use crate::request::{Request, Settings};

/// What EKS itself runs on every node, with the millicores that each requests.
const EKS_DAEMONS: [(&str, i64); 2] = [("aws-node", 50), ("kube-proxy", 100)];

pub fn plan(
    store: &Store,
    mut cluster: Cluster,
    settings: &Settings,
    controls: &Controls,
    default_region: &str,
) -> Result<Proposal> {
    let filters = controls.check(settings)?;
    let region = region(store, &cluster, &filters, default_region)?;
    let mut notes = Vec::from_iter(cluster.notes.drain(..).map(PlanNote::Input));
    let pools = pools(&cluster, &mut notes);
    let supply = Supply::of(store, &cluster, pools, settings, region)?;
    let adviser = Adviser {
        store,
        settings,
        supply: &supply,
    };
    let mut proposal = propose(&adviser, &cluster, controls, &filters)?;
    notes.append(&mut proposal.notes);

    if let Some(nodes) = cluster.nodes.take() {
        let (region, currency) = (&proposal.region, proposal.currency);
        let today = cost_today(store, nodes, &filters, region, currency, &mut notes)?;
        proposal.today = Some(today);
    }
    if filters.listing.is_strict || !proposal.is_quiet {
        notes.extend(adviser.on_named_types(&cluster.workloads)?);
    }
    // Where there is no node at all, that is each pod's reason.
    let gives_reasons = supply.kinds.is_empty() && !proposal.unplaced.is_empty();
    let is_news = |note: &&PlanNote| !(gives_reasons && note.dead_end().is_some());
    notes.extend(supply.notes.iter().filter(is_news).cloned());
    if filters.listing.is_strict && notes.iter().any(PlanNote::is_shortfall) {
        proposal.is_satisfied = false;
        notes.push(PlanNote::StrictFailed);
    }
    if !proposal.is_quiet {
        let mut distinct = Notes::default();
        distinct.extend(notes);
        proposal.notes = distinct.into_vec();
    }
    store.check_unchanged()?;
    Ok(proposal)
}

/// The nodes, with the notes that are about them.
fn propose(
    adviser: &Adviser,
    cluster: &Cluster,
    controls: &Controls,
    filters: &Request,
) -> Result<Proposal> {
    let Adviser { store, supply, .. } = adviser;
    let missing_daemons = missing_eks_daemons(cluster)?;
    let mut daemons = cluster.daemons.clone();
    if controls.has_eks_daemons {
        daemons.extend(missing_daemons.iter().cloned());
    }
    let dimensions = Dimension::all_of(cluster);
    let mut yard = Yard::new(store, supply, &daemons, dimensions, controls, filters)?;
    let mut statement = Statement::of(&mut yard, &cluster.workloads, Arch::X86_64)?;
    adviser.sharpen(&mut statement.misfits)?;
    let is_quiet = filters.listing.is_quiet;
    let arm64_problem = match is_quiet {
        true => None,
        false => problem_on_arm64(&mut yard, &cluster.workloads, &statement)?,
    };
    let Fleets {
        packing,
        single_type,
        on_arm64,
    } = search(&yard, &statement, arm64_problem.as_ref())?;
    let hourly = packing.cost();

    let solved = Solved {
        yard: &yard,
        statement: &statement,
        packing: &packing,
        listed_daemons: cluster.daemons.len(),
    };
    let placed = solved.placed();
    let groups: Vec<_> = placed.iter().map(|nodes| solved.group(nodes)).collect();
    let review = Review {
        solved: &solved,
        placed: &placed,
        workloads: &cluster.workloads,
    };
    let mut notes = [review.shortfalls(), review.remarks()].concat();
    notes.extend(review.on_eks_daemons(&missing_daemons));
    let volumes = groups.iter().filter_map(|group| group.volume_gib);
    notes.extend(volumes.max().map(|gib| PlanNote::LargerVolume { gib }));
    if let Some(cost) = on_arm64.filter(|cost| cost.percent_below(hourly) > 0.0) {
        notes.push(PlanNote::CheaperOnArm {
            hourly: cost,
            saving_percent: cost.percent_below(hourly),
        });
    }

    let currency = supply.offers.first().map(|offer| offer.item.currency);
    let currency = currency.or(filters.pricing.currency);
    let leaves_out_none = packing.left_out.iter().all(|pods| *pods == 0);
    Ok(Proposal {
        region: supply.region.code.clone(),
        tenancy: filters.pricing.tenancy,
        currency: currency.unwrap_or(Region::parse(&supply.region.code)?.currency()),
        oldest_price: groups.iter().filter_map(|it| it.offer.item.as_of).min(),
        pools: supply.pools.clone(),
        selected_keys: selected_keys(cluster),
        groups,
        hourly,
        lower_bound: packing.lower_bound.min(hourly),
        chosen_zones: solved.chosen_zones(),
        unplaced: solved.unplaced(),
        single_type,
        on_arm64,
        today: None,
        is_satisfied: leaves_out_none && statement.misfits.is_empty(),
        is_quiet,
        notes,
    })
}

fn selected_keys(cluster: &Cluster) -> BTreeSet<String> {
    let workloads = cluster.workloads.iter();
    let requirements = workloads.flat_map(|pods| pods.scheduling.requirements());
    let wanted = requirements.filter(|requirement| requirement.is_wanted);
    wanted.map(|requirement| requirement.key.clone()).collect()
}

fn missing_eks_daemons(cluster: &Cluster) -> Result<Vec<Pods>> {
    let mut missing = Vec::new();
    for (name, millicores) in EKS_DAEMONS {
        let is_it = |daemon: &Pods| daemon.subject.name.as_deref() == Some(name);
        if !cluster.daemons.iter().any(is_it) {
            missing.push(Pods::made_up(
                name,
                1,
                millicores,
                Scheduling::of_eks_daemon()?,
            ));
        }
    }
    Ok(missing)
}
