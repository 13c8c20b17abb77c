//! Text to read: an open page, the pane, and the reasons for an empty table.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Borders, Padding};

use crate::browse::pages::{self, PageText};
use crate::browse::painted;
use crate::browse::state::{Browser, Focus};
use crate::browse::viewport::PageKind;
use crate::error::Result;
use crate::output::{Page, clean};

pub fn draw(frame: &mut Frame, area: Rect, browser: &mut Browser) {
    let Focus::Page(open) = &browser.focus else {
        return;
    };
    let inner = match open.kind {
        // A comparison has its own margin, and three types need all of 80 columns.
        PageKind::Comparison => Block::new().borders(Borders::TOP).inner(area),
        _ => framed(Borders::TOP, "").inner(area),
    };
    let PageText {
        title,
        mut lines,
        types,
    } = pages::content(browser, open, inner.width.into());
    let Focus::Page(open) = &mut browser.focus else {
        return;
    };
    let (height, length) = (usize::from(inner.height), lines.len());
    let fixed = usize::from(types.is_some()).min(length);
    open.first_type = types.map_or(0, |types| types.start);
    open.first_line = open.first_line.min(length.saturating_sub(height.max(1)));
    browser.viewport.rows = height.saturating_sub(fixed);
    lines.drain(fixed..fixed + open.first_line);

    let mut block = framed(Borders::TOP, &title);
    if length > height {
        let (first, last) = (open.first_line + 1, open.first_line + height);
        let position = format!(" lines {first}-{last} of {length} ");
        block = block.title(Line::from(position).dim().right_aligned());
    }
    frame.render_widget(block, area);
    frame.render_widget(Text::from(lines), inner);
}

/// A pane beside the table has a left border, and room for more than one under it.
pub fn draw_pane(frame: &mut Frame, area: Rect, browser: &Browser, borders: Borders) {
    let name = browser.current().map_or("", |found| &found.instance_type);
    let is_tall = borders.contains(Borders::LEFT);
    draw_in(frame, area, framed(borders, name), browser, |page| {
        pages::write_pane(page, browser, is_tall)
    });
}

pub fn draw_reasons(frame: &mut Frame, area: Rect, browser: &Browser) {
    let block = framed(Borders::TOP, "No matches");
    draw_in(frame, area, block, browser, |page| {
        pages::write_notes(page, browser)
    });
}

fn framed(borders: Borders, title: &str) -> Block<'static> {
    let title = format!(" {} ", clean(title)).cyan().bold().not_dim();
    Block::new()
        .borders(borders)
        .border_style(Style::new().dim())
        .padding(Padding::left(1))
        .title(Line::from(vec!["─".into(), title]))
}

/// Draws as many lines as fit, and names the key that shows the rest.
fn draw_in(
    frame: &mut Frame,
    area: Rect,
    mut block: Block,
    browser: &Browser,
    write: impl FnOnce(&mut Page) -> Result<()>,
) {
    let inner = block.inner(area);
    let lines = painted::lines(inner.width.into(), write);
    let more = match browser.current() {
        Some(_) => Some(" ^D details "),
        None => (lines.len() > inner.height.into()).then_some(" ^N all notes "),
    };
    if let Some(more) = more.filter(|_| area.width >= 40) {
        block = block.title(Line::from(more).right_aligned());
    }
    frame.render_widget(block, area);
    frame.render_widget(Text::from(lines), inner);
}
