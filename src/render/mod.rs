//! Output formats. Text from a file stays text in each: it reaches no terminal, spreadsheet or
//! page as a command.

pub mod bill;
mod charts;
mod console;
pub mod diff;
mod escape;
pub mod history;
pub mod info;
pub mod ingestion;
pub mod migration;
pub mod notes;
mod numbers;
mod page;
pub mod plan;
pub mod profile;
mod rate_diff;
mod remarks;
mod report;
mod rows;
pub mod selection;
pub mod sql;
mod style;
mod table;
pub mod verify;
mod widths;
mod wrap;
mod yaml;

pub use console::Console;
pub use escape::{cell_text, clean, csv_row, json_line};
pub use numbers::{align, figure, hourly, monthly};
pub use page::Page;
pub use report::{Exit, FAILURE, Printer, Report, View, render};
pub use style::{Format, GREEN, Style};
pub use table::{Cell, Column, Table};
pub use widths::GAP;
pub use wrap::{width, wrap};
