//! One plan, from start to finish.

use super::eligibility::Eligibility;
use super::labels::drop_kinds_without_image;
use super::offers::{NodeOffers, with_filters};
use super::options::PlanOptions;
use super::overflow::Overflow;
use super::pod_advice::PodAdvice;
use super::pools::pools;
use super::problem::ClusterProblem;
use super::region::region;
use super::result::{NodeConfig, Plan, PlanTotal, PlannedNodes, PlannedPods, SingleType};
use super::result::{UnplacedPods, gap_percent};
use super::search::{Fleets, problem_on_arm64, search};
use super::solution::Solution;
use super::today::cost_today;
use super::{node_config, notes, review};
use crate::catalog::Store;
use crate::error::{Result, Spelling};
use crate::input::cluster::Cluster;
use crate::model::note::{Note, messages, spell};
use crate::model::words::Notes;
use crate::model::{Arch, Moment, Money, Region};
use crate::request::{Request, Settings};
use crate::select::notes::strict_failed;
use crate::select::scope::{self, Dated};

/// `read` is called once the filters and options are known to be valid, since it may wait for input.
pub fn plan(
    store: &Store,
    read: impl FnOnce() -> Result<Cluster>,
    settings: &Settings,
    options: &PlanOptions,
    default_region: &str,
    spelling: Spelling,
) -> Result<Plan> {
    options.check()?;
    let filters = with_filters(Request::default(), settings)?;
    let (is_quiet, is_strict) = (filters.listing.is_quiet, filters.listing.is_strict);
    let mut cluster = read()?;
    let mut notes = std::mem::take(&mut cluster.notes);
    if !options.omits_eks_pods {
        cluster.add_eks_pods()?;
    }

    let region = region(store, &cluster, &filters, default_region)?;
    let pools = pools(&cluster, &mut notes);
    let mut offers = NodeOffers::load(store, &cluster, pools, settings, region)?;
    drop_kinds_without_image(store, &mut offers)?;
    let advice = PodAdvice {
        store,
        settings,
        offers: &offers,
    };
    let mut overflow = Overflow::default();
    let (eligibility, mut problem, fleets) = loop {
        let eligibility = Eligibility::new(store, &offers, &cluster, options, &filters)?;
        let problem = ClusterProblem::new(&eligibility, Arch::X86_64);
        let arm64_problem = if is_quiet {
            None
        } else {
            problem_on_arm64(&eligibility, &problem)
        };
        let fleets = search(&eligibility, &problem, arm64_problem.as_ref());
        match overflow.next_workloads(&Solution::new(&eligibility, &problem, &fleets.packing)) {
            Some(workloads) => cluster.workloads = workloads,
            None => break (eligibility, problem, fleets),
        }
    };
    advice.refine_reasons(&mut problem.unschedulable)?;
    let Fleets {
        packing,
        single_type,
        on_arm64,
    } = fleets;
    let solution = Solution::new(&eligibility, &problem, &packing);
    let (hourly, unplaced) = (packing.cost(), solution.unplaced());

    let used_offers = || solution.groups.iter().map(|group| group.setup.offer);
    let oldest_price = used_offers().filter_map(|offer| offer.item.as_of).min();
    if let Some(date) = oldest_price {
        let regions = std::slice::from_ref(&offers.region);
        scope::check_age(&filters.pricing, regions, Dated::Prices, date)?;
    }
    let mut tenancies = used_offers().map(|offer| offer.tenancy);
    let first_tenancy = tenancies.next();
    let common_tenancy = first_tenancy.filter(|first| tenancies.all(|other| other == *first));
    let region_code = &offers.region.code;
    let currency = offers.list.first().map(|offer| offer.item.currency);
    let currency = currency.or(filters.pricing.currency);
    let currency = currency.unwrap_or(Region::parse(region_code)?.currency());

    notes.extend(review::notes(&solution, &cluster.missing_eks_daemons()?));
    notes.extend(overflow.notes(&solution));
    if let Some(on_arm64) = on_arm64 {
        notes.extend(review::cheaper_on_arm(on_arm64, hourly));
    }
    let mut today = None;
    if let Some(nodes) = &cluster.nodes {
        let pricing = &filters.pricing;
        today = Some(cost_today(
            store,
            nodes,
            pricing,
            region_code,
            currency,
            &mut notes,
        )?);
    }
    if is_strict || !is_quiet {
        notes.extend(advice.on_named_types(&cluster.workloads)?);
    }
    // If no node can be launched at all, the unplaced pods' reasons already say why.
    let is_said_as_a_reason = offers.kinds.is_empty() && !unplaced.is_empty();
    let on_offers = offers.notes.iter();
    let on_offers = on_offers.filter(|note| !(is_said_as_a_reason && notes::finds_no_offer(note)));
    notes.extend(on_offers.cloned());

    let (note_details, passes) = finish_notes(notes, &filters, spelling);
    let satisfied = passes && unplaced.is_empty();
    let config = |(text, notes)| {
        let (note_details, passes) = finish_notes(notes, &filters, spelling);
        NodeConfig {
            text,
            notes: messages(&note_details),
            note_details,
            satisfied: satisfied && passes,
        }
    };
    let total = |hourly: Money| PlanTotal::new(hourly, currency);
    let unplaced = unplaced
        .into_iter()
        .map(|(pods, count, reason)| UnplacedPods {
            pods: PlannedPods::new(&pods.subject, count),
            reason: spell(reason.to_string(), spelling),
        });
    Ok(Plan {
        nodes: solution.groups.iter().map(PlannedNodes::new).collect(),
        total: total(hourly),
        lower_bound: packing.lower_bound.to_f64(),
        gap_percent: gap_percent(hourly, packing.lower_bound),
        chosen_zones: solution.chosen_zones(),
        unplaced: unplaced.collect(),
        notes: messages(&note_details),
        note_details,
        satisfied,
        region: region_code.clone(),
        tenancy: common_tenancy
            .unwrap_or(filters.pricing.tenancy)
            .as_str()
            .into(),
        price_as_of: oldest_price.and_then(Moment::date),
        single_type: single_type.map(|fleet| SingleType {
            instance_type: fleet.instance_type,
            count: fleet.count,
            total: total(fleet.hourly),
        }),
        on_arm64: on_arm64.map(total),
        today,
        eksctl: config(node_config::eksctl(&solution)?),
        karpenter: config(node_config::karpenter(&solution)?),
    })
}

/// The notes as their reader gets them, and whether they pass. Only a strict check can fail them.
fn finish_notes(mut notes: Vec<Note>, filters: &Request, spelling: Spelling) -> (Vec<Note>, bool) {
    let fails = filters.listing.is_strict && notes.iter().any(Note::is_shortfall);
    if fails {
        notes.push(strict_failed());
    }
    let mut distinct = Notes::default();
    if !filters.listing.is_quiet {
        distinct.extend(notes.into_iter().map(|note| note.spelled(spelling)));
    }
    (distinct.into_vec(), !fails)
}
