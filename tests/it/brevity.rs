//! How much there is to read: the heading, the number of notes, `-q`, `-v` and `-h`.

use crate::support::{Output, Sandbox, codes, note, project, subjects};

const AGE: &str = "Prices over a year old; refresh with `ec2db update --region us-east-1`";

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["fleet.csv", "shop.yaml"] {
        let example = project(&format!("docs/examples/{name}"));
        sandbox.write(name, std::fs::read(example).unwrap());
    }
    sandbox
}

fn note_count(output: &Output) -> usize {
    output.stderr.matches("note: ").count()
}

#[test]
fn a_usual_answer_has_the_age_in_its_heading_and_at_most_two_notes() {
    let sandbox = with_examples();
    for line in [
        "select --cpu 2 --memory 4Gi",
        "select --cpu 4 --memory 16 --zones us-east-1a",
        "select --gpus 1",
        "select --replace c4.large",
        "select -f shop.yaml",
        "select -f shop.yaml --limit 2",
        "cost fleet.csv",
        "cost shop.yaml",
        "plan shop.yaml",
        "show m5.large -r us-east-1",
        "show m5.large m6i.large",
        "history m5.large",
    ] {
        let output = sandbox.run(line).ok();
        let (page, notes) = (&output.stdout, &output.stderr);
        assert!(page.lines().take(3).any(|it| it == AGE), "{line}\n{page}");
        assert_eq!(page.matches(AGE).count(), 1, "{line}\n{page}");
        assert!(!notes.contains("year old"), "{line}\n{notes}");
        assert!(note_count(&output) <= 2, "{line}\n{notes}");
    }
}

#[test]
fn fresh_prices_add_nothing_to_the_heading_and_a_format_without_one_keeps_the_note() {
    let sandbox = Sandbox::new();
    sandbox.run("select -o names").ok().says("over a year old");
    assert!(codes(&sandbox.select("")).contains(&"stale-prices"));
    let price = "region,instance_type,price\nus-east-1,m5.large,0.09\n";
    sandbox.pipe("import -", price).ok();
    let page = sandbox.run("select --include m5.large").ok().stdout;
    assert_eq!(page.lines().nth(1), Some(""), "{page}");
}

#[test]
fn tips_that_give_way_are_counted_and_v_prints_them() {
    let sandbox = with_examples();
    let usual = sandbox.run("select -f shop.yaml").ok();
    assert!(!usual.stderr.contains("lack of a price"));
    usual.says("(1 more note with -v)");
    let verbose = sandbox.run("select -f shop.yaml -v").ok();
    assert_eq!(note_count(&verbose.says("lack of a price")), 3);
}

#[test]
fn a_type_that_cpu_credits_push_down_is_named() {
    let sandbox = Sandbox::new();
    // 0.0336, and 0.04 for each of the 1.6 vCPUs above the baseline.
    let answer = sandbox.select("--cpu 2 --memory 4Gi --limit 3");
    assert_eq!(subjects(&answer, "cpu-credits"), ["t4g.medium"].into());
    let message = note(&answer, "cpu-credits")["message"].as_str().unwrap();
    assert!(message.contains("0.0336") && message.contains("0.0976"));
    for filters in [
        "--cpu 2 --memory 4Gi --credits ignore",
        "--cpu 2 --memory 4Gi --without burstable",
        "--cpu 2 --memory 4Gi --sort price",
        // It pays for credits, and still comes first.
        "--cpu 500m --include t4g.medium,c6g.large",
    ] {
        let answer = sandbox.select(filters);
        assert!(!codes(&answer).contains(&"cpu-credits"), "{filters}");
    }
}

#[test]
fn q_silences_every_command_but_not_its_errors() {
    let sandbox = with_examples();
    sandbox.write(
        "p.csv",
        "region,instance_type,price\nus-east-1,m5.large,1\n",
    );
    for line in [
        "select --cpu 2",
        "cost fleet.csv",
        "plan shop.yaml",
        "show m5.large",
        "history m5.large -o csv",
        "sql --run graviton-savings",
        "export kip -r us-east-1",
        "import p.csv",
    ] {
        assert_ne!(sandbox.run(line).ok().stderr, "", "{line}");
        assert_eq!(sandbox.run(&format!("{line} -q")).ok().stderr, "", "{line}");
        assert_eq!(sandbox.run(&format!("-q {line}")).ok().stderr, "", "{line}");
    }
    for line in ["info", "verify", "diff baked-in baked-in", "man"] {
        assert_eq!(sandbox.run(&format!("{line} -q")).ok().stderr, "", "{line}");
    }
    sandbox.run("show m5.lrage -q").exits(2).says("m5.large");
    let why = sandbox.run("select --cpu 4 --why m5.large -o names -q");
    why.ok().says("m5.large");
}

#[test]
fn h_is_brief_and_help_is_whole() {
    let sandbox = Sandbox::new();
    let brief = sandbox.run("--db baked-in cost -h").ok().stdout;
    assert!(brief.contains("--budget") && !brief.contains("--ebs-iops"));
    assert!(
        sandbox
            .run("cost --help")
            .ok()
            .stdout
            .contains("--ebs-iops")
    );
    let inner = sandbox.run("export sqlite -h").ok().stdout;
    assert!(inner.contains("--no-history"), "{inner}");
}

#[test]
fn markdown_carries_assumptions_and_shortfalls() {
    let sandbox = with_examples();
    let mistyped = "---\napiVersion: apps/v1\nkind: Deploymnt\nmetadata: {name: '<b>x'}\n";
    let shop = std::fs::read_to_string(sandbox.path("shop.yaml")).unwrap();
    sandbox.write("all.yaml", shop + mistyped);
    for command in ["plan", "cost", "select -f"] {
        let page = sandbox.run(&format!("{command} all.yaml -o md")).stdout;
        let (_, notes) = page.split_once("\n### Notes\n\n").expect(&page);
        assert!(notes.starts_with("- **Shortfall**: "), "{page}");
        assert!(notes.contains("Deploymnt"), "{page}");
        assert!(!notes.replace(r"\<", "").contains('<'), "{page}");
        assert!(!notes.contains("arm64"), "advice stays out: {page}");
    }
    let bill = sandbox.run("cost fleet.csv -o md").ok().stdout;
    assert!(bill.contains("- **Assumed**: ") && bill.contains("names no region"));
}
