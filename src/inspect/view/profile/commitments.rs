//! One type's commitments in one region, cheapest first.

use crate::error::Result;
use crate::inspect::profile::{ComparedCommitment, Profile};
use crate::model::Os;
use crate::output::numbers::{dated, hourly};
use crate::output::page::Page;
use crate::output::table::{Column, Table};

pub fn write(page: &mut Page, profile: &Profile, region: &str) -> Result<()> {
    let commitments = profile.commitments_in(region);
    let share_a_table = |a: &&ComparedCommitment, b: &&ComparedCommitment| {
        a.rate.tenancy == b.rate.tenancy && a.rate.currency == b.rate.currency
    };
    for group in commitments.chunk_by(share_a_table) {
        page.heading(&title(group, profile.os))?;
        page.table(&table(group))?;
        page.paragraph(&legend(group[0]))?;
    }
    Ok(())
}

fn title(group: &[&ComparedCommitment], os: Os) -> String {
    let first = &group[0].rate;
    let tenancy = if first.is_shared() { "" } else { " dedicated" };
    let (os, region) = (os.price_list_name(), &first.region);
    let dated = dated(group.iter().filter_map(|compared| compared.rate.day()));
    format!(
        "{os}{tenancy} commitments in {region}, in {}{dated}",
        first.currency
    )
}

fn legend(compared: &ComparedCommitment) -> String {
    match compared.on_demand_price {
        Some(price) => format!(
            "Against {} an hour on demand. Break-even is the share of the term that the \
             machine must run.",
            hourly(price)
        ),
        None => format!(
            "There is no on-demand price in {} to compare with.",
            compared.rate.currency
        ),
    }
}

fn table(group: &[&ComparedCommitment]) -> Table {
    let mut table = Table::new([
        Column::text("COMMITMENT"),
        Column::number("UPFRONT"),
        Column::number("HOURLY").optional(0),
        Column::number("EFFECTIVE"),
        Column::number("SAVING"),
        Column::number("BREAK-EVEN").optional(1),
    ]);
    let percent = |share: f64| format!("{share:.1}%");
    for compared in group {
        let rate = &compared.rate;
        let cells = [
            rate.commitment.clone(),
            rate.upfront.map(|sum| format!("{sum:.2}")),
            rate.hourly.map(hourly),
            Some(hourly(rate.price)),
            compared.saving_percent.map(percent),
            compared.break_even_percent.map(percent),
        ];
        table.row(cells.map(|cell| cell.unwrap_or("-".into())));
    }
    table
}
