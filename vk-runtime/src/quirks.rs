//! Where drivers depart from what a compute program expects. Each fault is one flag.

use crate::Driver;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Quirks: u32 {
        /// All the loops of a shader share a budget of 65,535 turns, and end silently once it is spent
        /// (lavapipe before Mesa 25.0).
        const LOOP_CAP = 1 << 0;
        /// The operating system resets the GPU when one submission runs for a few seconds (amdgpu, i915, and
        /// every driver on Windows).
        const WATCHDOG = 1 << 1;
        /// Each access through a descriptor is checked against its range, asked or not, so that reading by
        /// address is faster (NVIDIA, like the two below).
        const CHECKED_DESCRIPTORS = 1 << 2;
        /// Only uniform buffers, of up to 64 KiB, go through the cache whose words serve as operands.
        const CONSTANT_CACHE = 1 << 3;
        /// A private array whose index differs between work-items costs a memory transaction for each.
        const SLOW_PRIVATE_MEMORY = 1 << 4;
        /// A pipeline that was made while another thread submitted may run another pipeline's code (NVIDIA).
        const RACY_PIPELINES = 1 << 5;
    }
}

impl Quirks {
    /// `version` is the driver's own text, such as `Mesa 22.3.6 (LLVM 15.0.6)`.
    pub(crate) fn of(driver: Driver, version: &str) -> Self {
        let mesa = version.strip_prefix("Mesa ").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        let mut quirks = Self::empty();
        quirks.set(Self::LOOP_CAP, driver == Driver::Lavapipe && mesa.is_none_or(|major| major < 25));
        let runs_freely = driver == Driver::Lavapipe || driver == Driver::Nvidia && !cfg!(windows);
        quirks.set(Self::WATCHDOG, !runs_freely);
        quirks.set(
            Self::CHECKED_DESCRIPTORS
                | Self::CONSTANT_CACHE
                | Self::SLOW_PRIVATE_MEMORY
                | Self::RACY_PIPELINES,
            driver == Driver::Nvidia,
        );
        quirks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_lavapipe_caps_loops() {
        assert_eq!(Quirks::of(Driver::Lavapipe, "Mesa 22.3.6 (LLVM 15.0.6)"), Quirks::LOOP_CAP);
        assert_eq!(Quirks::of(Driver::Lavapipe, "unknown"), Quirks::LOOP_CAP);
        assert_eq!(Quirks::of(Driver::Lavapipe, "Mesa 25.0.7-2~bpo12+1"), Quirks::empty());
        assert_eq!(Quirks::of(Driver::Radv, "Mesa 22.3.6"), Quirks::WATCHDOG);
    }
}
