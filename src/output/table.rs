//! Aligned columns, for a terminal, Markdown or HTML.

use maud::{Markup, html};

use super::escape::{clean, markdown};
pub use super::lines::Cell;
use super::lines::Lines;
use super::numbers::{decimals, with_decimals};
use super::style::{BOLD, Format, GREEN, RED};
use super::widths::{ColumnWidth, GAP, Wrapping, fit};
use super::wrap::{width, wrap_within};
use crate::error::Result;

const COLUMNS_ON_A_PHONE: usize = 5;

#[derive(Clone, Debug)]
pub struct Column {
    title: String,
    is_number: bool,
    priority: Option<u8>,
    wrapping: Wrapping,
}

impl Column {
    pub fn text(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            is_number: false,
            priority: None,
            wrapping: Wrapping::Nothing,
        }
    }

    /// Aligned to the right, with the same decimals in every row.
    pub fn number(title: impl Into<String>) -> Self {
        Self {
            is_number: true,
            ..Self::text(title)
        }
    }

    /// Text that wraps where the table is too wide.
    pub fn prose(title: impl Into<String>) -> Self {
        Self {
            wrapping: Wrapping::Prose,
            ..Self::text(title)
        }
    }

    /// Names, which wrap only where they are very long or nothing else is left to give.
    pub fn name(title: impl Into<String>) -> Self {
        Self {
            wrapping: Wrapping::Name,
            ..Self::text(title)
        }
    }

    /// Lets a table that is too wide drop this column. The lowest priority goes first.
    pub fn optional(self, priority: u8) -> Self {
        Self {
            priority: Some(priority),
            ..self
        }
    }
}

/// It escapes the text of its cells. On a terminal, a table with no titles has no heading row.
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self {
            columns: columns.into_iter().collect(),
            rows: Vec::new(),
        }
    }

    /// A short row is filled up with empty cells.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        let mut row: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        row.resize_with(self.columns.len(), Cell::default);
        self.rows.push(row);
    }

    /// Adds a last column, with a cell for each row so far.
    pub fn add_column(&mut self, column: Column, cells: impl IntoIterator<Item = Cell>) {
        self.columns.push(column);
        let mut cells = cells.into_iter();
        for row in &mut self.rows {
            row.push(cells.next().unwrap_or_default());
        }
    }

    /// How wide one more column may be, on a terminal that is `width` wide.
    pub fn room_left(&self, width: usize) -> usize {
        let slots = self.layout(Format::Table, width).slots;
        width.saturating_sub(slots.iter().map(|slot| slot.width + GAP).sum())
    }

    /// The positions of the columns that a terminal of this width shows.
    pub fn fitting_columns(&self, width: usize) -> impl Iterator<Item = usize> {
        let slots = self.layout(Format::Table, width).slots;
        slots.into_iter().map(|slot| slot.index)
    }

    /// Markdown gets every column, and a terminal those that fit. Returns the layout, so that more
    /// rows can follow.
    pub(super) fn write(&self, out: &mut Lines, format: Format, width: usize) -> Result<Layout> {
        let layout = self.layout(format, width);
        let title = |column: &Column| Cell::styled(&column.title, BOLD);
        let titles = Vec::from_iter(self.columns.iter().map(title));
        if layout.is_markdown || titles.iter().any(|title| !title.text.is_empty()) {
            layout.write_cells(out, &titles, |_| 0)?;
        }
        if layout.is_markdown {
            let rule =
                |slot: &Slot| "-".repeat(slot.width - 1) + if slot.is_number { ":" } else { "-" };
            let rules = Vec::from_iter(layout.slots.iter().map(rule));
            out.plain(format!("| {} |", rules.join(" | ")))?;
        }
        for row in &self.rows {
            layout.write_row(out, row)?;
        }
        Ok(layout)
    }

    /// On a phone, each row of a wide table becomes a card, whose cells bear their titles.
    pub(super) fn html(&self) -> Markup {
        let precisions = Vec::from_iter((0..self.columns.len()).map(|it| self.decimals(it)));
        let cell = |index: usize, cell: &Cell| {
            let column = &self.columns[index];
            html! {
                td.number[column.is_number].wraps[column.wrapping != Wrapping::Nothing]
                    .good[cell.look == GREEN].bad[cell.look == RED]
                    data-title=(clean(&column.title)) {
                    (shown(&cell.text, precisions[index], false))
                }
            }
        };
        html! {
            div.table.wide[self.columns.len() > COLUMNS_ON_A_PHONE] { table {
                thead { tr {
                    @for column in &self.columns {
                        th.number[column.is_number] { (clean(&column.title)) }
                    }
                } }
                @for row in &self.rows {
                    tr { @for (index, text) in row.iter().enumerate() { (cell(index, text)) } }
                }
            } }
        }
    }

    fn layout(&self, format: Format, width: usize) -> Layout {
        let is_markdown = format == Format::Markdown;
        let precisions = Vec::from_iter((0..self.columns.len()).map(|it| self.decimals(it)));
        let fitted = |(index, column): (usize, &Column)| {
            let cells = self.rows.iter().map(|row| &row[index].text);
            let cells = cells.map(|text| shown(text, precisions[index], is_markdown));
            let texts = cells.chain([shown(&column.title, 0, is_markdown)]);
            ColumnWidth::of(index, column.priority, column.wrapping, texts)
        };
        let mut widths: Vec<ColumnWidth> = self.columns.iter().enumerate().map(fitted).collect();
        if !is_markdown {
            fit(&mut widths, width);
        }
        let slot = |ColumnWidth { index, width, .. }: ColumnWidth| Slot {
            index,
            // The rule under a Markdown heading needs three characters.
            width: if is_markdown { width.max(3) } else { width },
            is_number: self.columns[index].is_number,
            decimals: precisions[index],
            wraps: self.columns[index].wrapping != Wrapping::Nothing && !is_markdown,
        };
        Layout {
            slots: widths.into_iter().map(slot).collect(),
            is_markdown,
        }
    }

    /// The most that a number of this column has.
    fn decimals(&self, index: usize) -> usize {
        let numbers = self.rows.iter().filter(|_| self.columns[index].is_number);
        let most = numbers.map(|row| decimals(&row[index].text)).max();
        most.unwrap_or(0)
    }
}

fn shown(text: &str, decimals: usize, is_markdown: bool) -> String {
    let text = with_decimals(text, decimals);
    if is_markdown {
        markdown(&text)
    } else {
        clean(&text).into_owned()
    }
}

struct Slot {
    index: usize,
    width: usize,
    is_number: bool,
    decimals: usize,
    wraps: bool,
}

pub(super) struct Layout {
    slots: Vec<Slot>,
    is_markdown: bool,
}

impl Layout {
    pub(super) fn write_row(&self, out: &mut Lines, row: &[Cell]) -> Result<()> {
        self.write_cells(out, row, |slot| slot.decimals)
    }

    fn write_cells(
        &self,
        out: &mut Lines,
        row: &[Cell],
        decimals: fn(&Slot) -> usize,
    ) -> Result<()> {
        let lines_of = |slot: &Slot| {
            let text = shown(&row[slot.index].text, decimals(slot), self.is_markdown);
            if slot.wraps && width(&text) > slot.width {
                wrap_within(&text, slot.width)
            } else {
                vec![text]
            }
        };
        let mut cells = Vec::from_iter(self.slots.iter().map(lines_of));
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let texts = cells.iter_mut().map(|lines| lines.get_mut(line));
            let texts = texts.map(|text| text.map(std::mem::take).unwrap_or_default());
            if self.is_markdown {
                out.plain(self.markdown_line(texts))?;
            } else {
                out.line(self.terminal_line(texts, row))?;
            }
        }
        Ok(())
    }

    fn markdown_line(&self, texts: impl Iterator<Item = String>) -> String {
        let mut line = String::from("|");
        for (slot, text) in self.slots.iter().zip(texts) {
            let (left, right) = slot.padding(&text);
            line += &format!(" {:left$}{text}{:right$} |", "", "");
        }
        line
    }

    fn terminal_line(&self, texts: impl Iterator<Item = String>, row: &[Cell]) -> Vec<Cell> {
        let mut spans = Vec::with_capacity(2 * self.slots.len());
        let mut gap = 0;
        for (slot, text) in self.slots.iter().zip(texts) {
            let (left, right) = slot.padding(&text);
            let look = row[slot.index].look;
            spans.extend([Cell::from(" ".repeat(gap + left)), Cell { text, look }]);
            gap = right + GAP;
        }
        spans
    }
}

impl Slot {
    /// The spaces to the left and to the right of a cell's text.
    fn padding(&self, text: &str) -> (usize, usize) {
        let spare = self.width.saturating_sub(width(text));
        if self.is_number {
            (spare, 0)
        } else {
            (0, spare)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Style;

    fn shown(table: &Table, format: Format, width: usize) -> String {
        let mut out = Vec::new();
        let mut lines = Lines::Stream(&mut out, Style::PLAIN);
        table.write(&mut lines, format, width).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_narrow_terminal_drops_the_lowest_priority_first() {
        let mut table = Table::new([
            Column::text("A"),
            Column::number("B").optional(2),
            Column::text("C").optional(1),
        ]);
        table.row(["東京", "10", "x"]);
        assert_eq!(
            shown(&table, Format::Table, 11),
            "A      B  C\n東京  10  x\n"
        );
        assert_eq!(shown(&table, Format::Table, 10), "A      B\n東京  10\n");
        assert_eq!(shown(&table, Format::Table, 1), "A\n東京\n");
        assert_eq!(
            shown(&table, Format::Markdown, 1),
            "| A    |   B | C   |\n| ---- | --: | --- |\n| 東京 |  10 | x   |\n"
        );
    }

    #[test]
    fn a_long_word_is_broken_before_a_table_overflows() {
        let mut table = Table::new([Column::name(""), Column::number("")]);
        table.row(["https://example.com/offers/v1.0/index.csv", "12"]);
        assert_eq!(
            shown(&table, Format::Table, 32),
            "https://example.com/offers/   12\nv1.0/index.csv\n"
        );
    }

    #[test]
    fn prose_wraps_under_itself() {
        let mut table = Table::new([Column::text(""), Column::prose("")]);
        table.row(["name", "one two three four five six seven"]);
        assert_eq!(
            shown(&table, Format::Table, 30),
            "name  one two three four five\n      six seven\n"
        );
    }
}
