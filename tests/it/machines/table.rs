//! A CSV of types and counts.

use super::{assert_hourly, bill, lines, run};
use crate::support::notes;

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

#[test]
fn a_tag_that_would_change_the_price_draws_a_note() {
    for (value, is_noted) in [
        ("Spot", true),
        ("Windows", true),
        ("stopped", true),
        ("shop", false),
    ] {
        let bill = bill(format!("instance_type,count,misc\nm5.large,2,{value}\n"));
        let said = notes(&bill);
        assert_eq!(said.contains("read as a tag"), is_noted, "{said}");
    }
}
