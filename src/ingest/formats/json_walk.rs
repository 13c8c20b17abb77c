//! Walking through JSON one record at a time.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, DeserializeSeed, SeqAccess, Visitor};
use serde_json::error::Category;

use crate::error::{Error, Result, invalid};
use crate::io::text::Meter;
use crate::limits::{STREAMED_BYTES, check_row_count};

/// One pass over a file.
pub struct JsonWalk<'a> {
    meter: &'a Meter,
    /// Serde carries only text, so our own error waits here with its kind and settings.
    failure: Cell<Option<Error>>,
    /// The list and row in which the parser stopped.
    place: Cell<Option<String>>,
}

impl<'a> JsonWalk<'a> {
    pub fn new(meter: &'a Meter) -> Self {
        Self {
            meter,
            failure: Cell::new(None),
            place: Cell::new(None),
        }
    }

    pub fn next_record(&self) {
        self.meter.next_record();
    }

    /// For a part of which little stays in memory.
    pub fn allow_streaming(&self) {
        self.meter.raise_limit(STREAMED_BYTES);
    }

    /// Stops the parser if `result` is an error.
    pub fn check<E: de::Error>(&self, result: Result<()>) -> Result<(), E> {
        result.map_err(|error| {
            self.failure.set(Some(error));
            E::custom("stopped")
        })
    }

    /// Why the parser stopped.
    pub fn explain(&self, error: serde_json::Error) -> Error {
        let error = match (self.failure.take(), error.classify()) {
            (Some(ours), _) => ours.at(format_args!("line {}", error.line())),
            (None, Category::Io) => Error::io(error.into()),
            (None, Category::Eof) => invalid!("the JSON is cut off: {error}; save it again"),
            (None, _) => {
                let text = error.to_string();
                let text = text.replace("expected u32", "expected a whole number");
                let text = text.replace("expected i32", "expected a whole number");
                invalid!("{}", text.replace("expected f64", "expected a number"))
            }
        };
        match self.place.take() {
            Some(place) => error.at(place),
            None => error,
        }
    }

    /// Hands the items of a list to `take`, one at a time. `null` is an empty list.
    pub fn each<'w, T, F: FnMut(T) -> Result<()>>(
        &'w self,
        list: &'w str,
        take: F,
    ) -> Each<'w, T, F> {
        Each {
            list,
            walk: self,
            take,
            is_kept: true,
            item: PhantomData,
        }
    }

    /// As [`Self::each`], for a list of any length.
    pub fn stream<'w, T, F: FnMut(T) -> Result<()>>(
        &'w self,
        list: &'w str,
        take: F,
    ) -> Each<'w, T, F> {
        self.allow_streaming();
        Each {
            is_kept: false,
            ..self.each(list, take)
        }
    }
}

pub struct Each<'a, T, F> {
    list: &'a str,
    walk: &'a JsonWalk<'a>,
    take: F,
    /// The items stay in memory, so their number is limited.
    is_kept: bool,
    item: PhantomData<T>,
}

impl<'de, T: DeserializeOwned, F: FnMut(T) -> Result<()>> DeserializeSeed<'de> for Each<'_, T, F> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, T: DeserializeOwned, F: FnMut(T) -> Result<()>> Visitor<'de> for Each<'_, T, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a list under \"{}\"", self.list)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        for row in 1.. {
            let (walk, list) = (self.walk, self.list);
            let mark = |_: &A::Error| walk.place.set(Some(format!("{list}, row {row}")));
            walk.next_record();
            let Some(item) = items.next_element().inspect_err(mark)? else {
                break;
            };
            let kept_rows = if self.is_kept { row } else { 0 };
            let taken = check_row_count(kept_rows).and_then(|()| (self.take)(item));
            walk.check(taken).inspect_err(mark)?;
        }
        Ok(())
    }
}
