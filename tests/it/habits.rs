//! What people type without reading the manual.

use crate::support::Sandbox;

#[test]
fn c_and_m_are_cpu_and_memory() {
    let sandbox = Sandbox::new();
    let expected = sandbox.select("--cpu 4 --memory 32");
    assert_eq!(sandbox.select("-c 4 -m32"), expected);
    sandbox
        .run("select -m -4")
        .exits(2)
        .says("not a memory size");
}

#[test]
fn show_takes_patterns_beside_names() {
    let sandbox = Sandbox::new();
    let shown = |types: &str| {
        let profiles = sandbox
            .run(&format!("show -o json {types}"))
            .ok()
            .json_lines();
        let names = profiles
            .iter()
            .map(|one| one["instance_type"].as_str().unwrap());
        Vec::from_iter(names).join(" ")
    };
    assert_eq!(
        shown("m7i.large 'M7[agi].large'"),
        "m7i.large m7a.large m7g.large"
    );
    assert_eq!(shown("'t3.*large'"), "t3.large t3.xlarge t3.2xlarge");
    sandbox
        .run("show 'm7*.huge'")
        .exits(2)
        .says("no instance type matches");
}

#[test]
fn a_guessed_command_points_to_the_real_one() {
    let sandbox = Sandbox::new();
    for (guess, meant) in [
        ("compare m5.large m6i.large", "`ec2db show "),
        ("--db baked-in list", "`ec2db select "),
        ("search --cpu 2", "`ec2db select "),
        ("Price m5.large", "`ec2db show "),
        ("export list", "unrecognized subcommand"),
        ("selcet", "'select'"),
    ] {
        assert_eq!(sandbox.run(guess).exits(2).says(meant).stdout, "");
    }
}
