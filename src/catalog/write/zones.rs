//! Writing zones, and finding the one that a row names.

use std::rc::Rc;

use rusqlite::named_params;

use super::writer::Writer;
use crate::catalog::ZoneData;
use crate::catalog::notes::{BAKED_IN_ZONE_NAMES, ZONE_NOT_AVAILABLE};
use crate::catalog::sql::Run;
use crate::error::{Result, bail, invalid};
use crate::model::words::quoted;
use crate::model::{Zone, ZoneRef};

/// The bits that `offering.zone_bits` has for one region's zones.
const ZONES_IN_USE: usize = 62;

impl Writer<'_> {
    fn known_zones(&self) -> Result<Vec<ZoneData>> {
        self.connection
            .records(query!("read/zones"), [self.region_id])
    }

    pub(super) fn zones(&mut self, zones: &[Zone], own: bool) -> Result<()> {
        let (region_id, as_of) = (self.region_id, self.slice.as_of);
        let known = self.known_zones()?;
        // The account's own names beat another account's. Among equals, the later names win.
        let outranks = |old: &ZoneData| {
            if old.own_name != own {
                return old.own_name;
            }
            old.named_at.is_some_and(|at| as_of.is_before(at))
        };
        if known.iter().any(outranks) {
            self.outcome.ignored = zones.len();
            return Ok(());
        }
        // One account's names must not be mixed with another's.
        let clashes = |zone: &Zone| {
            let mut named = known
                .iter()
                .filter_map(|old| Some((&old.code, old.name.as_ref()?)));
            named.any(|(code, name)| (*code == zone.id) != (*name == zone.name))
        };
        let keeps_own = !zones.iter().any(clashes);
        self.connection
            .run(query!("write/forget_zone_names"), (region_id, keeps_own))?;
        for zone in zones {
            let params = named_params! {
                ":region": region_id, ":code": zone.id, ":kind": zone.kind,
                ":name": zone.name, ":own_name": own, ":named_at": as_of, ":state": zone.state,
            };
            if self.connection.run(query!("write/zone"), params)? == 0 {
                bail!("zone {} belongs to another region", zone.id);
            }
            let is_available = zone.state.as_ref().map(|state| state == "available");
            if let (Some(state), Some(false)) = (&zone.state, is_available) {
                let (id, state) = (&zone.id, quoted(state));
                let message =
                    format!("the state of {id} is {state}, so nothing counts as offered there");
                self.outcome
                    .notes
                    .add(ZONE_NOT_AVAILABLE.note(message).about([id]));
            }
            match known.iter().find(|old| old.code == zone.id) {
                None => self.outcome.added += 1,
                Some(old) if old.name.as_ref() != Some(&zone.name) => self.outcome.changed += 1,
                Some(old) if is_available == Some(!old.is_available) => self.outcome.changed += 1,
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Finds a zone, or adds one that is given by id, and makes sure that it has a bit.
    pub(super) fn zone(&mut self, zone: &ZoneRef) -> Result<Rc<ZoneData>> {
        if let Some(found) = self.zones.get(zone) {
            return Ok(found.clone());
        }
        let (region_id, region) = (self.region_id, self.region);
        let known = self.known_zones()?;
        let code = match zone {
            ZoneRef::Id(id) => id,
            ZoneRef::Name(name) => self.id_of_name(name, &known)?,
        };
        let others = known.iter().filter(|old| old.bit != 0 && old.code != *code);
        if others.count() >= ZONES_IN_USE {
            bail!(
                "{region} has more zones with offerings or spot prices than the limit of \
                 {ZONES_IN_USE}; leave out the Local Zones that you do not use"
            );
        }
        let kind = zone.kind().as_str();
        let params = named_params! {":region": region_id, ":code": code, ":kind": kind};
        self.connection.run(query!("write/zone_with_bit"), params)?;
        let zones = self.known_zones()?;
        let Some(found) = zones.into_iter().find(|known| known.code == *code) else {
            bail!("zone {code} is not in {region}");
        };
        let found = Rc::new(found);
        self.zones.insert(zone.clone(), found.clone());
        Ok(found)
    }

    fn id_of_name<'z>(&mut self, name: &str, known: &'z [ZoneData]) -> Result<&'z String> {
        let region = self.region;
        let named = known.iter().find(|zone| zone.name.as_deref() == Some(name));
        let named = named.ok_or_else(|| {
            invalid!(
                "the id of zone {name} is unknown; import \
                 `aws ec2 describe-availability-zones --region {region}` from that account with it"
            )
        })?;
        if !named.own_name {
            let note = BAKED_IN_ZONE_NAMES.note(format!(
                "zone names in {region} were matched to ids by the baked-in names, which differ by \
                 account; to be sure of the zones, import `aws ec2 describe-availability-zones \
                 --region {region}` from that account with this file"
            ));
            self.outcome.notes.add(note.about([region]));
        }
        Ok(&named.code)
    }
}
