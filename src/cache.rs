//! The disk cache: one file an entry, named by a hash of all that went into it.
//!
//! An entry appears by a rename and carries a checksum, so processes share the folder without locks, and a damaged
//! entry is a miss. No failure here reaches the user.

use std::fs;
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::{Result, Settings};

/// Each shard has its share of the size limit, so that a write has only one to look through.
const SHARDS: u64 = 16;
/// Only files that end so are ever removed, since the folder may be one that the user keeps other things in.
const EXTENSION: &str = "clport-cache";
/// What a small file really takes, which also bounds the number of entries.
const BLOCK_BYTES: u64 = 4096;
/// A hit renews an entry's time once it is this old.
const RENEWAL: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(pub u128);

impl Key {
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

/// `value`, encoded and followed by its checksum.
pub(crate) fn seal(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_stdvec(value).expect("stored types have known lengths");
    bytes.extend(xxh3_128(&bytes).to_le_bytes());
    bytes
}

pub(crate) fn unseal<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (xxh3_128(body).to_le_bytes() == *checksum).then(|| postcard::from_bytes(body).ok())?
}

pub(crate) struct Cache {
    folder: Option<PathBuf>,
    shard_bytes: u64,
}

impl Cache {
    pub fn new(settings: &Settings) -> Self {
        let folder = || settings.cache_dir.clone().or_else(|| Some(dirs::cache_dir()?.join("clport")));
        let enabled = settings.cache && settings.cache_megabytes > 0 && BUILD.is_some();
        let shard_bytes = settings.cache_megabytes.saturating_mul(1 << 20) / SHARDS;
        Self { folder: enabled.then(folder).flatten(), shard_bytes }
    }

    pub fn is_enabled(&self) -> bool {
        self.folder.is_some()
    }

    pub fn load<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let mut file = fs::File::open(self.path(key)?).ok()?;
        let metadata = file.metadata().ok().filter(|metadata| metadata.len() <= self.shard_bytes)?;
        if metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > RENEWAL)) {
            let _ = file.set_modified(SystemTime::now());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        unseal::<(u128, T)>(&bytes).filter(|(stored, _)| *stored == key.0).map(|(_, value)| value)
    }

    pub fn store(&self, key: Key, value: &impl Serialize) {
        if let Some(path) = self.path(key) {
            let _ = self.write(&path, &seal(&(key.0, value)));
        }
    }

    pub fn load_or_make<T>(&self, key: Key, make: impl FnOnce() -> Result<T>) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
    {
        self.load(key).map_or_else(|| make().inspect(|value| self.store(key, value)), Ok)
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        let Key(name) = Key::of((key, *BUILD));
        Some(folder.join(format!("{:x}/{name:032x}.{EXTENSION}", name as u64 % SHARDS)))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let size = (bytes.len() as u64).next_multiple_of(BLOCK_BYTES);
        let Some(shard) = path.parent().filter(|_| size <= self.shard_bytes) else { return Ok(()) };
        fs::create_dir_all(shard)?;
        // Looking through a shard is slow, so it is done on average each time a sixteenth of it has been written, and
        // makes room for four times that.
        if Key::of(path).0 as u64 % (self.shard_bytes / 16) < size {
            trim(shard, (self.shard_bytes / 4 * 3).saturating_sub(size))?;
        }
        let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(shard)?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    }
}

/// Removes the least recently used entries of a shard until at most `limit` bytes are left.
fn trim(shard: &Path, limit: u64) -> io::Result<()> {
    let describe = |entry: fs::DirEntry| {
        let path =
            Some(entry.path()).filter(|path| path.extension().is_some_and(|found| found == EXTENSION))?;
        let metadata = entry.metadata().ok()?;
        Some((
            std::cmp::Reverse(metadata.modified().ok()?),
            metadata.len().next_multiple_of(BLOCK_BYTES),
            path,
        ))
    };
    let mut entries: Vec<_> = fs::read_dir(shard)?.flatten().filter_map(describe).collect();
    entries.sort_unstable();
    let mut total = 0;
    for (_, bytes, path) in entries {
        total += bytes;
        if total > limit {
            // Another process may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

/// Tells this build of the compiler from any other, by the file that its code was loaded from.
static BUILD: LazyLock<Option<Key>> = LazyLock::new(|| {
    let path = own_file()?;
    let metadata = fs::metadata(&path).ok()?;
    Some(Key::of((env!("CARGO_PKG_VERSION"), path, metadata.len(), metadata.modified().ok()?)))
});

#[cfg(target_os = "linux")]
fn own_file() -> Option<PathBuf> {
    let address = own_file as fn() -> _ as usize;
    fs::read_to_string("/proc/self/maps").ok()?.lines().find_map(|line| {
        let (start, rest) = line.split_once('-')?;
        let bound = |text| usize::from_str_radix(text, 16).ok();
        let holds = (bound(start)?..bound(rest.split(' ').next()?)?).contains(&address);
        holds.then(|| Some(line[line.find('/')?..].into()))?
    })
}

#[cfg(not(target_os = "linux"))]
fn own_file() -> Option<PathBuf> {
    std::env::current_exe().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache_in(folder: &Path, cache_megabytes: u64) -> Cache {
        Cache::new(&Settings { cache_dir: Some(folder.into()), cache_megabytes, ..Settings::default() })
    }

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (cache_in(folder.path(), 1), Key::of("k"));
        cache.store(key, &"value");
        assert_eq!(cache.load(key), Some("value".to_owned()));
        let path = cache.path(key).unwrap();
        let good = fs::read(&path).unwrap();
        for at in 0..good.len() {
            let mut flipped = good.clone();
            flipped[at] ^= 4;
            for damaged in [&flipped[..], &good[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.load::<String>(key), None);
            }
        }
    }

    #[test]
    fn the_size_is_bounded_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path(), 1);
        let notes = folder.path().join("0/notes.txt");
        fs::create_dir(folder.path().join("0")).unwrap();
        fs::write(&notes, "mine").unwrap();
        for index in 0..300 {
            cache.store(Key::of(index), &"x".repeat(20_000));
        }
        let kept = (0..300).filter(|index| cache.load::<String>(Key::of(index)).is_some()).count();
        assert!((16..=(1 << 20) / 20_000).contains(&kept), "{kept}");
        assert!(cache.load::<String>(Key::of(299)).is_some());
        assert!(notes.exists());
    }

    #[test]
    fn a_folder_that_cannot_be_written_changes_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(cache_in(file.path(), 1).load_or_make(Key::of(1), || Ok(5)), Ok(5));
    }
}
