//! Command queues, the steps that every enqueued command shares, and markers and barriers.

use std::sync::atomic::{AtomicU64, Ordering};

use clport::QueueOptions;
use opencl_sys::*;
use smallvec::SmallVec;

use crate::abi::{FromC, Handle, Handles, Object, Out, Properties, Query, Raw, Shared};
use crate::context::{Context, require_same};
use crate::device::{Device, QUEUE_FLAGS};
use crate::error::{Code, Result, require};
use crate::event::Event;
use crate::profile::{self, Activity};

pub struct Queue {
    pub inner: clport::Queue,
    pub context: Shared<Context>,
    pub device: Shared<Device>,
    flags: AtomicU64,
    properties: Properties<cl_queue_properties>,
}

impl Object for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
}

impl Queue {
    fn flags(&self) -> cl_command_queue_properties {
        self.flags.load(Ordering::Relaxed)
    }

    pub fn is_profiling(&self) -> bool {
        self.flags() & CL_QUEUE_PROFILING_ENABLE != 0
    }
}

/// The last three arguments of an enqueueing call: what the command waits for, and where its event goes.
pub struct Links<'a> {
    after: Handles<'a, Event>,
    event: Out<Raw>,
}

impl FromC<(cl_uint, *const Raw, *mut Raw)> for Links<'_> {
    unsafe fn from_c((count, after, event): (cl_uint, *const Raw, *mut Raw)) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let after = Handles::from_c((count, after)).map_err(|_| Code(CL_INVALID_EVENT_WAIT_LIST))?;
            Ok(Self { after, event: Out::new(event) })
        }
    }
}

impl Links<'_> {
    pub fn wants_event(&self) -> bool {
        self.event.is_wanted()
    }
}

/// How long an enqueueing call waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    No,
    /// Until the command has taken its data from the host's memory.
    ForHostData,
    ForEnd,
}

#[derive(Clone, Copy)]
pub struct Command<'a> {
    pub kind: cl_command_type,
    pub activity: Activity<'a>,
    pub wait: Wait,
}

impl<'a> Command<'a> {
    pub fn new(kind: cl_command_type, activity: Activity<'a>) -> Self {
        Self { kind, activity, wait: Wait::No }
    }

    pub fn blocking(self, blocking: bool, wait: Wait) -> Self {
        if blocking { Self { wait, ..self } } else { self }
    }
}

impl Handle<Queue> {
    /// Enqueues a command through `start`, which is given the events to wait for.
    pub fn enqueue(
        &self,
        command: Command,
        links: Links,
        start: impl FnOnce(&clport::Queue, &[clport::Event]) -> clport::Result<clport::Event>,
    ) -> Result<()> {
        let mut after = SmallVec::<[clport::Event; 4]>::new();
        for event in links.after.iter() {
            require_same(&event.context, &self.context)?;
            after.push(event.inner.clone());
        }
        let timer = profile::start();
        let event = self.context.report(start(&self.inner, &after))?;
        if let Some(timer) = timer {
            timer.stop(command.activity, Some(&event));
        }
        self.context.report(match command.wait {
            Wait::No => Ok(()),
            Wait::ForHostData => event.wait_for_host(),
            Wait::ForEnd => event.wait(),
        })?;
        if links.wants_event() {
            links.event.set(Handle::give(Event::of_command(self, command.kind, event)));
        }
        Ok(())
    }
}

fn options(flags: cl_command_queue_properties) -> QueueOptions {
    QueueOptions {
        out_of_order: flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
        profiling: flags & CL_QUEUE_PROFILING_ENABLE != 0 || profile::is_on(),
    }
}

fn new(
    context: &Handle<Context>,
    device: &Handle<Device>,
    flags: cl_command_queue_properties,
    properties: Properties<cl_queue_properties>,
) -> Result<Shared<Queue>> {
    let device = device.share();
    require(context.devices.contains(&device), CL_INVALID_DEVICE)?;
    require(flags & !QUEUE_FLAGS == 0, CL_INVALID_VALUE)?;
    let inner = device.open()?.new_queue(options(flags));
    Ok(Handle::new(Queue { inner, context: context.share(), device, flags: flags.into(), properties }))
}

pub fn create(
    context: &Handle<Context>,
    device: &Handle<Device>,
    flags: cl_command_queue_properties,
) -> Result<Shared<Queue>> {
    new(context, device, flags, Properties::default())
}

pub fn create_with_properties(
    context: &Handle<Context>,
    device: &Handle<Device>,
    properties: Properties<cl_queue_properties>,
) -> Result<Shared<Queue>> {
    let [flags, size] = properties
        .values([CL_QUEUE_PROPERTIES.into(), CL_QUEUE_SIZE.into()])
        .ok_or(Code(CL_INVALID_VALUE))?;
    let flags = flags.unwrap_or(0);
    // Queues on the device are valid but absent, and only they have a size.
    let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
    require(flags & !(QUEUE_FLAGS | on_device) == 0, CL_INVALID_VALUE)?;
    require(flags & on_device == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    require(size.is_none(), CL_INVALID_VALUE)?;
    new(context, device, flags, properties)
}

pub fn info(queue: &Handle<Queue>, name: cl_command_queue_info, query: Query) -> Result<()> {
    match name {
        CL_QUEUE_CONTEXT => query.handle(&queue.context),
        CL_QUEUE_DEVICE => query.handle(&queue.device),
        CL_QUEUE_REFERENCE_COUNT => query.value(queue.reference_count()),
        CL_QUEUE_PROPERTIES => query.value(queue.flags()),
        CL_QUEUE_PROPERTIES_ARRAY => query.list(queue.properties.as_given()),
        CL_QUEUE_DEVICE_DEFAULT => query.no_handle(),
        CL_QUEUE_SIZE => Err(Code(CL_INVALID_COMMAND_QUEUE)),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

pub fn set_property(
    queue: &Handle<Queue>,
    flags: cl_command_queue_properties,
    enable: bool,
    old: Out<cl_command_queue_properties>,
) -> Result<()> {
    require(flags & !QUEUE_FLAGS == 0, CL_INVALID_VALUE)?;
    let before = queue.flags();
    let after = if enable { before | flags } else { before & !flags };
    if (before ^ after) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
        finish(queue)?;
    }
    queue.flags.store(after, Ordering::Relaxed);
    queue.inner.set_options(options(after));
    old.set(before);
    Ok(())
}

pub fn flush(queue: &Handle<Queue>) -> Result<()> {
    queue.context.report(queue.inner.flush())
}

pub fn finish(queue: &Handle<Queue>) -> Result<()> {
    queue.context.report(queue.inner.finish())
}

pub fn marker(queue: &Handle<Queue>, links: Links) -> Result<()> {
    queue.enqueue(Command::new(CL_COMMAND_MARKER, Activity::Ordering), links, |queue, after| {
        Ok(queue.marker(after))
    })
}

pub fn barrier(queue: &Handle<Queue>, links: Links) -> Result<()> {
    queue.enqueue(Command::new(CL_COMMAND_BARRIER, Activity::Ordering), links, |queue, after| {
        Ok(queue.barrier(after))
    })
}

pub fn marker_for_all(queue: &Handle<Queue>, event: Out<Raw>) -> Result<()> {
    require(event.is_wanted(), CL_INVALID_VALUE)?;
    marker(queue, Links { after: Handles::NONE, event })
}

pub fn barrier_for_all(queue: &Handle<Queue>) -> Result<()> {
    barrier(queue, Links { after: Handles::NONE, event: Out::UNWANTED })
}

pub fn wait_for_events(queue: &Handle<Queue>, after: Handles<Event>) -> Result<()> {
    require(!after.is_empty(), CL_INVALID_VALUE)?;
    barrier(queue, Links { after, event: Out::UNWANTED })
}
