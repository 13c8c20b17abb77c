//! Cost Explorer's reply to `get-cost-and-usage`.

use super::kind::{self, Kind, Skip};
use super::ledger::{Label, Ledger, hours_between};
use super::row::quantity;
use crate::error::{Result, bail};
use crate::input::document::Field;
use crate::model::Moment;

const HOW_TO_ASK: &str = "ask with `--granularity HOURLY --metrics UsageQuantity --group-by \
                          Type=DIMENSION,Key=USAGE_TYPE Type=DIMENSION,Key=OPERATION`";

pub fn read(reply: &Field, ledger: &mut Ledger) -> Result<()> {
    let groupings = reply.get("GroupDefinitions")?.items()?;
    let position = |key: &str| {
        let is_it = |grouping: &Field| grouping.find("Key").as_word() == Some(key);
        match groupings.iter().position(is_it) {
            Some(position) => Ok(position),
            None => bail!("Cost Explorer's reply is not grouped by {key}; {HOW_TO_ASK}"),
        }
    };
    let (usage_type, operation) = (position("USAGE_TYPE")?, position("OPERATION")?);
    for result in reply.get("ResultsByTime")?.items()? {
        let period = result.get("TimePeriod")?;
        let time = |key| period.get(key)?.parse(Moment::parse);
        let (Some(start), Some(end)) = (time("Start")?, time("End")?) else {
            return Err(period.error("it lacks its Start or End; save the whole reply"));
        };
        let hours = period.blame(hours_between(start, end))?;
        ledger.add_other(hours.clone());
        for group in result.get("Groups")?.items()? {
            let keys = group.get("Keys")?.texts()?;
            let key = |position: usize| keys.get(position).map_or("", String::as_str);
            let amount = group.get("Metrics")?.get("UsageQuantity")?.get("Amount")?;
            let Some(amount) = amount.parse(|text| quantity(text, b','))? else {
                bail!("Cost Explorer's reply has no UsageQuantity; {HOW_TO_ASK}");
            };
            match kind::of_usage_type(key(usage_type), key(operation)) {
                Ok((resource, Some(region))) => {
                    let series = ledger.series_of(Label {
                        kind: Kind { region, resource },
                        zone: None,
                        cover: None,
                    });
                    period.blame(ledger.add(series, hours.clone(), amount, ""))?;
                }
                Ok((_, None)) => ledger.skip(&Skip::LeftOut(key(usage_type).into())),
                Err(reason) => ledger.skip(&reason),
            }
        }
    }
    Ok(())
}
