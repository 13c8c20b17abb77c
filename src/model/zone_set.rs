//! Some of one region's zones.

/// One bit a zone, so that "offered in all of these" is a single comparison in SQL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ZoneSet(pub i64);

bitflags::bitflags! {
    impl ZoneSet: i64 {
        const NONE = 0;
        const ALL = -1;
        /// Stands for the region itself where its zones are unknown. No zone has this bit.
        const UNZONED = 1 << 62;
    }
}

impl ZoneSet {
    pub fn overlaps(self, other: Self) -> bool {
        self.intersects(other)
    }

    pub fn covers(self, other: Self) -> bool {
        self.contains(other)
    }
}
