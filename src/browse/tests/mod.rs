//! The browser on ratatui's test backend. Prices are those of `data/`, or are made up here.

mod choosing;
mod picture;
mod screens;
mod typing;

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::{Browser, Clause, Ending, Selector, draw, keys};
use crate::catalog::Store;
use crate::error::Spelling;
use crate::library::Catalog;

/// A browser and the screen that it draws on after each key.
struct Session {
    browser: Browser<'static>,
    terminal: Terminal<TestBackend>,
    has_color: bool,
    ending: Option<Ending>,
}

impl Session {
    fn new() -> Self {
        Self::on(Store::baked_in().unwrap(), Vec::new())
    }

    fn on(store: Store, clauses: Vec<Clause>) -> Self {
        let selector = Selector {
            catalog: Box::leak(Box::new(Catalog::new(store, Spelling { prefix: "--" }))),
            flags: Default::default(),
        };
        let mut session = Self {
            browser: Browser::new(selector, &[], clauses).unwrap(),
            terminal: Terminal::new(TestBackend::new(80, 24)).unwrap(),
            has_color: true,
            ending: None,
        };
        session.draw();
        session
    }

    fn draw(&mut self) {
        let (browser, has_color) = (&mut self.browser, self.has_color);
        let drawn = self.terminal.draw(|it| draw::draw(it, browser, has_color));
        drawn.unwrap();
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.draw();
        self
    }

    fn send(&mut self, event: Event) -> &mut Self {
        assert_eq!(self.ending, None, "the browser has ended");
        self.ending = keys::handle(&mut self.browser, event);
        self.draw();
        self
    }

    /// Types `script`, in which `{down}` or `{^r}` is one key.
    fn press(&mut self, script: &str) -> &mut Self {
        for (index, part) in script.split(['{', '}']).enumerate() {
            let keys = match index % 2 {
                0 => part.chars().map(|c| KeyCode::Char(c).into()).collect(),
                _ => vec![named_key(part)],
            };
            for key in keys {
                self.send(Event::Key(key));
            }
        }
        self
    }

    fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    fn lines(&self) -> Vec<String> {
        let rows = self
            .buffer()
            .content
            .chunks(self.buffer().area.width.into());
        let line = |row: &[ratatui::buffer::Cell]| row.iter().map(|it| it.symbol()).collect();
        rows.map(line).collect()
    }

    /// Runs of spaces count as one.
    fn text(&self) -> String {
        let squeezed = |line: &String| Vec::from_iter(line.split_whitespace()).join(" ");
        Vec::from_iter(self.lines().iter().map(squeezed)).join("\n")
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.lines().join("\n");
        assert!(self.text().contains(text), "no {text:?} in:\n{screen}");
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.lines().join("\n");
        assert!(!self.text().contains(text), "{text:?} in:\n{screen}");
        self
    }

    /// The types on the screen, from the top.
    fn types(&self) -> Vec<String> {
        let lines = self.lines().into_iter();
        // The table's heading stands under the typed line.
        let lines = lines.skip_while(|line| !line.starts_with(" / ")).skip(2);
        let name = |line: String| {
            let name = String::from_iter(line.chars().skip(3).take_while(|c| *c != ' '));
            (!name.is_empty() && !line.starts_with('─')).then_some(name)
        };
        lines.map_while(name).collect()
    }

    /// The names that Enter left, and the flags of the command.
    #[track_caller]
    fn picked(&self) -> (String, String) {
        let Some(Ending::Picked {
            instance_types,
            clauses,
        }) = &self.ending
        else {
            panic!("nothing was picked:\n{}", self.lines().join("\n"));
        };
        let flags = Vec::from_iter(clauses.iter().map(Clause::as_flag));
        (instance_types.join(" "), flags.join(" "))
    }
}

fn named_key(name: &str) -> KeyEvent {
    if let Some(letter) = name.strip_prefix('^') {
        return KeyEvent::new(
            KeyCode::Char(letter.parse().unwrap()),
            KeyModifiers::CONTROL,
        );
    }
    KeyEvent::from(match name {
        "enter" => KeyCode::Enter,
        "esc" => KeyCode::Esc,
        "tab" => KeyCode::Tab,
        "backtab" => KeyCode::BackTab,
        "backspace" => KeyCode::Backspace,
        "up" => KeyCode::Up,
        "down" => KeyCode::Down,
        "left" => KeyCode::Left,
        "right" => KeyCode::Right,
        "home" => KeyCode::Home,
        "end" => KeyCode::End,
        "pgdn" => KeyCode::PageDown,
        function => KeyCode::F(function.strip_prefix('f').unwrap().parse().unwrap()),
    })
}
