//! The commands that take filters.

/// A command, or a form of one that acts on other filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// One request from the filters alone, or a line of a batch.
    Select,
    /// The requests in documents.
    SelectFiles,
    Browse,
    Cost,
    /// `cost --suggest`, where filters narrow the suggestions.
    Suggest,
    Plan,
    ExportKip,
}

impl Command {
    /// Such as "a bill", in "a bill does not take it".
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Select => "a selection without documents",
            Self::SelectFiles => "a selection",
            Self::Browse => "the browser",
            Self::Cost => "a bill",
            Self::Suggest => "a bill with suggestions",
            Self::Plan => "a plan",
            Self::ExportKip => "a KIP export",
        }
    }
}
