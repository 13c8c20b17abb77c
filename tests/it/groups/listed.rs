//! Groups, fleets and templates that list their types.

use serde_json::{Value, json};

use super::{answer, run};
use crate::support::{Sandbox, names, notes, subjects};

/// Under the baked-in names, us-east-1e offers m4.large and not m5.large.
const ZONES: [&str; 2] = ["us-east-1a", "us-east-1e"];

fn summaries(document: impl ToString) -> Value {
    let answers = run(document, "").ok().json_lines();
    let summary = |answer: &Value| json!([answer["kind"], answer["name"], names(answer)]);
    answers.iter().map(summary).collect()
}

#[test]
fn each_of_the_clis_shapes_is_read() {
    let typed = json!({"InstanceType": "c5.large"});
    let cases = [
        (
            json!({"LaunchTemplateVersions": [{"LaunchTemplateName": "x",
                "LaunchTemplateData": typed}]}),
            "LaunchTemplate",
        ),
        (
            json!({"LaunchConfigurations": [{"LaunchConfigurationName": "x",
                "InstanceType": "c5.large"}]}),
            "LaunchConfiguration",
        ),
        (
            json!({"Fleets": [{"FleetId": "x",
                "LaunchTemplateConfigs": [{"Overrides": [typed]}]}]}),
            "Fleet",
        ),
        (
            json!({"SpotFleetRequestConfigs": [{"SpotFleetRequestId": "x",
                   "SpotFleetRequestConfig": {"LaunchSpecifications": [typed]}}]}),
            "SpotFleet",
        ),
        (
            json!({"nodegroup": {"nodegroupName": "x", "instanceTypes": ["c5.large"],
                   "capacityType": "ON_DEMAND", "scalingConfig": {"minSize": 1, "maxSize": 2}}}),
            "NodeGroup",
        ),
    ];
    for (document, kind) in cases {
        assert_eq!(summaries(&document), json!([[kind, "x", ["c5.large"]]]));
        assert_eq!(
            answer(document, "--strict")["template_node"]["memory_mib"],
            4096
        );
    }
}

#[test]
fn a_group_takes_its_type_from_the_right_version_of_its_template() {
    let version = |number: u32, name: &str| {
        json!({"LaunchTemplateId": "lt-1", "LaunchTemplateName": "base", "VersionNumber": number,
               "DefaultVersion": number == 1, "LaunchTemplateData": {"InstanceType": name}})
    };
    let versions = [version(1, "m4.large"), version(2, "m5.large")];
    let templates = json!({"LaunchTemplateVersions": versions});
    for (wanted, name, code) in [("$Default", "m4.large", 0), ("$Latest", "m5.large", 1)] {
        let groups = json!({"AutoScalingGroups": [{
            "AutoScalingGroupName": "web", "AvailabilityZones": ZONES,
            "LaunchTemplate": {"LaunchTemplateId": "lt-1", "Version": wanted},
            "Instances": [{"InstanceId": "i-1", "InstanceType": "t2.micro"}]}]});
        let answers = run(format!("{groups}\n{templates}"), "--strict")
            .exits(code)
            .json_lines();
        assert_eq!(
            (&answers[0]["name"], names(&answers[0])),
            (&json!("web"), vec![name])
        );
    }
}

#[test]
fn cloudformation_resources_find_each_other() {
    let template = "
Parameters: {Size: {Type: String, Default: c5.xlarge}}
Resources:
  Web:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties: {LaunchTemplate: {LaunchTemplateId: !Ref Base, Version: !GetAtt Base.Latest}}
  Old:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties: {LaunchConfigurationName: !Ref Config}
  Base:
    Type: AWS::EC2::LaunchTemplate
    Properties: {LaunchTemplateData: {InstanceType: !Ref Size}}
  Config: {Type: 'AWS::AutoScaling::LaunchConfiguration', Properties: {InstanceType: m4.large}}
  Nodes: {Type: 'AWS::EKS::Nodegroup', Properties: {ClusterName: c}}
  Night: {Type: 'AWS::AutoScaling::ScheduledAction', Properties: {MinSize: 0, MaxSize: 0}}
  Bastion: {Type: 'AWS::EC2::Instance', Properties: {InstanceType: t2.micro}}";
    let expected = json!([
        ["AutoScalingGroup", "Web", ["c5.xlarge"]],
        ["AutoScalingGroup", "Old", ["m4.large"]],
        ["NodeGroup", "Nodes", ["t3.medium"]],
    ]);
    assert_eq!(summaries(template), expected);
}

#[test]
fn a_terraform_plan_links_by_its_configuration() {
    let resource = |kind: &str, values| {
        json!({"address": format!("module.app[0].{kind}.main"),
        "type": kind, "values": values})
    };
    let link = json!([{"version": "$Latest"}]);
    let resources = [
        resource(
            "aws_autoscaling_group",
            json!({"name": "web", "launch_template": link}),
        ),
        resource("aws_launch_template", json!({"instance_type": "c5.large"})),
    ];
    let reference =
        json!({"references": ["aws_launch_template.main.id", "aws_launch_template.main"]});
    let block = json!({"address": "aws_autoscaling_group.main",
                       "expressions": {"launch_template": [{"id": reference}]}});
    let provider = json!({"expressions": {"region": {"constant_value": "eu-west-1"}}});
    let plan = json!({
        "planned_values": {"root_module": {"child_modules": [{"resources": resources}]}},
        "configuration": {"provider_config": {"aws": provider},
            "root_module": {"module_calls": {"app": {"module": {"resources": [block]}}}}},
    });
    assert_eq!(
        summaries(&plan),
        json!([["AutoScalingGroup", "web", ["c5.large"]]])
    );
    assert_eq!(answer(plan, "")["regions"], json!(["eu-west-1"]));
}

#[test]
fn a_fleets_override_is_checked_against_its_own_zone() {
    let fleet = |second: &str| {
        let overrides = json!([
            {"InstanceType": "m5.large", "AvailabilityZone": ZONES[0]},
            {"InstanceType": second, "AvailabilityZone": ZONES[1]},
        ]);
        json!({"LaunchTemplateConfigs": [{"Overrides": overrides}]})
    };
    run(fleet("m4.large"), "--strict").ok();
    let answer = run(fleet("m5.large"), "--strict").exits(1).json();
    assert!(subjects(&answer, "named-type-lacks-zones").contains("m5.large"));
}

#[test]
fn architectures_may_differ_only_with_their_images() {
    let group = |second: Value| json!({"Overrides": [{"InstanceType": "m5.large"}, second]});
    run(group(json!({"InstanceType": "m6g.large"})), "--strict").exits(1);
    let own = json!({"LaunchTemplateName": "arm"});
    let with_image = json!({"InstanceType": "m6g.large", "LaunchTemplateSpecification": own});
    run(group(with_image), "--strict").ok();
    run(group(json!({"InstanceType": "m5large"})), "--strict").exits(1);
    run(group(json!({"InstanceTpye": "c5.large"})), "").exits(2);
    let nodes = json!({"nodegroupName": "x", "amiType": "AL2023_ARM_64_STANDARD",
                       "instanceTypes": ["m5.large", "m6g.large"]});
    assert_eq!(names(&answer(nodes, "")), ["m6g.large"]);
}

#[test]
fn a_fleet_shows_each_capacity_type_that_it_launches() {
    let sandbox = Sandbox::new();
    let prices = "region,instance_type,capacity_type,price\nus-east-1,m5.large,spot,0.03\n";
    sandbox.pipe("import -", prices).ok();
    let cases = [
        ("spot", 0, 0, json!(["spot"])),
        ("spot", 1, 0, json!(["spot", "on-demand"])),
        ("on-demand", 0, 1, json!(["spot", "on-demand"])),
        ("spot", 4, 0, json!(["on-demand"])),
    ];
    for (default, on_demand, spot, expected) in cases {
        let target = json!({"TotalTargetCapacity": 4, "DefaultTargetCapacityType": default,
                            "OnDemandTargetCapacity": on_demand, "SpotTargetCapacity": spot});
        let configs = json!([{"Overrides": [{"InstanceType": "m5.large"}]}]);
        let fleet =
            json!({"LaunchTemplateConfigs": configs, "TargetCapacitySpecification": target});
        let answer = sandbox
            .write("fleet.json", fleet.to_string())
            .select("-f fleet.json");
        let matches = answer["matches"].as_array().unwrap().iter();
        let capacities: Value = matches
            .map(|found| found["capacity_type"].clone())
            .collect();
        assert_eq!(capacities, expected, "{target}");
    }
}

#[test]
fn efa_is_needed_of_every_type() {
    let group = "- {name: g, efaEnabled: true, instanceTypes: [c5n.9xlarge, c5n.large]}";
    assert_eq!(names(&answer(group, "")), ["c5n.9xlarge"]);
    run(group, "--strict").exits(1);
}

#[test]
fn a_relaxation_gives_what_dropping_the_field_gives() {
    let sizes = "VCpuCount: {Min: 2, Max: 2}, MemoryMiB: {Min: 0}";
    let cases = [
        ("- instanceSelector: {FIELD}".to_string(), "vCPUs: 999"),
        (
            "- instanceSelector: {memory: 4, FIELD}".into(),
            "vCPUs: 999",
        ),
        (
            "- instanceSelector: {allow: c5, FIELD}".into(),
            "cpuArchitecture: arm64",
        ),
        (format!("{{{sizes}, FIELD}}"), "BareMetal: required"),
    ];
    for (document, field) in cases {
        let said = notes(&run(document.replace("FIELD", field), "").exits(1).json());
        let relaxed = answer(document.replace("FIELD", ""), "");
        let promise = format!("{}, {} at", field.replace(':', ""), names(&relaxed)[0]);
        assert!(said.contains(&promise), "{promise}\n{said}");
    }
}
