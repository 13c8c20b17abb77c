//! The `-o` of every command that answers in a [`Format`].

use clap::Arg;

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
