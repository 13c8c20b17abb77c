//! `--strict`, and the reason that each type named in full gets without it.

use serde_json::json;

use crate::select::message;
use crate::support::{Sandbox, codes, names};

const LISTING_POD: &str = "
kind: Pod
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - {key: node.kubernetes.io/instance-type, operator: In, values: [m5.large, m5.xlarge]}
  containers: [{name: app, resources: {limits: {cpu: 1}}}]
";

#[test]
fn a_named_type_gets_its_true_reason_and_fails_a_strict_check() {
    let sandbox = Sandbox::new();
    for (filters, reason) in [
        ("m4.large,m5.larg", "'m5.larg'; did you mean 'm5.large'"),
        ("m4.large,m5large", "'m5large'; did you mean 'm5.large'"),
        ("m4.large,a1.large", "no zone offers it"),
        (
            "m4.large,m7i.large -z use1-az3",
            "it is not offered in use1-az3",
        ),
        ("m4.large,c5.large --memory 8", "it fails --memory 8"),
        ("m4.large,m5.xlarge --max-price 0.1", "its cost of 0.192"),
        (
            "m4.large,x1e.xlarge --quota standard",
            "it fails --quota standard",
        ),
    ] {
        let lenient = sandbox.select(&format!("--include {filters}"));
        assert_eq!(names(&lenient), ["m4.large"]);
        let is_unknown = reason.contains("did you mean");
        let code = if is_unknown {
            "unknown-named-type"
        } else {
            "named-type-ruled-out"
        };
        assert!(message(&lenient, code).contains(reason), "{lenient}");
        assert_eq!(lenient["satisfied"], true);

        for flags in ["--strict", "--strict --quiet --limit 1"] {
            let line = format!("select -o json {flags} --include {filters}");
            let strict = sandbox.run(&line).exits(1).json();
            assert_eq!(strict["matches"], lenient["matches"], "{line}");
            assert_eq!(strict["satisfied"], false, "{line}");
        }
    }
}

#[test]
fn a_glob_a_limit_or_a_choice_of_zones_fails_no_strict_check() {
    let sandbox = Sandbox::new();
    for filters in [
        "--include 'm5.*' --cpu 4",
        "--include m5.large,M5.XLARGE --limit 1",
        // No group is asked for, so nothing has to boot one image.
        "--include m5.large,m6g.large",
        "--include m4.large,m7i.large -z use1-az1,use1-az3 --any-zone",
    ] {
        let answer = sandbox.select(&format!("--strict {filters}"));
        assert_eq!(answer["satisfied"], true, "{filters}");
    }
}

#[test]
fn a_listed_type_beyond_the_limit_is_not_ruled_out() {
    let sandbox = Sandbox::new();
    sandbox.write("pod.yaml", LISTING_POD);
    let answer = sandbox.select("-f pod.yaml --limit 1");
    assert_eq!(names(&answer), ["m5.large"]);
    assert!(
        !codes(&answer).contains(&"named-type-ruled-out"),
        "{answer}"
    );
    let checked = sandbox.select("-f pod.yaml --limit 1 --strict --why m5.xlarge");
    assert!(checked["why"].as_str().unwrap().contains("ranks 2 of 2"));
}

#[test]
fn each_batch_line_is_judged_by_itself() {
    let include = ["m5.large", "a1.large"];
    let lines = [
        json!({"include": include, "strict": true}),
        json!({"include": include}),
    ];
    let input = format!("{}\n{}\n", lines[0], lines[1]);
    let output = Sandbox::new().pipe("select --batch", input).exits(1);
    let answers = output.json_lines();
    assert_eq!(answers[0]["satisfied"], false);
    assert_eq!(answers[1]["satisfied"], true);
}
