//! Output formats. Text from a file stays text in each: it reaches no terminal, spreadsheet or
//! page as a command.

pub mod charts;
pub mod console;
pub mod escape;
pub mod html;
mod lines;
pub mod numbers;
pub mod page;
pub mod report;
pub mod rows;
pub mod style;
pub mod table;
pub mod widths;
pub mod wrap;
pub mod yaml;

pub use console::{Console, Verbosity};
pub use escape::{cell_text, clean, csv_row, json_line};
pub use numbers::{figure, hourly, monthly};
pub use page::Page;
pub use report::{Exit, FAILURE, Printer, Report, View, render};
pub use style::{Format, GREEN, Style};
pub use table::{Cell, Column, Table};
pub use wrap::{width, wrap};
