//! Printing a plan in the format that was asked for.

use std::io::Write;

use serde_json::json;

use super::worded::{Plan, PlannedNodes, PlannedPods};
use super::{page, paste};
use crate::error::Result;
use crate::model::voice::Voice;
use crate::output::rows::write_csv;
use crate::output::{Exit, Format, Printer, json_line};
use crate::plan::Proposal;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    Eksctl,
    Karpenter,
}

const CSV_COLUMNS: &str = "instance_type,capacity_type,zone,node_pool,count,cost,hourly,monthly,\
    currency,region,price_as_of,zones,requested_millicores,allocatable_millicores,\
    requested_memory_mib,allocatable_memory_mib,pods";

pub fn print(proposal: &Proposal, output: Output, printer: &mut Printer) -> Result<()> {
    let plan = Plan::of(proposal, Voice(printer.spelling()));
    let mut notes = Vec::new();
    // These have no place for a pod without a node, which even a quiet run must not hide.
    if matches!(output, Output::Csv | Output::Eksctl | Output::Karpenter) {
        notes.extend(plan.unplaced.iter().map(|unplaced| {
            let (pods, reason) = (&unplaced.pods, &unplaced.reason);
            format!(
                "unplaced, {} of {}: {reason}",
                pods.count,
                pods.short_name()
            )
        }));
    }
    match output {
        Output::Table => printer.page(Format::Table, |it| page::write(&plan, it))?,
        Output::Markdown => printer.page(Format::Markdown, |it| page::write(&plan, it))?,
        Output::Json => json_line(printer.out(), &plan)?,
        Output::Csv => csv(&plan, printer.out())?,
        // An empty list would make eksctl fall back to its default type.
        Output::Eksctl | Output::Karpenter if plan.nodes.is_empty() => {}
        Output::Eksctl | Output::Karpenter => {
            let snippet = match output {
                Output::Eksctl => paste::eksctl(proposal)?,
                _ => paste::karpenter(proposal)?,
            };
            printer.out().write_all(&snippet.text)?;
            notes.extend(snippet.notes.into_iter().filter(|_| !proposal.is_quiet));
        }
    }
    if output != Output::Json {
        for note in notes.iter().chain(&plan.notes) {
            printer.note(note)?;
        }
    }
    printer.end_with(if plan.satisfied {
        Exit::Done
    } else {
        Exit::NoMatch
    });
    Ok(())
}

fn csv(plan: &Plan, out: &mut impl Write) -> Result<()> {
    let pods = |pods: &PlannedPods| format!("{}={}", pods.short_name(), pods.count);
    let record = |nodes: &PlannedNodes| {
        let mut record = json!(nodes);
        record["currency"] = json!(plan.total.currency);
        record["region"] = json!(plan.region);
        record["price_as_of"] = json!(plan.price_as_of);
        record["requested_millicores"] = json!(nodes.millicores.requested);
        record["allocatable_millicores"] = json!(nodes.millicores.allocatable);
        record["requested_memory_mib"] = json!(nodes.memory_mib.requested);
        record["allocatable_memory_mib"] = json!(nodes.memory_mib.allocatable);
        record["pods"] = nodes.pods.iter().map(pods).collect();
        record
    };
    let columns = Vec::from_iter(CSV_COLUMNS.split(','));
    write_csv(out, &columns, plan.nodes.iter().map(record))
}
