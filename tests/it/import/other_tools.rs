//! Files as other tools write them.

use serde_json::json;

use crate::support::{Sandbox, note, subjects};

const ALL: &str = "SELECT instance_type, os, capacity_type, zone_id, price \
                   FROM price_history ORDER BY 1, 2, 3, 4";

#[test]
fn a_row_may_hold_an_on_demand_and_a_spot_price() {
    let sandbox = Sandbox::new();
    let file = "InstanceType,Price,SpotPrice,Region,AvailabilityZone\n\
                m5.large,0.096,0.040,us-east-1,use1-az1\n\
                m5.large,0.096,0.045,us-east-1,use1-az2\n";
    sandbox.pipe("import --empty -", file).ok();
    let expected = json!([
        ["m5.large", "linux", "on-demand", null, 0.096],
        ["m5.large", "linux", "spot", "use1-az1", 0.04],
        ["m5.large", "linux", "spot", "use1-az2", 0.045],
    ]);
    assert_eq!(sandbox.sql(ALL), expected);
}

#[test]
fn a_comparison_sites_export_loads_its_hourly_prices() {
    let sandbox = Sandbox::new();
    let file = "Name,API Name,On Demand,Linux Reserved cost,Windows On Demand cost\n\
                General large,m5.large,$0.096 hourly,$0.060 hourly,$0.188 hourly\n\
                Arm large,m6g.large,$0.077 hourly,$0.048 hourly,unavailable\n";
    sandbox
        .pipe("import --empty -", file)
        .exits(2)
        .says("give it with --region");
    let import = "import --empty -r us-east-1 -";
    let monthly = file.replace("0.096 hourly", "70.08 monthly");
    sandbox
        .pipe(import, monthly)
        .exits(2)
        .says("not by the hour");
    let notes = sandbox.import_notes(file, true, |it| it.region = Some("us-east-1".into()));
    let unread = subjects(&notes, "price-columns-unread");
    assert!(unread.contains("Name") && unread.contains("Linux Reserved cost"));
    let expected = json!([
        ["m5.large", "linux", "on-demand", null, 0.096],
        ["m5.large", "windows", "on-demand", null, 0.188],
        ["m6g.large", "linux", "on-demand", null, 0.077],
    ]);
    assert_eq!(sandbox.sql(ALL), expected);
}

#[test]
fn an_unknown_heading_is_answered_with_the_known_ones() {
    for header in ["Machine,Price", "API Name,Rate", "Machine,Rate"] {
        let output = Sandbox::new().pipe("import -", format!("{header}\nm5.large,1\n"));
        output
            .exits(2)
            .says("instance_type, price, on_demand_price, spot_price, region");
    }
}

#[test]
fn aws_cli_output_in_another_format_gets_advice() {
    for file in [
        "InstanceTypeOfferings:\n- InstanceType: m5.large\n",
        "- AvailabilityZones:\n  - ZoneId: use1-az1\n",
        "NextToken: x\nSpotPriceHistory:\n- SpotPrice: '0.1'\n",
        "INSTANCETYPEOFFERINGS\tm5.large\tuse1-az1\tavailability-zone-id\n",
        "--------\n|  DescribeInstanceTypes  |\n+------+\n",
    ] {
        Sandbox::new()
            .pipe("import -", file)
            .exits(2)
            .says("--output json");
    }
}

#[test]
fn json_under_a_comment_is_not_taken_for_yaml() {
    let file = "# saved today\n{\n  \"InstanceTypes\": []\n}";
    Sandbox::new()
        .pipe("import -", file)
        .exits(2)
        .says("JSON must start at the top");
}

#[test]
fn a_byte_of_a_legacy_encoding_spoils_only_its_own_cell() {
    let sandbox = Sandbox::new();
    let csv = b"region,instance_type,price,note\nus-east-1,m5.large,0.5,caf\xe9\n";
    let zones = b"{\"AvailabilityZones\": [{\"ZoneId\": \"use1-az1\", \
                  \"ZoneName\": \"us-east-1a\", \"caf\xe9\": 1}]}";
    sandbox.write("a.csv", csv).write("b.json", zones);
    sandbox.run("import --empty a.csv b.json").ok();
    assert_eq!(sandbox.sql(ALL)[0][4], 0.5);
}

#[test]
fn advice_from_inside_a_json_file_names_the_flag() {
    let file =
        r#"{"InstanceTypeOfferings": [{"InstanceType": "m5.large", "Location": "zz9-az1"}]}"#;
    Sandbox::new()
        .pipe("import -", file)
        .exits(2)
        .says("row 1")
        .says("give it with --region");
}

#[test]
fn a_tenancy_column_keeps_dedicated_prices_apart_from_shared_ones() {
    let sandbox = Sandbox::new();
    let file = "instance_type,price,Tenancy\n\
                m5.large,0.096,default\n\
                m5.large,0.102,Dedicated\n\
                c5.large,0.090,dedicated\n\
                r5.large,0.126,\n\
                r5.large,0.001,host\n";
    let import = "import --empty --region us-east-1 -";
    sandbox.pipe(import, file).ok().says("on a Dedicated Host");
    let prices = |view| {
        sandbox.sql(&format!(
            "SELECT instance_type, price FROM {view} ORDER BY 1"
        ))
    };
    assert_eq!(
        prices("on_demand_prices"),
        json!([["m5.large", 0.096], ["r5.large", 0.126]])
    );
    assert_eq!(
        prices("dedicated_prices"),
        json!([["c5.large", 0.09], ["m5.large", 0.102]])
    );
}

#[test]
fn a_tenancy_in_doubt_is_never_taken_for_shared_in_silence() {
    let import = |file: &str| {
        Sandbox::new().pipe(
            "import --empty --region us-east-1 --tenancy dedicated -",
            file,
        )
    };
    let file = "region,instance_type,price\nus-east-1,m5.large,0.102\n";
    let notes = Sandbox::new().import_notes(file, true, |it| it.extra.dedicated = true);
    note(&notes, "price-tenancy-assumed");
    import("instance_type,price,tenacy\nm5.large,0.102,dedicated\n")
        .exits(2)
        .says("did you mean 'tenancy'");
    import("instance_type,price,tenancy\nm5.large,0.102,own\n")
        .exits(2)
        .says("'own'");
    import("instance_type,spot_price,tenancy\nm5.large,0.04,dedicated\n")
        .exits(2)
        .says("spot price for a dedicated instance");
}

#[test]
fn a_price_of_another_kind_is_never_loaded_as_shared_linux() {
    let import = |file: &str| Sandbox::new().pipe("import --empty --region us-east-1 -", file);
    for (value, heading) in [
        ("Dedicated", "tenancy"),
        ("$0.188 per On Demand Windows c5.large", "os"),
        ("SQL Std", "os"),
        ("RunInstances:0002", "os"),
        ("RunInstances:0004", "os"),
        ("DedicatedUsage:c5.large", "tenancy"),
        ("USE2-HostBoxUsage:c5.large", "tenancy"),
        ("SpotUsage:c5.large", "capacity_type"),
        ("Spot", "capacity_type"),
        ("1yr No Upfront", "capacity_type"),
        ("EU (Ireland)", "region"),
    ] {
        let file = format!("instance_type,price,kind\nm5.large,0.096,\nc5.large,0.188,{value}\n");
        let advice = format!("in a column headed {heading}");
        import(&file).exits(2).says("line 3").says(&advice);
    }
    for (first, second) in [("", ""), ("2026-05-01T08:00Z", "2026-05-01T08:01Z")] {
        let rows = format!("m5.large,0.096,{first}\nm5.large,0.188,{second}\n");
        import(&format!("instance_type,price,as_of\n{rows}"))
            .exits(2)
            .says("on line 2")
            .says("headed os, tenancy");
    }
    import("instance_type,price,operation,usage\nm5.large,0.096,RunInstances,BoxUsage:m5.large\n")
        .ok();
    import("note,instance_type,price\n\"a,m5.large,0.096\nb\",c5.large,0.085\n")
        .exits(2)
        .says("line 2: a stray quote");
}

#[test]
fn a_platform_is_a_system() {
    let sandbox = Sandbox::new();
    let file = "instance_type,platform,on_demand\nm5.large,linux,0.096\nc5.large,mswin,0.177\n";
    sandbox.pipe("import --empty -r us-east-1 -", file).ok();
    let expected = json!([
        ["c5.large", "windows", "on-demand", null, 0.177],
        ["m5.large", "linux", "on-demand", null, 0.096],
    ]);
    assert_eq!(sandbox.sql(ALL), expected);
}

#[test]
fn a_title_that_names_another_kind_of_price_is_not_passed_over() {
    let import = |file: String| Sandbox::new().pipe("import --empty -r us-east-1 -", file);
    for (title, heading, value) in [
        ("Windows prices", "os", "windows"),
        ("Our dedicated instances", "tenancy", "dedicated"),
        ("Spot, May 2026", "capacity_type", "spot"),
    ] {
        import(format!("{title}\ninstance_type,price\nm5.large,0.188\n"))
            .exits(2)
            .says(&format!("in a column headed {heading}"));
        import(format!(
            "{title}\ninstance_type,price,{heading}\nm5.large,0.188,{value}\n"
        ))
        .ok();
    }
}
