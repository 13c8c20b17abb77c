//! One row of a selection, and what is worked out over all of them.

use serde::{Serialize, Serializer};

use crate::model::{Attribute, Value};
use crate::output::numbers::json_number;
use crate::request::{Field, MatchKey};

type Extra = (Field, Option<Value>);

/// One offer that fits. An attribute is `None` where the catalog does not know it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// Such as `m5.large`.
    pub instance_type: String,
    /// Such as `us-east-1`.
    pub region: String,
    /// `x86_64`, `arm64`, `x86_64_mac` or `arm64_mac`.
    pub arch: Option<String>,
    /// Default vCPUs.
    pub vcpus: Option<u32>,
    /// Advertised memory.
    pub memory_mib: Option<u64>,
    /// 0.125 is a share of a GPU.
    #[serde(serialize_with = "whole_if_possible")]
    pub gpus: Option<f64>,
    /// Sustained clock speed.
    pub clock_mhz: Option<u32>,
    /// `on-demand` or `spot`.
    pub capacity_type: String,
    /// The ids of the zones where this offer can be bought, among those asked for.
    pub zones: Vec<String>,
    /// The hourly list price.
    pub price: Option<f64>,
    /// What the request costs an hour, after CPU credits, discounts and commitments.
    pub cost: Option<f64>,
    /// Of `price` and `cost`.
    pub currency: Option<String>,
    /// The date of the price.
    pub price_as_of: Option<String>,
    /// The type must run in unlimited mode.
    pub sustained_cpu: bool,
    /// False for a type that is listed only because unconfirmed ones were asked for.
    /// Where the catalog has no offerings for the region it is true, `zones` is empty, and a note
    /// says so.
    pub confirmed: bool,
    /// Such as `t4`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_model: Option<String>,
    /// Baseline network bandwidth.
    pub network_gbps: Option<f64>,
    /// Where the request leans on another account's zone names: the region's zones that lack the
    /// type.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_zones: Vec<String>,
    /// For spot, the interruption band, such as `5-10%`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interruption: Option<String>,
    /// For spot, the saving on the type's on-demand list price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spot_saving_percent: Option<f64>,
    /// Where a node is to be replaced, the hourly saving on the running node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving: Option<f64>,
    /// The same as a share of the running node's cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saving_percent: Option<f64>,
    /// Where a node is to be replaced, the attributes in which this type falls short of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loses: Option<Vec<String>>,
    /// The vCPU quota that the type counts against, such as `standard`.
    pub quota: Option<String>,
    /// The plan whose effective rate is in `cost`, such as `compute:1yr:no-upfront`.
    pub commitment: Option<String>,
    /// What that plan takes at once, for one machine. `cost` includes it.
    pub upfront: Option<f64>,
    /// From the user's own benchmark.
    pub score: Option<f64>,
    /// The columns that it has because the request named them.
    #[serde(flatten, serialize_with = "as_in_the_view")]
    pub(super) extras: Vec<Extra>,
}

impl Match {
    /// A value by its column's name: one of the fields above, or one that the `columns` filter
    /// added. A list is separated by spaces.
    ///
    /// ```
    /// # use ec2db::{Catalog, Requirements, Value};
    /// let wanted = Requirements::new().filter("include", "m5.xlarge").filter("columns", "cores");
    /// let selection = Catalog::baked_in()?.select(&wanted)?;
    /// assert_eq!(selection.matches[0].column("cores"), Some(Value::Number(2.0)));
    /// # Ok::<(), ec2db::Error>(())
    /// ```
    pub fn column(&self, name: &str) -> Option<Value> {
        self.value(Field::parse(name).ok()?)
    }

    pub(crate) fn value(&self, field: Field) -> Option<Value> {
        let own = match field {
            Field::Attribute(attribute) => Self::reader(attribute).and_then(|read| read(self)),
            Field::Key(key) => self.of_the_offer(key),
        };
        own.or_else(|| self.extras.iter().find(|(it, _)| *it == field)?.1.clone())
    }

    /// Whether every match has this attribute of its type.
    pub(super) fn has_own(attribute: Attribute) -> bool {
        Self::reader(attribute).is_some()
    }

    /// Makes JSON write `null` for a key that it would otherwise leave out.
    pub(super) fn keep_in_json(&mut self, field: Field) {
        let is_left_out = match field {
            Field::Attribute(Attribute::GpuModel) => self.gpu_model.is_none(),
            Field::Key(MatchKey::MissingZones) => self.missing_zones.is_empty(),
            Field::Key(MatchKey::Interruption) => self.interruption.is_none(),
            Field::Key(MatchKey::SpotSavingPercent) => self.spot_saving_percent.is_none(),
            Field::Key(MatchKey::Saving) => self.saving.is_none(),
            Field::Key(MatchKey::SavingPercent) => self.saving_percent.is_none(),
            Field::Key(MatchKey::Loses) => self.loses.is_none(),
            _ => false,
        };
        if is_left_out {
            self.extras.push((field, None));
        }
    }

    fn reader(attribute: Attribute) -> Option<fn(&Self) -> Option<Value>> {
        Some(match attribute {
            Attribute::Name => |it| Some(it.instance_type.as_str().into()),
            Attribute::Arch => |it| text(&it.arch),
            Attribute::Vcpus => |it| it.vcpus.map(Value::from),
            Attribute::MemoryMib => |it| Some(Value::Number(it.memory_mib? as f64)),
            Attribute::Gpus => |it| it.gpus.map(Value::from),
            Attribute::GpuModel => |it| text(&it.gpu_model),
            Attribute::ClockMhz => |it| it.clock_mhz.map(Value::from),
            Attribute::NetworkGbps => |it| it.network_gbps.map(Value::from),
            Attribute::Quota => |it| text(&it.quota),
            _ => return None,
        })
    }

    fn of_the_offer(&self, key: MatchKey) -> Option<Value> {
        let list = |items: &[String]| (!items.is_empty()).then(|| items.join(" ").into());
        match key {
            MatchKey::Region => Some(self.region.as_str().into()),
            MatchKey::CapacityType => Some(self.capacity_type.as_str().into()),
            MatchKey::Zones => list(&self.zones),
            MatchKey::MissingZones => list(&self.missing_zones),
            MatchKey::Confirmed => Some(self.confirmed.into()),
            MatchKey::Price => self.price.map(Value::from),
            MatchKey::Cost => self.cost.map(Value::from),
            MatchKey::Currency => text(&self.currency),
            MatchKey::PriceAsOf => text(&self.price_as_of),
            MatchKey::SustainedCpu => Some(self.sustained_cpu.into()),
            MatchKey::Interruption => text(&self.interruption),
            MatchKey::SpotSavingPercent => self.spot_saving_percent.map(Value::from),
            MatchKey::Saving => self.saving.map(Value::from),
            MatchKey::SavingPercent => self.saving_percent.map(Value::from),
            MatchKey::Loses => Some(self.loses.as_ref()?.join(" ").into()),
            MatchKey::Commitment => text(&self.commitment),
            MatchKey::Upfront => self.upfront.map(Value::from),
            MatchKey::Score => self.score.map(Value::from),
            _ => None,
        }
    }
}

fn text(text: &Option<String>) -> Option<Value> {
    text.as_deref().map(Value::from)
}

/// The node that an autoscaler can count on when it scales a group from zero.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TemplateNode {
    /// The fewest vCPUs.
    pub vcpus: Option<u32>,
    /// The least memory.
    pub memory_mib: Option<u64>,
    /// The fewest GPUs.
    #[serde(serialize_with = "whole_if_possible")]
    pub gpus: Option<f64>,
}

fn whole_if_possible<S: Serializer>(number: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    number.map(json_number).serialize(out)
}

/// As `instance_types` has them, where a flag is 0 or 1.
fn as_in_the_view<S: Serializer>(extras: &[Extra], out: S) -> Result<S::Ok, S::Error> {
    let json = |value: &Value| match value {
        Value::Text(text) => text.as_str().into(),
        Value::Flag(flag) => u8::from(*flag).into(),
        Value::Number(number) => json_number(*number),
    };
    let entry = |(field, value): &Extra| (field.name(), value.as_ref().map(json));
    out.collect_map(extras.iter().map(entry))
}
