//! What the browser holds, and what each action does to it.

use super::clause::Clause;
use super::line::{Edit, InputLine};
use super::menu::{Menu, Topic};
use super::query::{Query, SORT};
use super::results::{FIRST_ROWS, Results, Selector};
use super::viewport::{OpenPage, PageKind, Viewport};
use super::words::{Problem, Words};
use crate::error::Result;
use crate::request::{Field, Sort};
use crate::select::Match;

pub enum Action {
    Type(String),
    Edit(Edit),
    /// By so many rows, down or up.
    Move(isize),
    Sideways(isize),
    Mark,
    UnmarkAll,
    FlipOrder,
    Open(Topic),
    Read(PageKind),
    Back,
    Accept,
    Quit,
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Quit,
    Picked {
        instance_types: Vec<String>,
        /// The filters of the `select` that gives the table.
        clauses: Vec<Clause>,
    },
}

/// What the keys act on.
pub enum Focus {
    Table,
    Line,
    Menu(Menu),
    Page(OpenPage),
}

const EMPTY_TABLE: &str = "The table is empty; Esc or Backspace widens it";

pub struct Browser<'a> {
    pub(super) selector: Selector<'a>,
    pub(super) line: InputLine,
    pub(super) focus: Focus,
    /// The last query that could be answered. The line may hold a later, wrong one.
    query: Query,
    pub(super) results: Results,
    pub(super) cursor: usize,
    /// Names, in the order of marking. They outlast the table that they were marked in.
    pub(super) marks: Vec<String>,
    /// Stays until the line changes.
    line_problem: Option<Problem>,
    /// Stays until the next key.
    key_problem: Option<Problem>,
    pub(super) viewport: Viewport,
}

impl<'a> Browser<'a> {
    /// Starts as if the `words` and the `clauses` had been typed. A wrong clause is an error.
    pub fn new(selector: Selector<'a>, words: &[String], clauses: Vec<Clause>) -> Result<Self> {
        let (picked, typed): (Vec<Clause>, Vec<Clause>) =
            clauses.into_iter().partition(Query::is_picked);
        let mut query = Query {
            picked,
            ..Query::default()
        };
        query.words.clauses = typed;
        let line = [words, &[query.words.as_typed()]].concat().join(" ");
        let mut browser = Self {
            results: selector.ask(&query, FIRST_ROWS)?,
            selector,
            line: InputLine::of(line.trim()),
            focus: Focus::Table,
            query,
            cursor: 0,
            marks: Vec::new(),
            line_problem: None,
            key_problem: None,
            viewport: Viewport::default(),
        };
        browser.read_line();
        match browser.line_problem {
            Some(Problem::Error(error)) => Err(error),
            _ => Ok(browser),
        }
    }

    pub(super) fn current(&self) -> Option<&Match> {
        self.results.matches().get(self.cursor)
    }

    pub(super) fn problem(&self) -> Option<&Problem> {
        self.key_problem.as_ref().or(self.line_problem.as_ref())
    }

    /// The marked types. A single one is compared with the type under the cursor.
    pub(super) fn compared(&self) -> Vec<String> {
        let mut names = self.marks.clone();
        let current = self.current().map(|found| found.instance_type.clone());
        if names.len() == 1 {
            names.extend(current.filter(|name| !self.marks.contains(name)));
        }
        names
    }

    pub(super) fn act(&mut self, action: Action) -> Option<Ending> {
        self.key_problem = None;
        self.perform(action).unwrap_or_else(|error| {
            self.key_problem = Some(Problem::Error(error));
            None
        })
    }

    fn perform(&mut self, action: Action) -> Result<Option<Ending>> {
        let sort = self.results.request.listing.sort;
        match (action, &mut self.focus) {
            (Action::Quit, _) => return Ok(Some(Ending::Quit)),
            (Action::Open(topic), _) => {
                let (results, columns) = (&self.results, &self.viewport.columns);
                let catalog = self.selector.catalog;
                let menu = catalog.ask(|store| Menu::of(topic, store, results, columns))?;
                self.focus = Focus::Menu(menu);
            }
            (Action::Read(kind), _) => self.toggle_page(kind),

            (Action::Type(text), Focus::Menu(menu)) => menu.narrow(|line| line.insert(&text)),
            (Action::Edit(edit), Focus::Menu(menu)) => menu.narrow(|line| line.edit(edit)),
            (Action::Move(rows), Focus::Menu(menu)) => menu.step(rows),
            (Action::Accept, Focus::Menu(menu)) => {
                if let Some(clauses) = menu.chosen() {
                    let filters = menu.topic.filters();
                    self.focus = Focus::Table;
                    self.pick(filters, clauses)?;
                }
            }
            (Action::Back, Focus::Menu(_) | Focus::Page(_) | Focus::Line) => {
                self.focus = Focus::Table;
            }
            (_, Focus::Menu(_)) => {}

            (Action::Move(rows), Focus::Page(open)) => {
                open.first_line = open.first_line.saturating_add_signed(rows);
            }
            (Action::Sideways(step), Focus::Page(open)) => match open.kind {
                PageKind::Details => self.move_cursor(step)?,
                _ => open.first_type = open.first_type.saturating_add_signed(step),
            },
            (Action::Mark, Focus::Page(open)) if open.kind == PageKind::Details => self.mark(),
            (Action::Accept, Focus::Page(open))
                if matches!(open.kind, PageKind::Keys | PageKind::Notes) =>
            {
                self.focus = Focus::Table;
            }
            (Action::Accept, _) => return Ok(self.accept()),
            (Action::Type(text), _) => self.type_text(&text),
            (_, Focus::Page(_)) => {}

            (Action::Edit(edit), _) => self.edit_line(edit),
            (Action::Back, Focus::Table) => self.edit_line(Edit::Clear),
            (Action::Move(rows), _) => {
                self.focus = Focus::Table;
                self.move_cursor(rows)?;
            }
            (Action::Mark, _) => {
                self.focus = Focus::Table;
                self.mark();
                self.move_cursor(1)?;
            }
            (Action::UnmarkAll, _) => self.marks.clear(),
            (Action::Sideways(step), _) => {
                if let Some(key) = self.viewport.column_beside(sort.key, step) {
                    self.sort_by(key, false)?;
                }
            }
            (Action::FlipOrder, _) => self.sort_by(sort.key, !sort.is_descending)?,
        }
        Ok(None)
    }

    fn hint(&mut self, text: &str) {
        self.key_problem = Some(Problem::Hint(text.into()));
    }

    fn type_text(&mut self, text: &str) {
        if !matches!(self.focus, Focus::Line) {
            self.line.start_word();
            self.focus = Focus::Line;
        }
        if !text.is_empty() {
            self.line.insert(text);
            self.read_line();
        }
    }

    fn edit_line(&mut self, edit: Edit) {
        let before = self.line.text();
        self.line.edit(edit);
        let after = self.line.text();
        self.focus = if after.is_empty() {
            Focus::Table
        } else {
            Focus::Line
        };
        if after != before {
            self.read_line();
        }
    }

    fn read_line(&mut self) {
        let applied = self.apply_line();
        self.line_problem = applied.unwrap_or_else(|error| Some(Problem::Error(error)));
    }

    fn apply_line(&mut self) -> Result<Option<Problem>> {
        let (catalog, line) = (self.selector.catalog, self.line.text());
        let (words, problem) = catalog.ask(|store| Words::read(store, &line))?;
        let picked = self.query.picked.clone();
        let query = Query { picked, words };
        if query.clauses() != self.query.clauses() {
            self.results = self.selector.ask(&query, FIRST_ROWS)?;
            self.cursor = 0;
        }
        self.query = query;
        Ok(problem)
    }

    /// Puts a menu's choice in place of these filters, also where they were typed.
    fn pick(&mut self, filters: &[&str], clauses: Vec<Clause>) -> Result<()> {
        let query = self.query.replacing(filters, clauses);
        let results = self.selector.ask(&query, FIRST_ROWS)?;
        if query.words.clauses != self.query.words.clauses {
            self.line = InputLine::of(&query.words.as_typed());
            self.line_problem = None;
        }
        // The cursor stays on its type, unless it is at the top or the order has changed.
        let is_followed = self.cursor > 0 && !filters.contains(&SORT);
        let followed = self.current().filter(|_| is_followed);
        let name = followed.map(|found| &found.instance_type);
        let is_it = |found: &Match| Some(&found.instance_type) == name;
        self.cursor = results.matches().iter().position(is_it).unwrap_or(0);
        (self.query, self.results) = (query, results);
        if self.line_problem.is_some() {
            // What was wrong in one region may be right in this one.
            self.read_line();
        }
        Ok(())
    }

    fn sort_by(&mut self, key: Field, is_descending: bool) -> Result<()> {
        self.pick(&[SORT], Clause::of_sort(Sort { key, is_descending }))
    }

    fn move_cursor(&mut self, rows: isize) -> Result<()> {
        let wanted = self.cursor.saturating_add_signed(rows);
        let needed = wanted.saturating_add(self.viewport.rows + 1);
        if self.results.has_more && needed > self.results.matches().len() {
            self.results = self.selector.ask(&self.query, needed.saturating_mul(2))?;
        }
        self.cursor = wanted.min(self.results.matches().len().saturating_sub(1));
        Ok(())
    }

    fn mark(&mut self) {
        let Some(name) = self.current().map(|found| found.instance_type.clone()) else {
            return;
        };
        match self.marks.iter().position(|marked| *marked == name) {
            Some(index) => _ = self.marks.remove(index),
            None => self.marks.push(name),
        }
    }

    fn toggle_page(&mut self, kind: PageKind) {
        let is_open = matches!(&self.focus, Focus::Page(open) if open.kind == kind);
        match kind {
            _ if is_open => self.focus = Focus::Table,
            PageKind::Details if self.current().is_none() => self.hint(EMPTY_TABLE),
            PageKind::Comparison if self.compared().len() < 2 => {
                self.hint("Mark two types or more with Tab, then compare them");
            }
            _ => {
                self.focus = Focus::Page(OpenPage {
                    kind,
                    first_line: 0,
                    first_type: 0,
                })
            }
        }
    }

    fn accept(&mut self) -> Option<Ending> {
        let is_comparing =
            matches!(&self.focus, Focus::Page(open) if open.kind == PageKind::Comparison);
        let instance_types = match self.current() {
            _ if is_comparing => self.compared(),
            Some(found) if self.marks.is_empty() => vec![found.instance_type.clone()],
            _ => self.marks.clone(),
        };
        // While a filter is not applied, the row under the cursor may not meet it.
        if self.line_problem.is_some() && self.marks.is_empty() {
            self.hint("The filter is not complete; finish it, or clear it with Ctrl-U");
        } else if instance_types.is_empty() {
            self.hint(EMPTY_TABLE);
        } else {
            let clauses = self.results.clauses.clone();
            return Some(Ending::Picked {
                instance_types,
                clauses,
            });
        }
        self.focus = Focus::Table;
        None
    }
}
