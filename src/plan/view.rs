//! A plan in each format.

use std::io::Write;

use serde_json::json;

use super::page;
use super::result::{Plan, PlannedNodes, PlannedPods};
use crate::error::Result;
use crate::model::note::Note;
use crate::output::rows::write_csv;
use crate::output::{Exit, Page, View, json_line};

const CSV_COLUMNS: &str = "instance_type,capacity_type,zone,node_pool,count,cost,hourly,monthly,\
    currency,region,price_as_of,zones,requested_millicores,allocatable_millicores,\
    requested_memory_mib,allocatable_memory_mib,pods";

impl View for Plan {
    fn name(&self) -> String {
        "Node plan".into()
    }

    fn page(&self, page: &mut Page) -> Result<()> {
        page::write(self, page)
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        json_line(out, self)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        let pods = |pods: &PlannedPods| format!("{}={}", pods.short_name(), pods.count);
        let record = |nodes: &PlannedNodes| {
            let mut record = json!(nodes);
            record["currency"] = json!(self.total.currency);
            record["region"] = json!(self.region);
            record["price_as_of"] = json!(self.price_as_of);
            record["requested_millicores"] = json!(nodes.millicores.requested);
            record["allocatable_millicores"] = json!(nodes.millicores.allocatable);
            record["requested_memory_mib"] = json!(nodes.memory_mib.requested);
            record["allocatable_memory_mib"] = json!(nodes.memory_mib.allocatable);
            record["pods"] = nodes.pods.iter().map(pods).collect();
            record
        };
        let columns = Vec::from_iter(CSV_COLUMNS.split(','));
        write_csv(out, &columns, self.nodes.iter().map(record))
    }

    fn note_details(&self) -> &[Note] {
        &self.note_details
    }

    fn exit(&self) -> Exit {
        if self.satisfied {
            Exit::Done
        } else {
            Exit::NoMatch
        }
    }
}
