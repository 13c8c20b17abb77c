//! The volumes and addresses that Terraform's record of an instance shows to exist. They get
//! records of their own, since other inputs may list them too.

use std::collections::HashSet;
use std::sync::Arc;

use super::disks::{Disk, volumes_of};
use super::entry::entries;
use super::links::Links;
use super::overrides::Settings;
use super::resource::{Resource, Role};
use super::unknown::Unknowns;
use crate::error::Result;
use crate::input::machines::{Address, Extra, ExtraRecord, Instance, Stage, State};

#[derive(Default)]
pub struct Existing {
    records: Vec<ExtraRecord>,
    /// The volumes that stay if a plan destroys their instance.
    survivors: Vec<ExtraRecord>,
}

impl Existing {
    pub fn take_from<'a>(
        &mut self,
        instance: &mut Instance,
        resource: &'a Resource,
        links: &Links<'a>,
    ) -> Result<()> {
        let description = &mut instance.description;
        let entry = entries(resource, &mut Unknowns::new(description.tool))?.swap_remove(0);
        let disks = Settings::new(resource, entry, links)?.disks(description.os)?;
        let (mut existing, new): (Vec<_>, _) = disks
            .into_iter()
            .flatten()
            .partition(|disk| disk.id.is_some());
        if let Some(disks) = &mut description.disks {
            *disks = volumes_of(new);
        }

        // An Elastic IP takes the place of the instance's own address, which a stop releases.
        let has_elastic_ip = [Role::Address, Role::AddressAssociation]
            .into_iter()
            .any(|role| !links.modifiers_of(resource, role).is_empty());
        let address = resource.body().find("PublicIp").as_word();
        if has_elastic_ip || address.is_some() {
            description.has_public_address = Some(false);
        }
        if address.is_some() && !has_elastic_ip && instance.state == State::Running {
            existing.push(Disk {
                id: address.map(String::from),
                ..Extra::Address(Address::InUse).into()
            });
        }

        let mut owner = description.clone();
        owner.unpriced.take_if(|reason| !reason.extends_to_extras());
        for disk in existing
            .into_iter()
            .filter(|_| instance.state != State::Terminated)
        {
            let record = ExtraRecord {
                id: disk.id,
                instance: instance.id.clone(),
                ..ExtraRecord::new(owner.clone(), disk.volume)
            };
            if disk.outlives_instance && owner.stage == Stage::Prior {
                self.survivors.push(record.clone());
            }
            self.records.push(record);
        }
        Ok(())
    }

    /// `declared` are the volumes and addresses that are resources of their own.
    pub fn add_to(mut self, declared: &mut Vec<ExtraRecord>) {
        let planned = self
            .records
            .iter()
            .filter(|it| it.description.stage == Stage::Planned);
        let planned = HashSet::<_>::from_iter(planned.map(|it| it.id.clone()));
        for mut survivor in self
            .survivors
            .into_iter()
            .filter(|it| !planned.contains(&it.id))
        {
            Arc::make_mut(&mut survivor.description).stage = Stage::Planned;
            survivor.instance = None;
            if let Extra::Volume(volume) = &mut survivor.extra {
                volume.is_detached = true;
            }
            self.records.push(survivor);
        }
        // An instance's record repeats what is attached to it, and lags behind a plan.
        let ids = HashSet::<_>::from_iter(declared.iter().map(|it| &it.id));
        self.records.retain(|record| !ids.contains(&record.id));
        declared.append(&mut self.records);
    }
}
