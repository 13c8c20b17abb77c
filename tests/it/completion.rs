//! Completing the names of types and regions.

use std::process::Command;

use crate::support::{Output, Sandbox};

fn endings(sandbox: &Sandbox, words: &str) -> String {
    let output = sandbox
        .run(&format!("completions zsh --words {words}"))
        .ok();
    output.stdout.trim().replace('\n', " ")
}

#[test]
fn a_value_is_completed_by_what_its_argument_takes() {
    let sandbox = Sandbox::new();
    for (words, expected) in [
        ("show t3.m", "t3.medium t3.micro"),
        ("show m5.large -o json T3.n", "t3.nano"),
        ("history t3.n", "t3.nano"),
        ("select -c 2 --like t3.n", "t3.nano"),
        (
            "select --include=m5.large,t3.n",
            "--include=m5.large,t3.nano",
        ),
        ("select --region = ca-", "ca-central-1 ca-west-1"),
        ("show -rfrank", "-rfrankfurt"),
        ("export kip -r us-east-1,ire", "us-east-1,ireland"),
        ("select -r cn-", ""),
        ("update -r cn-", "cn-north-1 cn-northwest-1"),
        ("select -f t3.n", ""),
        ("show -o t", ""),
        ("show --", ""),
        ("''", ""),
    ] {
        assert_eq!(endings(&sandbox, words), expected, "{words}");
    }
}

#[test]
fn names_come_from_the_catalog_that_the_line_names() {
    let sandbox = Sandbox::new();
    let prices = "region,instance_type,price\neu-west-1,zz1.large,1\n";
    sandbox
        .pipe("import --empty --db own.sqlite -", prices)
        .ok();
    assert_eq!(endings(&sandbox, "show --db own.sqlite ''"), "zz1.large");
    assert_eq!(
        endings(&sandbox, "--db own.sqlite info -r ''"),
        "eu-west-1 all"
    );
}

#[test]
fn the_other_shells_ask_too() {
    let script = |shell| {
        Sandbox::new()
            .run(&format!("completions {shell}"))
            .ok()
            .stdout
    };
    assert!(script("zsh").contains("completions zsh --words"));
    assert!(script("fish").contains("_takes_names -r -l region -s r\n"));
    assert!(script("fish").contains("_takes_names -r -l like\n"));
}

#[cfg(unix)]
#[test]
fn the_bash_script_completes_names_and_still_flags() {
    let sandbox = Sandbox::new();
    let script = r#"eval "$("$0" completions bash)"
        COMP_WORDS=("$0" "$@") COMP_CWORD=$#
        _ec2db "$0" "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[*]}""#;
    for (words, expected) in [
        (["show", "t3.n"], "t3.nano\n"),
        (["select", "--flexi"], "--flexible\n"),
    ] {
        let mut bash = Command::new("bash");
        bash.args(["-c", script, env!("CARGO_BIN_EXE_ec2db")])
            .args(words);
        bash.env_clear().env("HOME", sandbox.path(""));
        assert_eq!(Output::of(&mut bash, b"").ok().stdout, expected);
    }
}
