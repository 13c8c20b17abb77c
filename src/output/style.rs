//! The formats, and what a stream can show.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    /// Only the commands that have a headline and charts offer it.
    #[value(skip)]
    Html,
}

/// What a stream can show.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub is_terminal: bool,
    /// 80 off a terminal.
    pub width: usize,
    pub color: bool,
}

pub const BOLD: anstyle::Style = anstyle::Style::new().bold();
pub const DIM: anstyle::Style = anstyle::Style::new().dimmed();
pub const GREEN: anstyle::Style = anstyle::AnsiColor::Green.on_default();
pub const RED: anstyle::Style = anstyle::AnsiColor::Red.on_default();
pub const YELLOW: anstyle::Style = anstyle::AnsiColor::Yellow.on_default();

impl Style {
    pub const PLAIN: Self = Self {
        is_terminal: false,
        width: 80,
        color: false,
    };
}
