//! What there is to read: the pane beside the table, and the pages that take its place.

use std::ops::Range;

use ratatui::text::Line;

use super::keys::KEYS;
use super::painted;
use super::state::Browser;
use super::viewport::{OpenPage, PageKind};
use super::words::usage;
use crate::error::{Result, Spelling};
use crate::inspect::history::{History, HistoryOptions};
use crate::inspect::profile::{Profiles, ShowOptions};
use crate::inspect::view::history::HistoryView;
use crate::inspect::view::profile::{Pane, write_comparison};
use crate::output::{Page, View};
use crate::request::{Command, FILTERS, Filter};
use crate::select::Match;
use crate::select::notes::STALE_PRICES;

/// The latest prices of each offer that the details list.
const HISTORY_ROWS: usize = 10;

const EXAMPLES: [(&str, &str); 5] = [
    ("m7g  m7*.large", "The start of a name, or a glob"),
    ("m7g c7g xlarge", "Either family, in this size"),
    ("h100  graviton  nvme", "A GPU, processor, maker or feature"),
    (
        "cpu=4 memory=16..32",
        "A filter of select; a bare number means at least",
    ),
    ("--gpus 1", "The same, as select writes it"),
];

#[derive(Default)]
pub struct PageText {
    pub title: String,
    pub lines: Vec<Line<'static>>,
    /// In a comparison, the types that fit the width. Its first line names them, and does not scroll.
    pub types: Option<Range<usize>>,
}

pub fn content(browser: &Browser, open: &OpenPage, width: usize) -> PageText {
    let mut content = PageText::default();
    let lines = painted::lines(width, |page| {
        content.title = match (open.kind, browser.current()) {
            (PageKind::Keys, _) => write_keys(page).map(|()| "Keys".into())?,
            (PageKind::Details, Some(found)) => {
                write_details(page, browser, found)?;
                format!("{} in {}", found.instance_type, found.region)
            }
            (PageKind::Notes | PageKind::Details, _) => {
                write_notes(page, browser).map(|()| "Notes".into())?
            }
            (PageKind::Comparison, _) => {
                let compared = profiles(browser, &browser.compared(), home(browser))?;
                let shown = write_comparison(page, &compared, open.first_type)?;
                content.types = Some(shown.clone());
                match compared.types.len() {
                    all if all == shown.len() => format!("{all} types side by side"),
                    all => format!("Types {} to {} of {all}", shown.start + 1, shown.end),
                }
            }
        };
        Ok(())
    });
    PageText { lines, ..content }
}

/// The pane that describes the current row.
pub fn write_pane(page: &mut Page, browser: &Browser, is_tall: bool) -> Result<()> {
    let Some(found) = browser.current() else {
        return Ok(());
    };
    let profiles = profiles(browser, &[&found.instance_type], home(browser))?;
    let ([profile], [region]) = (&profiles.types[..], &profiles.regions[..]) else {
        return Ok(());
    };
    let pane = Pane {
        found,
        profile,
        region,
        history: &history(browser, found)?,
    };
    if is_tall {
        pane.write(page)
    } else {
        pane.write_short(page)
    }
}

pub fn write_notes(page: &mut Page, browser: &Browser) -> Result<()> {
    let notes = &browser.results.notes;
    if notes.is_empty() {
        return page.paragraph("There are no notes on this table.");
    }
    notes.iter().try_for_each(|note| page.paragraph(note))
}

fn write_keys(page: &mut Page) -> Result<()> {
    let owned = |&(label, text): &(&'static str, &str)| (label, text.to_string());
    page.facts(KEYS.iter().map(owned))?;
    page.heading("What to type")?;
    page.facts(EXAMPLES.iter().map(owned))?;
    for (heading, filters) in FILTERS {
        let filters = filters.iter().filter(|it| it.is_for(Command::Browse));
        page.heading(heading)?;
        let help = |filter: &Filter| Spelling::BARE.fill(&filter.help());
        page.facts(filters.map(|filter| (usage(filter), help(filter))))?;
    }
    Ok(())
}

/// What `show` and `history` print.
fn write_details(page: &mut Page, browser: &Browser, found: &Match) -> Result<()> {
    let profile = profiles(browser, &[&found.instance_type], None)?;
    let history = HistoryView {
        history: history(browser, found)?,
        limit: HISTORY_ROWS,
    };
    profile.page(page)?;
    history.page(page)?;
    let mut notes = [profile.note_details(), history.note_details()].concat();
    // The table's heading gives the age of the prices.
    notes.retain(|note| !note.is(STALE_PRICES));
    notes.iter().try_for_each(|it| page.paragraph(&it.message))
}

/// The current row's region, or else the table's first.
fn home<'a>(browser: &'a Browser) -> Option<&'a String> {
    let of_row = browser.current().map(|found| &found.region);
    of_row.or(browser.results.regions().first())
}

/// In `only` one region, or else in all.
fn profiles(
    browser: &Browser,
    types: &[impl AsRef<str>],
    only: Option<&String>,
) -> Result<Profiles> {
    let options = ShowOptions {
        regions: Vec::from_iter(only.cloned()),
        os: browser.results.request.pricing.os.unwrap_or_default(),
        side_by_side: true,
    };
    let catalog = &browser.selector.catalog;
    let home = home(browser).unwrap_or(&catalog.default_region);
    catalog.ask(|store| Profiles::of(store, types, &options, home))
}

fn history(browser: &Browser, found: &Match) -> Result<History> {
    let options = HistoryOptions {
        regions: vec![found.region.clone()],
        os: browser.results.request.pricing.os.unwrap_or_default(),
        capacity: None,
    };
    let catalog = &browser.selector.catalog;
    catalog.history(&found.instance_type, &options)
}
