//! Devices, the scheduler's rules, and what `--strict` makes of a pod.

use serde_json::json;

use super::{answer, pod, run};
use crate::support::{Sandbox, names, notes};

const SCHEDULED: &str = "--rules kubernetes";

fn with_limits(limits: &str, more: &str) -> String {
    format!("kind: Pod\nspec: {{containers: [{{resources: {{limits: {{{limits}}}}}}}], {more}}}")
}

/// What the pod needs of CPU, as an explanation names it.
fn assert_scheduled_cpu(manifest: &str, cores: &str) {
    let flags = format!("{SCHEDULED} --why m1.small");
    let why = answer(manifest, &flags)["why"].to_string();
    assert!(why.contains(&format!("cpu {cores} (")), "{manifest}\n{why}");
}

#[test]
fn a_device_is_counted_in_any_spelling() {
    for quantity in [
        "4", "'4'", "4000m", "4.0", "'4e0'", "'+4'", "'0.004k'", "'0.4E1'",
    ] {
        let manifest = with_limits(&format!("aws.amazon.com/neuron: {quantity}"), "");
        assert_eq!(
            names(&answer(manifest, ""))[0],
            "inf1.6xlarge",
            "{quantity}"
        );
    }
    run(with_limits("amd.com/gpu: 500m", ""), "")
        .exits(2)
        .says("not a whole number");
    run(with_limits("aws.amazon.com/nueron: 1", ""), "")
        .exits(2)
        .says("did you mean");
}

#[test]
fn each_device_chooses_its_hardware_under_both_rules() {
    let cases = [
        ("aws.amazon.com/neuroncore: 5", "inf1.6xlarge"),
        ("aws.amazon.com/neurondevice: 1", "inf1.xlarge"),
        (
            "vpc.amazonaws.com/efa: 4, nvidia.com/gpu: 8",
            "p4d.24xlarge",
        ),
    ];
    for (limits, best) in cases {
        for flags in ["", SCHEDULED] {
            assert_eq!(
                names(&answer(with_limits(limits, ""), flags))[0],
                best,
                "{limits}"
            );
        }
    }
    let requested = pod(json!({"nvidia.com/gpu": 1}), json!({}));
    assert_eq!(names(&answer(&requested, SCHEDULED))[0], "g4dn.xlarge");
    run(&requested, "--strict").exits(1);
}

#[test]
fn an_amd_pod_gets_amd_cards_or_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("pod.yaml", with_limits("amd.com/gpu: 2", ""));
    // No type with such cards is offered in the baked-in data.
    sandbox.run("select -f pod.yaml").exits(1);
    let described = |name: &str, cards: u32| {
        let gpu = json!({"Name": "Radeon Pro V520", "Manufacturer": "AMD", "Count": cards});
        json!({"InstanceType": name, "GpuInfo": {"Gpus": [gpu]},
               "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]},
               "VCpuInfo": {"DefaultVCpus": 16 * cards}, "MemoryInfo": {"SizeInMiB": 65536}})
    };
    let types = [described("g4ad.4xlarge", 1), described("g4ad.8xlarge", 2)];
    let reply = json!({"InstanceTypes": types});
    sandbox.pipe("import -", reply.to_string()).ok();
    let answer = sandbox.select("-f pod.yaml --include-unconfirmed");
    assert_eq!(names(&answer), ["g4ad.8xlarge"]);
}

#[test]
fn a_gpu_selectors_value_names_the_model() {
    for selector in [
        "cloud.google.com/gke-accelerator: nvidia-tesla-a10g",
        "node.elotl.co/gpu-any: a10g",
    ] {
        let manifest = with_limits(
            "nvidia.com/gpu: 1",
            &format!("nodeSelector: {{{selector}}}"),
        );
        assert_eq!(names(&answer(manifest, ""))[0], "g5.xlarge");
    }
}

#[test]
fn the_scheduler_takes_the_peak_of_starting_and_running() {
    let cpu = |cores: u32| format!("resources: {{requests: {{cpu: {cores}}}}}");
    let sidecar = |cores| format!("{{restartPolicy: Always, {}}}", cpu(cores));
    let init = |cores| format!("{{{}}}", cpu(cores));
    let cases = [
        (
            format!("initContainers: [{}, {}]", sidecar(2), init(7)),
            "9",
        ),
        (
            format!("initContainers: [{}, {}]", init(7), sidecar(2)),
            "7",
        ),
        (
            format!("initContainers: [{}, {}]", init(4), sidecar(2)),
            "5",
        ),
        (format!("{}, overhead: {{cpu: 250m}}", cpu(6)), "6.25"),
        ("resources: {limits: {cpu: 8}}".into(), "3"),
    ];
    for (more, cores) in cases {
        assert_scheduled_cpu(&with_limits("cpu: 3", &more), cores);
    }
    assert_scheduled_cpu(&with_limits("", "resources: {limits: {cpu: 8}}"), "8");
    let both = with_limits("cpu: 9}, requests: {cpu: 1001m", "");
    assert_scheduled_cpu(&both, "1.001");
}

#[test]
fn a_limit_range_fills_the_gaps_of_its_own_namespace() {
    let manifest = |metadata: &str, defaults: &str| {
        format!(
            "kind: Pod\nmetadata: {{{metadata}}}\n\
             spec: {{containers: [{{}}, {{resources: {{limits: {{cpu: 2}}}}}}]}}\n---\n\
             kind: LimitRange\nmetadata: {{namespace: shop}}\n\
             spec: {{limits: [{{type: Pod, max: {{cpu: 50}}}}, {{type: Container, {defaults}}}]}}"
        )
    };
    let cases = [
        (
            "namespace: shop",
            "default: {cpu: 4}, defaultRequest: {cpu: 3}",
            "5",
        ),
        ("namespace: shop", "max: {cpu: 5}, default: {cpu: 4}", "6"),
        ("namespace: shop", "min: {cpu: 1}, max: {cpu: 5}", "7"),
        ("namespace: other", "default: {cpu: 4}", "2"),
        ("namespace: shop, uid: running", "default: {cpu: 4}", "2"),
    ];
    for (metadata, defaults, cores) in cases {
        assert_scheduled_cpu(&manifest(metadata, defaults), cores);
    }
}

#[test]
fn strict_fails_only_what_the_machine_may_lack() {
    let ordinary = with_limits(
        "cpu: 1, ephemeral-storage: 1Gi, example.com/none: 0",
        "nodeSelector: {team: a, karpenter.example.com/capacity-type: x}, nodeName: n, \
         tolerations: [{key: a}], affinity: {podAntiAffinity: {\
 preferredDuringSchedulingIgnoredDuringExecution: [{}]}}",
    );
    run(ordinary, "--strict").ok();
    for (limits, more) in [
        ("example.com/fpga: 1", ""),
        ("nvidia.com/mig-1g.5gb: 1", ""),
        ("hugepages-1Gi: 64Gi", ""),
        ("cpu: 1", "resourceClaims: [{name: gpu}]"),
        ("cpu: 1", "nodeSelector: {nvidia.com/gpu.product: A100}"),
        (
            "cpu: 1",
            "initContainers: [{resources: {limits: {amd.com/gpu: 1}}}]",
        ),
    ] {
        run(with_limits(limits, more), "").ok();
        run(with_limits(limits, more), "--strict").exits(1);
    }
}

#[test]
fn dropping_the_gpu_limit_drops_its_model_too() {
    let selector = "nodeSelector: {node.elotl.co/gpu-t4: ''}";
    let impossible = run(with_limits("cpu: 8, nvidia.com/gpu: 99", selector), "");
    let relaxed = answer(with_limits("cpu: 8", selector), "");
    let promise = format!("(the pod's total), {} at", names(&relaxed)[0]);
    assert!(notes(&impossible.exits(1).json()).contains(&promise));
}
