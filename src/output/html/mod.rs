//! A page as one HTML file that loads nothing. `maud` escapes every text, after [`clean`] has
//! spelt out its control characters.

mod bars;
mod timeline;

pub use bars::{Bar, BarChart};
use maud::{DOCTYPE, Markup, PreEscaped, html};
pub use timeline::{Series, SeriesLook, Step, TimeChart};

use super::escape::{Phrase, clean, phrases};
use super::numbers::grouped;
use crate::model::note::{Note, Severity};
use crate::model::words::count;

/// Even if some text did get through as markup, it could run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// One of the large numbers at the top of a report.
pub struct Figure {
    pub label: String,
    pub value: String,
    /// In small type after the value, such as a currency.
    pub unit: String,
    /// A line under the value.
    pub detail: String,
}

impl Figure {
    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            value: value.into(),
            unit: String::new(),
            detail: String::new(),
        }
    }

    pub fn money(label: impl Into<String>, amount: f64, currency: impl ToString) -> Self {
        Self {
            unit: currency.to_string(),
            ..Self::new(label, grouped(amount))
        }
    }

    /// One amount as "`label`, a month" and "`label`, a year".
    pub fn monthly_and_yearly(label: &str, monthly: f64, currency: impl ToString) -> [Self; 2] {
        let currency = currency.to_string();
        [("month", 1.0), ("year", 12.0)].map(|(period, months)| {
            Self::money(format!("{label}, a {period}"), monthly * months, &currency)
        })
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self {
            detail: detail.into(),
            ..self
        }
    }
}

/// `body` is what a page wrote with the functions below.
pub(super) fn document(name: &str, body: &str) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (clean(name)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (clean(name)) }
                (PreEscaped(body))
                footer { "Made by ec2db " (env!("CARGO_PKG_VERSION")) ". A month is 730 hours." }
            }
        }
    }
}

pub(super) fn title(text: &str) -> Markup {
    html! { p.title { (clean(text)) } }
}

pub(super) fn caption(text: &str) -> Markup {
    html! { p.caption { (with_commands(text)) } }
}

pub(super) fn heading(text: &str) -> Markup {
    html! { h2 { (clean(text)) } }
}

pub(super) fn paragraph(text: &str) -> Markup {
    html! { p { (clean(text)) } }
}

pub(super) fn facts(facts: &[(impl AsRef<str>, String)]) -> Markup {
    html! {
        dl.facts {
            @for (label, value) in facts {
                dt { (clean(label.as_ref())) }
                dd { (with_commands(value)) }
            }
        }
    }
}

/// The figures, with a pointer to the shortfalls, so that nobody takes the one without the other.
pub(super) fn headline(figures: &[Figure], shortfalls: usize) -> Markup {
    html! {
        dl.headline {
            @for figure in figures {
                div {
                    dt { (clean(&figure.label)) }
                    dd.value { (clean(&figure.value)) " " small { (clean(&figure.unit)) } }
                    dd.detail { (clean(&figure.detail)) }
                }
            }
        }
        @if shortfalls > 0 {
            p.warning {
                "Something is missing or not honoured: the notes list "
                a href="#notes" { (count(shortfalls, "shortfall")) } "."
            }
        }
    }
}

/// Each note with its label.
pub(super) fn notes(notes: &[(&str, &Note)]) -> Markup {
    html! {
        h2 #notes { "Notes" }
        dl.notes {
            @for (label, note) in notes {
                dt.shortfall[note.severity == Severity::Shortfall] { (label) }
                dd { (with_commands(&note.message)) }
            }
        }
    }
}

fn with_commands(text: &str) -> Markup {
    html! {
        @for phrase in phrases(text) {
            @match phrase {
                Phrase::Words(words) => (clean(words)),
                Phrase::Command(command) => code { (clean(command)) },
            }
        }
    }
}
