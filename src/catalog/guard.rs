//! What holds while a user's statement runs: it may only read, and its time and values are limited.
//!
//! It runs on the store's own connection, since the path may name another file by now.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;

use crate::error::Result;
use crate::limits::SQL_VALUE_BYTES;

/// How many of SQLite's instructions run between two checks of the deadline.
const STEPS_PER_CHECK: i32 = 100;

/// Its hooks stay installed, because changing the authorizer compiles every statement again.
#[derive(Default)]
pub struct Guard {
    is_active: AtomicBool,
    has_refused: AtomicBool,
    has_functions: AtomicBool,
    deadline: Mutex<Option<Instant>>,
}

impl Guard {
    pub fn install(connection: &mut Connection) -> Result<Arc<Self>> {
        let guard = Arc::new(Self::default());
        let (authorizer, clock) = (guard.clone(), guard.clone());
        connection.authorizer(Some(move |context: AuthContext| {
            authorizer.authorize(context)
        }))?;
        connection.progress_handler(STEPS_PER_CHECK, Some(move || clock.is_late()))?;
        Ok(guard)
    }

    pub fn run<T>(
        &self,
        connection: &Connection,
        timeout: Option<Duration>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        // Only users' statements need these, so no other command pays for them.
        if !self.has_functions.swap(true, Relaxed) {
            super::functions::register(connection)?;
        }
        let usual_length = connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, SQL_VALUE_BYTES)?;
        *self.deadline() = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.has_refused.store(false, Relaxed);
        self.is_active.store(true, Relaxed);
        let result = work();
        self.is_active.store(false, Relaxed);
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, usual_length)?;
        result
    }

    /// Whether the latest statement asked for more than reading.
    pub fn has_refused(&self) -> bool {
        self.has_refused.load(Relaxed)
    }

    fn authorize(&self, context: AuthContext) -> Authorization {
        if !self.is_active.load(Relaxed) || only_reads(context.action) {
            return Authorization::Allow;
        }
        self.has_refused.store(true, Relaxed);
        Authorization::Deny
    }

    fn is_late(&self) -> bool {
        self.is_active.load(Relaxed) && self.deadline().is_some_and(|at| Instant::now() >= at)
    }

    fn deadline(&self) -> MutexGuard<'_, Option<Instant>> {
        self.deadline.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn only_reads(action: AuthAction) -> bool {
    const LISTINGS: &[&str] = &[
        "table_info",
        "table_xinfo",
        "table_list",
        "index_list",
        "index_info",
        "function_list",
        "integrity_check",
    ];
    const SETTINGS: &[&str] = &["user_version", "application_id", "page_size", "page_count"];
    match action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => {
            !matches!(function_name, "load_extension" | "fts3_tokenizer")
        }
        AuthAction::Pragma {
            pragma_name,
            pragma_value,
        } => {
            let name = pragma_name.to_lowercase();
            LISTINGS.contains(&name.as_str())
                || (pragma_value.is_none() && SETTINGS.contains(&name.as_str()))
        }
        _ => false,
    }
}
