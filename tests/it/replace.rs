//! A replacement is safe, or says what it gives up.

use serde_json::{Value, json};

use crate::select::unmet;
use crate::support::{Sandbox, codes, names, note};

/// The first match's name, cost and losses.
fn best(filters: &str) -> Value {
    let answer = Sandbox::new().select(filters);
    let found = &answer["matches"][0];
    json!([found["instance_type"], found["cost"], found["loses"]])
}

/// What a workload cannot run without, as SQL on the running type `old` and another, `new`.
const KEEPS_ESSENTIALS: &str = "
    new.vcpus >= old.vcpus AND new.memory_mib >= old.memory_mib AND new.arch = old.arch
    AND new.gpus >= old.gpus AND new.accelerators >= old.accelerators AND new.efa >= old.efa
    AND (old.gpus = 0 OR new.gpu_memory_mib >= old.gpu_memory_mib)
    AND (old.accelerators = 0 OR new.accelerator = old.accelerator)
    AND new.local_storage_gb >= old.local_storage_gb
    AND (old.local_storage_type IS NOT 'ssd' OR new.local_storage_type = 'ssd')";

const FIGURES: &str = "cores clock_mhz generation avx2 avx512 amx sve sve2 network_gbps \
    network_max_gbps ebs_baseline_mbps ebs_max_mbps ebs_baseline_iops ebs_max_iops max_pods metal";

/// SQL for those of [`FIGURES`] in which `new` falls short of `old`, each followed by a space.
fn lost_figures() -> String {
    let loss = |column| format!("iif(new.{column} >= old.{column}, '', '{column} ')");
    Vec::from_iter(FIGURES.split(' ').map(loss)).join(" || ")
}

/// Each cheaper type that keeps the essentials, with its price and losses, from the views alone.
fn cheaper_by_sql(sandbox: &Sandbox, model: &str) -> Vec<(String, f64, String)> {
    let losses = lost_figures();
    let rows = sandbox.sql(&format!(
        "WITH priced AS (
           SELECT * FROM instance_types JOIN on_demand_prices USING (instance_type)
           WHERE region = 'us-east-1' AND os = 'linux')
         SELECT new.instance_type, new.price,
                trim(iif(old.gpus > 0 AND new.gpu_model IS NOT old.gpu_model, 'gpu_model ', '')
                  || iif(new.flex > old.flex, 'flex ', '') || {losses})
         FROM priced new, priced old
         WHERE old.instance_type = '{model}' AND new.price < old.price AND NOT new.burstable
           AND {KEEPS_ESSENTIALS} ORDER BY 1"
    ));
    serde_json::from_value(rows).unwrap()
}

/// The rows of a list as [`cheaper_by_sql`] has them.
fn rows(list: &Value) -> Vec<(String, f64, String)> {
    let row = |found: &Value| {
        let fields = json!([found["instance_type"], found["price"], found["loses"]]);
        let (name, price, loses): (_, _, Vec<String>) = serde_json::from_value(fields).unwrap();
        (name, price, loses.join(" "))
    };
    let mut rows = Vec::from_iter(list.as_array().into_iter().flatten().map(row));
    rows.sort_by(|one: &(String, _, _), other| one.0.cmp(&other.0));
    rows
}

#[test]
fn replace_alone_matches_what_loses_nothing_and_lists_cheaper_trade_offs_apart() {
    let sandbox = Sandbox::new();
    let models = "m5.2xlarge m5d.large m7g.large i3en.xlarge d3.xlarge g5.xlarge g5.12xlarge \
                  g6e.xlarge m6i.4xlarge r6id.large inf2.xlarge inf1.6xlarge c5n.9xlarge \
                  r5dn.24xlarge x1e.xlarge m4.xlarge c4.2xlarge r4.large m5.metal r5b.4xlarge";
    let (mut matches, mut trade_offs) = (0, 0);
    for model in models.split_whitespace() {
        let flags = "-q -o json --limit 0 --include-unconfirmed --without burstable";
        let output = sandbox.run(&format!("select {flags} --replace {model}"));
        let (lossless, mut lossy): (Vec<_>, Vec<_>) = cheaper_by_sql(&sandbox, model)
            .into_iter()
            .partition(|(.., losses)| losses.is_empty());
        lossy.retain(|(_, price, _)| lossless.iter().all(|best| *price < best.1));
        let answer = output.exits(i32::from(lossless.is_empty())).json();
        assert_eq!(rows(&answer["matches"]), lossless, "{model}");
        assert_eq!(rows(&answer["trade_offs"]), lossy, "{model}");
        matches += lossless.len();
        trade_offs += lossy.len();
    }
    assert!(matches > 5 && trade_offs > 5, "{matches}, {trade_offs}");
}

#[test]
fn the_cheapest_type_of_the_same_size_is_a_trade_off_if_it_is_slower() {
    let sandbox = Sandbox::new();
    for (model, lost) in [
        ("r5b.4xlarge", "ebs_baseline_mbps"),
        ("c7a.4xlarge", "cores"),
        ("m7i.2xlarge", "avx512"),
        ("c6in.8xlarge", "network_gbps"),
    ] {
        let answer = unmet(&sandbox, &format!("--replace {model}"));
        let cheapest = &answer["trade_offs"][0];
        assert!(
            cheapest["loses"].as_array().unwrap().contains(&json!(lost)),
            "{cheapest}"
        );
        assert_eq!(
            note(&answer, "trade-offs")["subjects"][0],
            cheapest["instance_type"]
        );
        // A list of names has no room to say what is lost.
        let listed = sandbox.run(&format!("select --replace {model} -o names"));
        assert_eq!(listed.exits(1).stdout, "");
    }
    let table = sandbox.run("select --replace r5b.4xlarge").exits(1).stdout;
    assert!(
        table.contains("Trade-offs") && table.contains("EBS"),
        "{table}"
    );
    let asked = unmet(&sandbox, "--replace c7a.4xlarge --why c6a.4xlarge");
    assert!(asked["why"].as_str().unwrap().contains("loses cores"));
}

#[test]
fn a_filter_lets_go_of_what_it_speaks_of_and_no_more() {
    let sandbox = Sandbox::new();
    let only_c6i = "--replace c7i.large --include c6i.large";
    unmet(&sandbox, &format!("{only_c6i} --generation 6"));
    let lenient = format!("{only_c6i} --generation 6 --without amx");
    assert_eq!(
        best(&lenient),
        json!(["c6i.large", 0.085, ["generation", "amx"]])
    );
    // The architecture that the node has already lets go of no instruction set.
    unmet(
        &sandbox,
        "--replace m5.2xlarge --arch amd64 --include m6a.2xlarge",
    );
}

#[test]
fn a_burstable_type_keeps_the_steady_cpu_only_at_its_full_load() {
    let sandbox = Sandbox::new();
    let loses_steady_cpu = |flags: &str| {
        let model = "--like m4.2xlarge --replace m4.2xlarge --discount 't3a.*=60' --include t3a.*";
        let answer = sandbox.select(&format!("{model} {flags}"));
        answer["matches"][0]["loses"]
            .as_array()
            .unwrap()
            .contains(&json!("baseline_vcpus"))
    };
    assert!(!loses_steady_cpu("") && loses_steady_cpu("--credits ignore"));
}

#[test]
fn an_unknown_figure_counts_as_lost() {
    let sandbox = Sandbox::new();
    let answer = |filters: &str| {
        let line = format!("select -o json --include-unconfirmed {filters}");
        sandbox.run(&line).json()
    };
    // The catalog does not know the clock of m1.
    let from_unknown = answer("--replace m1.xlarge --local-storage 0 --include m5.xlarge");
    let to_unknown = answer("--replace m5.large --cpu 1 --include m1.small");
    for found in [&from_unknown["trade_offs"][0], &to_unknown["matches"][0]] {
        assert!(
            found["loses"]
                .as_array()
                .unwrap()
                .contains(&json!("clock_mhz")),
            "{found}"
        );
    }
}

#[test]
fn a_looser_request_names_what_each_match_gives_up() {
    let sandbox = Sandbox::new();
    #[rustfmt::skip]
    let cases = [
        ("i3en.xlarge", "--like i3en.xlarge", "r5a.xlarge", 0.226, "local_storage_gb"),
        ("g5.xlarge", "--like g5.xlarge", "g4dn.xlarge", 0.526,
            "gpu_model gpu_memory_mib local_storage_gb"),
        ("m5.2xlarge", "--like m5.2xlarge --arch arm64", "m6g.2xlarge", 0.308, "arch"),
        ("c5n.9xlarge", "--cpu 36 --include c5.9xlarge", "c5.9xlarge", 1.53, "memory_mib efa"),
        ("inf2.xlarge", "--like inf2.xlarge --accelerator inferentia --memory 16",
            "inf1.2xlarge", 0.362, "accelerator"),
    ];
    for (old, filters, new, cost, essentials) in cases {
        let figures = sandbox.sql(&format!(
            "SELECT {} FROM instance_types old, instance_types new
             WHERE old.instance_type = '{old}' AND new.instance_type = '{new}'",
            lost_figures()
        ));
        let figures = figures[0][0].as_str().unwrap().split_whitespace();
        let loses = Vec::from_iter(essentials.split(' ').chain(figures));
        let found = best(&format!("--replace {old} {filters}"));
        assert_eq!(found, json!([new, cost, loses]), "{old}");
    }
}

#[test]
fn the_table_and_csv_show_the_losses() {
    let sandbox = Sandbox::new();
    let select = "select --like g5.xlarge --replace g5.xlarge --limit 1";
    let table = sandbox.run(select).ok().stdout;
    assert!(table.contains("GPU model, GPU memory,"), "{table}");
    let csv = sandbox.run(&format!("{select} -o csv")).ok().stdout;
    assert!(
        csv.contains(",gpu_model gpu_memory_mib local_storage_gb clock_mhz "),
        "{csv}"
    );
}

#[test]
fn a_burstable_models_load_is_its_baseline_unless_cpu_says_otherwise() {
    let sandbox = Sandbox::new();
    let alike = sandbox.select("--like t3.large --replace t3.large");
    assert_eq!(names(&alike), ["t3a.large"]);
    // Its slower clock makes it a trade-off where all that t3.large has is asked for.
    let whole = unmet(&sandbox, "--replace t3.large");
    for found in [&alike["matches"][0], &whole["trade_offs"][0]] {
        // 0.0832 less 0.0752.
        assert_eq!(found["saving"], 0.008);
    }
    // 0.0832, and 0.05 for each of the 1.4 vCPUs above its baseline, less m5a.large's 0.086.
    let busy = sandbox.select("--like t3.large --replace t3.large --cpu 2");
    assert_eq!(names(&busy)[0], "m5a.large");
    assert_eq!(busy["matches"][0]["saving"], 0.0672);
}

#[test]
fn another_gpu_model_is_a_loss_unless_a_filter_asks_for_it() {
    let answer = unmet(&Sandbox::new(), "--replace g5.xlarge");
    assert_eq!(answer["trade_offs"][0]["instance_type"], "g6.xlarge");
    assert_eq!(answer["trade_offs"][0]["loses"], json!(["gpu_model"]));
    let asked = best("--replace g5.xlarge --gpu-model l4");
    assert_eq!(asked, json!(["g6.xlarge", 0.8048, ["gpu_model"]]));
}

#[test]
fn a_cards_maker_and_its_memory_are_overridden_apart() {
    let sandbox = Sandbox::new();
    // No cheaper card than the L40S has its 48 GB.
    let same_maker = unmet(&sandbox, "--replace g6e.xlarge --gpu-maker nvidia");
    assert!(codes(&same_maker).contains(&"no-cheaper-type"));

    let card = json!({"Name": "Radeon Pro V520", "Manufacturer": "AMD", "Count": 1,
        "MemoryInfo": {"SizeInMiB": 8192}});
    let types = json!({"InstanceTypes": [{"InstanceType": "g4ad.xlarge",
        "VCpuInfo": {"DefaultVCpus": 4}, "MemoryInfo": {"SizeInMiB": 16384},
        "InstanceStorageInfo": {"TotalSizeInGB": 150, "Disks": [{"Type": "ssd"}]},
        "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]}, "GpuInfo": {"Gpus": [card]}}]});
    sandbox.pipe("import -", types.to_string()).ok();
    let smaller = "--replace g4dn.xlarge --gpu-memory 8 --include-unconfirmed";
    assert_eq!(unmet(&sandbox, smaller)["trade_offs"], Value::Null);
    let on_amd = unmet(&sandbox, &format!("{smaller} --gpu-maker amd"));
    let loses = on_amd["trade_offs"][0]["loses"].as_array().unwrap();
    assert_eq!(loses[..3], ["gpu_maker", "gpu_model", "gpu_memory_mib"]);
}

#[test]
fn what_a_type_of_unknown_hardware_loses_is_unknown() {
    // The catalog has the price of this retired GPU type, and its family's instruction sets.
    let sandbox = Sandbox::new();
    for (arch, loses) in [("amd64", Value::Null), ("arm64", json!(["avx2"]))] {
        let answer = sandbox.select(&format!("--replace p3.2xlarge -c 8 -m 61 --arch {arch}"));
        assert_eq!(answer["matches"][0]["loses"], loses);
        assert!(codes(&answer).contains(&"unknown-losses"));
    }
}
