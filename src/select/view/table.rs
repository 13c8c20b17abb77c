//! One selection for people: its ranked list.

use super::columns::shown;
use super::title::Title;
use super::worded::Selection;
use crate::error::Result;
use crate::output::numbers::or_unknown;
use crate::output::{Cell, GREEN, Page, Table, figure};
use crate::request::{Columns, Subject};
use crate::select::TemplateNode;

pub(super) const MISSING_ZONES: &str = "* not offered in every zone of the region";

pub struct SelectionPage<'a> {
    pub selection: &'a Selection,
    pub subject: Option<&'a Subject>,
    pub columns: &'a Columns,
    /// What the title says if there is no match.
    pub verdict: &'static str,
}

impl SelectionPage<'_> {
    pub fn write(&self, page: &mut Page) -> Result<()> {
        let selection = self.selection;
        let matches = &selection.matches;
        page.title(&self.title())?;
        if !matches.is_empty() {
            page.table(&self.table())?;
        }
        if matches.iter().any(|found| !found.missing_zones.is_empty()) {
            page.paragraph(MISSING_ZONES)?;
        }
        if let Some(node) = &selection.template_node {
            page.paragraph(&template_node(node))?;
        }
        selection.why.iter().try_for_each(|why| page.paragraph(why))
    }

    fn title(&self) -> String {
        let mut title = Title::of(self.selection).to_string();
        if self.selection.matches.is_empty() {
            title += &format!(", {}", self.verdict);
        }
        match self.subject {
            Some(subject) => format!("{subject}: {title}"),
            None => title,
        }
    }

    fn table(&self) -> Table {
        let Selection {
            matches, regions, ..
        } = self.selection;
        let shown = shown(matches, self.columns, regions.len() > 1);
        let mut table = Table::new(shown.iter().map(|it| it.column()));
        for (rank, found) in matches.iter().enumerate() {
            let look = match rank {
                0 => GREEN,
                _ => anstyle::Style::new(),
            };
            table.row(shown.iter().map(|it| Cell::styled(it.cell(found), look)));
        }
        table
    }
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
