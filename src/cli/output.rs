//! The `-o` of every command that answers in a [`Format`].

use std::num::ParseIntError;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ValueEnum};

use crate::output::Format;

#[derive(Clone, Copy, clap::Args)]
pub struct OutputArg {
    /// The format of the answer
    #[arg(
        id = "output",
        short,
        long,
        value_name = "FORMAT",
        default_value = "table",
        ignore_case = true
    )]
    pub format: Format,
}

/// The value of `--limit`, where 0 is all.
pub fn row_limit(text: &str) -> Result<usize, ParseIntError> {
    let rows = text.parse()?;
    Ok(if rows == 0 { usize::MAX } else { rows })
}

/// A command's own help for `-o`: `#[command(mut_args(output::help("...")))]`.
pub fn help(text: &'static str) -> impl Fn(Arg) -> Arg {
    move |arg| {
        if arg.get_id() == "output" {
            arg.help(text)
        } else {
            arg
        }
    }
}

/// Adds `html` to a command's formats: `#[command(mut_args(output::with_html))]`.
pub fn with_html(arg: Arg) -> Arg {
    if arg.get_id() != "output" {
        return arg;
    }
    let usual = Format::value_variants().iter();
    let names = usual.filter_map(Format::to_possible_value);
    let names = PossibleValuesParser::new(names.chain([PossibleValue::new("html")]));
    arg.value_parser(names.map(|name| Format::from_str(&name, true).unwrap_or(Format::Html)))
}
