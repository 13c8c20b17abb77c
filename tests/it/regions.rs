//! Regions by name and by pattern, in each command that takes one.

use ec2db::{Catalog, Requirements};
use serde_json::json;

use crate::support::Sandbox;

fn with_prices(rows: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("prices.csv", format!("region,instance_type,price\n{rows}"));
    sandbox.run("import --empty prices.csv").ok();
    sandbox
}

#[test]
fn a_name_is_taken_however_it_is_written() {
    let sandbox = Sandbox::new();
    for (name, code) in [
        ("ireland", "eu-west-1"),
        ("EU (Ireland)", "eu-west-1"),
        ("Frankfurt", "eu-central-1"),
        ("Zürich", "eu-central-2"),
        ("n. virginia", "us-east-1"),
        ("Northern Virginia", "us-east-1"),
        ("US East (N. Virginia)", "us-east-1"),
        ("ohio", "us-east-2"),
        ("São Paulo", "sa-east-1"),
        ("hongkong", "ap-east-1"),
        ("canada central", "ca-central-1"),
    ] {
        let answer = sandbox.select(&format!("-r '{name}'"));
        assert_eq!(answer["regions"], json!([code]), "{name}");
    }
    let asked = Requirements::new().region("oregon");
    let selection = Catalog::baked_in().unwrap().select(&asked).unwrap();
    assert_eq!(selection.regions, ["us-west-2"]);
}

#[test]
fn what_names_no_single_region_is_refused_with_the_candidates() {
    let sandbox = Sandbox::new();
    let refusal = |region: &str| sandbox.run(&format!("select -r '{region}'")).exits(2);
    refusal("canada").says("ca-central-1").says("ca-west-1");
    refusal("us-east").says("us-east-1").says("us-east-2");
    refusal("irland").says("did you mean 'ireland'");
    refusal("germany").says("unknown region");
    refusal("xx-*").says("matches no region");
    refusal("eu-[").says("not a pattern");
    refusal("cn-*").says("update --region cn-north-1");
}

#[test]
fn every_command_answers_as_it_does_for_the_codes() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("import -r ireland -", "instance_type,price\nm5.large,7\n")
        .ok();
    let query =
        "SELECT region FROM on_demand_prices WHERE price = 7 AND instance_type = 'm5.large'";
    assert_eq!(sandbox.sql(query), json!([["eu-west-1"]]));
    for command in [
        "select -o json",
        "show m5.large -o json",
        "history m5.large -o json",
        "info -o json",
        "diff baked-in .local/share/ec2db/catalog.sqlite -o json",
        "export kip",
    ] {
        let answer = |regions| sandbox.run(&format!("{command} -r {regions}")).ok().stdout;
        let expected = answer("eu-west-1,eu-west-2,eu-west-3,us-east-2");
        assert_eq!(answer("'EU-west-*',ohio"), expected, "{command}");
    }
    let bound = sandbox
        .run("sql 'SELECT :region AS r' -r tokyo -o csv")
        .ok();
    assert_eq!(bound.stdout, "r\nap-northeast-1\n");
    sandbox.run("export sqlite -r 'ca-*' --out ca.sqlite").ok();
    let kept = sandbox.select("--db ca.sqlite -r all");
    assert_eq!(kept["regions"], json!(["ca-central-1", "ca-west-1"]));
}

#[test]
fn a_pattern_is_refused_where_one_region_is_needed() {
    let sandbox = Sandbox::new();
    for command in ["import prices.csv", "sql 'SELECT :region'"] {
        let output = sandbox.run(&format!("{command} -r 'eu-*'"));
        output.exits(2).says("one region");
    }
}

#[test]
fn a_pattern_passes_over_another_currency_as_all_does() {
    let sandbox = with_prices("cn-north-1,m5.large,1\neu-north-1,m5.large,2\n");
    let answer = sandbox.select("-r '*-north-?'");
    assert_eq!(answer["matches"], sandbox.select("-r all")["matches"]);
    assert_eq!(answer["matches"].as_array().unwrap().len(), 1);
}

#[test]
fn a_document_must_give_the_code_that_its_tool_needs() {
    let pod = "{kind: Pod, spec: {containers: [{name: a}], \
               nodeSelector: {topology.kubernetes.io/region: ireland}}}";
    let output = Sandbox::new().pipe("select -f -", pod);
    output.exits(2).says("unknown region 'ireland'");
}
