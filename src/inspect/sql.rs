//! A user's query with its parameters, and the catalog's description of its views.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value as Json;

use super::csv_table;
use super::notes::{NO_ROWS, QUERY_PARAMETERS};
use crate::catalog::cookbook::Recipe;
use crate::catalog::{Description, RowSink, Store, places};
use crate::error::{At, Result, bail};
use crate::io::text::display_name;
use crate::model::RegionChoice;
use crate::model::note::{Note, flag};
use crate::model::words::{quoted, unknown};

/// One SQL statement that only reads.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Query {
    sql: String,
    recipe: Option<Recipe>,
    params: Vec<(String, String)>,
    tables: Vec<(String, PathBuf)>,
    /// The code or name of a region of the catalog. Its code is bound to `:region`.
    pub region: Option<String>,
    /// The query fails after this long.
    pub timeout: Option<Duration>,
}

/// The result of a query.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct QueryRows {
    /// The names of the columns.
    pub columns: Vec<String>,
    /// Each row has a value for each column. A blob is hexadecimal text.
    pub rows: Vec<Vec<Json>>,
    /// What the reader should know.
    pub note_details: Vec<Note>,
}

impl RowSink for QueryRows {
    fn columns(&mut self, names: Vec<String>) -> Result<()> {
        self.columns = names;
        Ok(())
    }

    fn row(&mut self, values: Vec<Json>) -> Result<()> {
        self.rows.push(values);
        Ok(())
    }
}

impl From<Recipe> for Query {
    fn from(recipe: Recipe) -> Self {
        let mut query = Self::new(recipe.sql);
        query.recipe = Some(recipe);
        query
    }
}

impl Query {
    /// A statement of your own. For a ready-made one, convert a [`Recipe`].
    pub fn new(sql: impl Into<String>) -> Self {
        Self {
            sql: sql.into(),
            ..Self::default()
        }
    }

    /// Binds `:name`. A plain number is bound as one, and `007` stays text.
    pub fn param(mut self, name: &str, value: impl Display) -> Self {
        let name = name.trim().trim_start_matches([':', '@', '$', '?']);
        self.params.push((name.into(), value.to_string()));
        self
    }

    /// Makes a CSV file with a header row the table `name` of this query.
    pub fn table(mut self, name: &str, file: impl Into<PathBuf>) -> Self {
        self.tables.push((name.trim().into(), file.into()));
        self
    }

    pub(crate) fn run(
        &self,
        store: &Store,
        default_region: &str,
        sink: &mut dyn RowSink,
    ) -> Result<Vec<Note>> {
        let params = self.all_params(default_region)?;
        let value_of = |name: &str| Some(&params.iter().rfind(|(given, _)| given == name)?.1);
        if let Some(region) = value_of("region")
            && (self.recipe.is_some() || self.region.is_some())
        {
            check_region(store, region)?;
        }
        let (mut found, mut tables) = (Vec::new(), Vec::new());
        for (name, path) in &self.tables {
            csv_table::check_name(name).at_setting("table")?;
            tables.push(csv_table::read(name, path, &mut found).at(display_name(path))?);
        }
        let run = || store.run_user_sql(&self.sql, &params, self.timeout, sink);
        let has_rows = store.with_tables(&tables, run)?;
        let Some(recipe) = self.recipe else {
            return Ok(found);
        };
        let assignment = |(name, _)| Some(format!("{name}={}", value_of(name)?));
        let assignments = Vec::from_iter(recipe.defaults().filter_map(assignment));
        if !assignments.is_empty() {
            let (given, param) = (assignments.join(", "), flag("param"));
            let message = format!("ran with {given}; {param} changes that");
            found.push(QUERY_PARAMETERS.note(message).about(assignments));
        }
        if !has_rows {
            found.push(NO_ROWS.note("no rows; `ec2db info` shows what the catalog holds"));
        }
        Ok(found)
    }

    /// A later value overrides an earlier one: the recipe's, then `region`, then `param`.
    fn all_params(&self, default_region: &str) -> Result<Vec<(String, String)>> {
        let mut params = Vec::new();
        for (name, value) in self.recipe.iter().flat_map(Recipe::defaults) {
            let is_region = name == "region";
            let value = if is_region { default_region } else { value };
            params.push((name.into(), value.into()));
        }
        if let Some(region) = &self.region {
            let code = RegionChoice::spell(region).at_setting("region")?;
            params.push(("region".into(), code));
        }
        params.extend(self.params.iter().cloned());
        Ok(params)
    }
}

/// A mistyped region would otherwise just give no rows.
fn check_region(store: &Store, region: &str) -> Result<()> {
    if RegionChoice::is_pattern(region) || region.contains(',') {
        bail!(":region stands for one region, not {}", quoted(region));
    }
    places::with_codes(store, &[region.into()]).map(drop)
}

/// Of one view, or of all.
pub fn describe(store: &Store, view: Option<&str>) -> Result<Vec<Description>> {
    let mut all = store.descriptions()?;
    let Some(view) = view else {
        return Ok(all);
    };
    if !all.iter().any(|row| row.view.eq_ignore_ascii_case(view)) {
        let views = all.iter().filter(|row| row.column.is_none());
        return Err(unknown("view", view, views.map(|row| row.view.as_str())));
    }
    all.retain(|row| row.view.eq_ignore_ascii_case(view));
    Ok(all)
}
