//! The fields of `InstanceRequirements`, in the API's spelling or Terraform's, with AWS's defaults.

use serde_json::Value;

use super::unknown::{Bearing, Unknowns};
use crate::error::{Error, Result, bail, invalid};
use crate::input::document::{Field, function};
use crate::input::machines::group_request;
use crate::input::notes::NotApplied;
use crate::model::words::{choose, closest, fold, fold_alike, kebab, quoted, some_of, unknown};
use crate::model::{Attribute, MIB};
use crate::request::quantity::number;
use crate::request::{
    CapacityUnit, Conditions, Origin, Protection, Range, Request, SpotLimit, Test,
};

pub const KEY: &str = "InstanceRequirements";
const ON_DEMAND_OVER_LOWEST: &str = "OnDemandMaxPricePercentageOverLowestPrice";
const SPOT_OVER_LOWEST: &str = "SpotMaxPricePercentageOverLowestPrice";
const SPOT_OF_ON_DEMAND: &str = "MaxSpotPriceAsPercentageOfOptimalOnDemandPrice";
const DEFAULT_PERCENT_OVER: f64 = 20.0;
const PROTECTION_OFF: f64 = 999_999.0;
const MAX_PATTERNS: usize = 400;
const CPU_RANKING: NotApplied = NotApplied::shortfall("AWS does not publish its ranking of CPUs");

/// What a field holds.
#[derive(Clone, Copy)]
enum Form {
    /// With the attribute's units in one of the field's.
    Bounds(Attribute, f64),
    /// `included`, `excluded` or `required`.
    Presence(Attribute),
    Demand(Attribute),
    /// The words that AWS takes.
    Words(Attribute, &'static [&'static str]),
    Generations,
    StorageTypes,
    AcceleratorNames,
    Patterns(fn(Vec<String>) -> Test),
    Percentage,
    Performance,
}

const FIELDS: &[(&str, Form)] = &[
    ("VCpuCount", Form::Bounds(Attribute::Vcpus, 1.0)),
    (
        "MemoryMiB",
        Form::Bounds(Attribute::MemoryBytes, MIB as f64),
    ),
    (
        "MemoryGiBPerVCpu",
        Form::Bounds(Attribute::MemoryGibPerVcpu, 1.0),
    ),
    (
        "CpuManufacturers",
        Form::Words(
            Attribute::CpuMaker,
            &["intel", "amd", "amazon-web-services", "apple"],
        ),
    ),
    ("InstanceGenerations", Form::Generations),
    ("AllowedInstanceTypes", Form::Patterns(Test::Include)),
    ("ExcludedInstanceTypes", Form::Patterns(Test::Exclude)),
    ("BareMetal", Form::Presence(Attribute::Metal)),
    ("BurstablePerformance", Form::Presence(Attribute::Burstable)),
    ("LocalStorage", Form::Presence(Attribute::LocalStorageGb)),
    ("LocalStorageTypes", Form::StorageTypes),
    (
        "TotalLocalStorageGB",
        Form::Bounds(Attribute::LocalStorageGb, 1.0),
    ),
    (
        "RequireHibernateSupport",
        Form::Demand(Attribute::Hibernation),
    ),
    (
        "RequireEncryptionInTransit",
        Form::Demand(Attribute::EncryptionInTransit),
    ),
    (
        "NetworkInterfaceCount",
        Form::Bounds(Attribute::NetworkInterfaces, 1.0),
    ),
    (
        "NetworkBandwidthGbps",
        Form::Bounds(Attribute::NetworkGbps, 1.0),
    ),
    (
        "BaselineEbsBandwidthMbps",
        Form::Bounds(Attribute::EbsBaselineMbps, 1.0),
    ),
    ("AcceleratorCount", Form::Bounds(Attribute::Chips, 1.0)),
    (
        "AcceleratorTotalMemoryMiB",
        Form::Bounds(Attribute::ChipMemoryMib, 1.0),
    ),
    (
        "AcceleratorTypes",
        Form::Words(Attribute::ChipType, &["gpu", "fpga", "inference", "media"]),
    ),
    (
        "AcceleratorManufacturers",
        Form::Words(
            Attribute::ChipMaker,
            &["nvidia", "amd", "amazon-web-services", "xilinx", "habana"],
        ),
    ),
    ("AcceleratorNames", Form::AcceleratorNames),
    (ON_DEMAND_OVER_LOWEST, Form::Percentage),
    (SPOT_OVER_LOWEST, Form::Percentage),
    (SPOT_OF_ON_DEMAND, Form::Percentage),
    ("BaselinePerformanceFactors", Form::Performance),
];

const ACCELERATOR_NAMES: &str = "a100 a10g gaudi-hl-205 h100 inferentia inferentia2 k520 k80 l4 \
    l40s m60 radeon-pro-v520 t4 t4g trainium trainium2 u30 v100 vu9p";

fn field(key: &str) -> Option<(&'static str, Form)> {
    FIELDS
        .iter()
        .find(|(name, _)| fold_alike(name, key))
        .copied()
}

/// Whether `node` is the requirements themselves, with nothing around them.
pub fn is_bare(node: &Field) -> bool {
    node.value
        .as_object()
        .is_some_and(|fields| fields.keys().any(|key| field(key).is_some()))
}

/// The first mapping in or below `node` that holds requirements.
pub fn holder<'a>(node: &Field<'a>) -> Option<Field<'a>> {
    if node.try_find(KEY).is_some_and(|field| !field.is_empty()) {
        return Some(node.clone());
    }
    let children = match node.value {
        Value::Array(_) => node.items().ok()?,
        Value::Object(_) => node.fields().ok()?.into_iter().map(|(_, it)| it).collect(),
        _ => return None,
    };
    children.iter().find_map(holder)
}

/// Refuses requirements that stand under a near miss of their key.
pub fn reject_misspelt(holder: &Field) -> Result<()> {
    let meant = fold(KEY);
    for (key, value) in holder.fields()? {
        let is_near = key.len().abs_diff(KEY.len()) <= 3
            && (1..=2).contains(&strsim::osa_distance(&fold(key), &meant));
        if is_near && is_bare(&value.block()) {
            let key = quoted(key);
            return Err(holder.error(format_args!("unknown field {key}; did you mean '{KEY}'?")));
        }
    }
    Ok(())
}

pub fn read(node: &Field, unit: CapacityUnit, unknowns: &mut Unknowns) -> Result<Request> {
    let fields = node.fields()?;
    let is_terraform = fields
        .iter()
        .any(|(key, _)| matches!(*key, "vcpu_count" | "memory_mib"));
    let mut reader = FieldReader {
        unknowns,
        is_terraform,
        conditions: Conditions::default(),
        given: Vec::new(),
    };
    for (key, value) in &fields {
        let Some((name, field)) = field(key) else {
            return node.blame(Err(unknown_field(key)));
        };
        let value = reader
            .unknowns
            .known(value.clone().mark_read(), Bearing::Types);
        if !value.is_empty() {
            reader.given.push(name);
            reader.field(key, field, value)?;
        }
    }
    for name in ["VCpuCount", "MemoryMiB"] {
        let bounds = node.find(name).block();
        if function(bounds.value).is_none() && bounds.find("Min").is_absent() {
            return Err(node.error(format_args!(
                "AWS requires {name} with a Min; 0 sets no lower bound"
            )));
        }
    }
    if ["AllowedInstanceTypes", "ExcludedInstanceTypes"]
        .iter()
        .all(|name| reader.given.contains(name))
    {
        return Err(node.error("AWS takes AllowedInstanceTypes or ExcludedInstanceTypes, not both"));
    }
    for (name, attribute) in [
        ("BareMetal", Attribute::Metal),
        ("BurstablePerformance", Attribute::Burstable),
    ] {
        // The default comes back where `excluded` or `required` is dropped.
        let is_included = reader.given.contains(&name) && !reader.conditions.constrains(attribute);
        if !is_included {
            reader
                .conditions
                .require_by_default(name, "excluded", presence(attribute, false));
        }
    }
    let protection = reader.protection(node, unit)?;
    let mut request = group_request();
    request.need.common = reader.conditions;
    request.pricing.protection = Some(protection);
    Ok(request)
}

fn presence(attribute: Attribute, wanted: bool) -> Test {
    if attribute == Attribute::Burstable {
        Test::FlaggedBurstable(wanted)
    } else {
        Test::Has(attribute, wanted)
    }
}

fn unknown_field(key: &str) -> Error {
    let names = || FIELDS.iter().map(|(name, _)| *name);
    match closest(&fold(key), names()) {
        Some(meant) => invalid!("unknown field {}; did you mean '{meant}'?", quoted(key)),
        None => unknown("field", key, names()),
    }
}

struct FieldReader<'a> {
    unknowns: &'a mut Unknowns,
    /// Terraform shows a number that is not set as 0.
    is_terraform: bool,
    conditions: Conditions,
    given: Vec<&'static str>,
}

impl FieldReader<'_> {
    fn field(&mut self, key: &str, field: Form, value: Field) -> Result<()> {
        let (asked, test) = match field {
            Form::Bounds(attribute, factor) => {
                let range = self.bounds(&value.block(), attribute)?;
                let asked = match (range.min, range.max) {
                    (None, None) => return Ok(()),
                    (Some(min), Some(max)) if min == max => format!("exactly {min}"),
                    (Some(min), Some(max)) => format!("{min} to {max}"),
                    (Some(min), None) => format!("at least {min}"),
                    (None, Some(max)) => format!("at most {max}"),
                };
                (
                    asked,
                    Test::Between(attribute, range.map(|bound| bound * factor)),
                )
            }
            Form::Presence(attribute) => {
                let choices = [
                    ("included", None),
                    ("excluded", Some(false)),
                    ("required", Some(true)),
                ];
                let Some(wanted) = value
                    .parse(|text| choose("value", text, &choices))?
                    .flatten()
                else {
                    return Ok(());
                };
                (
                    if wanted { "required" } else { "excluded" }.into(),
                    presence(attribute, wanted),
                )
            }
            Form::Demand(attribute) if value.flag()? => ("true".into(), Test::Has(attribute, true)),
            Form::Performance => {
                self.unknowns.notes.push(CPU_RANKING.note(key));
                return Ok(());
            }
            Form::Demand(_) | Form::Percentage => return Ok(()),
            _ => {
                let words = self.unknowns.words(value.clone(), Bearing::Types)?;
                let Some(test) = value.blame(list(field, &words))? else {
                    return Ok(());
                };
                (format!("[{}]", some_of(words)), test)
            }
        };
        self.conditions.require(Origin::field(key, asked), test);
        Ok(())
    }

    fn bounds(&mut self, node: &Field, attribute: Attribute) -> Result<Range> {
        if let Some((key, _)) = node
            .fields()?
            .iter()
            .find(|(key, _)| !matches!(fold(key).as_str(), "min" | "max"))
        {
            return node.blame(Err(unknown("field", key, ["Min", "Max"])));
        }
        let mut bound = |key| {
            self.unknowns
                .known(node.find(key), Bearing::Types)
                .parse(number)
        };
        // A minimum of 0 asks for nothing, not even that the figure be known.
        let (min, mut max) = (bound("Min")?.filter(|min| *min > 0.0), bound("Max")?);
        let means_no_accelerators = attribute == Attribute::Chips && min.is_none();
        if self.is_terraform && !means_no_accelerators {
            max = max.filter(|max| *max > 0.0);
        }
        match min.zip(max) {
            Some((min, max)) if min > max => {
                Err(node.error(format_args!("Min {min} is above Max {max}")))
            }
            _ => Ok(Range { min, max }),
        }
    }

    fn protection(&mut self, node: &Field, unit: CapacityUnit) -> Result<Protection> {
        let mut percent = |name| -> Result<Option<f64>> {
            let value = self.unknowns.known(node.find(name), Bearing::Limits);
            let percent = if value.is_empty() {
                None
            } else {
                value.parse(number)?
            };
            Ok(percent.filter(|percent| *percent > 0.0 || !self.is_terraform))
        };
        let spot = match (percent(SPOT_OVER_LOWEST)?, percent(SPOT_OF_ON_DEMAND)?) {
            (Some(_), Some(_)) => {
                return Err(node.error(format_args!(
                    "AWS takes {SPOT_OVER_LOWEST} or {SPOT_OF_ON_DEMAND}, not both"
                )));
            }
            (Some(percent), _) | (_, Some(percent)) if percent >= PROTECTION_OFF => SpotLimit::Off,
            (Some(percent), _) => SpotLimit::PercentOverLowest(percent),
            (_, Some(percent)) => SpotLimit::PercentOfOnDemand(percent),
            (None, None) => SpotLimit::Automatic,
        };
        let on_demand = percent(ON_DEMAND_OVER_LOWEST)?.unwrap_or(DEFAULT_PERCENT_OVER);
        Ok(Protection {
            on_demand_percent_over: (on_demand < PROTECTION_OFF).then_some(on_demand),
            spot,
            unit,
        })
    }
}

/// The test for a field that holds a list; `None` if the list allows everything.
fn list(field: Form, words: &[String]) -> Result<Option<Test>> {
    let among = |known: &[&str]| -> Result<Vec<String>> {
        let choices: Vec<(&str, &str)> = known.iter().map(|word| (*word, *word)).collect();
        let in_catalog = |word: &str| {
            if word == "amazon-web-services" {
                "aws".into()
            } else {
                kebab(word)
            }
        };
        words
            .iter()
            .map(|word| choose("value", word, &choices).map(in_catalog))
            .collect()
    };
    let only_of = |pair: [&'static str; 2]| -> Result<Option<&'static str>> {
        let chosen = among(&pair)?;
        Ok(pair
            .into_iter()
            .find(|word| chosen.iter().all(|chosen| chosen == word)))
    };
    Ok(match field {
        _ if words.is_empty() => None,
        Form::Words(attribute, known) => Some(Test::OneOf(attribute, among(known)?)),
        Form::AcceleratorNames => Some(Test::OneOf(
            Attribute::ChipModel,
            among(&ACCELERATOR_NAMES.split(' ').collect::<Vec<_>>())?,
        )),
        Form::Generations => only_of(["current", "previous"])?
            .map(|only| Test::Has(Attribute::CurrentGeneration, only == "current")),
        // A type without disks has none of the wrong kind.
        Form::StorageTypes => only_of(["hdd", "ssd"])?.map(|only| {
            Test::NoneOf(
                Attribute::LocalStorageType,
                vec![if only == "hdd" { "ssd" } else { "hdd" }.into()],
            )
        }),
        Form::Patterns(_) if words.len() > MAX_PATTERNS => {
            bail!("AWS takes at most {MAX_PATTERNS} patterns")
        }
        Form::Patterns(test) => Some(test(
            words
                .iter()
                .map(|word| pattern(word))
                .collect::<Result<_>>()?,
        )),
        _ => None,
    })
}

fn pattern(text: &str) -> Result<String> {
    if text.len() > 30
        || !text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".*-".contains(&byte))
    {
        bail!(
            "{} is not a pattern that AWS takes: up to 30 letters, digits, dots, \
             hyphens and *",
            quoted(text)
        );
    }
    Ok(text.to_ascii_lowercase())
}
