//! A CSV of types and counts.

use super::{assert_hourly, bill, lines, run};
use crate::support::{Output, Sandbox, project};

#[test]
fn a_table_as_people_save_it_gives_the_same_total() {
    for table in [
        "instance_type,count\nm5.large,1200\nc5.large,10\n",
        "\u{feff}Fleet plan\r\n\r\nQty;Instance Type\r\n1.200;M5.large\r\n;\r\n10,0;c5.large\r\n",
        "Type,# of instances\nm5.large,\"1,200\"\nc5.large,10\nTotal,\"1,210\"\n",
        "name\ttype\tcount\nweb\tm5.large\t1200\nTotal\tc5.large\t10\nGrand total\t\t1210\n",
        "instance_type,count\nm5.large,1200\nc5.large,10\n,1210\nExported from the wiki\n",
        "instance_type,count\nm5.large,1200\n# r5.large,5\ninstance_type,count\nc5.large,10\n",
        "| Instance type | Count |\n|---|---|\n| m5.large | 1200 |\n| c5.large | 10 |\n",
    ] {
        assert_hourly(&run(&[&table]).ok().json()["total"], 115.2 + 0.85);
    }
}

#[test]
fn a_heading_that_starts_with_tag_gives_the_key_after_it() {
    let table = "instance_type,count,Tag: team\nm5.large,2,shop\n";
    let bill = Sandbox::new().pipe("cost - --group-by tag:team -o json", table);
    assert_eq!(bill.ok().json()["lines"][0]["group"], "shop");
}

#[test]
fn the_other_columns_say_where_and_how_a_row_runs() {
    let table = "\
Name,Instance Type,Count,Region,Availability Zone,Purchase Option,Operating System
a,m5.large,1,Europe (Ireland),,On Demand,Amazon Linux 2023
b,m5.large,2,,us-west-2b,Spot,Linux/UNIX
c,m5.large,3,us-east-1,use1-az1,,Windows Server 2022
";
    let expected = [
        "a eu-west-1 on-demand linux 1",
        "b us-west-2 spot linux 2",
        "c us-east-1 on-demand windows 3",
    ];
    assert_eq!(
        lines(&bill(table), "name region capacity_type os count"),
        expected
    );
}

#[test]
fn a_list_of_instances_needs_no_count() {
    let table = "Instance ID,Instance state,Instance type\n\
                 i-1,Running,m5.large\ni-2,Stopped,m5.large\ni-3,Running,m5.large\n";
    assert_hourly(&run(&[&table]).ok().json()["total"], 0.192);
}

#[test]
fn an_empty_count_is_neither_zero_nor_one() {
    let bill = run(&[&"instance_type,count\nm5.large,\nc5.large,1\n"])
        .exits(1)
        .json();
    assert_eq!(
        lines(&bill, "instance_type hourly"),
        ["c5.large 0.085", "m5.large null"]
    );
}

#[test]
fn what_could_be_misread_is_an_error() {
    for (table, message) in [
        (
            "instance_type,count\nm5.large,1,200\n",
            "line 2: it has more fields",
        ),
        ("instance_type,count,name\nm5.large,1,200,\n", "more fields"),
        (
            "instance_type,count\n\n\nm5.large,2.000\n",
            "line 4: the count '2.000' is ambiguous",
        ),
        ("instance_type,count\nm5.large,2.5\n", "not a whole number"),
        ("instance_type,count\nm5.large,2\n,7\n", "no instance type"),
        ("instance_type,count\nm5 large,2\n", "not an instance type"),
        ("instance_type,anzahl\nm5.large,2\n", "no count column"),
        ("instance_type,count,Count\nm5.large,2,3\n", "two columns"),
        (
            "instance_type,count,regoin\nm5.large,2,x\n",
            "did you mean 'region'",
        ),
        (
            "instance_type,count,lifecycle\nm5.large,2,sopt\n",
            "did you mean 'spot'",
        ),
        (
            "instance_type,count,region,zone\nm5.large,2,eu-west-1,us-east-1a\n",
            "is not in",
        ),
    ] {
        run(&[&table]).exits(2).says(message);
    }
}

#[test]
fn a_remark_with_the_word_total_does_not_hide_its_row() {
    for row in ["db,r5 4xlarge,30,30 in total", "ml,,4,sum of both teams"] {
        let table = format!("name,instance_type,count,remark\nweb,m5.large,2,\n{row}\n");
        run(&[&table]).exits(2).says("line 3");
    }
}

fn cost_of_case(name: &str, flags: &str) -> Output {
    let path = project("tests/fixtures/cases").join(name);
    Sandbox::new().run(&format!("cost -o json '{}' {flags}", path.display()))
}

#[test]
fn a_serial_column_is_no_count() {
    let bill = cost_of_case("table-serial-column.csv", "--strict")
        .ok()
        .json();
    assert_eq!(lines(&bill, "name count"), ["a 1", "b 1", "c 1"]);
    for (table, message) in [
        ("No.,Instance type\n1,m5.large\n", "no count column"),
        ("Number,Instance type\n1,m5.large\n", "no count column"),
        (
            "Instances,Instance ID,Type\n1,i-1,m5.large\n2,i-2,m5.large\n",
            "line 3: i-2 is one machine",
        ),
    ] {
        run(&[&table]).exits(2).says(message);
    }
}

#[test]
fn a_location_is_a_region() {
    let bill = cost_of_case("table-location.csv", "--strict").ok().json();
    assert_eq!(lines(&bill, "region"), ["sa-east-1"]);
    assert_eq!(bill["total"]["monthly"], 446.76);
}

#[test]
fn a_row_pays_for_its_hours() {
    let bill = cost_of_case("table-hours.csv", "--strict").ok().json();
    assert_eq!(bill["total"]["monthly"], 4154.88);
    let table = "type;qty;\"Hours\n/ month\"\nm5.large;2;182,5\nm5.large;1;\nm5.large;9;0\n";
    assert_eq!(run(&[&table]).ok().json()["total"]["monthly"], 105.12);
    for hours in ["1460", "\"1,460\"", "-1", "half", "NaN"] {
        let table = format!("type,count,monthly hours\nm5.large,2,{hours}\n");
        run(&[&table]).exits(2).says("line 2").says("from 0 to 744");
    }
}

#[test]
fn a_row_that_is_not_split_as_the_header_is_names_its_line() {
    cost_of_case("table-odd-row.csv", "")
        .exits(2)
        .says("line 3");
    for rows in [
        "db\tr5.4xlarge\t10",
        "db|r5.4xlarge|10,,",
        "db r5.4xlarge 10",
        "the db r5 4xlarge 10",
        "db;;10",
        "db,r5",
        "db,,,big",
        "\"db,r5.4xlarge,10\"",
        "\"db,r5.4xlarge,10\nml\",c5.large,1",
        "db,r5.4xlarge,10,\"big\nml,c5.large,1,small\"",
        "\"db,r5.4xlarge,10\nml,c5.large,1",
    ] {
        let table = format!("name,instance_type,count,remark\r\n\r\nweb,m5.large,4,\r\n{rows}\r\n");
        run(&[&table]).exits(2).says("line 4: ");
    }
}

#[test]
fn a_second_header_must_be_the_same_as_the_first() {
    cost_of_case("table-two-headers.csv", "")
        .exits(2)
        .says("line 3: it is a second header");
    let numbered = "#,type,count,vcpus\n1,m5.large,4,2\n#,type,vcpus,count\n1,r5.large,2,9\n";
    run(&[&numbered]).exits(2).says("line 3");
    let first_is_unknown = "Typ,Anzahl\nr5.large,9\n\ntype,count\nm5.large,4\n";
    run(&[&first_is_unknown]).exits(2).says("line 2");
}

#[test]
fn a_total_is_skipped_only_if_it_adds_up() {
    let rows = "name,type,count\nShop\na,m5.large,2\nb,m5.large,3\nSubtotal,,5\n\n\
                Data\nc,m5.large,5\n,m5.large Total,5\n";
    let table = format!("{rows}Grand total,,10\n");
    assert_hourly(&run(&[&table]).ok().json()["total"], 0.96);
    for last in ["Total,,11", "sum,,3", "Total,m5.large,10", ",,5"] {
        run(&[&format!("{rows}{last}\n")]).exits(2).says("line 10");
    }
}

#[test]
fn what_bears_on_the_price_is_never_passed_over() {
    for (heading, value, proper) in [
        ("misc", "Spot", "capacity_type"),
        ("image", "Windows Server 2019", "os"),
        ("licence", "SQL Server Standard", "os"),
        ("status", "stopped", "state"),
        ("placement", "dedicated", "tenancy"),
        ("site", "sa-east-1", "region"),
        ("dc", "sae1-az1", "region"),
        ("dc", "Frankfurt", "region"),
        ("cluster", "prod-sa-east-1", "region"),
        ("arn", "arn:aws:eks:sa-east-1:1:cluster/x", "region"),
        ("h/week", "40", "hours_per_month"),
        ("schedule", "Mon-Fri", "hours_per_month"),
        ("where", "South America (Sao Paulo)", "region"),
        ("when", "office hours", "hours_per_month"),
        ("hours", "8", "hours_per_month"),
        ("Hours per day", "8", "hours_per_month"),
        ("Utilization %", "25", "hours_per_month"),
        ("Spot share", "50", "capacity_type"),
        ("Windows?", "yes", "os"),
    ] {
        let table = |heading: &str| format!("instance_type,count,{heading}\nm5.large,2,{value}\n");
        let advice = format!("in a column headed {proper}");
        run(&[&table(heading)]).exits(2).says(&advice);
        let as_tag = bill(table(&format!("tag:{heading}")));
        assert_hourly(&as_tag["total"], 0.192);
    }
    for (table, message) in [
        ("Fleet in sa-east-1\ntype,count\nm5.large,2\n", "line 1"),
        ("For prod-sa-east-1\ntype,count\nm5.large,2\n", "line 1"),
        ("name,type,count\nSpot,,\na,m5.large,2\n", "line 2"),
        ("type,count,team,region\nm5.large,2,sa-east-1\n", "line 2"),
        ("type,count,desired\nm5.large,2,8\n", "disagree"),
        ("type,count,spot,market\nm5.large,2,no,spot\n", "disagree"),
    ] {
        run(&[&table]).exits(2).says(message);
    }
}

#[test]
fn a_second_column_of_one_meaning_must_agree_with_the_first() {
    for (headings, at_odds, agreeing) in [
        ("os,platform", "linux,windows", "Ubuntu,Linux/UNIX"),
        ("os,license", "linux,RHEL", "linux,MIT"),
        ("region,location", "us-east-1,sa-east-1", "us-east-1,HQ"),
        ("market,lifecycle", "normal,spot", "normal,on-demand"),
        ("tenancy,Tenancy", "shared,dedicated", "shared,Shared"),
        ("type,number", "r5.4xlarge,3", "frontend,3"),
    ] {
        let table = |cells| format!("instance_type,count,{headings}\nm5.large,2,{cells}\n");
        run(&[&table(at_odds)])
            .exits(2)
            .says("line 2: the two columns");
        assert_hourly(&bill(table(agreeing))["total"], 0.192);
    }
}

#[test]
fn no_machines_vanish_beside_a_row_or_behind_a_hash() {
    for (header, row) in [
        ("type,count,worker_type,workers", "m5.large,1,r5.large,30"),
        ("name,type,count", "db,,"),
        ("name,type,count", "#old,m5.large,3"),
        ("type,count,name", "#m5.large,3,old"),
    ] {
        run(&[&format!("{header}\n{row}\n")])
            .exits(2)
            .says("line 2");
    }
    let table = "name,type,count,h/month\n# old,m5.large,3,\nweb,m5.large,2,176\n";
    assert_eq!(bill(table)["total"]["monthly"], 33.792);
}

#[test]
fn a_word_in_a_name_or_a_sentence_says_nothing_of_the_price() {
    for (heading, value) in [
        ("backup_schedule", "daily"),
        ("maintenance_windows", "sun:05:00"),
        ("notes", "Dedicated to the payments team"),
        ("notes", "a copy of what runs in eu-west-1"),
        ("app", "spot-checker"),
        ("Security group name", "windows-rdp"),
        ("team", "London"),
    ] {
        let table = format!("instance_type,count,{heading}\nm5.large,2,{value}\n");
        assert_hourly(&bill(table)["total"], 0.192);
    }
}

#[test]
fn other_columns_are_tags() {
    let table = "Instance ID,Type,Account,Tenant,CPU utilization,Proposed,Notes\n\
                 TBD,m5.large,prod,acme,35,m6g.large,\"was m4.large,\ncould move to spot\"\n\
                 TBD,m5.large,prod,web-api-1,35,,\n";
    assert_hourly(&run(&[&table]).ok().json()["total"], 0.192);
}

#[test]
fn in_a_folder_a_table_that_cannot_be_read_fails_the_budget() {
    let bill = cost_of_case("folder-with-typo", "--budget 500")
        .exits(1)
        .json();
    assert_eq!(bill["total"]["complete"], false);

    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("fleet")).unwrap();
    sandbox.write("fleet/a.csv", "instance_type,count\nm5.large,4\n");
    sandbox.write("fleet/owners.csv", "team,mail\nshop,shop@example.com\n");
    sandbox.run("cost fleet --budget 500").ok();
}
