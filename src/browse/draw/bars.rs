//! The rows around the table: the title, the typed line, the status and the footer.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use crate::browse::keys::hints;
use crate::browse::line::InputLine;
use crate::browse::painted::wrapped;
use crate::browse::state::{Browser, Focus};
use crate::browse::words::Problem;
use crate::model::words::count;
use crate::output::{clean, width, wrap};

const PROMPT: &str = " / ";
const PLACEHOLDER: &str = "Type to filter: m7g, graviton, h100, cpu=4 memory=16.., --gpus 1";
const GAP: &str = "  ";

/// The title wraps, because cutting it off would lose the date of the prices.
pub fn title(browser: &Browser, columns: u16) -> Vec<Line<'static>> {
    let room = usize::from(columns).saturating_sub(1);
    let mut lines = wrapped(&browser.results.title, room, Style::new().bold());
    if let Some(caption) = &browser.results.caption {
        lines.extend(wrapped(caption, room, Style::new().dim()));
    }
    indented(lines)
}

fn indented(mut lines: Vec<Line>) -> Vec<Line> {
    for line in &mut lines {
        line.spans.insert(0, " ".into());
    }
    lines
}

/// Beside the title, or else beside the typed line. Returns what is left for that line.
pub fn draw_counts(frame: &mut Frame, top: Rect, line: Rect, browser: &Browser) -> Rect {
    let counts = counts(browser);
    let fits_beside = |text: &str| width(text) + counts.width() < top.width.into();
    let parts = Layout::horizontal([Fill(1), Length(counts.width() as u16)]);
    if !top.is_empty() && fits_beside(&clean(&browser.results.title)) {
        frame.render_widget(counts, parts.split(top)[1]);
    } else if fits_beside(&format!("{PROMPT}{}", browser.line.text())) {
        let [left, right] = line.layout(&parts);
        frame.render_widget(counts, right);
        return left;
    }
    line
}

pub fn draw_line(frame: &mut Frame, area: Rect, browser: &Browser) {
    let is_typing = matches!(browser.focus, Focus::Line);
    draw_input(frame, area, &browser.line, is_typing);
    if browser.line.text().is_empty() {
        let room = usize::from(area.width).saturating_sub(PROMPT.len());
        let whole_examples = wrap(PLACEHOLDER, room).swap_remove(0);
        let placeholder = whole_examples.trim_end_matches(',').to_string();
        frame.render_widget(Line::from(vec![prompt(), placeholder.dim()]), area);
    }
}

/// Scrolled so that the caret is in sight.
pub fn draw_input(frame: &mut Frame, area: Rect, line: &InputLine, has_caret: bool) {
    let [left, right] = area.layout(&Layout::horizontal([Length(PROMPT.len() as u16), Fill(1)]));
    frame.render_widget(prompt(), left);
    if right.is_empty() {
        return;
    }
    let caret = u16::try_from(width(&line.before_caret)).unwrap_or(u16::MAX);
    let hidden = caret.saturating_sub(right.width - 1);
    frame.render_widget(Paragraph::new(line.text()).scroll((0, hidden)), right);
    if has_caret {
        frame.set_cursor_position((right.x + (caret - hidden), right.y));
    }
}

fn prompt() -> Span<'static> {
    PROMPT.cyan().bold()
}

fn counts(browser: &Browser) -> Line<'static> {
    let results = &browser.results;
    let mut line = Line::raw(GAP);
    if !browser.marks.is_empty() {
        line.push_span(format!("{} marked", browser.marks.len()).yellow().bold());
        line.push_span(", ");
    }
    line.push_span(match results.match_count {
        None => format!("{}+ matches", results.matches().len()),
        Some(found) if found.unpriced == 0 => count(found.all, "match"),
        Some(found) => format!("{}, {} unpriced", count(found.all, "match"), found.unpriced),
    });
    line.push_span(" ");
    line
}

/// What is wrong, or else the first note. There is always a line, so that the table keeps still.
pub fn status(browser: &Browser, columns: u16) -> Vec<Line<'static>> {
    let room = usize::from(columns).saturating_sub(2);
    match browser.problem() {
        None => vec![first_note(browser, room)],
        Some(Problem::Hint(text)) => indented(wrapped(text, room, Style::new().yellow())),
        Some(Problem::Error(error)) => {
            let text = error.worded(browser.selector.catalog.spelling);
            indented(wrapped(&text, room, Style::new().red().bold()))
        }
    }
}

fn first_note(browser: &Browser, room: usize) -> Line<'static> {
    let notes = &browser.results.notes;
    let has_table = browser.current().is_some() && !matches!(browser.focus, Focus::Page(_));
    let Some(first) = notes.first().filter(|_| has_table) else {
        return Line::default();
    };
    let label = format!(" {}: ", count(notes.len(), "note"));
    let lines = wrap(&clean(first), room.saturating_sub(label.len() + 3));
    let ellipsis = if lines.len() > 1 { " …" } else { "" };
    let text = format!("{label}{}{ellipsis}", lines[0]);
    Line::from(vec![" ^N".cyan().bold(), text.dim()])
}

/// As many hints as fit whole.
pub fn draw_footer(frame: &mut Frame, area: Rect, browser: &Browser) {
    let mut line = Line::default();
    for (key, meaning) in hints(browser) {
        let (key, meaning) = (format!(" {key}"), format!(" {meaning} "));
        if line.width() + width(&key) + width(meaning.trim_end()) > area.width.into() {
            break;
        }
        line.extend([key.cyan().bold(), meaning.into()]);
    }
    frame.render_widget(line, area);
}
