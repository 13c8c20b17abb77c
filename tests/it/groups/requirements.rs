//! The fields of `InstanceRequirements`.

use serde_json::json;

use super::{answer, open, priced, run, two_by_eight};
use crate::support::{codes, names, note, subjects};

#[test]
fn two_vcpus_and_eight_gib_are_38_types_without_price_protection() {
    let answer = answer(open(two_by_eight()), "");
    assert_eq!(names(&answer).len(), 38);
    assert_eq!(
        answer["template_node"],
        json!({"vcpus": 2, "memory_mib": 8192, "gpus": 0})
    );
    note(&answer, "several-architectures");
}

#[test]
fn price_protection_is_20_percent_and_keeps_unpriced_types() {
    // 0.077 x 1.2 = 0.0924, which m6gd.large at 0.0904 passes
    // and m7i-flex.large at 0.09576 does not.
    let all = answer(two_by_eight(), "");
    assert_eq!(
        priced(&all),
        [
            "m6g.large",
            "m7g.large",
            "m5a.large",
            "m6a.large",
            "m8g.large",
            "m6gd.large"
        ]
    );
    note(&all, "price-protection");
    // 0.086 x 1.2 = 0.1032.
    let x86 = answer(two_by_eight(), "--arch amd64");
    assert_eq!(priced(&x86).last(), Some(&"m5ad.large"));
    assert!(!codes(&x86).contains(&"several-architectures"));
}

#[test]
fn each_field_keeps_one_type_and_drops_another() {
    let cases = [
        (json!({}), "m5.large", "t3.large"),
        (json!({}), "t1.micro", "t2.micro"),
        (json!({}), "g4dn.xlarge", "m5.metal"),
        (
            json!({"BurstablePerformance": "required"}),
            "t3.large",
            "m5.large",
        ),
        (json!({"BareMetal": "included"}), "m5.metal", "t3.large"),
        (
            json!({"MemoryGiBPerVCpu": {"Max": 2.5}}),
            "c5.large",
            "c5n.large",
        ),
        (
            json!({"CpuManufacturers": ["amazon-web-services", "amd"]}),
            "m6g.large",
            "m5.large",
        ),
        (
            json!({"InstanceGenerations": ["previous"]}),
            "m4.large",
            "m7i.large",
        ),
        (
            json!({"InstanceGenerations": ["current", "previous"]}),
            "m4.large",
            "t3.large",
        ),
        (
            json!({"AllowedInstanceTypes": ["m5a.*"]}),
            "m5a.large",
            "m5ad.large",
        ),
        (
            json!({"ExcludedInstanceTypes": ["c5*"]}),
            "m5.large",
            "c5n.large",
        ),
        (json!({"LocalStorage": "excluded"}), "m5.large", "m5d.large"),
        (
            json!({"LocalStorageTypes": ["hdd"]}),
            "m5.large",
            "m5d.large",
        ),
        (
            json!({"LocalStorage": "required", "LocalStorageTypes": ["hdd"]}),
            "d3.xlarge",
            "m5.large",
        ),
        (
            json!({"TotalLocalStorageGB": {"Max": 75}}),
            "m5d.large",
            "m5d.xlarge",
        ),
        (
            json!({"RequireHibernateSupport": true}),
            "m5.large",
            "m5.24xlarge",
        ),
        (
            json!({"RequireEncryptionInTransit": true}),
            "m5n.large",
            "m5.large",
        ),
        (
            json!({"NetworkInterfaceCount": {"Min": 4}}),
            "m5.xlarge",
            "m5.large",
        ),
        (
            json!({"NetworkBandwidthGbps": {"Min": 1}}),
            "m5.xlarge",
            "m5.large",
        ),
        (
            json!({"BaselineEbsBandwidthMbps": {"Min": 1000}}),
            "m5.xlarge",
            "m5.large",
        ),
        (
            json!({"AcceleratorCount": {"Max": 0}}),
            "m5.large",
            "g6f.large",
        ),
        (
            json!({"AcceleratorCount": {"Min": 1, "Max": 1}}),
            "inf2.xlarge",
            "g4dn.12xlarge",
        ),
        (
            json!({"AcceleratorTotalMemoryMiB": {"Min": 65536}}),
            "g4dn.12xlarge",
            "g4dn.16xlarge",
        ),
        (
            json!({"AcceleratorTypes": ["inference"]}),
            "inf1.xlarge",
            "g4dn.xlarge",
        ),
        (
            json!({"AcceleratorManufacturers": ["amazon-web-services"]}),
            "trn1.2xlarge",
            "g4dn.xlarge",
        ),
        (
            json!({"AcceleratorNames": ["t4"]}),
            "g4dn.xlarge",
            "g5g.xlarge",
        ),
    ];
    for (fields, kept, dropped) in cases {
        assert_eq!(
            names(&answer(
                open(fields.clone()),
                &format!("--include {kept},{dropped}")
            )),
            [kept],
            "{fields}"
        );
    }
}

#[test]
fn what_aws_rejects_is_an_error_and_what_it_alone_knows_is_a_note() {
    let cases = [
        (json!({"VCpuCount": {"Min": 2}}), "requires MemoryMiB"),
        (
            open(json!({"BareMetl": "included"})),
            "did you mean 'BareMetal'",
        ),
        (
            open(json!({"BareMetal": "include"})),
            "did you mean 'included'",
        ),
        (
            open(json!({"VCpuCount": {"Min": 4, "Max": 2}})),
            "VCpuCount: Min 4 is above Max 2",
        ),
        (
            open(json!({"VCpuCount": {"Min": 4, "Mx": 8}})),
            "did you mean 'Max'",
        ),
        (open(json!({"VCpuCount": 4})), "expected a mapping"),
        (
            open(json!({"AllowedInstanceTypes": ["m?.large"]})),
            "not a pattern",
        ),
        (
            open(json!({"AllowedInstanceTypes": ["m*"], "ExcludedInstanceTypes": ["c*"]})),
            "not both",
        ),
        (
            json!({"InstanceRequirments": two_by_eight()}),
            "did you mean 'InstanceRequirements'",
        ),
    ];
    for (document, message) in cases {
        run(document, "").exits(2).says(message);
    }
    let factors =
        json!({"BaselinePerformanceFactors": {"Cpu": {"References": [{"InstanceFamily": "c6i"}]}}});
    assert!(
        subjects(&answer(open(factors), ""), "requirement-not-applied")
            .contains("BaselinePerformanceFactors")
    );
}
