//! The threads that the library starts, and what becomes of them when the process exits.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::thread::Builder;
use std::time::Duration;

use clport_vk_runtime::Stream;
use parking_lot::{Condvar, Mutex};

use crate::{Error, Result};

/// Compilers recurse, and the host's thread may have a small stack. Pages that are never touched cost nothing.
const COMPILER_STACK_BYTES: usize = clport_frontend::STACK_BYTES;
const MAX_BACKGROUND_JOBS: usize = 4;
/// How long an exiting process waits for each thing that is still inside a driver.
const EXIT_PATIENCE: Duration = Duration::from_secs(10);

struct Background {
    running: usize,
    streams: Vec<Weak<Stream>>,
}

static BACKGROUND: Mutex<Background> = Mutex::new(Background { running: 0, streams: Vec::new() });
static EXITING: AtomicBool = AtomicBool::new(false);
static JOB_ENDED: Condvar = Condvar::new();

thread_local! {
    static HAS_COMPILER_STACK: Cell<bool> = const { Cell::new(false) };
}

fn compiler_thread() -> Builder {
    Builder::new().name("clport-compiler".into()).stack_size(COMPILER_STACK_BYTES)
}

/// Runs `work`, and turns its panic into an error.
pub(crate) fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Internal(message.unwrap_or("a panic").to_owned()))
    })
}

/// Runs the user's code where its panic would leave others waiting. The panic hook has reported it by then.
pub(crate) fn call_back(callback: impl FnOnce()) {
    let _ = catch_unwind(AssertUnwindSafe(callback));
}

/// Runs `work` on a large stack, and turns its panic into an error.
pub(crate) fn compiling<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if HAS_COMPILER_STACK.get() {
        return contained(work);
    }
    std::thread::scope(|scope| {
        let thread = compiler_thread().spawn_scoped(scope, || {
            HAS_COMPILER_STACK.set(true);
            contained(work)
        });
        thread.map_err(|_| Error::OutOfMemory)?.join().expect("the thread contains its panics")
    })
}

/// Starts a job that nothing depends on, unless enough are running or the process is exiting. Tells whether it did.
pub(crate) fn in_background(job: impl FnOnce() -> Result<()> + Send + 'static) -> bool {
    watch_exit();
    let mut background = BACKGROUND.lock();
    if is_exiting() || background.running == MAX_BACKGROUND_JOBS {
        return false;
    }
    let started = compiler_thread().spawn(|| {
        HAS_COMPILER_STACK.set(true);
        // Whoever needs the job's result does the work again, and meets the error then.
        let _ = contained(job);
        BACKGROUND.lock().running -= 1;
        JOB_ENDED.notify_all();
    });
    background.running += usize::from(started.is_ok());
    started.is_ok()
}

/// Whether the process has begun to run its exit handlers. Drivers shut down in theirs, so code that may run in a
/// later one must leak its buffers, programs and queues: destroying them would call the driver.
pub fn is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed)
}

/// Makes an exiting process wait for the work that a device has begun, which threads of the driver's or ours attend.
pub(crate) fn finish_at_exit(stream: &Arc<Stream>) {
    watch_exit();
    let streams = &mut BACKGROUND.lock().streams;
    streams.retain(|stream| stream.strong_count() > 0);
    streams.push(Arc::downgrade(stream));
}

/// A driver's static destructors crash threads that are still inside it, so `settle` must run before them.
///
/// Exit handlers run in reverse, and drivers register theirs at any time. But `exit` first destroys the calling
/// thread's own variables, and a handler registered from there is the last.
pub(crate) fn watch_exit() {
    struct Sentinel;
    impl Drop for Sentinel {
        fn drop(&mut self) {
            register_settle();
        }
    }
    thread_local! {
        static SENTINEL: Sentinel = {
            // For when another thread calls `exit`.
            register_settle();
            Sentinel
        };
    }
    // It is gone already if an exit handler is calling.
    let _ = SENTINEL.try_with(|_| {});
}

fn register_settle() {
    extern "C" fn settle() {
        let mut background = BACKGROUND.lock();
        if EXITING.swap(true, Ordering::Relaxed) {
            return;
        }
        JOB_ENDED.wait_while_for(&mut background, |background| background.running > 0, EXIT_PATIENCE);
        for stream in background.streams.iter().filter_map(Weak::upgrade) {
            stream.quiesce(EXIT_PATIENCE);
            // Its last handle may have gone meanwhile, and this is no time to destroy a device.
            std::mem::forget(stream);
        }
    }
    // SAFETY: the handler takes nothing and does not unwind.
    unsafe { libc::atexit(settle) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_compiler_is_an_error() {
        let pass = 7;
        assert_eq!(compiling::<()>(|| panic!("pass {pass}")), Err(Error::Internal("pass 7".into())));
    }

    #[test]
    fn the_compiler_can_recurse_deeply() {
        fn depth(levels: usize) -> usize {
            let frame = std::hint::black_box([1u8; 4096]);
            if levels == 0 { 0 } else { depth(levels - 1) + usize::from(frame[levels % 4096]) }
        }
        assert_eq!(compiling(|| Ok(depth(4000))), Ok(4000));
    }
}
