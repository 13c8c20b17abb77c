//! Many requests in one table, and their notes.

use insta::assert_snapshot;

use crate::support::{Sandbox, codes};

fn pod(name: &str, cpu: &str) -> String {
    format!(
        "---\nkind: Pod\nmetadata: {{name: {name}, namespace: shop}}\n\
         spec: {{containers: [{{resources: {{limits: {{cpu: {cpu}, memory: 4Gi}}}}}}]}}\n"
    )
}

#[test]
fn each_request_has_a_row_and_a_limit_brings_back_the_lists() {
    let pods = [pod("web", "2"), pod("db", "4"), pod("huge", "9999")].concat();
    let sandbox = Sandbox::new();
    let output = sandbox.pipe("select -f -", &pods).exits(1);
    assert_snapshot!(output.stdout, @r"
    us-east-1, linux, on-demand, USD, prices of 2025-03-02, per pod by KIP's rules
    Prices over a year old; refresh with `ec2db update --region us-east-1`

    KIND  NAME       ASKS           TYPE          VCPUS  MEMORY  HOURLY  MONTHLY
    Pod   shop/web   2 CPU, 4Gi     c6a.large         2   4 GiB  0.0765    55.85
    Pod   shop/db    4 CPU, 4Gi     c6a.xlarge        4   8 GiB  0.1530   111.69
    Pod   shop/huge  9999 CPU, 4Gi  nothing fits      -       -       -        -

    The best match of each; --limit N lists more, and --limit 0 all.
    ");
    output.says("Pod shop/huge: nothing fits: ");
    let lists = sandbox.pipe("select -f - --limit 2", &pods).exits(1).stdout;
    assert_eq!(lists.matches("\nTYPE ").count(), 2, "{lists}");
    assert!(lists.contains("c5a.large"), "{lists}");
}

#[test]
fn a_note_is_said_once_with_a_count_in_every_format_and_json_keeps_them_all() {
    let sizes = (1..=40).map(|cpu| pod(&format!("p{cpu}"), &format!("{cpu}00m")));
    let pods: String = sizes.chain([pod("a", "9999"), pod("b", "9999")]).collect();
    let sandbox = Sandbox::new();
    for format in ["table", "markdown", "csv", "names", "karpenter", "json"] {
        let output = sandbox.pipe(&format!("select -f - -o {format}"), &pods);
        let said = &output.stderr;
        let both = [said.as_str(), &output.stdout].concat();
        if format != "json" {
            assert_eq!(both.matches("over a year old").count(), 1, "{both}");
        }
        for note in ["arm64 would be", "lack of a price"] {
            assert_eq!(said.matches(note).count(), 1, "{said}");
        }
        assert!(said.lines().count() < 10, "{said}");
        let output = output
            .exits(1)
            .says("40 requests, such as Pod shop/p1: arm64");
        let output = output.says("2 requests (Pod shop/a, Pod shop/b): nothing fits");
        if format == "json" {
            let has_it = |answer: &&_| codes(answer).contains(&"cheaper-on-arm");
            assert_eq!(output.json_lines().iter().filter(has_it).count(), 40);
        }
    }
}

#[test]
fn requests_that_fail_differently_each_keep_their_reason() {
    let pods = ["7001", "7002", "7003"].map(|cpu| pod(&format!("p{cpu}"), cpu));
    let output = Sandbox::new().pipe("select -f -", pods.concat()).exits(1);
    for cpu in ["7001", "7002", "7003"] {
        let own = format!("note: Pod shop/p{cpu}: nothing fits: ");
        let reason = output.stderr.lines().find(|line| line.starts_with(&own));
        assert!(
            reason.unwrap().contains(&format!("cpu {cpu}")),
            "{output:?}"
        );
    }
    assert_eq!(output.stderr.matches("relax one condition").count(), 1);
}

#[test]
fn the_kinds_that_files_pass_over_take_one_line() {
    let object = |kind: &str| format!("---\n{{kind: {kind}, metadata: {{name: x}}}}\n");
    let sandbox = Sandbox::new();
    let others = ["Service", "Secret", "Deploymnet"].map(object).concat();
    sandbox.write("a.yaml", pod("a", "1") + &others);
    sandbox.write("b.yaml", pod("b", "1") + &object("Service"));
    let output = sandbox.run("select -f a.yaml -f b.yaml").ok();
    output
        .says("note: 2 files: passed over Secret x, Service (2)\n")
        .says("a.yaml: passed over Deploymnet x; did you mean 'Deployment'?");
}

#[test]
fn a_set_is_counted_and_one_that_fails_a_check_is_marked() {
    let config = "kind: ClusterConfig
apiVersion: eksctl.io/v1alpha5
managedNodeGroups:
  - {name: web, instanceTypes: [m5.large, m5a.large]}
  - {name: mixed, instanceTypes: [m5.large, m6g.large]}";
    let output = Sandbox::new().pipe("select -f - --strict", config).exits(1);
    let words = Vec::from_iter(output.stdout.split_whitespace()).join(" ");
    assert!(
        words.contains("web m5.large/m5a.large 2 m5a.large "),
        "{words}"
    );
    assert!(words.contains(" 2 m6g.large (fails) "), "{words}");
    output.says("mixed: the listed types mix architectures");
}

#[test]
fn a_very_long_name_wraps_only_its_own_row() {
    let pods = [pod(&"long-name".repeat(12), "2"), pod("web", "2")].concat();
    let table = Sandbox::new().pipe("select -f -", pods).ok().stdout;
    assert!(table.lines().all(|line| line.len() <= 80), "{table}");
    let row = table.lines().find(|line| line.starts_with("shop/web"));
    assert!(row.unwrap().contains("2 CPU, 4Gi  c6a.large"), "{table}");
}

#[test]
fn long_names_give_way_to_what_was_sorted_on() {
    let pods = [pod(&"web-".repeat(12), "2"), pod("db", "4")].concat();
    let table = Sandbox::new()
        .pipe("select -f - --sort ebs-iops", pods)
        .ok();
    assert!(table.stdout.contains("EBS-IOPS"), "{}", table.stdout);
    assert!(table.stdout.lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn flexible_sets_share_the_table_and_are_counted() {
    let pods = [pod("web", "2"), pod("api", "2")].concat();
    let line = "select -f - --flexible --include c5.large,c6a.large,m5.large,r5.large";
    let table = Sandbox::new().pipe(line, pods).ok().stdout;
    let rows = table.lines().filter(|row| row.contains(" 3  c6a.large"));
    assert_eq!(rows.count(), 2, "{table}");
}
