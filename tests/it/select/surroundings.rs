//! Mistakes in flags, and which region and catalog apply.

use crate::support::{Output, Sandbox};

#[test]
fn mistakes_are_named() {
    for (filters, advice) in [
        ("-r us-east1", "did you mean 'us-east-1'?"),
        ("--arch amd46", "did you mean 'amd64'?"),
        ("--like m5.lage", "did you mean 'm5.large'?"),
        ("--memory -4Gi", "--memory: '-4Gi'"),
        ("--cpu --memory 4", "a value is required for '--cpu"),
        ("--max-age 7d", "older than --max-age"),
        ("--db absent.sqlite", "absent.sqlite: there is no such file"),
        ("-f absent.yaml", "absent.yaml"),
    ] {
        assert_eq!(
            Sandbox::new()
                .run(&format!("select {filters}"))
                .exits(2)
                .says(advice)
                .stdout,
            ""
        );
    }
    Sandbox::new()
        .run("select --cpu 2 --memory 99999")
        .exits(1)
        .says("--memory 99999");
}

#[test]
fn the_region_comes_from_flags_then_zones_then_the_environment_then_the_profile() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "config",
        "[default]\nregion = eu-west-2\n[profile dev]\nregion = eu-west-3\n",
    );
    let mut environment = Vec::new();
    let mut region = |variable: Option<(&'static str, &'static str)>, flags: &str| {
        environment.extend(variable);
        let mut command = sandbox.command(&format!("select --limit 1 -o json {flags}"));
        Output::of(command.envs(environment.clone()), b"")
            .ok()
            .json()["matches"][0]["region"]
            .clone()
    };
    assert_eq!(region(Some(("AWS_REGION", "")), ""), "us-east-1");
    assert_eq!(region(Some(("AWS_CONFIG_FILE", "config")), ""), "eu-west-2");
    assert_eq!(region(Some(("AWS_PROFILE", "dev")), ""), "eu-west-3");
    assert_eq!(
        region(Some(("AWS_DEFAULT_REGION", "us-east-2")), ""),
        "us-east-2"
    );
    assert_eq!(region(Some(("AWS_REGION", "us-west-2")), ""), "us-west-2");
    assert_eq!(region(None, "-z euw1-az1"), "eu-west-1");
    assert_eq!(region(None, "-r sa-east-1"), "sa-east-1");
}

#[test]
fn the_catalog_comes_from_the_flag_then_the_variable_then_the_data_folder() {
    let sandbox = Sandbox::new();
    for (flags, price) in [
        ("", 1),
        ("--db variable.sqlite", 2),
        ("--db flag.sqlite", 3),
    ] {
        sandbox
            .pipe(
                &format!("import {flags} -"),
                format!("region,instance_type,price\nus-east-1,m5.large,{price}\n"),
            )
            .ok();
    }
    let price = |variable: &str, flags: &str| {
        let mut command = sandbox.command(&format!("select --include m5.large -o json {flags}"));
        Output::of(command.env("EC2DB_PATH", variable), b"")
            .ok()
            .json()["matches"][0]["price"]
            .clone()
    };
    assert_eq!(price("", ""), 1.0);
    assert_eq!(price("variable.sqlite", ""), 2.0);
    assert_eq!(
        price("variable.sqlite", "--instance-data-path flag.sqlite"),
        3.0
    );
    assert_eq!(price("variable.sqlite", "--db baked-in"), 0.096);
}
