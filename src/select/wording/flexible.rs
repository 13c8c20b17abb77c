//! The notes of a flexible set.

use crate::model::voice::Voice;
use crate::model::words::count;
use crate::output::numbers::figure;
use crate::select::{Flexibility, MEMORY_SPREAD};

fn mib_in_gib(mib: f64) -> String {
    figure(mib / 1024.0)
}

impl Voice {
    pub fn flexibility(self, flexibility: &Flexibility) -> String {
        let flexible = self.setting("flexible");
        let spread = f64::from(MEMORY_SPREAD);
        match flexibility {
            Flexibility::Kept {
                cheapest,
                vcpus,
                least_memory_mib,
                cheaper,
            } => format!(
                "{flexible} keeps the C, M and R types with {}, as {cheapest} has, \
                 and {} to {} GiB{}",
                count(*vcpus, "vCPU"),
                mib_in_gib(*least_memory_mib),
                mib_in_gib(least_memory_mib * spread),
                cheaper
                    .as_ref()
                    .map_or(String::new(), |(name, memory_mib)| format!(
                        "; {name} costs less, and {} {} admits it",
                        self.setting("memory"),
                        mib_in_gib(f64::from(*memory_mib)),
                    )),
            ),
            Flexibility::TooLittleMemory { name, memory_mib } => format!(
                "{flexible} allows twice the memory asked for, but the cheapest C, M or R type \
                 that fits, {name}, has {has} GiB; give {} {has}",
                self.setting("memory"),
                has = mib_in_gib(f64::from(*memory_mib)),
            ),
            Flexibility::SeveralArchitectures => format!(
                "this set mixes amd64 and arm64, which a NodePool can with images for both, \
                 and a group cannot; {} keeps to one",
                self.setting("arch")
            ),
        }
    }
}
