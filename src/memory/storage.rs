//! The memory behind a buffer and its slices, or behind an image: which devices hold it, and whether it can be trusted.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use clport_vk_runtime::{self as gpu, HostBox, Location};
use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::mirror::Mirror;
use super::place::Corner;
use crate::{Access, Device, Error, ImageFormat, ImageShape, Pitched, Result};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Bytes(usize),
    Texels(ImageShape, ImageFormat),
}

impl Form {
    /// The whole of it, in its own elements.
    pub fn extent(self) -> [usize; 3] {
        match self {
            Self::Bytes(size) => [size, 1, 1],
            Self::Texels(shape, _) => shape.size,
        }
    }

    pub fn element_bytes(self) -> usize {
        match self {
            Self::Bytes(_) => 1,
            Self::Texels(_, format) => format.texel_bytes(),
        }
    }

    pub fn in_bytes(self, [x, y, z]: [usize; 3]) -> [usize; 3] {
        [x * self.element_bytes(), y, z]
    }

    pub fn size(self) -> usize {
        self.in_bytes(self.extent()).iter().product()
    }

    pub fn start(self) -> Corner {
        match self {
            Self::Bytes(_) => Corner::Bytes(Pitched::default()),
            Self::Texels(..) => Corner::Texels([0; 3]),
        }
    }
}

pub(super) enum Resource {
    Buffer(Arc<gpu::Buffer>),
    Image(Arc<gpu::Image>),
}

impl Resource {
    pub fn at(&self, corner: Corner) -> Location<'_> {
        match (self, corner) {
            (Self::Buffer(buffer), Corner::Bytes(layout)) => Location::Buffer(buffer, layout),
            (Self::Image(image), Corner::Texels(origin)) => Location::Image(image, origin),
            _ => unreachable!("a corner is made from its storage's form"),
        }
    }

    fn last_use(&self) -> gpu::Ticket {
        match self {
            Self::Buffer(buffer) => buffer.last_use(),
            Self::Image(image) => image.last_use(),
        }
    }
}

/// One device's copy. Copies form a list that only grows, so a launch finds its own without a lock.
struct Replica {
    device: Device,
    resource: Resource,
    current: AtomicBool,
    next: OnceLock<Box<Replica>>,
}

impl Replica {
    fn new(device: &Device, form: Form, current: bool) -> Result<Self> {
        if let Form::Texels(shape, format) = form {
            super::image::check(device, shape, format)?;
        }
        let (bytes, limit) = (form.size() as u64, device.info().max_buffer_bytes);
        if bytes > limit {
            return Err(Error::Size { bytes, limit });
        }
        let resource = device.stream().reclaiming(|gpu| match form {
            Form::Bytes(_) => gpu::Buffer::new(gpu, bytes, gpu::Memory::Device).map(Resource::Buffer),
            Form::Texels(shape, format) => gpu::Image::new(gpu, shape, format).map(Resource::Image),
        })?;
        Ok(Self::of(device, resource, current))
    }

    fn of(device: &Device, resource: Resource, current: bool) -> Self {
        Self { device: device.clone(), resource, current: current.into(), next: OnceLock::new() }
    }
}

/// Callbacks that run, the last added first, when this is dropped.
#[derive(Default)]
pub(super) struct Farewells(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Farewells {
    pub fn add(&self, callback: impl FnOnce() + Send + 'static) {
        self.0.lock().push(Box::new(callback));
    }
}

impl Drop for Farewells {
    fn drop(&mut self) {
        self.0.get_mut().drain(..).rev().for_each(|callback| callback());
    }
}

pub(crate) struct Storage {
    pub(super) form: Form,
    /// The user's own memory, which mappings point into.
    pub(super) host: Option<HostBox>,
    pub(super) farewells: Farewells,
    home: Replica,
    mirror: OnceLock<Mirror>,
    /// The bytes that a failed command left wrong. The flag says that there may be some.
    spoiled: Mutex<Vec<(Range<usize>, Error)>>,
    is_spoiled: AtomicBool,
}

impl Storage {
    pub(super) fn new(device: &Device, form: Form, host: Option<HostBox>) -> Result<Arc<Self>> {
        Ok(Self::at_home(Replica::new(device, form, true)?, form, host))
    }

    /// For a buffer that exists already.
    pub(super) fn around(device: &Device, buffer: Arc<gpu::Buffer>) -> Arc<Self> {
        let form = Form::Bytes(buffer.size() as usize);
        Self::at_home(Replica::of(device, Resource::Buffer(buffer), true), form, None)
    }

    fn at_home(home: Replica, form: Form, host: Option<HostBox>) -> Arc<Self> {
        Arc::new(Self {
            form,
            host,
            farewells: Farewells::default(),
            home,
            mirror: OnceLock::new(),
            spoiled: Mutex::default(),
            is_spoiled: AtomicBool::new(false),
        })
    }

    /// The device that it was made on.
    pub(super) fn home(&self) -> &Device {
        &self.home.device
    }

    /// Gives new storage its first contents, ahead of every queue. `from` must be readable for the whole of it.
    pub(super) unsafe fn initialize(&self, from: HostBox) -> Result<()> {
        // SAFETY: the caller vouches for `from`.
        unsafe { self.upload(&self.home, from) }
    }

    unsafe fn upload(&self, replica: &Replica, from: HostBox) -> Result<()> {
        if self.form.size() > 0 {
            let to = replica.resource.at(self.form.start());
            let stream = replica.device.stream();
            // SAFETY: the box is the whole resource, and the caller vouches for `from` until the wait is over.
            stream.wait(unsafe { stream.upload(from, to, self.form.extent()) }?)?;
        }
        Ok(())
    }

    /// `device`'s copy, which [`make_resident`] has made.
    pub(super) fn on(&self, device: &Device) -> &Resource {
        &self.replica(device).expect("commands make their memory resident first").resource
    }

    /// `device`'s copy, made now if there is none. It may be out of date.
    pub(super) fn allocate_on(&self, device: &Device) -> Result<&Resource> {
        while self.replica(device).is_none() {
            let last = self.replicas().last().unwrap_or(&self.home);
            if last.device != *device {
                // If another thread has added one meanwhile, look again.
                let _ = last.next.set(Box::new(Replica::new(device, self.form, false)?));
            }
        }
        Ok(self.on(device))
    }

    /// Host memory for the whole of it, of which `device` is about to map `bytes`.
    pub(super) fn mirror(&self, device: &Device, bytes: usize) -> Result<HostBox> {
        if let Some(host) = self.host.or(self.mirror.get().map(|mirror| mirror.host)) {
            return Ok(host);
        }
        let mirror = Mirror::for_mapping(device, self.form.size(), bytes)?;
        Ok(self.mirror.get_or_init(|| mirror).host)
    }

    fn replicas(&self) -> impl Iterator<Item = &Replica> {
        std::iter::successors(Some(&self.home), |replica| replica.next.get().map(Box::as_ref))
    }

    fn replica(&self, device: &Device) -> Option<&Replica> {
        self.replicas().find(|replica| replica.device == *device)
    }

    /// Whether `device` has the current contents, and, for writing, is alone in that.
    fn is_ready_on(&self, device: &Device, writes: bool) -> bool {
        let mut current = self.replicas().filter(|replica| replica.current.load(Relaxed));
        if writes {
            current.all(|replica| replica.device == *device)
        } else {
            current.any(|replica| replica.device == *device)
        }
    }

    fn move_to(&self, device: &Device, writes: bool) -> Result<()> {
        self.allocate_on(device)?;
        let target = self.replica(device).expect("it was just made");
        if !target.current.load(Relaxed) && self.form.size() > 0 {
            let source =
                self.replicas().find(|replica| replica.current.load(Relaxed)).expect("one copy is current");
            let (between, stream) = (Mirror::new(self.form.size())?, source.device.stream());
            // SAFETY: `between` holds the whole storage, and outlives both transfers.
            unsafe {
                stream.download(
                    source.resource.at(self.form.start()),
                    between.host,
                    self.form.extent(),
                    true,
                )?;
                stream.wait(stream.ticket())?;
                self.upload(target, between.host)?;
            }
        }
        for replica in self.replicas().filter(|replica| writes || replica.device == *device) {
            replica.current.store(replica.device == *device, Relaxed);
        }
        Ok(())
    }
}

impl Drop for Storage {
    /// The mirror and the user's memory stay until every device is done with the storage.
    fn drop(&mut self) {
        if self.mirror.get().is_none() && self.farewells.0.get_mut().is_empty() {
            return;
        }
        let remains = Arc::new((self.mirror.take(), std::mem::take(&mut self.farewells)));
        for replica in self.replicas() {
            let remains = remains.clone();
            replica.device.watcher().when_done(replica.resource.last_use(), move |_| drop(remains));
        }
    }
}

/// One command's use of some bytes of a storage.
#[derive(Clone)]
pub(crate) struct Touch<'a> {
    pub(super) storage: &'a Storage,
    pub(super) bytes: Range<usize>,
    pub(super) access: Access,
    /// Every one of the bytes is written.
    pub(super) replaces: bool,
}

impl Touch<'_> {
    /// The same storage, bound but neither read nor written.
    pub fn unused(self) -> Self {
        Self { bytes: 0..0, ..self }
    }

    fn writes(&self) -> bool {
        self.access != Access::Read
    }

    /// Fails if it would read what a failed command wrote.
    pub fn check(&self) -> Result<()> {
        if self.access == Access::Write || !self.storage.is_spoiled.load(Relaxed) {
            return Ok(());
        }
        let spoiled = self.storage.spoiled.lock();
        let met =
            spoiled.iter().find(|(bytes, _)| bytes.start < self.bytes.end && self.bytes.start < bytes.end);
        met.map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    /// Notes that the command has replaced the bytes with good ones, if it does.
    pub fn mend(&self) {
        if self.replaces && self.storage.is_spoiled.load(Relaxed) {
            self.mark(None);
        }
    }

    /// Notes that what the command was to write is wrong.
    pub fn spoil(&self, error: &Error) {
        if self.writes() {
            self.mark(Some(error));
        }
    }

    fn mark(&self, error: Option<&Error>) {
        let mut spoiled = self.storage.spoiled.lock();
        let Range { start, end } = self.bytes;
        let outside = spoiled.drain(..).flat_map(|(bytes, error)| {
            [(bytes.start..bytes.end.min(start), error.clone()), (bytes.start.max(end)..bytes.end, error)]
        });
        let marked = outside.chain(error.map(|error| (start..end, error.clone())));
        *spoiled = marked.filter(|(bytes, _)| !bytes.is_empty()).collect();
        self.storage.is_spoiled.store(!spoiled.is_empty(), Relaxed);
    }
}

/// Brings the current contents of all that a command touches to `device`. They stay while the guard lives.
pub(crate) fn make_resident(device: &Device, touches: &[Touch]) -> Result<RwLockReadGuard<'static, ()>> {
    /// Commands share it, and a move between devices has it alone.
    static RESIDENCE: RwLock<()> = RwLock::new(());
    let shared = RESIDENCE.read_recursive();
    if touches.iter().all(|touch| touch.storage.is_ready_on(device, touch.writes())) {
        return Ok(shared);
    }
    drop(shared);
    let alone = RESIDENCE.write();
    touches.iter().try_for_each(|touch| touch.storage.move_to(device, touch.writes()))?;
    Ok(RwLockWriteGuard::downgrade(alone))
}
