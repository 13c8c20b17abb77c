//! The screen: which part goes where, at any size.

mod bars;
mod menu;
mod page;
mod table;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;
use ratatui::text::Text;
use ratatui::widgets::Borders;

use super::state::{Browser, Focus};

/// From this width on, the pane stands beside the table.
const WIDE: u16 = 128;
const WIDEST_PANE: u16 = 72;
/// From this height on, a narrower screen has a short pane under the table.
const TALL: u16 = 20;
/// A rule, the hardware, the zones, three prices and the history.
const SHORT_PANE_HEIGHT: u16 = 7;

pub fn draw(frame: &mut Frame, browser: &mut Browser, has_color: bool) {
    let area = frame.area();
    let status = bars::status(browser, area.width);
    // A low screen gives its rows to the line and the table first.
    let from =
        |least_height: u16, rows: u16| Length(if area.height >= least_height { rows } else { 0 });
    let title = bars::title(browser, area.width);
    let title_rows = (title.len() as u16).min(1 + area.height / 16);
    let status_rows = (status.len() as u16).min(area.height / 6);
    let rows = [
        from(5, title_rows),
        from(2, 1),
        Fill(1),
        Length(status_rows),
        from(7, 1),
    ];
    let [top, line, body, status_area, footer] = area.layout(&Layout::vertical(rows));

    frame.render_widget(Text::from(title), top);
    let line = bars::draw_counts(frame, top, line, browser);
    bars::draw_line(frame, line, browser);
    match browser.focus {
        Focus::Page(_) => page::draw(frame, body, browser),
        Focus::Table | Focus::Line | Focus::Menu(_) => draw_body(frame, body, browser),
    }
    if let Focus::Menu(menu) = &browser.focus {
        menu::draw(frame, body, menu);
    }
    frame.render_widget(Text::from(status), status_area);
    bars::draw_footer(frame, footer, browser);

    if !has_color {
        // Bold, dim and reverse stay, and nothing is told by colour alone.
        for cell in &mut frame.buffer_mut().content {
            cell.set_fg(Color::Reset).set_bg(Color::Reset);
        }
    }
}

fn draw_body(frame: &mut Frame, area: Rect, browser: &mut Browser) {
    if browser.current().is_none() {
        return page::draw_reasons(frame, area, browser);
    }
    if area.width >= WIDE {
        let pane_width = (area.width / 8 * 3).min(WIDEST_PANE);
        let [rows, pane] = area.layout(&Layout::horizontal([Fill(1), Length(pane_width)]));
        table::draw(frame, rows, browser);
        page::draw_pane(frame, pane, browser, Borders::TOP | Borders::LEFT);
    } else if frame.area().height >= TALL {
        let [rows, pane] = area.layout(&Layout::vertical([Fill(1), Length(SHORT_PANE_HEIGHT)]));
        table::draw(frame, rows, browser);
        page::draw_pane(frame, pane, browser, Borders::TOP);
    } else {
        table::draw(frame, area, browser);
    }
}
