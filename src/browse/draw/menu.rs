//! A menu, in a box over the table.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, List, ListState};

use super::bars::draw_input;
use crate::browse::menu::{Item, Menu};
use crate::output::{clean, width};

const WIDTH: u16 = 60;
/// The frame and the typed line.
const OWN_ROWS: u16 = 3;
const MOST_ITEMS: usize = 24;

pub fn draw(frame: &mut Frame, area: Rect, menu: &Menu) {
    let height = menu.items.len().min(MOST_ITEMS) as u16 + OWN_ROWS;
    let area = area.centered(Length(WIDTH), Length(height));
    let title = format!(" {} ", menu.topic.title()).bold();
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(Style::new().cyan())
        .title(title);
    let [line, list] = block
        .inner(area)
        .layout(&Layout::vertical([Length(1), Fill(1)]));
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    draw_input(frame, line, &menu.line, true);

    let shown = menu.shown();
    if shown.is_empty() {
        return frame.render_widget("   Nothing here matches".dim(), list);
    }
    let labels = shown.iter().map(|item| width(&item.label));
    let labels = labels.max().unwrap_or(0);
    let row = |item: &&Item| {
        let mark = if item.is_current { '●' } else { ' ' };
        let label = format!("{mark} {:labels$}  ", clean(&item.label));
        Line::from(vec![label.into(), item.detail.clone().dim()])
    };
    let rows = List::new(shown.iter().map(row))
        .highlight_symbol(">")
        .highlight_style(Style::new().cyan().reversed().bold().not_dim());
    let mut state = ListState::default().with_selected(Some(menu.cursor));
    frame.render_stateful_widget(rows, list, &mut state);
}
