//! The crate's one error type.

use std::fmt::Display;

/// What went wrong, broadly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A request or an input file is wrong, or asks for data that the catalog lacks.
    Invalid,
    /// The file is not an ec2db catalog.
    NotACatalog,
    /// The catalog was written by a later release.
    TooNew,
    /// The catalog is cut off, corrupt or altered.
    Damaged,
    /// A file or a service could not be read or written.
    Io,
    /// A fault in ec2db itself.
    Internal,
}

/// A failure. Its text names the input, the cause and, where there is one, the next step.
#[derive(Debug, derive_more::Display)]
#[display("{}", self.worded(Spelling::BARE))]
pub struct Error {
    pub(crate) kind: ErrorKind,
    /// Each setting in it is marked as [`Spelling::LATER`] does.
    message: String,
    cause: Option<Box<dyn std::error::Error + Send + Sync>>,
}

/// How the caller writes the name of a setting: as a flag, or as a library's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spelling {
    pub prefix: &'static str,
}

impl Spelling {
    pub const BARE: Self = Self { prefix: "" };
    /// Marks each setting, to be spelled once its reader is known. Unicode reserves this
    /// noncharacter for a program's own use.
    pub const LATER: Self = Self { prefix: "\u{FDD0}" };

    pub fn of(self, setting: &str) -> String {
        [self.prefix, setting].concat()
    }

    /// Spells each name in braces as a setting.
    pub fn fill(self, text: &str) -> String {
        text.replace('{', self.prefix).replace('}', "")
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            cause: None,
        }
    }

    pub(crate) fn caused_by(
        kind: ErrorKind,
        message: impl Into<String>,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        let mut error = Self::new(kind, message);
        error.cause = Some(Box::new(cause));
        error
    }

    pub(crate) fn io(cause: std::io::Error) -> Self {
        Self::caused_by(ErrorKind::Io, cause.to_string(), cause)
    }

    /// A file or a service failed, and `cause` says how.
    pub(crate) fn failed(cause: impl ToString) -> Self {
        Self::new(ErrorKind::Io, cause.to_string())
    }

    /// Puts the name of the input in front of the message.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Puts the name of the setting that is at fault in front of the message.
    pub(crate) fn at_setting(self, name: &'static str) -> Self {
        self.at(Spelling::LATER.of(name))
    }

    /// Adds the next step. A name in braces is a setting: `give it with {region}`.
    pub(crate) fn advising(self, advice: &'static str) -> Self {
        self.followed_by(Spelling::LATER.fill(advice))
    }

    /// Adds a next step that names no setting.
    pub(crate) fn followed_by(mut self, step: impl Display) -> Self {
        self.message += &format!("; {step}");
        self
    }

    pub(crate) fn worded(&self, spelling: Spelling) -> String {
        self.message
            .replace(Spelling::LATER.prefix, spelling.prefix)
    }

    pub(crate) fn is_closed_pipe(&self) -> bool {
        let cause = self.cause.as_ref();
        let cause = cause.and_then(|cause| cause.downcast_ref::<std::io::Error>());
        cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_deref().map(|cause| cause as _)
    }
}

#[doc(hidden)]
impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::io(cause)
    }
}

/// Names the input on the way up.
pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T>;
    fn at_setting(self, name: &'static str) -> Result<T>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }

    fn at_setting(self, name: &'static str) -> Result<T> {
        self.map_err(|error| error.into().at_setting(name))
    }
}

macro_rules! invalid {
    ($($text:tt)*) => {
        $crate::error::Error::new($crate::error::ErrorKind::Invalid, format!($($text)*))
    };
}

macro_rules! bail {
    ($($text:tt)*) => { return Err($crate::error::invalid!($($text)*)) };
}

pub(crate) use {bail, invalid};
