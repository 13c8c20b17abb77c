//! Text to read: an open page, the pane, and the reasons for an empty table.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, Borders, Padding, Paragraph, Wrap};

use crate::browse::pages::{self, PageText};
use crate::browse::painted;
use crate::browse::state::{Browser, Focus};
use crate::browse::viewport::PageKind;
use crate::error::{Error, Result};
use crate::output::clean;

pub fn draw(frame: &mut Frame, area: Rect, browser: &mut Browser) {
    let Focus::Page(open) = &browser.focus else {
        return;
    };
    let inner = match open.kind {
        // A comparison has its own margin, and three types need all of 80 columns.
        PageKind::Comparison => Block::new().borders(Borders::TOP).inner(area),
        _ => framed(Borders::TOP, "").inner(area),
    };
    let content = pages::content(browser, open, inner.width.into());
    let PageText {
        title,
        mut lines,
        types,
    } = match content {
        Ok(content) => content,
        Err(error) => return draw_error(frame, inner, browser, &error),
    };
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

pub fn draw_side_pane(frame: &mut Frame, area: Rect, browser: &Browser) {
    let block = framed(Borders::TOP | Borders::LEFT, current_name(browser));
    draw_in(frame, area, block, browser, |width| {
        pages::pane(browser, width, |pane, page| pane.write(page))
    });
}

pub fn draw_short_pane(frame: &mut Frame, area: Rect, browser: &Browser) {
    let block = framed(Borders::TOP, current_name(browser));
    draw_in(frame, area, block, browser, |width| {
        pages::pane(browser, width, |pane, page| pane.write_short(page))
    });
}

pub fn draw_reasons(frame: &mut Frame, area: Rect, browser: &Browser) {
    let block = framed(Borders::TOP, "No matches");
    draw_in(frame, area, block, browser, |width| {
        painted::lines(width, |page| pages::write_notes(page, browser))
    });
}

fn current_name<'a>(browser: &'a Browser) -> &'a str {
    browser.current().map_or("", |found| &found.instance_type)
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
    lines: impl FnOnce(usize) -> Result<Vec<Line<'static>>>,
) {
    let inner = block.inner(area);
    let lines = match lines(inner.width.into()) {
        Ok(lines) => lines,
        Err(error) => return draw_error(frame, inner, browser, &error),
    };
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

fn draw_error(frame: &mut Frame, area: Rect, browser: &Browser, error: &Error) {
    let text = clean(&error.worded(browser.selector.catalog.spelling)).into_owned();
    frame.render_widget(Paragraph::new(text).red().wrap(Wrap { trim: true }), area);
}
