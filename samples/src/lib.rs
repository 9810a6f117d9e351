//! Sample programs: each is an ordinary `.cl` file, a short use of the `clport` API and a CPU reference.

pub mod dgemm;
pub mod nbody;
pub mod octree;
pub mod sph;
