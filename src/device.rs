//! Choosing and opening a device.

use std::hash::Hash;
use std::io::Write;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use clport_ir::{Features, Target};
use clport_vk_runtime as gpu;
use parking_lot::Mutex;

use crate::cache::Cache;
use crate::queue::{Order, Watcher};
use crate::{
    Access, BadAccess, Buffer, DeviceInfo, DeviceKind, Error, Image, ImageFormat, ImageKind, ImageShape,
    Program, Queue, QueueOptions, Result, Settings, Source, target, threads,
};

/// A usable Vulkan device that has not been opened. Listing is cheap, and opening is not.
#[derive(Clone)]
pub struct Adapter {
    vulkan: gpu::Adapter,
    settings: Settings,
}

impl Adapter {
    /// The devices that the environment's settings allow, the best first. It is never empty.
    pub fn all() -> Result<Vec<Self>> {
        Self::all_with(&Settings::from_env()?)
    }

    pub fn all_with(settings: &Settings) -> Result<Vec<Self>> {
        let mut all = gpu::Adapter::all()?;
        if let Some(wanted) = &settings.device {
            all = choose(all, wanted)?;
        }
        Ok(all.into_iter().map(|vulkan| Self::new(vulkan, settings)).collect())
    }

    pub(crate) fn new(mut vulkan: gpu::Adapter, settings: &Settings) -> Self {
        vulkan.info.quirks |= settings.quirks;
        vulkan.info.unified_memory &= !settings.staged;
        Self { vulkan, settings: settings.clone() }
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.vulkan.info
    }

    pub(crate) fn vulkan(&self) -> &gpu::Adapter {
        &self.vulkan
    }

    /// What programs for this device may use.
    pub fn features(&self) -> Features {
        target::features(self.info())
    }

    pub fn supports_image(&self, kind: ImageKind, format: ImageFormat, access: Access) -> bool {
        let support = self.vulkan.image_support(kind, format);
        match access {
            Access::Read => support.read,
            Access::Write => support.write,
            Access::ReadWrite => support.read_write,
        }
    }

    /// Each call gives a device of its own.
    pub fn open(&self) -> Result<Device> {
        let stream = Arc::new(gpu::Stream::open(&self.vulkan)?);
        threads::finish_at_exit(&stream);
        let watcher = Watcher::new(stream);
        let device = Device(Arc::new(Shared {
            adapter: self.clone(),
            cache: Cache::new(&self.settings),
            target: OnceLock::new(),
            own_queue: Order::new(&watcher, QueueOptions::default()),
            watcher,
            bad_accesses: Mutex::default(),
            printf: Mutex::new(Arc::new(print_to_stdout)),
        }));
        let target = target::probed(&device)?;
        device.0.target.get_or_init(|| target);
        Ok(device)
    }
}

/// The adapter with the index `wanted`, or else those that mention it.
fn choose(all: Vec<gpu::Adapter>, wanted: &str) -> Result<Vec<gpu::Adapter>> {
    let describe = |info: &DeviceInfo| {
        format!("{} ({}, {} {})", info.name, info.vendor, info.driver_name, info.driver_version)
    };
    let names: Vec<_> = all.iter().map(|adapter| describe(&adapter.info)).collect();
    // A longer number is part of a model's name, as in 4090.
    let index = wanted.parse::<usize>().ok().filter(|_| wanted.len() < 3);
    let matches = |at: usize| {
        index.map_or_else(|| names[at].to_lowercase().contains(&wanted.to_lowercase()), |i| i == at)
    };
    let chosen: Vec<_> =
        all.into_iter().enumerate().filter(|&(at, _)| matches(at)).map(|(_, found)| found).collect();
    if chosen.is_empty() {
        let list: String = names.iter().enumerate().map(|(at, name)| format!("\n  {at}: {name}")).collect();
        return Err(Error::NoDevice(format!("no Vulkan device matches '{wanted}'. The devices are:{list}")));
    }
    Ok(chosen)
}

type PrintfSink = Arc<dyn Fn(&[u8]) + Send + Sync>;

fn print_to_stdout(text: &[u8]) {
    let mut stdout = std::io::stdout().lock();
    // A closed output is no fault of the kernel's.
    let _ = stdout.write_all(text).and_then(|()| stdout.flush());
}

/// An open device.
#[derive(Clone)]
pub struct Device(Arc<Shared>);
crate::handle!(Device, 0);

struct Shared {
    adapter: Adapter,
    cache: Cache,
    /// Set before the device is handed out; the probe that finds it needs the rest.
    target: OnceLock<Target>,
    own_queue: Arc<Order>,
    watcher: Arc<Watcher>,
    printf: Mutex<PrintfSink>,
    bad_accesses: Mutex<Vec<BadAccess>>,
}

impl Device {
    /// Opens the best device that the environment's settings allow.
    pub fn open() -> Result<Self> {
        Self::open_with(&Settings::from_env()?)
    }

    pub fn open_with(settings: &Settings) -> Result<Self> {
        Adapter::all_with(settings)?[0].open()
    }

    pub fn info(&self) -> &DeviceInfo {
        self.0.adapter.info()
    }

    pub fn settings(&self) -> &Settings {
        &self.0.adapter.settings
    }

    /// The device as the compiler sees it.
    pub fn target(&self) -> &Target {
        self.0.target.get().expect("a device is probed when it is opened")
    }

    /// The device's own in-order queue, which [`Kernel::launch`](crate::Kernel::launch) and [`Buffer`]'s methods use.
    pub fn queue(&self) -> Queue {
        Queue::new(self.clone(), self.0.own_queue.clone())
    }

    pub fn new_queue(&self, options: QueueOptions) -> Queue {
        Queue::new(self.clone(), Order::new(self.watcher(), options))
    }

    /// Waits for the device's own queue.
    pub fn finish(&self) -> Result<()> {
        self.queue().finish()
    }

    /// Compiles and links one source, with `clBuildProgram`'s options.
    pub fn build(&self, source: impl Into<Source>, options: &str) -> Result<Program> {
        Program::build(self, source.into(), options)
    }

    /// A buffer of `len` zeroed elements.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::zeroed(self, len)
    }

    pub fn buffer_from<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        Buffer::from_slice(self, data)
    }

    /// A zeroed image.
    pub fn image(&self, shape: ImageShape, format: ImageFormat) -> Result<Image> {
        Image::zeroed(self, shape, format)
    }

    pub fn supports_image(&self, kind: ImageKind, format: ImageFormat, access: Access) -> bool {
        self.0.adapter.supports_image(kind, format, access)
    }

    /// Sends the text of each launch's `printf` calls to `sink` and not to standard output.
    pub fn on_printf(&self, sink: impl Fn(&[u8]) + Send + Sync + 'static) {
        *self.0.printf.lock() = Arc::new(sink);
    }

    /// What [`Settings::check`] has found so far: the first launch's report for each kernel and place.
    pub fn bad_accesses(&self) -> Vec<BadAccess> {
        self.0.bad_accesses.lock().clone()
    }

    pub(crate) fn report(&self, found: BadAccess) {
        let mut known = self.0.bad_accesses.lock();
        let site = |access: &BadAccess| (access.kernel.clone(), access.place.clone(), access.writes);
        if !known.iter().any(|earlier| site(earlier) == site(&found)) {
            // A closed standard error must not end the program.
            let _ = writeln!(std::io::stderr(), "{found}");
            known.push(found);
        }
    }

    /// Whether its kernels run inside the process, where they could reach the host's memory.
    pub(crate) fn needs_guards(&self) -> bool {
        self.info().kind == DeviceKind::Cpu
    }

    pub(crate) fn is_probed(&self) -> bool {
        self.0.target.get().is_some()
    }

    pub(crate) fn print(&self, text: &[u8]) {
        let sink = self.0.printf.lock().clone();
        sink(text);
    }

    pub(crate) fn watcher(&self) -> &Arc<Watcher> {
        &self.0.watcher
    }

    pub(crate) fn stream(&self) -> &gpu::Stream {
        self.0.watcher.stream()
    }

    pub(crate) fn capabilities(&self) -> &gpu::Capabilities {
        self.stream().device().capabilities()
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.0.cache
    }

    /// Tells this chip and driver from others, in cache keys.
    pub(crate) fn identity(&self) -> impl Hash {
        let info = self.info();
        (info.vendor_id, info.device_id, &info.name, info.driver_uuid, &info.driver_version)
    }
}
