//! Long series of numbers that arrive interleaved and are read back one series at a time.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use crate::error::{Error, Result};

/// Samples held in memory before they go to a temporary file.
const BUFFERED_SAMPLES: usize = 100_000;

pub type Sample = [i64; 2];
const SAMPLE_BYTES: usize = size_of::<Sample>();

/// Its memory grows with the number of series, but not with their length.
#[derive(Debug)]
pub struct Spool<K> {
    series: BTreeMap<K, Series>,
    buffered: usize,
    total: usize,
    /// It has no name, so even a kill leaves nothing behind.
    file: Option<File>,
}

#[derive(Debug, Default)]
struct Series {
    buffer: Vec<Sample>,
    last_run: SpilledRun,
}

/// Some of a series in the file: the place of the run before it, then the samples.
#[derive(Clone, Copy, Debug, Default)]
struct SpilledRun {
    offset: i64,
    /// 0 where there is no run.
    samples: i64,
}

impl<K> Default for Spool<K> {
    fn default() -> Self {
        Self {
            series: BTreeMap::new(),
            buffered: 0,
            total: 0,
            file: None,
        }
    }
}

impl<K: Ord> Spool<K> {
    pub fn push(&mut self, key: K, sample: Sample) -> Result<()> {
        self.extend(key, [sample].into_iter())
    }

    pub fn extend(&mut self, key: K, samples: impl ExactSizeIterator<Item = Sample>) -> Result<()> {
        self.total += samples.len();
        self.buffered += samples.len();
        self.series.entry(key).or_default().buffer.extend(samples);
        if self.buffered >= BUFFERED_SAMPLES {
            self.spill().map_err(explain)?;
        }
        Ok(())
    }

    pub fn sample_count(&self) -> usize {
        self.total
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> {
        self.series.keys()
    }

    /// One series, in no particular order.
    pub fn read(&self, key: &K) -> Result<Vec<Sample>> {
        let Some(series) = self.series.get(key) else {
            return Ok(Vec::new());
        };
        let mut samples = series.buffer.clone();
        let mut run = series.last_run;
        while let Some(file) = self.file.as_ref().filter(|_| run.samples > 0) {
            run = run.read(file, &mut samples).map_err(explain)?;
        }
        Ok(samples)
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let mut offset = file.seek(SeekFrom::End(0))? as i64;
        let mut writer = BufWriter::new(file);
        for series in self.series.values_mut() {
            let samples = std::mem::take(&mut series.buffer);
            if samples.is_empty() {
                continue;
            }
            let link = [series.last_run.offset, series.last_run.samples];
            for number in link.iter().chain(samples.as_flattened()) {
                writer.write_all(&number.to_le_bytes())?;
            }
            series.last_run = SpilledRun {
                offset,
                samples: samples.len() as i64,
            };
            offset += ((1 + samples.len()) * SAMPLE_BYTES) as i64;
        }
        self.buffered = 0;
        writer.flush()
    }
}

impl SpilledRun {
    /// Appends the run's samples, and returns the run before it.
    fn read(self, mut file: &File, into: &mut Vec<Sample>) -> io::Result<Self> {
        let mut bytes = vec![0; (1 + self.samples as usize) * SAMPLE_BYTES];
        file.seek(SeekFrom::Start(self.offset as u64))?;
        file.read_exact(&mut bytes)?;
        let words = bytes.as_chunks().0.iter().copied();
        let numbers: Vec<i64> = words.map(i64::from_le_bytes).collect();
        into.extend_from_slice(numbers[2..].as_chunks().0);
        Ok(Self {
            offset: numbers[0],
            samples: numbers[1],
        })
    }
}

fn explain(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::io(cause)
        .at(format_args!("a temporary file in {}", folder.display()))
        .advising("set TMPDIR to a folder with room")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interleaved_series_come_back_whole_from_the_file() {
        let mut spool = Spool::default();
        for number in 0..250_000 {
            spool.push(number % 5, [number, -number]).unwrap();
        }
        assert_eq!((spool.sample_count(), spool.buffered), (250_000, 50_000));
        let mut series = spool.read(&3).unwrap();
        series.sort();
        let expected: Vec<Sample> = (3..250_000).step_by(5).map(|n| [n, -n]).collect();
        assert!(series == expected);
    }
}
