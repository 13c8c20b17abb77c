//! The codes of the notes on usage and on what is held.

use crate::model::note::{Code, codes};

codes! {
    ROWS_PASSED_OVER = Code::tip("rows-passed-over", "Rows of spot, fees, credits and other services are no usage that a plan covers");
    FILES_PASSED_OVER = Code::info("files-passed-over", "A folder's files hold no usage, or the report's manifest does not list them");
    USAGE_LEFT_OUT = Code::shortfall("usage-left-out", "A plan could cover this usage, but it is not counted").hiding_no_cost();
    USAGE_CUT_OFF = Code::shortfall("usage-cut-off", "Cost Explorer's reply lacks its last page").hiding_no_cost();
    USAGE_OVERLAPS = Code::shortfall("usage-overlaps", "The input may hold the same usage twice, so the amounts are upper bounds").hiding_no_cost();
    USAGE_REGION_ASSUMED = Code::assumption("usage-region-assumed", "A table names no region, so the default is taken");
    HELD_CUT_OFF = Code::shortfall("held-cut-off", "The list of Savings Plans lacks its last page, so the amounts are upper bounds").hiding_no_cost();
    HELD_PASSED_OVER = Code::tip("held-passed-over", "A plan or reservation is for usage that is not counted");
}
