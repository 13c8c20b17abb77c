//! What each key does, and how the screen says so.
//!
//! Letters belong to the filter, so commands are on Ctrl and on the function keys. While a filter
//! is being typed, `q`, `/`, Space and the keys that move a caret belong to it too.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::line::Edit;
use super::menu::Topic;
use super::state::{Action, Browser, Ending, Focus};
use super::viewport::PageKind;

/// A key as it is shown, and what it does.
pub type Hint = (&'static str, &'static str);

pub const KEYS: &[Hint] = &[
    (
        "letters, /",
        "Type a filter; Ctrl-W deletes a word, and Ctrl-U all",
    ),
    ("↑ ↓", "Move; also PgUp, PgDn, Home and End"),
    (
        "← →",
        "Sort by the next column; while typing, move the caret",
    ),
    ("Ctrl-S, F6", "Sort by anything; Ctrl-F flips the order"),
    ("Ctrl-R, F4", "Switch the region"),
    ("Ctrl-O, F5", "Switch the purchase option"),
    ("Ctrl-D, F2", "Details: the card, zones, prices and history"),
    (
        "Tab, Space",
        "Mark the type, or unmark it; Shift-Tab unmarks all",
    ),
    ("Ctrl-X, F3", "Compare the marked types side by side"),
    ("Ctrl-N, F7", "Read the notes on the table"),
    (
        "Enter",
        "Print the marked types, or this one, and the select command",
    ),
    (
        "Esc",
        "Back out: close the page, stop typing, clear the filter",
    ),
    ("q, Ctrl-C", "Quit; while typing, q is a letter"),
];

/// For the footer, most needed first: a narrow one loses the last.
pub fn hints(browser: &Browser) -> Vec<Hint> {
    const MENUS: [Hint; 3] = [("^R", "region"), ("^O", "option"), ("^D", "details")];
    const PICK: Hint = ("enter", "pick");
    const MARK: Hint = ("tab", "mark");
    const BACK: Hint = ("esc", "back");
    const SCROLL: Hint = ("↑↓", "scroll");
    const QUIT: Hint = ("q", "quit");
    let mut hints = vec![("?", "keys")];
    match &browser.focus {
        Focus::Menu(_) => return vec![("enter", "choose"), BACK, ("↑↓", "move")],
        Focus::Page(open) => {
            return match open.kind {
                PageKind::Details => vec![BACK, SCROLL, ("←→", "other types"), MARK, PICK, QUIT],
                PageKind::Comparison => vec![BACK, SCROLL, ("←→", "more types"), PICK, QUIT],
                PageKind::Keys | PageKind::Notes => vec![BACK, SCROLL, QUIT],
            };
        }
        Focus::Line => hints.extend([("esc", "done"), PICK, MARK]),
        Focus::Table => hints.extend([QUIT, PICK, MARK]),
    }
    let compare = ("^X", "compare");
    let place = hints.len();
    hints.push(("^S", "sort"));
    hints.extend(MENUS);
    if browser.marks.is_empty() {
        hints.push(compare);
    } else {
        hints.insert(place, compare);
    }
    hints
}

pub fn is_interrupt(event: &Event) -> bool {
    let is_ctrl_c = |key: &KeyEvent| {
        key.modifiers.contains(KeyModifiers::CONTROL) && key.code == KeyCode::Char('c')
    };
    matches!(event, Event::Key(key) if is_ctrl_c(key))
}

/// Returns how the browser ends, if this event ends it.
pub fn handle(browser: &mut Browser, event: Event) -> Option<Ending> {
    let action = match event {
        Event::Paste(text) => Action::Type(text),
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            // A terminal sends Esc and a quick key as it sends Alt with that key.
            if key.modifiers.contains(KeyModifiers::ALT) && is_plain_after_esc(key) {
                browser.act(Action::Back);
            }
            action(browser, key)?
        }
        _ => return None,
    };
    browser.act(action)
}

/// Whether Alt with this key may really be Esc and then the key. Arrows and function keys have
/// codes of their own for Alt.
fn is_plain_after_esc(key: KeyEvent) -> bool {
    matches!(key.code, KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab) && !is_alt_gr(key)
}

/// Windows reports AltGr as Ctrl with Alt.
fn is_alt_gr(key: KeyEvent) -> bool {
    let ctrl_alt = KeyModifiers::CONTROL | KeyModifiers::ALT;
    cfg!(windows) && key.modifiers.contains(ctrl_alt)
}

fn action(browser: &Browser, key: KeyEvent) -> Option<Action> {
    let is_typing = matches!(browser.focus, Focus::Line);
    let is_command = key.modifiers.contains(KeyModifiers::CONTROL) && !is_alt_gr(key);
    Some(match key.code {
        KeyCode::Char(letter) if is_command => command(letter.to_ascii_lowercase())?,
        KeyCode::Char(letter) => character(browser, letter),
        KeyCode::F(1) => Action::Read(PageKind::Keys),
        KeyCode::F(number @ 2..=7) => command(b"dxrosn"[usize::from(number) - 2].into())?,
        KeyCode::Enter => Action::Accept,
        KeyCode::Esc => Action::Back,
        KeyCode::Tab => Action::Mark,
        KeyCode::BackTab => Action::UnmarkAll,
        KeyCode::Backspace => Action::Edit(Edit::Backspace),
        KeyCode::Delete => Action::Edit(Edit::Delete),
        KeyCode::Left if is_typing => Action::Edit(Edit::Left),
        KeyCode::Right if is_typing => Action::Edit(Edit::Right),
        KeyCode::Home if is_typing => Action::Edit(Edit::Start),
        KeyCode::End if is_typing => Action::Edit(Edit::End),
        KeyCode::Left => Action::Sideways(-1),
        KeyCode::Right => Action::Sideways(1),
        KeyCode::Up => Action::Move(-1),
        KeyCode::Down => Action::Move(1),
        KeyCode::PageUp => Action::Move(-screen(browser)),
        KeyCode::PageDown => Action::Move(screen(browser)),
        KeyCode::Home => Action::Move(isize::MIN),
        KeyCode::End => Action::Move(isize::MAX),
        _ => return None,
    })
}

fn screen(browser: &Browser) -> isize {
    browser.viewport.rows.max(1).cast_signed()
}

fn command(letter: char) -> Option<Action> {
    Some(match letter {
        'r' => Action::Open(Topic::Region),
        'o' => Action::Open(Topic::Purchase),
        's' => Action::Open(Topic::Sort),
        'f' => Action::FlipOrder,
        'd' => Action::Read(PageKind::Details),
        'x' => Action::Read(PageKind::Comparison),
        'n' => Action::Read(PageKind::Notes),
        'u' => Action::Edit(Edit::Clear),
        'w' => Action::Edit(Edit::DeleteWord),
        'a' => Action::Edit(Edit::Start),
        'e' => Action::Edit(Edit::End),
        // What some terminals send for Backspace and Enter.
        'h' => Action::Edit(Edit::Backspace),
        'j' => Action::Accept,
        _ => return None,
    })
}

fn character(browser: &Browser, letter: char) -> Action {
    let is_quoting = || shlex::split(&browser.line.before_caret).is_none();
    match (&browser.focus, letter) {
        (Focus::Line, '?') if is_quoting() => Action::Type(letter.into()),
        (_, '?') => Action::Read(PageKind::Keys),
        (Focus::Table | Focus::Page(_), 'q') => Action::Quit,
        (Focus::Table | Focus::Page(_), '/') => Action::Type(String::new()),
        (Focus::Line, '/') if browser.line.is_blank() => Action::Type(String::new()),
        (Focus::Table, ' ') => Action::Mark,
        (Focus::Page(_), ' ') => Action::Move(screen(browser)),
        _ => Action::Type(letter.into()),
    }
}
