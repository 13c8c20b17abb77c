//! Functions for the SQL that users write, as the `sqlite3` shell has them. No view may use one.
//!
//! The bundled SQLite is compiled without them, and a crate cannot change the flags of another.

use regex::Regex;
use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

use crate::limits::PERCENTILE_VALUES;

/// The last flag lets a user's own view call the function.
const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8
    .union(FunctionFlags::SQLITE_DETERMINISTIC)
    .union(FunctionFlags::SQLITE_INNOCUOUS);

type OfOne = (&'static str, fn(f64) -> f64);
type OfTwo = (&'static str, fn(f64, f64) -> f64);

/// SQLite turns NaN, which these give outside their domain, into NULL.
const OF_ONE: &[OfOne] = &[
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", |x| positive(x).ln()),
    ("log", |x| positive(x).log10()),
    ("log10", |x| positive(x).log10()),
    ("log2", |x| positive(x).log2()),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

const OF_TWO: &[OfTwo] = &[
    ("atan2", f64::atan2),
    ("log", |base, x| positive(x).ln() / positive(base.ln())),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

/// These leave an integer as it is.
const ROUNDINGS: &[OfOne] = &[
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("floor", f64::floor),
    ("trunc", f64::trunc),
];

pub fn register(connection: &Connection) -> Result<()> {
    for &(name, apply) in OF_ONE {
        connection
            .create_scalar_function(name, 1, FLAGS, move |call| Ok(real(call, 0).map(apply)))?;
    }
    for &(name, apply) in OF_TWO {
        connection.create_scalar_function(name, 2, FLAGS, move |call| {
            Ok(real(call, 0).zip(real(call, 1)).map(|(x, y)| apply(x, y)))
        })?;
    }
    for &(name, apply) in ROUNDINGS {
        connection.create_scalar_function(name, 1, FLAGS, move |call| {
            Ok(match number(call, 0) {
                Value::Real(x) => Value::Real(apply(x)),
                other => other,
            })
        })?;
    }
    connection.create_scalar_function("pi", 0, FLAGS, |_| Ok(std::f64::consts::PI))?;
    connection.create_scalar_function("regexp", 2, FLAGS, regexp)?;
    for (name, arguments, top, interpolates) in [
        ("median", 1, 1.0, true),
        ("percentile", 2, 100.0, true),
        ("percentile_cont", 2, 1.0, true),
        ("percentile_disc", 2, 1.0, false),
    ] {
        let function = Percentile {
            name,
            top,
            interpolates,
        };
        connection.create_window_function(name, arguments, FLAGS, function)?;
    }
    Ok(())
}

fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}

/// Text counts if it spells a number. Anything else is NULL.
fn number(call: &Context, index: usize) -> Value {
    let spelled = |text: &str| match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(integer), _) => Value::Integer(integer),
        (_, Ok(real)) if real.is_finite() => Value::Real(real),
        _ => Value::Null,
    };
    match call.get_raw(index) {
        ValueRef::Integer(integer) => Value::Integer(integer),
        ValueRef::Real(real) => Value::Real(real),
        ValueRef::Text(text) => spelled(String::from_utf8_lossy(text).trim()),
        _ => Value::Null,
    }
}

fn real(call: &Context, index: usize) -> Option<f64> {
    match number(call, index) {
        Value::Integer(integer) => Some(integer as f64),
        Value::Real(real) => Some(real),
        _ => None,
    }
}

fn text(value: ValueRef) -> Option<String> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(integer) => Some(integer.to_string()),
        ValueRef::Real(real) => Some(format!("{real:?}")),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Some(String::from_utf8_lossy(bytes).into())
        }
    }
}

/// `TEXT REGEXP PATTERN` calls `regexp(PATTERN, TEXT)`.
fn regexp(call: &mut Context) -> Result<Option<bool>> {
    if call.get_raw(0) == ValueRef::Null {
        return Ok(None);
    }
    let compile = |pattern: ValueRef| {
        Regex::new(&text(pattern).unwrap_or_default()).map_err(|error| {
            // The lines before the last draw an arrow under the pattern.
            let message = error.to_string();
            let cause = message.lines().last().unwrap_or_default();
            format!("the pattern of REGEXP has an {cause}")
        })
    };
    let pattern = call.get_or_create_aux(0, compile)?;
    Ok(text(call.get_raw(1)).map(|text| pattern.is_match(&text)))
}

struct Percentile {
    name: &'static str,
    /// The second argument that asks for the largest value.
    top: f64,
    /// Or else it gives the nearest value below.
    interpolates: bool,
}

#[derive(Default)]
struct Sample {
    values: Vec<f64>,
    is_sorted: bool,
    /// From 0 for the smallest value to 1 for the largest.
    fraction: Option<f64>,
}

impl Percentile {
    fn refusal(&self, fault: &str) -> Error {
        Error::UserFunctionError(format!("{}() {fault}", self.name).into())
    }

    /// `None` for NULL, which is left out.
    fn value_of(&self, call: &Context) -> Result<Option<f64>> {
        match call.get_raw(0) {
            ValueRef::Null => Ok(None),
            ValueRef::Integer(integer) => Ok(Some(integer as f64)),
            ValueRef::Real(real) if real.is_finite() => Ok(Some(real)),
            _ => Err(self.refusal("takes only finite numbers")),
        }
    }

    fn fraction_of(&self, call: &Context) -> Result<f64> {
        if call.len() == 1 {
            return Ok(0.5);
        }
        let asked = real(call, 1).filter(|it| (0.0..=self.top).contains(it));
        let range = || self.refusal(&format!("needs a second argument from 0 to {}", self.top));
        Ok(asked.ok_or_else(range)? / self.top)
    }

    fn of(&self, sample: &mut Sample) -> Option<f64> {
        if !sample.is_sorted {
            // This sort is quick on a window's values, which are in order but for the last.
            sample.values.sort_by(f64::total_cmp);
            sample.is_sorted = true;
        }
        let place = sample.fraction? * sample.values.len().checked_sub(1)? as f64;
        let (below, above) = (
            sample.values[place as usize],
            sample.values[place.ceil() as usize],
        );
        let step = if self.interpolates {
            place.fract()
        } else {
            0.0
        };
        Some(below + (above - below) * step)
    }
}

impl Aggregate<Sample, Option<f64>> for Percentile {
    fn init(&self, _: &mut Context) -> Result<Sample> {
        Ok(Sample::default())
    }

    fn step(&self, call: &mut Context, sample: &mut Sample) -> Result<()> {
        let fraction = self.fraction_of(call)?;
        if *sample.fraction.get_or_insert(fraction) != fraction {
            return Err(self.refusal("needs the same second argument in every row"));
        }
        if sample.values.len() >= PERCENTILE_VALUES {
            return Err(self.refusal(&format!("takes at most {PERCENTILE_VALUES} values")));
        }
        sample.values.extend(self.value_of(call)?);
        sample.is_sorted = false;
        Ok(())
    }

    fn finalize(&self, _: &mut Context, sample: Option<Sample>) -> Result<Option<f64>> {
        Ok(sample.and_then(|mut sample| self.of(&mut sample)))
    }
}

impl WindowAggregate<Sample, Option<f64>> for Percentile {
    fn value(&self, sample: Option<&mut Sample>) -> Result<Option<f64>> {
        Ok(sample.and_then(|sample| self.of(sample)))
    }

    fn inverse(&self, call: &mut Context, sample: &mut Sample) -> Result<()> {
        let leaving = self.value_of(call)?;
        if let Some(index) = sample.values.iter().position(|it| Some(*it) == leaving) {
            sample.values.remove(index);
        }
        Ok(())
    }
}
