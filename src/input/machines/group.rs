//! A group at its desired capacity, and the machines that this comes to.

use super::description::{Description, Sink, whole_number};
use crate::error::{Result, bail};
use crate::model::words::quoted;
use crate::model::{Capacity, TypeName};
use crate::request::{CapacityUnit, Lot, Machines, TypeOption, Unpriced};

/// Their names are apart: EKS names the Auto Scaling group of a node group itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    AutoScaling,
    NodeGroup,
}

pub struct Group {
    pub description: Description,
    pub level: Level,
    /// As its machines' tags and labels give it.
    pub name: Option<String>,
    pub arn: Option<String>,
    /// The id and weight of each machine that it lists.
    pub members: Vec<(String, u64)>,
    pub options: Vec<TypeOption>,
    /// In units of weight.
    pub desired: Option<u64>,
    pub on_demand: OnDemandShare,
}

/// Auto Scaling's `InstancesDistribution`.
#[derive(Clone, Copy)]
pub struct OnDemandShare {
    base: u64,
    percent_above_base: u64,
}

impl OnDemandShare {
    pub fn new(base: Option<u64>, percent_above_base: Option<u64>) -> Self {
        Self {
            base: base.unwrap_or(0),
            percent_above_base: percent_above_base.unwrap_or(100),
        }
    }

    /// Auto Scaling rounds in favour of on-demand.
    fn of(self, units: u64) -> u64 {
        let base = self.base.min(units);
        base + ((units - base) * self.percent_above_base).div_ceil(100)
    }
}

pub fn percentage(text: &str) -> Result<u64> {
    match whole_number(text) {
        Ok(percent @ 0..=100) => Ok(percent),
        _ => bail!("{} is not a percentage from 0 to 100", quoted(text)),
    }
}

impl Group {
    pub fn new(description: Description, level: Level) -> Self {
        Self {
            name: description.subject.name.clone(),
            description,
            level,
            arn: None,
            members: Vec::new(),
            options: Vec::new(),
            desired: None,
            on_demand: OnDemandShare::new(None, None),
        }
    }

    /// A type that is listed again, as for another zone, is one option.
    pub fn add_type(&mut self, instance_type: TypeName, weight: u64) {
        let is_same = |option: &TypeOption| match option {
            TypeOption::Named {
                instance_type: listed,
                ..
            } => *listed == instance_type,
            TypeOption::Matching { .. } => false,
        };
        if !self.options.iter().any(is_same) {
            self.options.push(TypeOption::Named {
                instance_type,
                weight,
            });
        }
    }

    pub fn has_weights(&self) -> bool {
        self.options.iter().any(|option| match option {
            TypeOption::Named { weight, .. } => *weight > 1,
            TypeOption::Matching { unit, .. } => !matches!(unit, CapacityUnit::Instance),
        })
    }

    /// Hands over all but the first `counted` units.
    pub fn hand_over(self, counted: u64, sink: Sink) -> Result<()> {
        let Some(desired) = self.desired else {
            let instance_type = self.only_type().map(|(name, _)| name);
            let mut description = self.description;
            description.has_no_price(Unpriced::NoCount);
            return sink(description.machines(instance_type, None));
        };
        let counted = counted.min(desired);
        let on_demand = match self.description.capacity {
            Some(Capacity::Spot) => 0,
            _ => self.on_demand.of(desired) - self.on_demand.of(counted),
        };
        let spot = desired - counted - on_demand;
        let mut shares = [self.description.clone(), self.description.clone()];
        shares[1].capacity = Some(Capacity::Spot);
        for (description, units) in shares.into_iter().zip([on_demand, spot]) {
            if units > 0 {
                sink(self.share(description, units))?;
            }
        }
        Ok(())
    }

    pub fn only_type(&self) -> Option<(TypeName, u64)> {
        match self.options.as_slice() {
            [
                TypeOption::Named {
                    instance_type,
                    weight,
                },
            ] => Some((instance_type.clone(), *weight)),
            _ => None,
        }
    }

    fn share(&self, description: Description, units: u64) -> Machines {
        if let Some((name, weight)) = self.only_type() {
            return description.machines(Some(name), Some(units.div_ceil(weight)));
        }
        if self.options.is_empty() || !description.may_have_price() {
            return description.machines(None, (!self.has_weights()).then_some(units));
        }
        let capacity = description.capacity.unwrap_or(Capacity::OnDemand);
        description.with_lot(Lot::Choice {
            options: self.options.clone(),
            units,
            capacity,
        })
    }
}
