//! Pods as KIP runs them: each on a machine of its own.

use std::collections::BTreeSet;

use super::{LinePricer, describe, digest_of};
use crate::catalog::NoPrice;
use crate::cost::charge::{Charge, Gap};
use crate::cost::notes;
use crate::error::Result;
use crate::input::PodGroup;
use crate::model::{Attribute, Capacity};
use crate::request::{Conditions, Need, Origin, Rule};
use crate::select::{MatchingOffer, Wanted, scope};

impl LinePricer<'_> {
    /// Each pod gets the cheapest machine that holds it, and pays for the CPU that it asks for.
    pub fn pods(&mut self, group: &PodGroup) -> Result<Charge> {
        let mut charge = self.price_pods(group)?;
        if charge.lacks_cost() {
            let constraints = group.request.need.constraints();
            charge.digest = digest_of(constraints.map(|it| format!("{:?}", it.test)));
        }
        Ok(charge)
    }

    fn price_pods(&mut self, group: &PodGroup) -> Result<Charge> {
        let settings = self.settings;
        let mut request = settings.apply(group.request.clone());
        let (os, tenancy) = (request.pricing.os, Some(request.pricing.tenancy));
        let mut candidate = self.candidate(&settings.region, &[], os, tenancy);
        candidate.zones.clear();
        candidate.count = group.count;
        let mut charge = self.blank(&group.owner, &candidate);
        if let Some(reason) = &group.unpriced {
            candidate.machine.capacity = None;
            describe(&mut charge, &candidate);
            charge.price = Err(Gap::Input(reason.clone()));
            return Ok(charge);
        }
        let names_place = |it: &Conditions| !it.zones.is_empty() || !it.regions.is_empty();
        if !request.need.all_conditions().any(names_place) {
            let zones = &settings.asked.need.common.zones;
            request.need.common.zones.clone_from(zones);
        }
        let need = request.need.clone();

        let Some(choice) = self.choices(&mut charge, request, Wanted::Best)?.pop() else {
            let mut gap = self
                .prices
                .market_gap(candidate.region, candidate.machine.market())?;
            if let Some(named) = need.named_types.first()
                && self.store.find_type(&named.name)?.is_none()
            {
                candidate.machine.instance_type = Some(named.name.clone());
                gap = Some(Gap::Catalog(NoPrice::UnknownType));
            }
            describe(&mut charge, &candidate);
            charge.price = Err(gap.unwrap_or(Gap::NothingFits));
            return Ok(charge);
        };
        candidate.machine.instance_type = Some(choice.facts.name.clone());
        candidate.machine.capacity = Some(choice.capacity);
        candidate.region = &choice.region.code;
        candidate.zones = self.pod_zones(&need, &choice)?;
        candidate.load_millicores = choice.load_millicores;
        self.price(&mut charge, &[&candidate])?;
        if choice.is_default_type {
            charge
                .notes
                .push(notes::default_pod_type(&choice.facts.name));
        }
        if settings.options.suggests && chooses_hardware(&group.request.need) {
            charge.notes.push(notes::own_choice_of_hardware());
        }
        Ok(charge)
    }

    /// The zones that a pod may run in. Empty if it names none.
    fn pod_zones(&self, need: &Need, choice: &MatchingOffer) -> Result<BTreeSet<String>> {
        if need.all_conditions().all(|it| it.zones.is_empty()) {
            return Ok(BTreeSet::new());
        }
        let region = &choice.region;
        let mut zones = BTreeSet::from_iter(region.zone_ids(choice.zones));
        // For spot, a choice holds only the zones with the best price.
        if choice.capacity == Capacity::Spot {
            let plain = need.alternatives.is_empty().then_some(&need.common);
            for conditions in need.alternatives.iter().chain(plain) {
                let rules = need.common.zones.iter().chain(&conditions.zones);
                if let Some(allowed) = scope::zones(region, rules) {
                    zones.extend(region.zone_ids(allowed.scope.set));
                }
            }
        }
        Ok(zones)
    }
}

/// Whether a selector or an annotation narrows the pod's types. The architecture does not count,
/// since a move to Graviton is listed apart.
pub fn chooses_hardware(pod: &Need) -> bool {
    pod.constraints().any(|constraint| match constraint.origin {
        Origin::Field { .. } => constraint.test.attribute() != Some(Attribute::Arch),
        Origin::Rule(rule) => rule == Rule::TypeAnnotation,
        _ => false,
    })
}
