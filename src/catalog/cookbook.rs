//! Ready-made questions. A file opens with its title, then `-- :name = default` for each parameter.

use crate::error::Result;
use crate::model::words::choose;

/// A ready-made query, which converts into a [`Query`](crate::Query).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// Such as `cheapest-gpu-region`.
    pub name: &'static str,
    /// Its statement.
    pub sql: &'static str,
}

macro_rules! recipes {
    ($($name:literal),* $(,)?) => {
        &[$(Recipe { name: $name, sql: query!("cookbook/", $name) }),*]
    };
}

const RECIPES: &[Recipe] = recipes![
    "cheapest-gpu-region",
    "cheapest-match",
    "cheapest-per-gib",
    "commitment-break-even",
    "commitment-savings",
    "deepest-spot-discounts",
    "graviton-savings",
    "licence-share",
    "missing-from-zone",
    "newer-and-cheaper",
    "os-premium",
    "price-changes",
    "price-coverage",
    "price-per-vcpu-by-generation",
    "region-premium",
    "spot-zone-spread",
    "stable-spot",
];

impl Recipe {
    /// Those of `ec2db sql --list`.
    pub fn all() -> &'static [Self] {
        RECIPES
    }

    /// An unknown name is an error that suggests another.
    pub fn named(name: &str) -> Result<Self> {
        let choices = Vec::from_iter(RECIPES.iter().map(|recipe| (recipe.name, *recipe)));
        choose("query", name, &choices)
    }

    fn header(&self) -> impl Iterator<Item = &'static str> {
        self.sql.lines().map_while(|line| line.strip_prefix("-- "))
    }

    /// The question that it answers.
    pub fn title(&self) -> &'static str {
        self.header().next().unwrap_or_default()
    }

    /// The name and default value of each parameter.
    pub fn defaults(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.header()
            .filter_map(|line| line.strip_prefix(':')?.split_once(" = "))
    }
}
