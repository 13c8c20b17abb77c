//! From a key's arrival at a terminal to the end of the frame that answers it.
//! `script`, of util-linux, provides the terminal.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};
use std::time::Instant;

use super::{Bench, EC2DB, commitments, median};

const END_OF_FRAME: &[u8] = b"\x1b[?2026l";
const ROUNDS: usize = 5;

/// In the order of one session. A space parts two keys, and `\x15` is Ctrl-U.
const STEPS: [(&str, &str); 13] = [
    ("typing a name", "m 7 g . l"),
    ("clearing the filter", "\x15"),
    ("typing a filter", "c p u = 4 \x15"),
    ("a filter that nothing passes", "g p u s = 9 9 \x15"),
    ("moving", "\x1b[B \x1b[B \x1b[6~ \x1b[A"),
    ("sorting", "\x1b[C \x1b[C \x1b[C \x06"),
    (
        "sorting by an attribute",
        "\x13 c o r e s \r \x13 c o s t \r",
    ),
    ("switching the region", "\x12 o r e g \r \x12 i r e l \r"),
    (
        "switching the purchase option",
        "\x0f c o m p \r \x0f o n - \r",
    ),
    ("the details", "\x04 \x1b[6~ \x1b[C \x04"),
    ("comparing", "\t \t \t \x18 \x18"),
    ("jumping to the last row", "\x1b[F"),
    ("all regions at once", "\x12 a l l \r m 7 \x15"),
];

fn await_frame(screen: &mut BufReader<ChildStdout>) {
    let mut drawn = Vec::new();
    while !drawn.ends_with(END_OF_FRAME) {
        assert!(screen.read_until(b'l', &mut drawn).unwrap() > 0, "no frame");
    }
}

/// Each step's slowest key, in milliseconds.
fn session(bench: &Bench, db: &str, (columns, rows): (u16, u16)) -> [f64; STEPS.len()] {
    let line = format!("stty cols {columns} rows {rows}; exec '{EC2DB}' browse --db {db}");
    let mut command = bench.command("script /dev/null -qfc");
    command
        .arg(line)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut script = command.spawn().unwrap();
    let mut keyboard = script.stdin.take().unwrap();
    let mut screen = BufReader::new(script.stdout.take().unwrap());
    await_frame(&mut screen);
    let mut time = |key: &str| {
        let start = Instant::now();
        keyboard.write_all(key.as_bytes()).unwrap();
        await_frame(&mut screen);
        start.elapsed().as_secs_f64() * 1000.0
    };
    let slowest = STEPS.map(|(_, keys)| keys.split(' ').map(&mut time).fold(0.0, f64::max));
    keyboard.write_all(b"q").unwrap();
    script.wait().unwrap();
    slowest
}

pub fn run(bench: &Bench) {
    let prices = "ec2db sql -o csv 'SELECT region, instance_type, price FROM on_demand_prices'";
    let prices = String::from_utf8(bench.command(prices).output().unwrap().stdout).unwrap();
    commitments::write_files(bench.0.path(), prices.split_once('\n').unwrap().1);
    bench.time("ec2db import --db browsed.sqlite plans.csv", None);

    println!("browse, the slowest key of each step (target: at most 30 ms)");
    println!(
        "  {:30}{:>20}{:>24}",
        "", "baked-in, 80x24", "Savings Plans, 200x60"
    );
    let sessions = |db, size| Vec::from_iter((0..ROUNDS).map(|_| session(bench, db, size)));
    let both = [
        sessions("baked-in", (80, 24)),
        sessions("browsed.sqlite", (200, 60)),
    ];
    for (index, (name, _)) in STEPS.iter().enumerate() {
        let of_step =
            |all: &Vec<[f64; STEPS.len()]>| median(all.iter().map(|it| it[index]).collect());
        let [small, large] = both.each_ref().map(of_step);
        println!("  {name:30}{small:17.1} ms{large:21.1} ms");
    }
}
