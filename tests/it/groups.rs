//! `InstanceRequirements` and eksctl's node groups, and the output that pastes back into them.

mod documents;
mod eksctl;
mod listed;
mod paste;
mod requirements;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, names};

fn run(document: impl ToString, flags: &str) -> Output {
    Sandbox::new().pipe(
        &format!("select -o json -f - {flags}"),
        document.to_string(),
    )
}

fn answer(document: impl ToString, flags: &str) -> Value {
    run(document, flags).ok().json()
}

fn priced(answer: &Value) -> Vec<&str> {
    let prices = answer["matches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["price"]);
    names(answer)
        .into_iter()
        .zip(prices)
        .filter(|(_, price)| !price.is_null())
        .map(|(name, _)| name)
        .collect()
}

fn two_by_eight() -> Value {
    json!({"VCpuCount": {"Min": 2, "Max": 2}, "MemoryMiB": {"Min": 8192, "Max": 8192}})
}

/// Requirements of any size and price, with `fields` laid over them.
fn open(fields: Value) -> Value {
    let mut all = json!({"VCpuCount": {"Min": 0}, "MemoryMiB": {"Min": 0},
        "OnDemandMaxPricePercentageOverLowestPrice": 999_999});
    all.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    all
}

const THREE_ZONES: &str = "
managedNodeGroups:
- name: spot-4vcpu-16gb
  availabilityZones: [us-east-1a, us-east-1b, us-east-1d]
  spot: true
  instanceSelector: {vCPUs: 4, memory: '16'}";
