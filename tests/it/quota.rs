//! vCPU quota classes, and the filters of the KIP exports.

use ec2db::{Catalog, KipFormat, Requirements};
use serde_json::{Value, json};

use crate::select::message;
use crate::support::{Output, Sandbox, codes, names, note, subjects};

fn export(sandbox: &Sandbox, flags: &str) -> Output {
    sandbox
        .run(&format!("export kip -r us-east-1 {flags}"))
        .ok()
}

/// The notes of an export, which the command prints without their codes.
fn export_notes(catalog: &Catalog, filters: &[(&str, &str)]) -> Value {
    let mut wanted = Requirements::new().region("us-east-1");
    for (name, value) in filters {
        wanted = wanted.filter(name, value);
    }
    let export = catalog.export_kip(&wanted, &KipFormat::Json).unwrap();
    json!({"note_details": export.note_details})
}

/// One key of each exported row.
fn values(output: &Output, key: &str) -> Value {
    let file = output.json();
    let rows = file["us-east-1"].as_array().unwrap();
    rows.iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_longest_prefix_of_the_family_decides_the_class() {
    let sandbox = Sandbox::new();
    for (name, class) in [
        ("i3.large", json!("standard")),
        ("inf1.xlarge", json!("inf")),
        ("t3.large", json!("standard")),
        ("trn1.2xlarge", json!("trn")),
        ("h1.2xlarge", json!("standard")),
        ("hpc7g.4xlarge", json!("hpc")),
        ("d3.xlarge", json!("standard")),
        ("dl2q.24xlarge", json!("dl")),
        ("vt1.3xlarge", json!("g")),
        ("gr6.4xlarge", json!("g")),
        ("p5.48xlarge", json!("p")),
        ("f2.12xlarge", json!("f")),
        ("x8g.large", json!("x")),
        ("u-6tb1.56xlarge", json!("high-memory")),
        ("mac1.metal", Value::Null),
    ] {
        let query = format!("SELECT quota FROM instance_types WHERE instance_type = '{name}'");
        assert_eq!(sandbox.sql(&query), json!([[class]]), "{name}");
    }
}

#[test]
fn a_first_match_of_another_class_comes_with_the_best_standard_type() {
    let sandbox = Sandbox::new();
    for (filters, first, class, standard) in [
        (
            "--cpu 24 --arch amd64",
            "inf1.6xlarge",
            "inf",
            "c6a.8xlarge",
        ),
        ("--cpu 1 --memory 30", "x8g.large", "x", "r6g.xlarge"),
        ("--memory 1000", "x2gd.16xlarge", "x", "r6a.32xlarge"),
    ] {
        let answer = sandbox.select(&format!("{filters} --limit 1"));
        assert_eq!(names(&answer), [first]);
        assert_eq!(answer["matches"][0]["quota"], class);
        let advice = format!(" {standard} ");
        assert!(
            message(&answer, "other-quota").contains(&advice),
            "{answer}"
        );

        let narrowed = sandbox.select(&format!("{filters} --quota standard"));
        assert_eq!(names(&narrowed)[0], standard);
        assert!(!codes(&narrowed).contains(&"other-quota"));
    }
}

#[test]
fn a_class_that_the_request_calls_for_gets_no_note() {
    let sandbox = Sandbox::new();
    for filters in [
        "--gpus 1",
        "--accelerator inferentia",
        "--include 'x8g.*'",
        "--like x8g.large",
        "--cpu 24 --arch amd64 --quota Standard,INF",
    ] {
        let answer = sandbox.select(filters);
        assert_ne!(answer["matches"][0]["quota"], "standard", "{filters}");
        assert!(!codes(&answer).contains(&"other-quota"), "{filters}");
    }
    sandbox
        .run("select --quota gpu")
        .exits(2)
        .says("unknown quota class 'gpu'");
}

#[test]
fn every_kip_export_takes_the_filters() {
    let sandbox = Sandbox::new();
    let filters = "--include m4.large,m5.large,r5.large,t3.large,x1e.xlarge --exclude 'r*' \
                   --without burstable --quota standard --discount 'm5.*=25'";
    let output = export(&sandbox, filters);
    assert_eq!(
        values(&output, "instanceType"),
        json!(["m4.large", "m5.large"])
    );
    assert_eq!(values(&output, "price"), json!([0.1, 0.072]));
    assert_eq!(values(&output, "spotPrice"), json!([0.1, 0.072]));
    for form in ["configmap", "go"] {
        let line = format!("export {form} -r us-east-1 {filters}");
        let text = sandbox.run(&line).ok().stdout;
        assert_eq!(text.matches("instanceType").count(), 2, "{text}");
        assert!(text.contains("0.072"), "{text}");
    }
}

#[test]
fn an_export_warns_of_a_type_that_beats_the_standard_ones() {
    let catalog = Catalog::baked_in().unwrap();
    // 122 GiB cost 0.834 as x1e.xlarge, and 1.008 as r5.4xlarge.
    let notes = export_notes(&catalog, &[("include", "r5.*,x1e.*")]);
    assert_eq!(subjects(&notes, "kip-other-quota"), ["x1e.xlarge"].into());
    let said = note(&notes, "kip-other-quota")["message"].to_string();
    assert!(
        said.contains("r5.4xlarge") && said.contains("1.008"),
        "{said}"
    );
    for filter in [("quota", "standard"), ("include", "m5.*")] {
        assert!(!codes(&export_notes(&catalog, &[filter])).contains(&"kip-other-quota"));
    }
}

#[test]
fn an_amd_card_is_never_exported_as_a_gpu() {
    let sandbox = Sandbox::new();
    let card = json!({"Name": "Radeon Pro V520", "Manufacturer": "AMD", "Count": 1,
        "MemoryInfo": {"SizeInMiB": 8192}});
    let types = json!({"InstanceTypes": [{"InstanceType": "g4ad.xlarge",
        "VCpuInfo": {"DefaultVCpus": 4}, "MemoryInfo": {"SizeInMiB": 16384},
        "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]}, "GpuInfo": {"Gpus": [card]}}]});
    sandbox.pipe("import -", types.to_string()).ok();
    let filters = "--include g4ad.xlarge,g4dn.xlarge --include-unconfirmed";
    let output = export(&sandbox, filters);
    let catalog = Catalog::open(sandbox.catalog_path()).unwrap();
    let notes = export_notes(&catalog, &[("include-unconfirmed", "true")]);
    assert!(subjects(&notes, "kip-amd-card").contains("g4ad.xlarge"));
    assert_eq!(values(&output, "gpu"), json!([0, 1]));
    assert_eq!(values(&output, "supportedGPUTypes"), json!([{}, {"t4": 1}]));
    // It is still a GPU to whoever asks the catalog.
    let answer = sandbox.select(&format!("--gpus 1 {filters}"));
    assert_eq!(names(&answer), ["g4ad.xlarge", "g4dn.xlarge"]);
}

#[test]
fn an_amd_card_from_a_kip_file_is_no_gpu_either() {
    let row = json!({"instanceType": "g4ad.xlarge", "price": 0.379, "memory": 16, "cpu": 4,
        "gpu": 1, "burstable": false, "baseline": 4, "generation": "current"});
    let sandbox = Sandbox::new();
    sandbox.write("kip.json", json!({"us-east-1": [row]}).to_string());
    let output = export(&sandbox, "--db kip.json");
    let catalog = Catalog::open(sandbox.path("kip.json")).unwrap();
    note(&export_notes(&catalog, &[]), "kip-amd-card");
    assert_eq!(values(&output, "gpu"), json!([0]));
}

#[test]
fn an_export_says_why_a_named_type_has_no_row() {
    let sandbox = Sandbox::new();
    for (name, flags, reason) in [
        ("m8i.large", "", "it has no Linux on-demand price"),
        ("m6g.large", "", "its architecture is not in --arch"),
        ("a1.large", "--arch amd64,arm64", "it is not known to be"),
        ("m5.large", "-z use1-az3", "one of --zones lacks it"),
        ("t3.large", "--without burstable", "another filter"),
    ] {
        let output = export(&sandbox, &format!("--include m4.large,{name} {flags}")).says(
            &format!("{name} is listed but left out of us-east-1: {reason}"),
        );
        assert_eq!(values(&output, "instanceType"), json!(["m4.large"]));
    }
    let globbed = export(&sandbox, "--include 'm*.large'");
    assert!(!globbed.stderr.contains("is listed"), "{}", globbed.stderr);
}
