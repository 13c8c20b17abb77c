//! `docs/browse.svg`: the real screen, on the baked-in data.

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

use super::Session;

const KEYS: &str = "cpu=4 memory=16.. generation=6{down}{tab}{down}{tab}{up}{up}";
const SCREEN: (u16, u16) = (128, 28);
/// In pixels. A monospace font is 0.6 as wide as its size.
const FONT_SIZE: usize = 15;
const CELL: (usize, usize) = (9, 20);
const BASELINE: usize = 15;
const MARGIN: usize = 14;
const TITLE_BAR: usize = 44;
const PAPER: &str = "#14171f";

fn ink(cell: &Cell) -> &'static str {
    match cell.fg {
        Color::Cyan => "#62c8de",
        Color::Yellow => "#eec672",
        Color::Green => "#93cf85",
        Color::Red => "#ee7d84",
        _ if cell.modifier.contains(Modifier::DIM) => "#7b8496",
        _ => "#d9dee8",
    }
}

/// Fonts leave gaps between such characters, so they are drawn.
fn rule(symbol: &str, (x, y): (usize, usize), width: usize) -> Option<String> {
    let (middle, centre, bottom) = (y + CELL.1 / 2, x + CELL.0 / 2, y + CELL.1);
    match symbol {
        "─" => Some(format!("M{x} {middle}h{width}")),
        "│" => Some(format!("M{centre} {y}V{bottom}")),
        "┌" => Some(format!("M{} {middle}H{centre}V{bottom}", x + width)),
        _ => None,
    }
}

/// Each word is put in its own place, so that the columns line up in any font.
fn word(cells: &[Cell], (x, y): (usize, usize)) -> String {
    let (first, width) = (&cells[0], cells.len() * CELL.0);
    if let Some(path) = rule(first.symbol(), (x, y), width) {
        return format!(r##"<path d="{path}" fill="none" stroke="#444c5c"/>"##);
    }
    let text = String::from_iter(cells.iter().map(Cell::symbol));
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    let is = |modifier| first.modifier.contains(modifier);
    let fill = if is(Modifier::REVERSED) {
        PAPER
    } else {
        ink(first)
    };
    let weight = if is(Modifier::BOLD) {
        r#" font-weight="bold""#
    } else {
        ""
    };
    let y = y + BASELINE;
    format!(r#"<text x="{x}" y="{y}" textLength="{width}" fill="{fill}"{weight}>{text}</text>"#)
}

/// The runs of like cells in a row, each with its left edge.
fn runs(row: &[Cell], are_alike: fn(&Cell, &Cell) -> bool) -> Vec<(usize, &[Cell])> {
    let mut left = MARGIN;
    let mut runs = Vec::new();
    for run in row.chunk_by(are_alike) {
        runs.push((left, run));
        left += run.len() * CELL.0;
    }
    runs
}

fn share_a_word(one: &Cell, next: &Cell) -> bool {
    let is_letter = |cell: &Cell| cell.symbol().bytes().all(|byte| byte.is_ascii_graphic());
    one.style() == next.style() && (one == next || (is_letter(one) && is_letter(next)))
}

fn svg(buffer: &Buffer) -> String {
    let columns = usize::from(buffer.area.width);
    let width = columns * CELL.0 + 2 * MARGIN;
    let height = usize::from(buffer.area.height) * CELL.1 + TITLE_BAR + MARGIN;
    let centre = width / 2;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img"
 font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="{FONT_SIZE}">
<title>ec2db browse: instance types that fit a typed filter, and the card of one</title>
<rect width="{width}" height="{height}" rx="10" fill="{PAPER}"/>
<g fill="#444c5c"><circle cx="28" cy="22" r="6"/><circle cx="48" cy="22" r="6"/>
<circle cx="68" cy="22" r="6"/></g>
<text x="{centre}" y="27" text-anchor="middle" fill="#7b8496">ec2db browse</text>
"##
    );
    for (index, row) in buffer.content.chunks(columns).enumerate() {
        let y = TITLE_BAR + index * CELL.1;
        for (x, run) in runs(row, |one, next| one.style() == next.style()) {
            if run[0].modifier.contains(Modifier::REVERSED) {
                let (width, height, fill) = (run.len() * CELL.0, CELL.1, ink(&run[0]));
                svg += &format!(
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>"#
                );
            }
        }
        let words = runs(row, share_a_word).into_iter();
        let visible = words.filter(|(_, run)| run[0].symbol() != " ");
        svg.extend(visible.map(|(x, run)| word(run, (x, y))));
        svg.push('\n');
    }
    svg + "</svg>\n"
}

/// `EC2DB_WRITE_DOCS=1` draws it anew instead.
#[test]
fn the_picture_shows_the_browser_as_it_is() {
    let mut session = Session::new();
    session.resize(SCREEN.0, SCREEN.1).press(KEYS);
    let drawn = svg(session.shows("2 marked").buffer());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/browse.svg");
    if std::env::var_os("EC2DB_WRITE_DOCS").is_some() {
        return std::fs::write(path, drawn).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == drawn;
    assert!(is_current, "run this test with EC2DB_WRITE_DOCS=1");
}
