//! What the screen shows, at any size and without colour.

use ratatui::crossterm::event::Event;
use ratatui::style::{Color, Modifier};

use super::Session;
use crate::catalog::Store;

#[test]
fn the_first_screen_has_the_region_the_date_the_pane_and_the_keys() {
    let mut session = Session::new();
    session.shows("us-east-1, linux, on-demand, USD, prices of 2025-03-02");
    session.shows("? keys q quit enter pick tab mark ^S sort ^R region ^O option ^D details");
    session
        .press("m7g.large")
        .shows("Zones use1-az1,2,4,5,6; not use1-az3");
    session
        .shows("Hardware graviton3")
        .shows("History one price, seen on 2025-03-02");
    session.resize(132, 40).shows("Memory per vCPU 4 GiB");
}

#[test]
fn the_details_are_the_card_the_regions_and_the_history() {
    let mut session = Session::new();
    session
        .press("m7g.{down}{^d}")
        .shows("m7g.large in us-east-1")
        .shows("Cores 2");
    session
        .press("{pgdn}")
        .shows("us-east-1 use1-az ● ● · ● ● ● 0.0816");
    session
        .press("{end}")
        .shows("2025-03-02 current 0.0816 USD");
    session.press("{right}").shows("m7g.xlarge in us-east-1");
    session.press("{esc}").shows("> m7g.xlarge");
}

#[test]
fn the_help_has_the_keys_and_the_filters() {
    let mut session = Session::new();
    session
        .press("m7?")
        .shows("Switch the region")
        .shows("h100 graviton nvme");
    session
        .press("{pgdn}")
        .shows("cpu=4 memory=16..32")
        .shows("cpu=RANGE");
    session.press("?").shows("/ m7").lacks("cpu=RANGE");
}

#[test]
fn a_type_without_a_price_comes_last_in_either_order_and_says_so() {
    let mut session = Session::new();
    session
        .press("c7a.large c8a.large")
        .shows("2 matches, 1 unpriced");
    for _ in ["rising", "falling"] {
        assert_eq!(session.types(), ["c7a.large", "c8a.large"]);
        session.shows("no price -").press("{^f}");
    }
    session
        .press("{down}")
        .shows("On-demand no price; `ec2db update --region us-east-1`");
    session.press("{esc}{end}").shows("> u7in-32tb.224xlarge");
}

#[test]
fn without_colour_the_cursor_and_the_marks_still_show() {
    let mut session = Session::new();
    session.has_color = false;
    session
        .press("{tab}")
        .shows("● t4g.nano")
        .shows("> t3a.nano");
    let buffer = session.buffer();
    assert!(buffer[(5, 5)].modifier.contains(Modifier::REVERSED));
    let mut colors = buffer.content.iter().flat_map(|cell| [cell.fg, cell.bg]);
    assert!(colors.all(|color| color == Color::Reset));
}

#[test]
fn every_screen_is_drawn_at_any_size() {
    for script in [
        "",
        "cpu=x",
        "gpus=100",
        "?",
        "{^r}",
        "{^s}zz",
        "{^d}",
        "{tab}{^x}{end}",
    ] {
        let mut session = Session::new();
        session.press("m7g.{down}").press(script);
        let before = session.lines();
        for width in [0, 1, 3, 20, 128] {
            for height in [0, 1, 2, 3, 4, 7, 20, 70] {
                session.resize(width, height);
            }
        }
        let after = session.resize(80, 24).lines();
        assert_eq!(after[..2], before[..2], "{script}");
    }
    Session::new()
        .press("{down}")
        .resize(30, 1)
        .shows("> t3a.nano");
}

#[test]
fn text_from_a_catalog_or_a_paste_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("c.sqlite");
    std::fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/data/catalog.sqlite"),
        &path,
    )
    .unwrap();
    let edit = "UPDATE instance_type SET network_performance = ?1, gpu_model = ?1";
    let connection = rusqlite::Connection::open(&path).unwrap();
    connection.execute(edit, ["\x1b[31mx\n"]).unwrap();
    drop(connection);

    let mut session = Session::on(Store::open(&path).unwrap(), Vec::new());
    session
        .resize(200, 50)
        .send(Event::Paste("g6.\x07xlarge\ng6.2xlarge".into()));
    for script in ["", "{^d}", "{tab}{right}{^x}"] {
        session.press(script).shows(r"\u{1b}[31mx\n");
        assert!(!session.lines().concat().contains(char::is_control));
    }
}
