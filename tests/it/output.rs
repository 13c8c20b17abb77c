//! The output formats, what they do to hostile text, and the small commands.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Sandbox, names};

const POOL: &str = "\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: NAME}
spec: {template: {spec: {requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}]}}}
";

#[test]
fn a_table_shows_its_region_date_and_costs() {
    let output = Sandbox::new()
        .run("select --cpu 2 --include c6g.large,t4g.medium")
        .ok();
    let expected = "\
us-east-1, linux, on-demand, USD, prices of 2025-03-02
Prices over a year old; refresh with `ec2db update --region us-east-1`

TYPE        VCPUS  MEMORY  ARCH   GHZ  GBPS    LIST  HOURLY  MONTHLY
c6g.large       2   4 GiB  arm64  2.5  0.75  0.0680  0.0680    49.64
t4g.medium      2   4 GiB  arm64  2.5  0.26  0.0336  0.0976    71.25
";
    assert_eq!(output.stdout, expected);
}

#[test]
fn tables_fit_80_columns_and_keep_what_was_asked_about() {
    let sandbox = Sandbox::new();
    let prices = "region,instance_type,price,capacity_type,zone_id\nus-east-1,g4dn.12xlarge,1.25,spot,use1-az1\n";
    sandbox.pipe("import -", prices).ok();
    for (line, kept) in [
        ("select -r all --limit 0 --gpus 8", "MONTHLY"),
        ("select -r all --cpu 2 --memory 3000 --network 50", "GBPS"),
        ("select -r all --gpus 4 --clock 2", "GHZ"),
        ("select --gpus 4 --capacity any --why m5.large", "use1-az1"),
        ("select -r all --gpus 4 --capacity any", "x86_64"),
        ("info", "spot-prices"),
        ("sql --list", "stable-spot"),
        ("sql --schema", "karpenter_labels"),
        ("sql --schema karpenter_labels", "max_pods"),
    ] {
        let shown = sandbox.run(line).ok().stdout;
        assert!(
            shown.contains(kept) && shown.lines().all(|line| line.chars().count() <= 80),
            "{line}\n{shown}"
        );
    }
}

#[test]
fn borrowed_zone_names_mark_the_types_that_a_zone_lacks() {
    let shown = Sandbox::new()
        .run("select -z us-east-1a --include m5.xlarge,m4.xlarge")
        .ok()
        .says("differ by account")
        .stdout;
    assert!(
        shown.contains("m5.xlarge* ") && shown.contains("m4.xlarge "),
        "{shown}"
    );
}

#[test]
fn csv_has_one_header_and_a_row_for_each_match() {
    let documents = [POOL.replace("NAME", "a"), POOL.replace("NAME", "b")].join("---\n");
    let output = Sandbox::new().pipe("select -f - -o csv", documents).ok();
    let mut reader = csv::Reader::from_reader(output.stdout.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    let fields: Vec<_> = rows
        .iter()
        .map(|row| ["name", "instance_type", "price", "os"].map(|key| &row[key]))
        .collect();
    assert_eq!(
        fields,
        [
            ["a", "m5.large", "0.096", "linux"],
            ["b", "m5.large", "0.096", "linux"]
        ]
    );
    assert_eq!(output.stderr.matches("may be stale").count(), 1);
}

#[test]
fn one_request_without_a_match_exits_with_1_and_the_others_are_answered() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.yaml", POOL.replace("NAME", "a"))
        .write("b.yaml", POOL.replace("NAME", "b").replace("m5.", "m6g."));
    let answers = sandbox
        .run("select -f a.yaml -f b.yaml --arch arm64 -o json")
        .exits(1)
        .says("NodePool a: nothing fits")
        .json_lines();
    assert_eq!(
        answers.iter().map(names).collect::<Vec<_>>(),
        [vec![], vec!["m6g.large"]]
    );
}

#[test]
fn output_to_paste() {
    let sandbox = Sandbox::new();
    let two = |format: &str| {
        sandbox
            .run(&format!("select --include m5.large,m5a.large -o {format}"))
            .ok()
            .stdout
    };
    assert_eq!(two("names -r us-east-1,us-east-2"), "m5a.large\nm5.large\n");
    assert_eq!(
        two("eksctl"),
        "instanceTypes:\n  - m5a.large\n  - m5.large\n"
    );
    assert_eq!(
        two("asg"),
        "{\"Overrides\":[{\"InstanceType\":\"m5a.large\"},{\"InstanceType\":\"m5.large\"}]}\n"
    );
    assert_eq!(
        two("karpenter"),
        "- key: node.kubernetes.io/instance-type\n  operator: In\n  values:\n    - m5a.large\n    - m5.large\n"
    );
}

#[test]
fn a_group_takes_40_types_of_one_architecture_in_one_region() {
    let sandbox = Sandbox::new();
    for format in ["eksctl", "asg"] {
        let run = |filters: &str| {
            sandbox.run(&format!(
                "select --include '*.xlarge' -o {format} {filters}"
            ))
        };
        assert_eq!(
            run("--arch amd64")
                .ok()
                .says("at most 40 types")
                .stdout
                .matches(".xlarge")
                .count(),
            40
        );
        assert_eq!(run("").exits(2).says("give --arch").stdout, "");
        run("--arch amd64 -r all").exits(2).says("give --region");
        assert_eq!(run("--cpu 999").exits(1).stdout, "");
    }
    assert!(
        sandbox
            .run("select --include '*.xlarge' -o karpenter")
            .ok()
            .stdout
            .matches(".xlarge")
            .count()
            > 40
    );
}

#[test]
fn rows_in_each_format() {
    let shown = |format: &str, query: &str| {
        Sandbox::new()
            .pipe(&format!("sql -o {format} -"), query)
            .ok()
            .stdout
    };
    let query = r#"SELECT 'a|"b",c' AS text, -1.5 AS n UNION ALL SELECT NULL, 100"#;
    assert_eq!(
        shown("table", query),
        "text         n\na|\"b\",c   -1.5\n         100.0\n"
    );
    assert_eq!(
        shown("csv", query),
        "text,n\n\"a|\"\"b\"\",c\",-1.5\n,100\n"
    );
    assert_eq!(
        shown("json", query),
        "[\n{\"text\":\"a|\\\"b\\\",c\",\"n\":-1.5},\n{\"text\":null,\"n\":100}\n]\n"
    );
    assert_eq!(
        shown("markdown", query),
        "| text     |     n |\n| -------- | ----: |\n| a\\|\"b\",c |  -1.5 |\n|          | 100.0 |\n"
    );
    assert_eq!(
        ["table", "csv", "json"].map(|format| shown(format, "SELECT 1 AS n WHERE 0")),
        ["n\n", "n\n", "[]\n"]
    );
    assert_eq!(
        shown("json", "SELECT 1 AS n, 2 AS n"),
        "[\n{\"n\":1,\"n:1\":2}\n]\n"
    );
}

#[test]
fn a_table_too_large_to_hold_still_has_every_row() {
    let query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2000)
                 SELECT i, iif(i < 1999, '', 'end') AS mark, NULL AS nothing_, printf('%.9000c', 'x') AS text FROM n";
    let shown = Sandbox::new().pipe("sql -", query).ok().stdout;
    assert_eq!(shown.lines().count(), 2001);
    assert!(shown.lines().last().unwrap().starts_with("2000  end   "));
}

#[test]
fn no_csv_cell_is_a_formula() {
    let query = r#"SELECT '=1+1' AS "@a", '+1' AS b, '-x' AS c, char(9) || '=1' AS d, 'x;=1' AS e, -1 AS f"#;
    let shown = Sandbox::new().pipe("sql -o csv -", query).ok().stdout;
    assert_eq!(shown, "'@a,b,c,d,e,f\n'=1+1,'+1,'-x,'\\t=1,\"x;=1\",-1\n");
}

#[test]
fn no_control_character_reaches_the_output() {
    const HOSTILE: &str = "x\u{1b}[2J\u{7}\r\u{7f}\u{9b}\u{202e}\u{2066}y";
    let sandbox = Sandbox::new();
    let assert_inert = |line: &str, input: &str| {
        let output = sandbox.pipe(line, input);
        let text = format!("{}{}", output.stdout, output.stderr);
        assert!(text.contains("[2"), "{line} does not show the text: {text}");
        assert!(
            text.chars().all(|c| matches!(c, ' '..='~' | '\n')),
            "{line}: {text:?}"
        );
        output
    };
    let pool = POOL.replace("NAME", r#""x\e[2J\a\r\x7f\x9b\u202e\u2066y""#);
    let query = format!("SELECT '{HOSTILE}' AS \"{HOSTILE}\"");
    for format in ["table", "csv", "markdown", "json"] {
        assert_inert(&format!("sql - -o {format}"), &query).ok();
        assert_inert(&format!("select -f - -o {format}"), &pool).ok();
    }
    assert_inert("select -f - -o eksctl", &pool).ok();
    assert_inert(
        "select --batch",
        &json!({"name": HOSTILE, "arch": HOSTILE}).to_string(),
    )
    .exits(2);
    assert_inert(&format!("select --arch '{HOSTILE}'"), "").exits(2);
    assert_eq!(sandbox.sql(&query), json!([[HOSTILE]]));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let endless =
        "'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n'";
    let sandbox = Sandbox::new();
    for line in [
        "select",
        "select -o json --limit 0",
        &format!("sql -o csv {endless}"),
        "info",
        "man",
        "completions bash",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox
            .command(line)
            .stdin(Stdio::null())
            .stdout(writer)
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success() && stderr.lines().all(|line| line.starts_with("note: ")),
            "{line}: {stderr}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::new();
    for line in ["select", "sql 'SELECT 1'", "info", "verify", "man"] {
        let full = std::fs::File::options()
            .write(true)
            .open("/dev/full")
            .unwrap();
        assert_eq!(
            sandbox
                .command(line)
                .stdout(full)
                .output()
                .unwrap()
                .status
                .code(),
            Some(2),
            "{line}"
        );
    }
}

#[test]
fn info_and_verify_describe_the_baked_in_catalog() {
    let sandbox = Sandbox::new();
    let info = sandbox.run("info -o json -r eu-west-1").ok().json();
    assert_eq!(
        [&info["catalog"], &info["schema_version"]],
        [&json!("baked-in"), &json!(3)]
    );
    let counts = ["instance_types", "zones", "offerings", "on_demand_prices"]
        .map(|key| &info["counts"][key]);
    assert_eq!(counts, [1434, 95, 66068, 14877]);
    let sources = info["sources"].as_array().unwrap();
    let prices: Vec<_> = sources
        .iter()
        .filter(|source| source["kind"] == "on-demand-prices")
        .collect();
    assert_eq!(
        prices
            .iter()
            .map(|source| [&source["region"], &source["as_of"]])
            .collect::<Vec<_>>(),
        [["eu-west-1", "2025-03-02"]]
    );
    let summary = sandbox.run("info").ok().stdout;
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        summary
            .lines()
            .map(words)
            .any(|line| line == "on-demand-prices 34 14909 2025-03-02 to 2 sources")
    );
    assert_eq!(sandbox.run("verify").ok().stdout, "baked-in: ok\n");
}

#[test]
fn verify_fails_on_an_altered_catalog() {
    let sandbox = Sandbox::new();
    sandbox.run("export sqlite --out copy.sqlite").ok();
    let connection = rusqlite::Connection::open(sandbox.path("copy.sqlite")).unwrap();
    connection.execute("DELETE FROM price_ranking", []).unwrap();
    assert_eq!(
        sandbox
            .run("verify --db copy.sqlite -o json")
            .exits(2)
            .says("damaged")
            .json()["ok"],
        false
    );
}

#[test]
fn completions_and_the_man_page_know_the_flags_of_every_command() {
    for line in [
        "completions bash",
        "completions zsh",
        "completions fish",
        "man",
    ] {
        let text = Sandbox::new().run(line).ok().stdout.replace('\\', "");
        assert!(
            ["gpu-memory", "timeout", "price-list-url", "namespace"]
                .iter()
                .all(|flag| text.contains(flag)),
            "{line}"
        );
    }
}

#[test]
fn a_template_node_counts_one_in_the_singular() {
    let sandbox = Sandbox::new();
    for (name, expected) in [
        ("m6g.medium", "1 vCPU, 4096 MiB, 0 GPUs"),
        ("g5.xlarge", "4 vCPUs, 16384 MiB, 1 GPU\n"),
    ] {
        let config = format!(
            "kind: ClusterConfig\napiVersion: eksctl.io/v1alpha5\n\
             nodeGroups: [{{name: a, instanceType: {name}}}]"
        );
        let table = sandbox.pipe("select -f -", config).ok().stdout;
        assert!(table.contains(expected), "{table}");
    }
}
