//! Keeps submissions away from the making of any pipeline that will run, for [`Quirks::RACY_PIPELINES`](crate::Quirks).
//!
//! Submissions cannot wait for a compilation, so it goes ahead unguarded. If one did overlap it, the pipeline is thrown
//! away and made again from the driver's cache, which is quick enough to wait for.

use parking_lot::{Mutex, MutexGuard, RwLock};

use crate::Result;

#[derive(Default)]
pub(crate) struct CodeGate {
    /// First attempts share it. A second has it alone, since pipelines that are alike share their code.
    builds: RwLock<()>,
    /// Held for each submission. It tells whether one has overlapped a first attempt.
    overlapped: Mutex<bool>,
}

impl CodeGate {
    /// The guard must live as long as the call that submits.
    pub fn submission(&self) -> MutexGuard<'_, bool> {
        let mut overlapped = self.overlapped.lock();
        *overlapped |= self.builds.is_locked();
        overlapped
    }

    /// `make` gives a pipeline, and the driver's cache if the one that it got was empty.
    pub fn build<T>(
        &self,
        cache: &[u8],
        make: impl Fn(&[u8]) -> Result<(T, Vec<u8>)>,
    ) -> Result<(T, Vec<u8>)> {
        let shared = self.builds.read();
        // A submission that has begun did not see this build.
        drop(self.overlapped.lock());
        let (pipeline, filled) = make(cache)?;
        if !*self.overlapped.lock() {
            return Ok((pipeline, filled));
        }
        drop(pipeline);
        drop(shared);

        let alone = self.builds.write();
        let mut overlapped = self.overlapped.lock();
        let (pipeline, _) = make(if cache.is_empty() { &filled } else { cache })?;
        *overlapped = false;
        drop(alone);
        Ok((pipeline, filled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_build_that_a_submission_overlapped_is_repeated_and_then_from_the_cache() {
        let gate = CodeGate::default();
        let build = |is_overlapped: bool| {
            gate.build(&[], |cache| {
                if is_overlapped && cache.is_empty() {
                    drop(gate.submission());
                }
                Ok(((cache.to_vec(), gate.overlapped.is_locked()), vec![7]))
            })
        };
        let undisturbed = Ok(((vec![], false), vec![7]));
        drop(gate.submission());
        assert_eq!(build(false), undisturbed);
        assert_eq!(build(true), Ok(((vec![7], true), vec![7])));
        assert_eq!(build(false), undisturbed);
    }
}
