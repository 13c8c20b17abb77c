//! The line narrows the table.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::Session;
use crate::browse::{Clause, Ending};
use crate::catalog::Store;

const M7_LARGE: [&str; 5] = [
    "m7g.large",
    "m7i-flex.large",
    "m7i.large",
    "m7gd.large",
    "m7a.large",
];

fn pasted(text: &str) -> Session {
    let mut session = Session::new();
    session.send(Event::Paste(text.into()));
    session
}

#[test]
fn each_letter_of_a_name_narrows_the_table() {
    let mut session = Session::new();
    assert_eq!(session.types()[0], "t4g.nano");
    assert_eq!(
        session.press("m7g").types()[..2],
        ["m7g.medium", "m7gd.medium"]
    );
    assert_eq!(session.press(".l").types(), ["m7g.large"]);
    session
        .shows("> m7g.large 2 8 GiB arm64")
        .shows("0.0816 59.57");
    assert_eq!(session.press("{^u}").types()[0], "t4g.nano");
}

#[test]
fn a_name_may_be_a_glob_a_size_or_several_families() {
    for text in [
        "m7*.large",
        "M7*.LAR",
        "m7 large",
        "large m7",
        "--include m7*.large",
    ] {
        assert_eq!(pasted(text).types(), M7_LARGE, "{text}");
    }
    assert_eq!(
        pasted("m7a,c7a .xlarge").types(),
        ["c7a.xlarge", "m7a.xlarge"]
    );
    assert_eq!(
        pasted("7i-flex xlarge").types(),
        ["c7i-flex.xlarge", "m7i-flex.xlarge"]
    );
}

#[test]
fn a_filter_has_several_spellings() {
    for text in [
        "cpu=32.. memory=..128",
        "--cpu 32 --memory=..128",
        "cpu>=32 memory<=128",
        "cpu 32 MEMORY '..128'",
        "exact -c 32",
        "where='vcpus = 32'",
    ] {
        assert_eq!(
            pasted(&format!("m7g. {text}")).types(),
            ["m7g.8xlarge"],
            "{text}"
        );
    }
}

#[test]
fn a_typed_name_narrows_a_list_that_was_given() {
    let given = vec![Clause::new("include", "*.large")];
    let mut session = Session::on(Store::baked_in().unwrap(), given);
    session.shows("/ include=*.large");
    assert_eq!(session.press("m7").types(), M7_LARGE);
}

#[test]
fn a_given_filter_leaves_as_a_command_of_one_line() {
    let given = vec![Clause::new("where", "family = 'm7g'\nAND cores = 2")];
    let mut session = Session::on(Store::baked_in().unwrap(), given);
    let (types, flags) = session.press("{enter}").picked();
    assert_eq!(types, "m7g.large");
    assert!(
        flags.starts_with(r#"--where "family = 'm7g' AND cores = 2" "#),
        "{flags}"
    );
}

#[test]
fn a_half_typed_or_wrong_filter_keeps_the_table_and_says_why() {
    for (text, reason) in [
        (" mem", "memory=RANGE, memory-per-cpu=RANGE"),
        (" cpu=", "cpu=RANGE vCPUs"),
        (" --gpus", "gpus=RANGE"),
        (" cpu=2x", "'2x' is not a CPU quantity"),
        (" memroy=4", "did you mean 'memory'?"),
        (" where='", "a quote is still open"),
        (" region=mars", "'mars'"),
        ("z", "no type's name matches 'm7*.largez'"),
    ] {
        let mut session = pasted("m7*.large");
        session.press(text).shows(reason);
        assert_eq!(session.types(), M7_LARGE, "{text}");
        session.press("{enter}").shows("not complete");
        assert_eq!(session.ending, None);
    }
}

#[test]
fn an_empty_table_gives_the_reason_and_nothing_to_pick() {
    let mut session = pasted("gpus=100");
    session.shows("No matches").shows("--gpus 100");
    session
        .press("{tab}{down}{right}{^d}{enter}")
        .shows("The table is empty");
    assert_eq!(session.ending, None);
}

#[test]
fn q_quits_unless_it_is_being_typed() {
    for script in ["q", "m7g{esc}q", "m7g{down}q", "m{backspace}q", "?q"] {
        assert_eq!(
            Session::new().press(script).ending,
            Some(Ending::Quit),
            "{script}"
        );
    }
    assert_eq!(Session::new().press("dl2q").shows("/ dl2q").ending, None);
    for script in ["/quota=g", "--quota g", "g quota=g"] {
        assert_eq!(
            Session::new().press(script).types()[0],
            "g5g.xlarge",
            "{script}"
        );
    }
}

#[test]
fn esc_stops_the_typing_and_then_clears_the_line() {
    let mut session = Session::new();
    session.press("m7g{esc}").shows("/ m7g").shows("q quit");
    session.press("cpu=64").shows("/ m7g cpu=64");
    session.press("{esc}{esc}{esc}").shows("Type to filter");
    assert_eq!(session.types()[0], "t4g.nano");

    let esc_and_q = KeyEvent::new(KeyCode::Char('q'), KeyModifiers::ALT);
    session.press("m").send(Event::Key(esc_and_q));
    assert_eq!(session.ending, Some(Ending::Quit));
}

#[test]
fn a_long_line_scrolls_with_its_caret() {
    let mut session = pasted(&format!("{} cpu=4", "m7g ".repeat(40)));
    session.shows("m7g cpu=4").press("{home}").lacks("cpu=4");
}

#[test]
fn two_bounds_make_one_range() {
    for text in ["cpu>=4 cpu<=8", "cpu<=8 cpu>=4", "--cpu 4 cpu<=8"] {
        let session = pasted(&format!("m7g. {text}"));
        assert_eq!(session.types(), ["m7g.xlarge", "m7g.2xlarge"], "{text}");
    }
}

#[test]
fn flex_and_metal_are_parts_of_names() {
    assert_eq!(pasted("c7 flex large").types(), ["c7i-flex.large"]);
    assert_eq!(
        pasted("m7i metal").types(),
        ["m7i.metal-24xl", "m7i.metal-48xl"]
    );
}

#[test]
fn a_bare_word_finds_what_it_names() {
    for (text, types) in [
        ("h100 48xlarge", &["p5.48xlarge"][..]),
        ("H100 a10g 48xlarge", &["g5.48xlarge", "p5.48xlarge"]),
        ("l4 .xlarge", &["g6.xlarge", "g6f.xlarge"]),
        ("graviton m7 large", &["m7g.large", "m7gd.large"]),
        ("gravi m7 large", &["m7g.large", "m7gd.large"]),
        ("graviton2 m6g.large m7g.large", &["m6g.large"]),
        ("arm m7 large nvme", &["m7gd.large"]),
        ("amd m7 large", &["m7a.large"]),
        ("sapphire m7 large", &["m7i-flex.large", "m7i.large"]),
        ("inferentia .xlarge", &["inf1.xlarge", "inf2.xlarge"]),
    ] {
        assert_eq!(pasted(text).types(), types, "{text}");
    }
    pasted("eu-west-1 m7g.large").shows("eu-west-1, linux");
    let (_, flags) = pasted("h100").press("{enter}").picked();
    assert!(flags.starts_with("--gpu-model h100 "), "{flags}");
}
