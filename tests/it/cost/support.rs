//! Inputs for a bill, and the parts of its answer.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, with};
pub use crate::support::{list, note, pick};

/// 40 x 0.384 + 12 x 0.226 + 6 x 0.452 = 20.784 an hour.
pub const FLEET: &str = "name,instance_type,count
web,m5.2xlarge,40
cache,m5d.xlarge,12
search,i3en.xlarge,6
";

/// The JSON answer for the machines of `input`. `bill` has the tests of all else.
pub fn cost(sandbox: &Sandbox, flags: &str, input: impl ToString) -> Output {
    sandbox.pipe(
        &format!("cost - -o json --compute-only {flags}"),
        input.to_string(),
    )
}

pub fn instance(id: usize, instance_type: &str, zone: &str) -> Value {
    json!({
        "InstanceId": format!("i-{id:017x}"),
        "InstanceType": instance_type,
        "State": {"Name": "running"},
        "Placement": {"AvailabilityZone": zone, "Tenancy": "default"},
    })
}

pub fn reservations(instances: impl IntoIterator<Item = Value>) -> Value {
    json!({"Reservations": [{"Instances": Vec::from_iter(instances)}]})
}

/// A group in us-east-1 with a mixed policy. Its zones are use1-az1 and use1-az2.
pub fn group(desired: u32, overrides: Value, distribution: Value) -> Value {
    json!({"AutoScalingGroups": [{
        "AutoScalingGroupName": "web",
        "DesiredCapacity": desired,
        "AvailabilityZones": ["use1-az1", "use1-az2"],
        "MixedInstancesPolicy": {
            "LaunchTemplate": {"Overrides": overrides},
            "InstancesDistribution": distribution,
        },
    }]})
}

/// A Terraform plan that goes from one list of `(type, name, values)` to another.
pub fn terraform_plan(before: &[(&str, &str, Value)], after: &[(&str, &str, Value)]) -> Value {
    let resource = |kind: &str, name: &str| json!({"address": format!("{kind}.{name}"), "mode": "managed", "type": kind, "name": name});
    let module = |resources: &[(&str, &str, Value)]| {
        let resources = resources
            .iter()
            .map(|(kind, name, values)| with(resource(kind, name), json!({"values": values})));
        json!({"root_module": {"resources": Vec::from_iter(resources)}})
    };
    let names = BTreeSet::from_iter(
        before
            .iter()
            .chain(after)
            .map(|(kind, name, _)| (*kind, *name)),
    );
    let changes = names.into_iter().map(|(kind, name)| {
        let [before, after] = [before, after].map(|side| {
            let found = side.iter().find(|it| (it.0, it.1) == (kind, name));
            found.map(|(.., values)| values)
        });
        let action = match (before, after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ if before == after => "no-op",
            _ => "update",
        };
        let change = json!({"actions": [action], "before": before, "after": after});
        with(resource(kind, name), json!({"change": change}))
    });
    json!({
        "format_version": "1.2",
        "planned_values": module(after),
        "prior_state": {"values": module(before)},
        "resource_changes": Vec::from_iter(changes),
    })
}

/// The baked-in catalog, with these rows of `region,capacity_type,zone_id,instance_type,price`.
pub fn with_prices(rows: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let header = "region,capacity_type,zone_id,instance_type,price";
    sandbox.write("prices.csv", format!("{header}\n{rows}"));
    sandbox.run("import prices.csv").ok();
    sandbox
}

/// The baked-in catalog, with two Compute Savings Plans. The second lacks c5.large.
pub fn with_plans() -> Sandbox {
    let sandbox = Sandbox::new();
    let rates = "\
Unit,DiscountedRate,Currency,DiscountedUsageType,DiscountedOperation,PurchaseOption,\
LeaseContractLength,LeaseContractLengthUnit,Product Family,DiscountedRegionCode
Hrs,0.07,USD,BoxUsage:m5.large,RunInstances,No Upfront,1,year,ComputeSavingsPlans,us-east-1
Hrs,0.06,USD,BoxUsage:c5.large,RunInstances,No Upfront,1,year,ComputeSavingsPlans,us-east-1
Hrs,0.003,USD,BoxUsage:t3a.nano,RunInstances,No Upfront,1,year,ComputeSavingsPlans,us-east-1
Hrs,0.04,USD,BoxUsage:m5.large,RunInstances,All Upfront,3,year,ComputeSavingsPlans,us-east-1
";
    sandbox.write("plans.csv", rates);
    sandbox.run("import plans.csv").ok();
    sandbox
}

/// A pod's spec that KIP runs on a c6a.large, at 0.0765.
pub fn pod_spec() -> Value {
    json!({"containers": [{"name": "app", "resources": {"limits": {"cpu": 2, "memory": "4Gi"}}}]})
}

/// An object in the namespace `shop`, with [`pod_spec`] as its template.
pub fn workload(kind: &str, name: &str, mut spec: Value) -> Value {
    spec["template"] = json!({"metadata": {"labels": {"app": name}}, "spec": pod_spec()});
    json!({"kind": kind, "metadata": {"name": name, "namespace": "shop"}, "spec": spec})
}
