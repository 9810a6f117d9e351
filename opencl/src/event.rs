//! Events of commands, and user events.

use clport::{Status, UserEvent};
use opencl_sys::*;

use crate::abi::{EventCallback, Handle, Handles, Object, Query, Shared};
use crate::context::{Context, require_same};
use crate::error::{Code, Result, require};
use crate::queue::Queue;

pub struct Event {
    pub inner: clport::Event,
    origin: Origin,
    pub context: Shared<Context>,
}

enum Origin {
    Command { queue: Shared<Queue>, kind: cl_command_type, profiled: bool },
    User(UserEvent),
}

impl Object for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

impl Event {
    pub fn of_command(queue: &Handle<Queue>, kind: cl_command_type, inner: clport::Event) -> Shared<Self> {
        let origin = Origin::Command { queue: queue.share(), kind, profiled: queue.is_profiling() };
        Handle::new(Self { inner, origin, context: queue.context.clone() })
    }

    fn status(&self) -> cl_int {
        match self.inner.status() {
            Status::Queued => CL_QUEUED,
            Status::Submitted => CL_SUBMITTED,
            Status::Complete => CL_COMPLETE,
            Status::Failed(error) => Code::from(error).0,
        }
    }
}

pub fn create(context: &Handle<Context>) -> Result<Shared<Event>> {
    let user = UserEvent::new();
    Ok(Handle::new(Event { inner: user.event(), origin: Origin::User(user), context: context.share() }))
}

pub fn set_status(event: &Handle<Event>, status: cl_int) -> Result<()> {
    // A callback that this call runs may release the host's last reference.
    let event = event.share();
    let Origin::User(user) = &event.origin else { return Err(Code(CL_INVALID_EVENT)) };
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    require(if status == CL_COMPLETE { user.complete() } else { user.fail(status) }, CL_INVALID_OPERATION)
}

pub fn wait(events: Handles<Event>) -> Result<()> {
    let context = events.iter().next().ok_or(Code(CL_INVALID_VALUE))?.context.clone();
    events.iter().try_for_each(|event| require_same(&event.context, &context))?;
    // Callbacks may release the events meanwhile.
    let events: smallvec::SmallVec<[_; 4]> = events.iter().map(|event| event.inner.clone()).collect();
    let failures = events.iter().filter(|event| context.report(event.wait()).is_err()).count();
    require(failures == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

pub fn on_status(event: &Handle<Event>, awaited: cl_int, callback: EventCallback) -> Result<()> {
    require(matches!(awaited, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    let event = event.share();
    if awaited == CL_SUBMITTED && event.status() == CL_SUBMITTED {
        callback.call(event.raw(), awaited);
    } else {
        // A callback may come after the status has moved on, and Vulkan tells only of the end.
        event.inner.clone().on_end(move |result| {
            callback.call(event.raw(), result.map_or_else(|error| Code::from(error).0, |()| awaited));
        });
    }
    Ok(())
}

pub fn info(event: &Handle<Event>, name: cl_event_info, query: Query) -> Result<()> {
    match (name, &event.origin) {
        (CL_EVENT_COMMAND_QUEUE, Origin::Command { queue, .. }) => query.handle(queue),
        (CL_EVENT_COMMAND_QUEUE, Origin::User(_)) => query.no_handle(),
        (CL_EVENT_COMMAND_TYPE, Origin::Command { kind, .. }) => query.value(*kind),
        (CL_EVENT_COMMAND_TYPE, Origin::User(_)) => query.value(CL_COMMAND_USER),
        (CL_EVENT_CONTEXT, _) => query.handle(&event.context),
        (CL_EVENT_COMMAND_EXECUTION_STATUS, _) => query.value(event.status()),
        (CL_EVENT_REFERENCE_COUNT, _) => query.value(event.reference_count()),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}

pub fn profiling_info(event: &Handle<Event>, name: cl_profiling_info, query: Query) -> Result<()> {
    let profiled = matches!(event.origin, Origin::Command { profiled: true, .. });
    let times = event.inner.times().filter(|_| profiled).ok_or(Code(CL_PROFILING_INFO_NOT_AVAILABLE))?;
    query.value::<cl_ulong>(match name {
        CL_PROFILING_COMMAND_QUEUED => times.queued,
        CL_PROFILING_COMMAND_SUBMIT => times.submitted,
        CL_PROFILING_COMMAND_START => times.started,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => times.ended,
        _ => return Err(Code(CL_INVALID_VALUE)),
    })
}
