//! Choosing by finer hardware, by cores and by a benchmark of one's own.

use serde_json::json;

use crate::select::message;
use crate::support::{Sandbox, names};

/// The figures are those of AWS's Instance Types Guide.
#[test]
fn hardware_filters_draw_the_line_where_aws_does() {
    let sandbox = Sandbox::new();
    for (among, filter, expected) in [
        ("m7g.large,m8g.large", "--processor GRAVITON4", "m8g.large"),
        ("m7g.large,m7a.large", "--processor 'grav*'", "m7g.large"),
        ("m6a.large,m7a.large", "--with avx512", "m7a.large"),
        ("m6i.2xlarge,m6i.4xlarge", "--ebs-iops 20000", "m6i.4xlarge"),
        ("m6i.2xlarge,m6i.4xlarge", "--ebs-iops ..19k", "m6i.2xlarge"),
        (
            "m6i.2xlarge,m6i.4xlarge",
            "--ebs-throughput 625",
            "m6i.4xlarge",
        ),
        (
            "g5.8xlarge,g5.12xlarge",
            "--gpu-memory-total 96",
            "g5.12xlarge",
        ),
        (
            "inf1.xlarge,inf1.6xlarge",
            "--accelerators 4",
            "inf1.6xlarge",
        ),
        ("inf1.xlarge,m5.large", "--accelerators 0", "m5.large"),
        ("m5.large,m5.xlarge", "--interfaces 4", "m5.xlarge"),
        ("m4.large,m5.large", "--hypervisor xen", "m4.large"),
        (
            "d3.xlarge,i3.xlarge,m5.large",
            "--disk-type hdd",
            "d3.xlarge",
        ),
    ] {
        let answer = sandbox.select(&format!("--include {among} {filter}"));
        assert_eq!(names(&answer), [expected], "{filter}");
    }
}

#[test]
fn a_core_is_not_a_vcpu() {
    // 0.096 for one core with two threads, and 0.11592 for two cores.
    let sorted =
        |key| Sandbox::new().select(&format!("--include m6i.large,m7a.large --sort {key}"));
    assert_eq!(names(&sorted("cost-per-vcpu")), ["m6i.large", "m7a.large"]);
    assert_eq!(names(&sorted("cost-per-core")), ["m7a.large", "m6i.large"]);
}

const SCORES: &str = "instance_type,score,score_per_vcpu\n\
                      m5.*,,10\n\
                      m5.xlarge,100.5,\n\
                      c5.large,5,\n\
                      c5.l*,20,\n";

const BY_SCORE: &str =
    "--include t3.large,c5.large,m5.large,m5.xlarge --scores s.csv --sort cost-per-score";

#[test]
fn the_last_matching_score_counts_however_the_file_was_saved() {
    let utf16 = format!("\u{feff}{SCORES}").replace('\n', "\r\n");
    let saved: [Vec<u8>; 4] = [
        SCORES.into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        SCORES.replace(',', ";").replace("0.5", "0,5").into(),
        format!("Our benchmark\n\n{}\n,,\n", SCORES.to_uppercase()).into(),
    ];
    for file in saved {
        let sandbox = Sandbox::new();
        let answer = sandbox.write("s.csv", file).select(BY_SCORE);
        // 0.192 / 100.5, 0.085 / 20 and 0.096 / 20.
        assert_eq!(
            names(&answer),
            ["m5.xlarge", "c5.large", "m5.large", "t3.large"]
        );
        let scores = [0, 1, 2, 3].map(|row| &answer["matches"][row]["score"]);
        assert_eq!(json!(scores), json!([100.5, 20.0, 20.0, null]));
        assert!(message(&answer, "unscored").contains("1 match "));
    }
}

#[test]
fn scores_that_cannot_rank_are_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .run("select --sort cost-per-score")
        .exits(2)
        .says("--scores");
    for (file, cause) in [
        ("instance_type,speed\nm5.large,1\n", "no header"),
        ("instance_type,score\n", "no scores"),
        ("instance_type,score\nm5.large,0\n", "above zero"),
        ("instance_type,score\nm5.large,fast\n", "'fast'"),
        ("instance_type,score\nm5.large,1,5\n", "decimal comma"),
    ] {
        sandbox.write("s.csv", file);
        sandbox
            .run("select --scores s.csv")
            .exits(2)
            .says("s.csv")
            .says(cause);
    }
}
