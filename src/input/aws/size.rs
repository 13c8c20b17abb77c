//! How large a group is: its bounds, its scheduled actions, its warm pool and its instances.

use std::collections::BTreeSet;

use super::entry::nearest;
use super::links::Links;
use super::overrides::read_weight;
use super::resource::{Resource, Role};
use super::unknown::{Bearing, Unknowns};
use crate::error::Result;
use crate::input::document::Field;
use crate::input::machines::notes::{self, SCHEDULED, WARM_POOL};
use crate::input::machines::{
    Group, Member, ScheduledAction, Size, Stage, Tool, Unpriced, WarmPool, minutes_of_week, stated,
    whole_number,
};
use crate::model::{Moment, TypeName};

pub fn read<'a>(group: &mut Group, resource: &'a Resource, links: &Links<'a>) -> Result<()> {
    let mut reader = SizeReader {
        group,
        unknowns: Unknowns::new(resource.description.tool),
    };
    reader.members(&resource.body())?;
    reader.bounds(&resource.body())?;
    let actions = links.modifiers_of(resource, Role::Schedule);
    let suspended = resource.body().find("SuspendedProcesses").value.to_string();
    if !suspended.contains("ScheduledActions") {
        reader.schedule(&actions)?;
    }
    reader.warm_pool(resource, &links.modifiers_of(resource, Role::WarmPool))?;
    if let Some(reason) = reader.unknowns.unpriced {
        group.description.has_no_price(reason);
        group.size = None;
    }
    Ok(())
}

struct SizeReader<'a> {
    group: &'a mut Group,
    /// Its reason also stands for anything else that leaves the size unknown.
    unknowns: Unknowns,
}

impl SizeReader<'_> {
    fn field<'a>(&mut self, body: &Field<'a>, paths: &[&str]) -> Field<'a> {
        let field = nearest(std::slice::from_ref(body), paths);
        self.unknowns.known(field, Bearing::Size)
    }

    /// AWS and Terraform write -1 for a number that is not set.
    fn number(&mut self, body: &Field, paths: &[&str]) -> Result<Option<u64>> {
        let field = self.field(body, paths);
        if field.value == -1 || field.value == "-1" {
            return Ok(None);
        }
        stated(&field, whole_number)
    }

    /// Makes a change to the other resource show as a change to the group.
    fn include(&mut self, modifier: &Resource) {
        let (own, other) = (&mut self.group.description, &modifier.description);
        own.digest = own.digest.wrapping_add(other.digest);
        self.unknowns.unpriced = self.unknowns.unpriced.take().or(other.unpriced.clone());
    }

    fn bounds(&mut self, body: &Field) -> Result<()> {
        let desired = self.number(body, &["DesiredCapacity", "ScalingConfig.DesiredSize"])?;
        let min = self.number(body, &["MinSize", "ScalingConfig.MinSize"])?;
        // A maximum that is unknown can only make the group smaller.
        let max = nearest(
            std::slice::from_ref(body),
            &["MaxSize", "ScalingConfig.MaxSize"],
        );
        let max = stated(
            &Unknowns::new(Tool::AwsCli).known(max, Bearing::Size),
            whole_number,
        )?;
        if desired.is_none() {
            self.group.description.add_note(notes::default_size());
        }
        self.group.size = desired.or(min).map(|desired| Size {
            desired,
            min: min.unwrap_or(0),
            max: max.unwrap_or(Size::UNKNOWN_MAX),
        });
        // A plan may leave the capacity alone, and yet move its bounds.
        if self.group.description.stage == Stage::Planned {
            self.group.size = self.group.size.map(Size::within_bounds);
        }
        Ok(())
    }

    fn schedule(&mut self, actions: &[&Resource]) -> Result<()> {
        let mut time_zones = BTreeSet::new();
        let mut is_weekly = true;
        for action in actions {
            self.include(action);
            let body = action.body();
            let recurrence = self.field(&body, &["Recurrence"]).as_word();
            let minutes = recurrence.and_then(minutes_of_week);
            let start = body
                .find("StartTime")
                .as_word()
                .and_then(|it| Moment::parse(it).ok());
            let starts_later = start.is_some_and(|start| Moment::now().is_long_before(start));
            let ends = body.find("EndTime").as_word().is_some();
            is_weekly &= minutes.is_some() && !starts_later && !ends;
            let time_zone = body.find("TimeZone").as_word().unwrap_or("UTC");
            time_zones.insert(time_zone.trim_start_matches("Etc/"));
            let action = ScheduledAction {
                desired: self.number(&body, &["DesiredCapacity"])?,
                min: self.number(&body, &["MinSize"])?,
                max: self.number(&body, &["MaxSize"])?,
                minutes: minutes.unwrap_or_default(),
            };
            self.group.schedule.push(action);
        }
        if !is_weekly || time_zones.len() > 1 {
            self.unknowns
                .unpriced
                .get_or_insert(Unpriced::IrregularSchedule);
        }
        if !actions.is_empty() {
            let description = &mut self.group.description;
            description
                .notes
                .retain(|note| !note.is(notes::DEFAULT_GROUP_SIZE));
            let message =
                "scheduled actions set the size, and each size counts for its share of the week";
            description.add_note(SCHEDULED.note(message));
        }
        Ok(())
    }

    /// CloudFormation makes the pool a resource of its own.
    fn warm_pool(&mut self, group: &Resource, separate: &[&Resource]) -> Result<()> {
        separate.iter().for_each(|pool| self.include(pool));
        let inline = self
            .field(&group.body(), &["WarmPoolConfiguration", "WarmPool"])
            .block();
        let pool = separate.first().map_or(inline, |pool| pool.body());
        let state = self.field(&pool, &["PoolState"]).as_word();
        if pool.is_absent() {
            return Ok(());
        }
        let is_running = state.is_some_and(|state| state.eq_ignore_ascii_case("running"));
        // What is unknown of a stopped pool leaves the price of the running machines alone.
        let of_machines = self.unknowns.unpriced.clone();
        let mut warm_pool = WarmPool {
            is_running,
            min: self.number(&pool, &["MinSize"])?.unwrap_or(0),
            prepared: self.number(&pool, &["MaxGroupPreparedCapacity"])?,
        };
        if warm_pool.prepared.is_none() {
            // The pool fills the group to its maximum, which must then be known.
            self.field(&group.body(), &["MaxSize"]);
        }
        // A described group shows how many are in its pool right now.
        if group.description.tool == Tool::AwsCli
            && let Some(size) = self.number(&group.body(), &["WarmPoolSize"])?
        {
            warm_pool = WarmPool {
                is_running,
                min: size,
                prepared: Some(0),
            };
        }
        self.group.warm_pool = Some(warm_pool);
        if is_running {
            let message = "the running instances of the warm pool are counted";
            self.group.description.add_note(WARM_POOL.note(message));
        } else {
            self.unknowns.unpriced = of_machines;
        }
        Ok(())
    }

    fn members(&mut self, body: &Field) -> Result<()> {
        for member in body.find("Instances").items()? {
            let state = member.get("LifecycleState")?.as_word().unwrap_or_default();
            // A warm pool's instances are counted by its size.
            let is_left_out = ["Terminat", "Detached", "Warmed"]
                .iter()
                .any(|it| state.starts_with(it));
            let Some(id) = member.get("InstanceId")?.text()?.filter(|_| !is_left_out) else {
                continue;
            };
            self.group.members.push(Member {
                id,
                instance_type: stated(&member.get("InstanceType")?, TypeName::parse)?,
                zone: member.get("AvailabilityZone")?.as_word().map(String::from),
                weight: read_weight(&member.get("WeightedCapacity")?)?,
                is_extra: matches!(state, "Standby" | "EnteringStandby" | "Detaching"),
            });
        }
        Ok(())
    }
}
