//! What the selector says of single pods. It knows of the types that have no offer, too.

use super::controls::narrow;
use super::note::PlanNote;
use super::proposal::Misfit;
use super::supply::Supply;
use crate::catalog::Store;
use crate::error::{ErrorKind, Result};
use crate::input::cluster::Pods;
use crate::request::{Rules, Settings};
use crate::select::{Note, stock};

/// Each pod costs a search of its own, and nobody reads more reasons than these.
const MOST_ASKED: usize = 50;

pub struct Adviser<'a> {
    pub store: &'a Store,
    pub settings: &'a Settings,
    pub supply: &'a Supply,
}

impl Adviser<'_> {
    fn notes_on(&self, pods: &Pods) -> Result<Vec<Note>> {
        let mut request = pods.request.clone();
        request.need.assumes_amd64 &= request.need.named_types.is_empty();
        let region = &self.supply.region.code;
        let notes = narrow(request, self.settings).and_then(|mut request| {
            request.need.rules = Rules::Kubernetes;
            request
                .need
                .named_types
                .retain(|named| !named.origin.is_setting());
            stock::notes(self.store, request, region)
        });
        match notes {
            // A pod that contradicts the filters has its reason already.
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(Vec::new()),
            notes => notes,
        }
    }

    /// For the types that pods name, and that are unknown or ruled out.
    pub fn on_named_types(&self, workloads: &[Pods]) -> Result<Vec<PlanNote>> {
        let mut asked: Vec<&Pods> = Vec::new();
        let mut notes = Vec::new();
        for pods in workloads
            .iter()
            .filter(|it| !it.request.need.named_types.is_empty())
        {
            let is_alike = |other: &&Pods| {
                other
                    .scheduling
                    .requirements()
                    .eq(pods.scheduling.requirements())
            };
            if asked.iter().any(is_alike) {
                continue;
            }
            asked.push(pods);
            for note in self.notes_on(pods)?.into_iter().filter(is_on_a_named_type) {
                let about = Some(pods.subject.to_string());
                notes.push(PlanNote::Offers { about, note });
            }
        }
        Ok(notes)
    }

    /// Where a pod lacks a node because the types that would do have no offer, says that instead.
    pub fn sharpen(&self, misfits: &mut [(&Pods, Misfit)]) -> Result<()> {
        for (position, (pods, misfit)) in misfits.iter_mut().enumerate() {
            let notes = match misfit {
                Misfit::NoNodes => self.dead_ends(),
                Misfit::Labels(_) | Misfit::TooLarge { .. } | Misfit::TooLargeInAll(_)
                    if position < MOST_ASKED =>
                {
                    self.lacking_offers(pods)?
                }
                _ => continue,
            };
            if !notes.is_empty() {
                *misfit = Misfit::OfTheTypes(notes);
            }
        }
        Ok(())
    }

    /// Why each pool has no offer.
    fn dead_ends(&self) -> Vec<Note> {
        let notes = self.supply.notes.iter();
        notes.filter_map(PlanNote::dead_end).cloned().collect()
    }

    /// Empty unless the pod would have no machine even to itself, whatever the pools.
    fn lacking_offers(&self, pods: &Pods) -> Result<Vec<Note>> {
        let mut notes = self.notes_on(pods)?;
        match notes
            .iter()
            .any(|note| matches!(note, Note::NothingFits(_)))
        {
            true => notes.retain(is_on_a_named_type),
            false => notes.retain(|note| matches!(note, Note::OnlyUnpriced(_))),
        }
        Ok(notes)
    }
}

fn is_on_a_named_type(note: &Note) -> bool {
    matches!(
        note,
        Note::UnknownType { .. } | Note::NamedTypeRuledOut { .. }
    )
}
