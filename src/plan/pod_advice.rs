//! What `select` says about a single pod. Unlike a plan, it also knows the types without an offer.

use super::notes::{finds_no_offer, prefixed};
use super::offers::{NodeOffers, bind_in, with_filters};
use super::unschedulable::Unschedulable;
use crate::catalog::Store;
use crate::error::{ErrorKind, Result};
use crate::input::cluster::Pods;
use crate::input::{Meaning, Requirement};
use crate::model::Os;
use crate::model::note::Note;
use crate::request::{Rules, Settings};
use crate::select;
use crate::select::notes::{NAMED_TYPE_RULED_OUT, NOTHING_FITS, ONLY_UNPRICED, UNKNOWN_NAMED_TYPE};

/// Each refined reason costs a selection of its own, and nobody reads more than so many.
const MOST_REFINED: usize = 50;

pub struct PodAdvice<'a> {
    pub store: &'a Store,
    pub settings: &'a Settings,
    pub offers: &'a NodeOffers,
}

impl PodAdvice<'_> {
    /// The notes of a selection for a machine that holds just one of the pods.
    fn selection_notes(&self, pods: &Pods) -> Result<Vec<Note>> {
        let mut request = pods.request.clone();
        request.need.assumes_amd64 &= request.need.named_types.is_empty();
        let notes = with_filters(request, self.settings).and_then(|mut request| {
            request.need.rules = Rules::Kubernetes;
            let named_types = &mut request.need.named_types;
            named_types.retain(|named| !named.origin.is_setting());
            let region = &self.offers.region.code;
            select::notes_on_offers(self.store, bind_in(self.store, request, region)?, region)
        });
        match notes {
            // A pod that contradicts the filters has its reason already.
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(Vec::new()),
            notes => notes,
        }
    }

    /// Notes on the types that pods name, and that are unknown or ruled out.
    pub fn on_named_types(&self, workloads: &[Pods]) -> Result<Vec<Note>> {
        let mut asked = Vec::new();
        let mut notes = Vec::new();
        for pods in workloads {
            let requirements = Vec::from_iter(pods.scheduling.requirements());
            if pods.request.need.named_types.is_empty() || asked.contains(&requirements) {
                continue;
            }
            asked.push(requirements);
            let on_types = self.selection_notes(pods)?.into_iter();
            let on_types = on_types.filter(is_on_a_named_type);
            notes.extend(on_types.map(|note| prefixed(&pods.subject, note)));
        }
        Ok(notes)
    }

    /// Where a pod lacks a node because the types that would do have no offer, says that instead.
    pub fn refine_reasons(&self, unschedulable: &mut [(&Pods, Unschedulable)]) -> Result<()> {
        use Unschedulable::*;
        for (position, (pods, reason)) in unschedulable.iter_mut().enumerate() {
            if let (NoNodes, Some(unmet)) = (&reason, self.system_that_no_pool_has(pods)) {
                *reason = Labels(vec![vec![unmet.as_written()]]);
                continue;
            }
            let notes = match reason {
                NoNodes => {
                    let notes = self.offers.notes.iter();
                    notes.filter(|note| finds_no_offer(note)).cloned().collect()
                }
                Labels(_) | TooLarge { .. } | TooLargeInAll(_) if position < MOST_REFINED => {
                    self.on_lacking_offers(pods)?
                }
                _ => continue,
            };
            if !notes.is_empty() {
                *reason = NoOffer(notes);
            }
        }
        Ok(())
    }

    /// Where every pool is for Windows, loading its prices would not help a Linux pod.
    fn system_that_no_pool_has<'p>(&self, pods: &'p Pods) -> Option<&'p Requirement> {
        let mut systems = self.offers.pools.iter().map(|it| it.request.pricing.os);
        let are_all_windows = systems.all(|os| os.is_some_and(Os::is_windows));
        let mut selector = pods.scheduling.selector.iter();
        selector.find(|it| are_all_windows && it.meaning == Meaning::Os && !it.admits("windows"))
    }

    /// Empty unless the pod would have no machine even to itself, whatever the pools.
    fn on_lacking_offers(&self, pods: &Pods) -> Result<Vec<Note>> {
        let mut notes = self.selection_notes(pods)?;
        if notes.iter().any(|note| note.is(NOTHING_FITS)) {
            notes.retain(is_on_a_named_type);
        } else {
            notes.retain(|note| note.is(ONLY_UNPRICED));
        }
        Ok(notes)
    }
}

fn is_on_a_named_type(note: &Note) -> bool {
    note.is(UNKNOWN_NAMED_TYPE) || note.is(NAMED_TYPE_RULED_OUT)
}
