//! The advice in each format.

mod chart;
mod headline;

use std::collections::BTreeSet;
use std::io::Write;

use super::advice::{CommitmentAdvice, CommitmentOption, HeldCommitment};
use super::notes::{HELD_ENDS_SOON, HOURS_MISSING};
use crate::error::Result;
use crate::model::Moment;
use crate::model::note::Note;
use crate::model::words::{count, first_of};
use crate::output::html::{Bar, BarChart};
use crate::output::numbers::{amount, or_unknown};
use crate::output::rows::write_csv;
use crate::output::{Column, Exit, Page, Table, View, json_line};

const CSV_COLUMNS: [&str; 13] = [
    "commitment",
    "family",
    "region",
    "hourly_commitment",
    "upfront",
    "cost",
    "saving",
    "monthly_saving",
    "utilization_percent",
    "coverage_percent",
    "break_even_fall_percent",
    "currency",
    "upper_bound",
];

pub struct AdviceView {
    pub advice: CommitmentAdvice,
    /// The amount or the utilization was given, so the first option is no recommendation.
    pub is_what_if: bool,
    /// The families that the table lists for each EC2 Instance plan. JSON and CSV hold them all.
    pub family_limit: usize,
}

impl View for AdviceView {
    fn name(&self) -> String {
        "Savings Plans".into()
    }

    fn page(&self, page: &mut Page) -> Result<()> {
        let advice = &self.advice;
        page.title(&title(advice))?;
        page.headline(&headline::figures(advice, self.is_what_if))?;
        page.paragraph(&(self.verdict() + &self.cautions()))?;
        page.facts(facts(advice))?;
        if let (Some(first), Some(start)) = (advice.options.first(), &advice.period.start)
            && advice.hourly_spend.iter().any(|spend| *spend > 0.0)
            && !page.is_markdown()
        {
            let title = format!(
                "Uncovered spend in each hour, at the rates of {}",
                name(first)
            );
            if page.is_html() {
                page.chart(&headline::spend(
                    advice,
                    first,
                    Moment::parse(start)?,
                    title,
                ))?;
            } else {
                let end = advice.period.end.as_ref().unwrap_or(start);
                let ends = [start, end].map(|it| short(it));
                let (spend, width) = (&advice.hourly_spend, page.style.width);
                page.heading(&title)?;
                page.table(&chart::draw(spend, first.hourly_commitment, &ends, width))?;
            }
        }
        if !advice.held.is_empty() {
            page.heading("Held")?;
            page.table(&held_table(&advice.held))?;
        }
        self.write_options(page)
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        json_line(out, &self.advice)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        let record = |option| {
            let mut record = serde_json::json!(option);
            record["currency"] = self.advice.currency.as_str().into();
            record["upper_bound"] = self.advice.upper_bound.into();
            record
        };
        write_csv(out, &CSV_COLUMNS, self.advice.options.iter().map(record))
    }

    fn note_details(&self) -> &[Note] {
        &self.advice.note_details
    }

    fn exit(&self) -> Exit {
        if self.advice.satisfied {
            Exit::Done
        } else {
            Exit::NoMatch
        }
    }
}

impl AdviceView {
    fn verdict(&self) -> String {
        let advice = &self.advice;
        let Some(first) = advice.options.first() else {
            let lack = if advice.usage.is_empty() {
                "Nothing ran that a plan covers"
            } else {
                "No plan's rates are loaded"
            };
            return format!("{lack}, so there is no amount to buy.");
        };
        let (hourly, plan) = (first.hourly_commitment, name(first));
        if hourly == 0.0 {
            return if self.is_what_if {
                format!("That leaves no amount of {plan}.")
            } else if first.hourly_commitment_before_fall.is_some() {
                "Buy nothing now: uncovered usage has lately fallen too far.".into()
            } else {
                format!("Buy nothing now: no amount of {plan} would save money.")
            };
        }
        let purchase = format!("{hourly:.3} {} an hour of {plan}", advice.currency);
        let verb = if first.saving < 0.0 { "loses" } else { "saves" };
        let result = format!("{verb} {} a month", amount(first.monthly_saving.abs()));
        let mut verdict = match (self.is_what_if, advice.upper_bound) {
            (true, false) => format!("{purchase} {result}."),
            (true, true) => format!("{purchase} {result}, at best."),
            (false, false) => format!("Buy {purchase}. It {result}."),
            (false, true) => format!(
                "Do not buy on this input. It gives only an upper bound: {purchase}, which {result} at best."
            ),
        };
        if first.hourly_commitment_before_fall.is_some() {
            verdict += " The amount is kept to the latest usage, which is lower.";
        }
        if let Some(fall) = first
            .break_even_fall_percent
            .filter(|_| !advice.upper_bound)
        {
            verdict += &format!(" Usage may fall by {fall:.1}% before it loses money.");
        }
        match advice.period.start {
            Some(_) => verdict + " This replays the past, and forecasts nothing.",
            None => verdict + " This holds only if the machines run in every hour.",
        }
    }

    /// What keeps the amount lower than the reader may expect.
    fn cautions(&self) -> String {
        let advice = &self.advice;
        let has = |code| advice.note_details.iter().any(|note| note.is(code));
        let mut cautions = String::new();
        if advice.recommendation.is_none() && advice.options.iter().any(|it| it.saving > 0.0) {
            cautions += " Some plans that bind more would save; they are listed below.";
        }
        if has(HOURS_MISSING) {
            cautions += " Hours that the files lack count as idle.";
        }
        if has(HELD_ENDS_SOON) {
            cautions += " What has just ended or soon will still counts as held; --renew sizes its renewal.";
        }
        cautions
    }

    fn write_options(&self, page: &mut Page) -> Result<()> {
        let options = self.advice.options.iter();
        let options = Vec::from_iter(options.filter(|it| it.hourly_commitment > 0.0));
        if options.is_empty() {
            return Ok(());
        }
        let mut table = Table::new([
            Column::text("PLAN"),
            Column::prose("FOR"),
            Column::number("HOURLY"),
            Column::number("UPFRONT").optional(3),
            Column::number("SAVES/MO"),
            Column::number("USED").optional(4),
            Column::number("COVERS").optional(1),
            Column::number("MAY FALL").optional(2),
        ]);
        let mut hidden = 0;
        let mut bars = Vec::new();
        for of_plan in options.chunk_by(|one, next| one.commitment == next.commitment) {
            hidden += of_plan.len().saturating_sub(self.family_limit);
            bars.push(Bar::new(name(of_plan[0]), of_plan[0].monthly_saving));
            for option in of_plan.iter().take(self.family_limit) {
                table.row([
                    option.commitment.clone(),
                    family(option).unwrap_or("any".into()),
                    format!("{:.3}", option.hourly_commitment),
                    format!("{:.0}", option.upfront),
                    amount(option.monthly_saving),
                    percent(option.utilization_percent),
                    percent(Some(option.coverage_percent)),
                    percent(option.break_even_fall_percent),
                ]);
            }
        }
        let title = format!(
            "What each plan would save, {} a month",
            self.advice.currency
        );
        page.chart(&BarChart { title, bars })?;
        page.heading("Options, which are alternatives: do not add them up")?;
        page.table(&table)?;
        if hidden > 0 {
            let hidden = count(hidden, "more option");
            page.paragraph(&format!("--limit 0 lists {hidden}, for smaller families."))?;
        }
        Ok(())
    }
}

fn title(advice: &CommitmentAdvice) -> String {
    let regions = BTreeSet::from_iter(advice.usage.iter().map(|line| &line.region));
    let mut parts = vec![first_of(3, regions), advice.currency.clone()];
    parts.extend(
        advice
            .price_as_of
            .iter()
            .map(|day| format!("prices of {day}")),
    );
    parts.retain(|part| !part.is_empty());
    parts.join(", ")
}

fn facts(advice: &CommitmentAdvice) -> Vec<(&'static str, String)> {
    let hours = count(advice.period.hours, "hour");
    let period = match (&advice.period.start, &advice.period.end) {
        (Some(start), Some(end)) => format!("{} to {} UTC, {hours}", short(start), short(end)),
        _ => format!("steady use, for a month of {hours}"),
    };
    let mut facts = vec![("Period", period), ("On demand", amount(advice.on_demand))];
    if advice.current != Some(advice.on_demand) {
        facts.push(("With what is held", or_unknown(advice.current.map(amount))));
    }
    if let Some(first) = &advice.recommendation {
        let (cost, covers) = (amount(first.cost), first.coverage_percent);
        let used = percent(first.utilization_percent);
        facts.push((
            "With this plan",
            format!("{cost}, at {used} utilization and {covers:.1}% coverage"),
        ));
        if first.upfront > 0.0 {
            facts.push(("Paid upfront", amount(first.upfront)));
        }
    }
    facts
}

fn held_table(held: &[HeldCommitment]) -> Table {
    let mut table = Table::new([
        Column::prose("COMMITMENT"),
        Column::number("HOURLY"),
        Column::number("USED"),
        Column::text("ENDS"),
    ]);
    for line in held {
        table.row([
            line.description.clone(),
            format!("{:.3}", line.hourly_cost),
            percent(line.utilization_percent),
            or_unknown(line.end.as_ref()),
        ]);
    }
    table
}

fn family(option: &CommitmentOption) -> Option<String> {
    Some(format!(
        "{} {}",
        option.family.as_ref()?,
        option.region.as_ref()?
    ))
}

fn name(option: &CommitmentOption) -> String {
    match family(option) {
        Some(family) => format!("{} for {family}", option.commitment),
        None => option.commitment.clone(),
    }
}

fn percent(figure: Option<f64>) -> String {
    or_unknown(figure.map(|figure| format!("{figure:.1}%")))
}

/// `2026-11-01 13:00` for `2026-11-01T13:00:00Z`.
fn short(time: &str) -> String {
    time.replace('T', " ").replace(":00Z", "")
}
