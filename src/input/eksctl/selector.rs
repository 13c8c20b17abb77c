//! A node group's `instanceSelector`.

use regex::Regex;

use crate::error::{Result, invalid};
use crate::input::document::Field;
use crate::model::words::quoted;
use crate::model::{Arch, Attribute};
use crate::request::quantity::memory_bytes;
use crate::request::{Conditions, Constraint, Origin, Range, Rule, Test};

/// That of a group with neither a type nor a selector.
pub const DEFAULT_TYPE: &str = "m5.large";

pub fn select(selector: &Field, conditions: &mut Conditions) -> Result<()> {
    selector.allow_only(&[
        "vCPUs",
        "memory",
        "gpus",
        "neuron_devices",
        "cpuArchitecture",
        "allow",
        "deny",
    ])?;
    for (key, field) in selector.fields()? {
        let field = field.mark_read();
        let text = field.text()?.unwrap_or_default();
        if let Some(test) = field.blame(selector_test(key, &text))? {
            conditions.require(Origin::field(format!("instanceSelector.{key}"), text), test);
        }
    }
    if let [Constraint { origin, .. }] = conditions.constraints.as_slice() {
        // Without its last field the selector is empty, and the group has the default type. A
        // test that every name passes holds that default off for as long as the field stands.
        conditions.require(origin.clone(), Test::NoneOf(Attribute::Name, Vec::new()));
        conditions.defaults.push(Constraint {
            origin: Origin::Rule(Rule::DefaultType),
            test: Test::OneOf(Attribute::Name, vec![DEFAULT_TYPE.into()]),
        });
    }
    let x86 = Test::arch(&[Arch::X86_64]);
    conditions.require_by_default("instanceSelector.cpuArchitecture", "x86_64", x86);
    Ok(())
}

/// `None` for a value that eksctl takes as not set.
fn selector_test(key: &str, text: &str) -> Result<Option<Test>> {
    let whole = || {
        let number = text.parse::<u32>().map(f64::from);
        number.map_err(|_| invalid!("{} is not a whole number", quoted(text)))
    };
    let exactly = |attribute, amount| Test::Between(attribute, Range::exactly(amount));
    Ok(Some(match key {
        _ if text.is_empty() => return Ok(None),
        "vCPUs" if whole()? == 0.0 => return Ok(None),
        "vCPUs" => exactly(Attribute::Vcpus, whole()?),
        "memory" => exactly(Attribute::MemoryBytes, memory(text)? as f64),
        "gpus" => exactly(Attribute::Gpus, whole()?),
        // eksctl counts inference chips alone, so Trainium has none.
        "neuron_devices" => exactly(Attribute::InferenceChips, whole()?),
        "cpuArchitecture" => Test::arch(&[Arch::parse(text)?]),
        _ => {
            let regex = Regex::new(text).map_err(|_| {
                let advice = "check its brackets, and write `.*` for any text";
                invalid!("{} is not a regular expression; {advice}", quoted(text))
            })?;
            Test::Regex(regex, key == "allow")
        }
    }))
}

/// eksctl reads `16G` as GiB too.
fn memory(text: &str) -> Result<i64> {
    if text.ends_with(['g', 'G', 'm', 'M', 't', 'T']) {
        return memory_bytes(&format!("{text}iB")).or_else(|_| memory_bytes(text));
    }
    memory_bytes(text)
}
