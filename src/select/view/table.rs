//! One selection for people: its ranked list.

use super::columns::shown;
use super::title::Title;
use crate::error::Result;
use crate::output::numbers::or_unknown;
use crate::output::{Cell, GREEN, Page, Table, figure};
use crate::select::notes::ONLY_UNPRICED;
use crate::select::{Match, Selection, TemplateNode};

pub(super) const MISSING_ZONES: &str = "* not offered in every zone of the region";

/// What a table says in place of matches.
pub(super) fn in_place_of_matches(selection: &Selection) -> &'static str {
    if !selection.trade_offs.is_empty() {
        "nothing cheaper without a loss"
    } else if selection.context.is_quiet {
        // Without notes, nothing has looked at the types that lack a price.
        "no match"
    } else if selection.note_details.iter().any(|it| it.is(ONLY_UNPRICED)) {
        "no priced match"
    } else {
        "nothing fits"
    }
}

pub(super) fn write(selection: &Selection, page: &mut Page) -> Result<()> {
    let (matches, trade_offs) = (&selection.matches, &selection.trade_offs);
    page.title(&title(selection))?;
    if !matches.is_empty() {
        page.table(&table(selection, matches, GREEN))?;
    }
    if !trade_offs.is_empty() {
        page.paragraph("Trade-offs: cheaper, but each loses something")?;
        page.table(&table(selection, trade_offs, anstyle::Style::new()))?;
    }
    let mut all = matches.iter().chain(trade_offs);
    if all.any(|it| !it.missing_zones.is_empty()) {
        page.paragraph(MISSING_ZONES)?;
    }
    if let Some(node) = &selection.template_node {
        page.paragraph(&template_node(node))?;
    }
    selection.why.iter().try_for_each(|why| page.paragraph(why))
}

fn title(selection: &Selection) -> String {
    let mut title = Title::of(selection).to_string();
    if selection.matches.is_empty() {
        title += &format!(", {}", in_place_of_matches(selection));
    }
    match &selection.context.subject {
        Some(subject) => format!("{subject}: {title}"),
        None => title,
    }
}

fn table(selection: &Selection, rows: &[Match], first_look: anstyle::Style) -> Table {
    let has_several_regions = selection.regions.len() > 1;
    let shown = shown(rows, &selection.context.columns, has_several_regions);
    let mut table = Table::new(shown.iter().map(|it| it.column()));
    let mut look = first_look;
    for found in rows {
        table.row(shown.iter().map(|it| Cell::styled(it.cell(found), look)));
        look = anstyle::Style::new();
    }
    table
}

fn template_node(node: &TemplateNode) -> String {
    let counted = |amount: String, noun| match amount.as_str() {
        "1" => format!("1 {noun}"),
        _ => format!("{amount} {noun}s"),
    };
    format!(
        "Template node for scaling from zero: {}, {} MiB, {}",
        counted(or_unknown(node.vcpus), "vCPU"),
        or_unknown(node.memory_mib),
        counted(or_unknown(node.gpus.map(figure)), "GPU")
    )
}
