//! The globs that typed parts of names stand for. Matching them is left to `select`.

use crate::catalog::Store;
use crate::error::{Result, bail};
use crate::model::words::{did_you_mean, quoted};
use crate::request::Test;
use crate::request::quantity::glob;

/// Fewer letters are found inside too many names to mean any of them.
const SHORTEST_INFIX: usize = 3;
const ADVICE: &str = "a filter is written as in cpu=4 or arch=arm64";

/// `m7g c7g large` is either family, in that size.
#[derive(Clone, Default)]
pub struct Names {
    pub typed: Vec<String>,
    patterns: Vec<String>,
    /// The endings of families, such as `-flex`.
    endings: Vec<String>,
    /// Globs on what follows the dot.
    sizes: Vec<String>,
}

impl Names {
    /// A word that `may_be_filter` counts only if a name starts with it, or it is a whole size
    /// or a whole ending of a family, as `flex` is.
    pub fn add(&mut self, store: &Store, word: &str, may_be_filter: bool) -> Result<()> {
        for part in word.split(',').filter(|part| !part.is_empty()) {
            let Ok(pattern) = glob(part) else {
                bail!("{} is no part of a type's name; {ADVICE}", quoted(part));
            };
            self.add_pattern(store, &pattern, may_be_filter)?;
            self.typed.push(pattern);
        }
        Ok(())
    }

    fn add_pattern(&mut self, store: &Store, typed: &str, may_be_filter: bool) -> Result<()> {
        let finds = |glob: &str| store.any_type(&[&Test::Include(vec![glob.into()])]);
        let size = typed.trim_start_matches('.');
        let (as_start, as_infix) = (format!("{typed}*"), format!("*{typed}*"));
        if finds(typed)? {
            self.patterns.push(typed.into());
        } else if finds(&as_start)? {
            self.patterns.push(as_start);
        } else if finds(&format!("*.{size}"))? {
            self.sizes.push(size.into());
            // Newer metal has a size of its own, as in `metal-24xl`.
            let longer = format!("{size}-*");
            if finds(&format!("*.{longer}"))? {
                self.sizes.push(longer);
            }
        } else if finds(&format!("*-{typed}.*"))? {
            self.endings.push(format!("-{typed}"));
        } else if !may_be_filter && finds(&format!("*.{size}*"))? {
            self.sizes.push(format!("{size}*"));
        } else if !may_be_filter && typed.len() >= SHORTEST_INFIX && finds(&as_infix)? {
            self.patterns.push(as_infix);
        } else {
            let mut advice = format!("; {ADVICE}");
            if typed.contains('.')
                && let Some(meant) = store.type_likely_meant(typed)?
            {
                advice = did_you_mean(Some(meant));
            }
            bail!("no type's name matches {}{advice}", quoted(typed));
        }
        Ok(())
    }

    /// A type is meant if it matches any of them. Empty if no name was typed.
    pub fn globs(&self) -> Vec<String> {
        if self.typed.is_empty() {
            return Vec::new();
        }
        let or = |parts: &[String], any: &str| match parts {
            [] => vec![any.to_string()],
            _ => parts.to_vec(),
        };
        let mut globs = Vec::new();
        for pattern in or(&self.patterns, "*") {
            if pattern.contains('.') || self.sizes.is_empty() && self.endings.is_empty() {
                globs.push(pattern);
                continue;
            }
            for ending in or(&self.endings, "") {
                let sizes = or(&self.sizes, "*").into_iter();
                globs.extend(sizes.map(|size| format!("{pattern}{ending}.{size}")));
            }
        }
        globs
    }
}
