//! The notes on a write as a whole. Those on one source are in `ingest`.

use crate::model::note::{Code, codes};

codes! {
    DATED_NOW = Code::assumption("dated-now", "A file has no date, and takes the present one");
    NOTHING_TO_LOAD = Code::info("nothing-to-load", "The files lack the prices that a flag asks for");
    CATALOG_EXISTS = Code::info("catalog-exists", "`--empty` does not apply, because the catalog exists");
    WAITING_FOR_WRITER = Code::info("waiting-for-writer", "Another ec2db is writing the catalog");
    NOTHING_NEWER = Code::info("nothing-newer", "A published catalog is older than yours, and is not taken");
    RESEALED = Code::info("resealed", "The catalog's rows were accepted as they are");
}
