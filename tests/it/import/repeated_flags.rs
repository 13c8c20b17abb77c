//! A flag that is given twice, on `import` and on every other command.

use crate::support::Sandbox;

#[test]
fn two_values_of_one_flag_are_an_error() {
    for (line, flag) in [
        ("import --date 2026-01-01 --date=2026-02-01 a.csv", "--date"),
        ("import -r us-east-1 --region eu-west-1 a.csv", "--region"),
        ("cost a.csv --budget 1 --budget 1000", "--budget"),
        (
            "cost a.csv --max-increase 1 --strict --strict --max-increase 9",
            "--max-increase",
        ),
        ("select -ojson -o csv", "--output"),
        ("show m5.large --os linux --os windows", "--os"),
        (
            "export configmap --namespace a --namespace b",
            "--namespace",
        ),
        ("export kip --out a --out b", "--out"),
        ("--db baked-in info --db other", "--db"),
        ("info --instance-data-path=baked-in --db other", "--db"),
    ] {
        let said = format!("{flag} takes one value");
        Sandbox::new().run(line).exits(2).says(&said);
    }
}

#[test]
fn the_same_value_twice_is_one_and_a_list_adds_up() {
    let sandbox = Sandbox::new();
    let file = "instance_type,os,price\nm5.large,windows,1\nm5.large,rhel,2\nm5.large,suse,3\n";
    let line = "import --empty --empty -r us-east-1 -r us-east-1 --os windows --os rhel -";
    sandbox
        .pipe(line, file)
        .ok()
        .says("on-demand-prices: 2 rows");
    sandbox
        .run("--db baked-in info --db=baked-in -o json -o json")
        .ok()
        .json();
}
