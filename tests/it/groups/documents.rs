//! Requirements in groups, fleets, templates and plans.

use serde_json::{Value, json};

use super::{answer, open, run, two_by_eight};
use crate::support::{Sandbox, names, note, subjects};

#[test]
fn a_described_group_gives_its_name_zones_and_one_answer_for_each_override() {
    let only =
        |name: &str| json!({"InstanceRequirements": open(json!({"AllowedInstanceTypes": [name]}))});
    let document = json!({"AutoScalingGroups": [
        {"AutoScalingGroupName": "fixed", "MinSize": 0, "MaxSize": 1},
        {"AutoScalingGroupName": "workers", "MinSize": 0, "MaxSize": 9,
            "AvailabilityZones": ["eu-west-1a", "eu-west-1b"],
         "MixedInstancesPolicy": {"LaunchTemplate": {
             "LaunchTemplateSpecification": {"LaunchTemplateName": "base"},
                 "Overrides": [only("m5.*"), only("g4dn.*")]}}},
    ]});
    let answers = run(document, "")
        .ok()
        .says("passed over group fixed")
        .json_lines();
    let summary =
        |answer: &Value| json!([answer["name"], answer["regions"], answer["template_node"]]);
    let expected = [
        json!(["workers", ["eu-west-1"], {"vcpus": 2, "memory_mib": 8192, "gpus": 0}]),
        json!(["workers", ["eu-west-1"], {"vcpus": 4, "memory_mib": 16384, "gpus": 1}]),
    ];
    assert_eq!(answers.iter().map(summary).collect::<Vec<_>>(), expected);
}

#[test]
fn launch_templates_fleets_and_the_preview_call_are_read() {
    let data = json!({"InstanceRequirements": two_by_eight()});
    let template = answer(
        json!({"LaunchTemplateVersions": [{"LaunchTemplateName": "lt",
            "LaunchTemplateData": data}]}),
        "",
    );
    assert_eq!(
        (&template["name"], names(&template)[0]),
        (&json!("lt"), "m6g.large")
    );
    let fleet = json!({"LaunchTemplateConfigs": [{"Overrides": [data]}],
                       "TargetCapacitySpecification": {"DefaultTargetCapacityType": "spot"}});
    note(&answer(fleet, ""), "spot-at-on-demand-prices");
    let preview = json!({"ArchitectureTypes": ["x86_64"], "VirtualizationTypes": ["hvm"],
        "InstanceRequirements": two_by_eight()});
    assert_eq!(names(&answer(preview, ""))[0], "m5a.large");
}

#[test]
fn a_capacity_unit_compares_prices_by_that_unit() {
    let requirements = json!({"VCpuCount": {"Min": 2, "Max": 8}, "MemoryMiB": {"Min": 0},
        "AllowedInstanceTypes": ["m5a.*"]});
    let group = |unit| {
        json!({"DesiredCapacityType": unit,
        "Overrides": [{"InstanceRequirements": requirements}]})
    };
    assert_eq!(names(&answer(group("units"), "")), ["m5a.large"]);
    assert_eq!(
        names(&answer(group("vcpu"), "")),
        ["m5a.large", "m5a.xlarge", "m5a.2xlarge"]
    );
}

#[test]
fn spot_has_price_protection_of_its_own() {
    let sandbox = Sandbox::new();
    let prices = "use1-az1,m5a.large,spot,0.03\nuse1-az1,m6a.large,spot,0.04\n\
                  use1-az1,m7a.large,spot,0.05\n";
    sandbox
        .write(
            "spot.csv",
            format!("zone_id,instance_type,capacity_type,price\n{prices}"),
        )
        .run("import spot.csv")
        .ok();
    let with = |field: &str, percent: u32| {
        let mut requirements = two_by_eight();
        requirements[field] = json!(percent);
        let distribution = json!({"OnDemandPercentageAboveBaseCapacity": 0});
        let policy = json!({"InstancesDistribution": distribution,
            "Overrides": [{"InstanceRequirements": requirements}]});
        names(
            &sandbox
                .write("group.json", policy.to_string())
                .select("-f group.json --arch amd64"),
        )
        .join(" ")
    };
    assert_eq!(
        with("SpotMaxPricePercentageOverLowestPrice", 50),
        "m5a.large m6a.large"
    );
    // 40% of m5a.large's 0.086 is 0.0344.
    assert_eq!(
        with("MaxSpotPriceAsPercentageOfOptimalOnDemandPrice", 40),
        "m5a.large"
    );
}

#[test]
fn cloudformation_parameters_take_their_defaults_and_other_functions_are_reported() {
    let template = "
Parameters:
  Cpus: {Type: Number, Default: 4}
  Families: {Type: CommaDelimitedList, Default: 'm5a.*, c5a.*'}
Resources:
  Workers:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      AutoScalingGroupName: !Sub '${AWS::StackName}-workers'
      AvailabilityZones: !GetAZs ''
      MixedInstancesPolicy:
        LaunchTemplate:
          Overrides:
          - InstanceRequirements:
              VCpuCount: {Min: !Ref Cpus, Max: '4'}
              MemoryMiB: {Min: '8192', Max: !If [Big, 65536, 8192]}
              AllowedInstanceTypes: !Ref Families";
    let answer = answer(template, "");
    assert_eq!(
        (&answer["name"], names(&answer)),
        (&json!("Workers"), vec!["c5a.xlarge", "m5a.xlarge"])
    );
    assert_eq!(
        subjects(&answer, "parameter-defaults"),
        ["Cpus", "Families"].into()
    );
    assert_eq!(
        subjects(&answer, "requirement-not-applied"),
        ["MemoryMiB.Max"].into()
    );
}

#[test]
fn a_terraform_plan_is_read_once_and_its_zeros_are_unset() {
    let requirements = json!([{
        "vcpu_count": [{"min": 4, "max": 4}], "memory_mib": [{"min": 16384, "max": 0}],
            "accelerator_count": [{"min": 0, "max": 0}],
        "allowed_instance_types": ["m5a.*", "r5a.*", "g4dn.*"], "excluded_instance_types": [],
            "bare_metal": "",
        "network_bandwidth_gbps": [], "on_demand_max_price_percentage_over_lowest_price": 999,
            "local_storage": null,
        "spot_max_price_percentage_over_lowest_price": 0,
            "max_spot_price_as_percentage_of_optimal_on_demand_price": 0,
    }]);
    let values = json!({"mixed_instances_policy":
        [{"launch_template": [{"override": [{"instance_requirements": requirements}]}]}]});
    let shape = json!({"instance_requirements": [{"vcpu_count": [{}], "memory_mib": [{}]}]});
    let resources = json!([{"address": "aws_autoscaling_group.main", "name": "main",
        "values": values, "sensitive_values": shape}]);
    let plan = json!({"format_version": "1.2",
        "planned_values": {"root_module": {"child_modules": [{"resources": resources}]}},
                      "resource_changes": [{"change": {"after": values}}]});
    let answer = answer(plan, "");
    assert_eq!(
        (&answer["name"], names(&answer)),
        (
            &json!("aws_autoscaling_group.main"),
            vec!["m5a.xlarge", "r5a.xlarge"]
        )
    );
}
