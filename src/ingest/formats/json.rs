//! One streaming pass over a JSON file, whose top-level keys tell what it is.

use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, Visitor};

use super::aws_cli::CliOutput;
use super::json_walk::JsonWalk;
use super::kip::KipFile;
use super::price_list::OfferJson;
use super::spot_feeds::Feeds;
use crate::error::{Result, bail};
use crate::ingest::notes::ONE_PAGE;
use crate::ingest::source_data::SourceData;
use crate::io::text::Text;
use crate::model::Place;
use crate::model::words::{fold, some_of};

/// What the file has shown so far. It may be several JSON documents in a row, as pages are saved.
struct JsonFile<'a> {
    walk: &'a JsonWalk<'a>,
    data: &'a mut SourceData,
    cli: CliOutput,
    offer: OfferJson,
    kip: KipFile,
    feeds: Feeds,
    is_recognised: bool,
    other_keys: Vec<String>,
}

/// Returns whether it is KIP's file.
pub fn read_json(text: Text, data: &mut SourceData) -> Result<bool> {
    if text.head.trim_ascii_start().starts_with('[') {
        bail!("this is a bare JSON list; save the AWS CLI's whole output, without its --query");
    }
    let walk = JsonWalk::new(&text.meter);
    let mut file = JsonFile {
        walk: &walk,
        data,
        cli: CliOutput::default(),
        offer: OfferJson::default(),
        kip: KipFile::default(),
        feeds: Feeds::default(),
        is_recognised: false,
        other_keys: Vec::new(),
    };
    let mut parser = serde_json::Deserializer::from_reader(text.reader);
    loop {
        let parsed = de::Deserializer::deserialize_map(&mut parser, &mut file);
        parsed.map_err(|error| walk.explain(error))?;
        match parser.end() {
            Ok(()) => return file.finish(),
            Err(error) if error.is_io() => return Err(walk.explain(error)),
            Err(_) => {}
        }
    }
}

impl JsonFile<'_> {
    fn finish(self) -> Result<bool> {
        if !self.is_recognised {
            bail!(
                "this JSON is not an ec2db catalog or any kind that it imports (its keys: {}); \
                 expected saved AWS CLI output, an offer or Savings Plans file, a spot feed \
                 or KIP's instance data",
                some_of(&self.other_keys)
            );
        }
        let is_kip = self.kip.is_present();
        if let Some(key) = self.other_keys.first().filter(|_| is_kip) {
            Place::parse(key)?;
        }
        if self.cli.has_more_pages {
            let message =
                "it has a NextToken, so it is one page of several; import all pages in one run";
            self.data.notes.add(ONE_PAGE.note(message));
        }
        self.cli.finish(self.data);
        self.offer.finish(self.data)?;
        self.kip.finish(self.data)?;
        self.feeds.finish(self.data)?;
        Ok(is_kip)
    }

    /// Reads the value of a top-level key. Returns whether the key tells the file's kind.
    fn read_entry<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
    ) -> Result<bool, A::Error> {
        let (walk, cli, data) = (self.walk, &mut self.cli, &mut *self.data);
        match fold(key).as_str() {
            // The Advisor's file has an "instance_types" of its own.
            "instancetypes" if key != "instance_types" => {
                map.next_value_seed(walk.each(key, |row| cli.add_saved_type(row)))?;
            }
            "instancetypeofferings" => {
                map.next_value_seed(walk.each(key, |row| cli.add_offering(row, data)))?;
            }
            "availabilityzones" => {
                map.next_value_seed(walk.each(key, |row| cli.add_zone(row, data)))?;
            }
            "spotpricehistory" => {
                map.next_value_seed(walk.stream(key, |row| cli.add_spot_price(row, data)))?;
            }
            "nexttoken" => {
                let token: Option<String> = map.next_value()?;
                cli.has_more_pages = token.is_some_and(|token| !token.is_empty());
            }
            "pricelist" => {
                map.next_value_seed(walk.stream(key, |item| self.offer.add_item(item, data)))?;
            }
            _ if matches!(key, "product" | "products" | "terms") => {
                walk.allow_streaming();
                self.offer.read_entry(key, map, walk, data)?;
            }
            _ if matches!(key, "publicationDate" | "version") => {
                self.offer.read_entry(key, map, walk, data)?;
                return Ok(false);
            }
            "config" => self.feeds.prices = Some(map.next_value()?),
            "spotadvisor" => self.feeds.risks = Some(map.next_value()?),
            "ranges" => self.feeds.bands = map.next_value()?,
            _ => {
                let Ok(place) = Place::parse(key) else {
                    return map.next_value::<IgnoredAny>().map(|_| false);
                };
                self.kip.start(place);
                map.next_value_seed(walk.each(key, |row| self.kip.add(row, data)))?;
            }
        }
        Ok(true)
    }
}

impl<'de> Visitor<'de> for &mut JsonFile<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if self.read_entry(&key, &mut map)? {
                self.is_recognised = true;
            } else if self.other_keys.len() < 20 {
                self.other_keys.push(key);
            }
        }
        self.walk.check(self.offer.end_document(self.data))
    }
}
