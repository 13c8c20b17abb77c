//! Whose fault a failure of SQLite is: the file's, the machine's or ours.

use std::fmt::Display;

use rusqlite::ErrorCode::{self, *};

use crate::error::{Error, ErrorKind};

pub fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Damaged, damage_message(cause))
}

fn damage_message(cause: impl Display) -> String {
    format!("the catalog is damaged ({cause}); restore a copy, or delete it and run `ec2db update`")
}

fn is_system_failure(code: ErrorCode) -> bool {
    let is_access = matches!(code, CannotOpen | PermissionDenied | ReadOnly);
    let is_lock = matches!(code, DatabaseBusy | FileLockingProtocolFailed);
    is_access || is_lock || matches!(code, DiskFull | OutOfMemory | SystemIoFailure)
}

/// For a statement so plain that only the file or the machine can make it fail.
pub fn blame_file(cause: rusqlite::Error) -> Error {
    if cause.sqlite_error_code().is_some_and(is_system_failure) {
        return cause.into();
    }
    Error::caused_by(ErrorKind::Damaged, damage_message(&cause), cause)
}

/// `cause` is `failure` itself, or wraps it.
pub fn explain(failure: Option<&rusqlite::Error>, cause: &dyn Display) -> (ErrorKind, String) {
    use rusqlite::Error::{FromSqlConversionFailure, Utf8Error};
    match (failure, failure.and_then(|it| it.sqlite_error_code())) {
        (_, Some(code)) if is_system_failure(code) => (ErrorKind::Io, cause.to_string()),
        // A value that cannot be converted is one that ec2db never writes.
        (_, Some(DatabaseCorrupt | NotADatabase))
        | (Some(FromSqlConversionFailure(..) | Utf8Error(..)), _) => {
            (ErrorKind::Damaged, damage_message(cause))
        }
        _ => {
            // rusqlite would quote the whole statement.
            let cause = match failure {
                Some(rusqlite::Error::SqlInputError { msg, .. }) => msg,
                _ => cause,
            };
            let message = format!(
                "one of ec2db's own statements failed ({cause}); if `ec2db verify` finds the \
                 catalog sound, please report this as a bug"
            );
            (ErrorKind::Internal, message)
        }
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        let (kind, message) = explain(Some(&cause), &cause);
        Self::caused_by(kind, message, cause)
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::*;

    #[test]
    fn a_wrong_statement_does_not_call_the_catalog_damaged() {
        let connection = Connection::open_in_memory().unwrap();
        let table = "CREATE TABLE t (x NOT NULL)";
        connection.execute(table, []).unwrap();
        let statements = [
            "SELECT y FROM t",
            "SELEC 1",
            "INSERT INTO t VALUES (NULL)",
            "INSERT INTO t VALUES (:unbound)",
        ];
        for sql in statements {
            let error = Error::from(connection.execute(sql, []).unwrap_err());
            assert_ne!(error.kind(), ErrorKind::Damaged, "{sql}");
            assert!(!error.to_string().contains("delete"), "{error}");
        }
    }

    #[test]
    fn a_corrupt_page_is_called_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.sqlite");
        let run = |sql| Connection::open(&path).unwrap().execute_batch(sql);
        run("CREATE TABLE t (x); INSERT INTO t VALUES (1)").unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[4096..].fill(0xff);
        std::fs::write(&path, bytes).unwrap();
        let error = Error::from(run("DELETE FROM t WHERE x").unwrap_err());
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }
}
