//! The reference's results, kept in a file so that another run or another machine need not compute them again.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result};

pub struct Record {
    /// By the hash of the source, which unlike a seed survives a change to the generator.
    results: HashMap<u64, Vec<u64>>,
    file: File,
}

impl Record {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let file = File::options().read(true).append(true).create(true).open(path)?;
            let lines = serde_json::Deserializer::from_reader(BufReader::new(&file)).into_iter();
            Ok(Self { results: lines.collect::<Result<_, _>>()?, file })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn find(&self, source: &str) -> Option<Vec<u64>> {
        self.results.get(&key(source)).cloned()
    }

    /// Adds to the file alone, since a run meets no program twice.
    pub fn add(&self, source: &str, results: &[u64]) -> Result<()> {
        let line = serde_json::to_string(&(key(source), results))? + "\n";
        Ok((&self.file).write_all(line.as_bytes())?)
    }
}

fn key(source: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(source)
}

#[cfg(test)]
mod tests {
    use super::Record;

    #[test]
    fn a_later_run_finds_what_earlier_ones_added() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Record::open(&folder.path().join("record")).unwrap();
        open().add("one", &[1, u64::MAX]).unwrap();
        open().add("two", &[2]).unwrap();
        let found = ["one", "two", "three"].map(|source| open().find(source));
        assert_eq!(found, [Some(vec![1, u64::MAX]), Some(vec![2]), None]);
    }
}
