//! Why an input's machines have no price, in words.

use crate::input::machines::Unpriced;

pub trait Wording {
    fn brief(&self) -> &'static str;
    fn take_detail(&mut self) -> Option<String>;
    fn explain(&self, names: &str) -> String;
}

impl Wording for Unpriced {
    fn brief(&self) -> &'static str {
        match self {
            Self::Fargate => "Fargate",
            Self::CapacityBlock => "Capacity Block",
            Self::DedicatedHost => "Dedicated Host",
            Self::Outpost => "Outpost",
            Self::EdgeZone(_) => "edge zone",
            Self::Lifecycle(_) => "other lifecycle",
            Self::UsageOperation(_) => "other licence",
            Self::NotEc2 => "not EC2",
            Self::NoType => "no type",
            Self::MissingTemplate(_) => "template missing",
            Self::UnknownUntilApply(_) => "known after apply",
            Self::NoCount => "no count",
            Self::Resource(_) => "not read",
        }
    }

    fn take_detail(&mut self) -> Option<String> {
        match self {
            Self::MissingTemplate(name)
            | Self::EdgeZone(name)
            | Self::Lifecycle(name)
            | Self::UsageOperation(name)
            | Self::Resource(name) => Some(std::mem::take(name)),
            _ => None,
        }
    }

    fn explain(&self, names: &str) -> String {
        match self {
            Self::Fargate => "Fargate is billed by the pod, at prices of its own".into(),
            Self::CapacityBlock => "a Capacity Block has a price of its own".into(),
            Self::DedicatedHost => "a Dedicated Host is billed, and not its instances".into(),
            Self::Outpost => "an Outpost is billed, and not its instances".into(),
            Self::EdgeZone(_) => {
                format!("the catalog lacks the prices of Local and Wavelength Zones: {names}")
            }
            Self::Lifecycle(_) => format!("the catalog has no prices for the lifecycle {names}"),
            Self::UsageOperation(_) => format!("the catalog has no prices for the licence {names}"),
            Self::NotEc2 => "the node is no EC2 instance, or does not say which".into(),
            Self::NoType => "the input names no instance type".into(),
            Self::MissingTemplate(_) => format!(
                "the type stands in {names}, which no input holds; add the output of \
             `aws ec2 describe-launch-template-versions`"
            ),
            Self::UnknownUntilApply(field) => format!("{field} is not known until the apply"),
            Self::NoCount => "the input does not say how many there are".into(),
            Self::Resource(_) => format!("the machines of {names} are not read"),
        }
    }
}
