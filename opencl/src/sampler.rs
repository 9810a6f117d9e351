//! Samplers.

use clport::{Addressing, Filter};
use opencl_sys::*;

use crate::abi::{Handle, Object, Properties, Query, Shared};
use crate::context::Context;
use crate::error::{Code, Result, require};
use crate::names::Names;

pub struct Sampler {
    pub inner: clport::Sampler,
    context: Shared<Context>,
    properties: Properties<cl_sampler_properties>,
}

impl Object for Sampler {
    const INVALID: cl_int = CL_INVALID_SAMPLER;
}

const ADDRESSING: Names<Addressing> = Names(&[
    (CL_ADDRESS_NONE, Addressing::None),
    (CL_ADDRESS_CLAMP_TO_EDGE, Addressing::ClampToEdge),
    (CL_ADDRESS_CLAMP, Addressing::Clamp),
    (CL_ADDRESS_REPEAT, Addressing::Repeat),
    (CL_ADDRESS_MIRRORED_REPEAT, Addressing::MirroredRepeat),
]);

const FILTERS: Names<Filter> =
    Names(&[(CL_FILTER_NEAREST, Filter::Nearest), (CL_FILTER_LINEAR, Filter::Linear)]);

fn new(
    context: &Handle<Context>,
    normalized: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    properties: Properties<cl_sampler_properties>,
) -> Result<Shared<Sampler>> {
    context.require_images()?;
    let (addressing, filter) =
        ADDRESSING.value(addressing).zip(FILTERS.value(filter)).ok_or(Code(CL_INVALID_VALUE))?;
    let inner = clport::Sampler { normalized, addressing, filter };
    Ok(Handle::new(Sampler { inner, context: context.share(), properties }))
}

pub fn create(
    context: &Handle<Context>,
    normalized: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Shared<Sampler>> {
    new(context, normalized, addressing, filter, Properties::default())
}

pub fn create_with_properties(
    context: &Handle<Context>,
    properties: Properties<cl_sampler_properties>,
) -> Result<Shared<Sampler>> {
    let names = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    let [normalized, addressing, filter] =
        properties.values(names.map(Into::into)).ok_or(Code(CL_INVALID_VALUE))?;
    let narrow = |value: Option<cl_sampler_properties>, default: cl_uint| {
        value.map_or(Ok(default), cl_uint::try_from).map_err(|_| Code(CL_INVALID_VALUE))
    };
    let normalized = narrow(normalized, CL_TRUE)?;
    require(matches!(normalized, CL_TRUE | CL_FALSE), CL_INVALID_VALUE)?;
    let (addressing, filter) = (narrow(addressing, CL_ADDRESS_CLAMP)?, narrow(filter, CL_FILTER_NEAREST)?);
    new(context, normalized == CL_TRUE, addressing, filter, properties)
}

pub fn info(sampler: &Handle<Sampler>, name: cl_sampler_info, query: Query) -> Result<()> {
    match name {
        CL_SAMPLER_REFERENCE_COUNT => query.value(sampler.reference_count()),
        CL_SAMPLER_CONTEXT => query.handle(&sampler.context),
        CL_SAMPLER_NORMALIZED_COORDS => query.flag(sampler.inner.normalized),
        CL_SAMPLER_ADDRESSING_MODE => query.value(ADDRESSING.name(sampler.inner.addressing)),
        CL_SAMPLER_FILTER_MODE => query.value(FILTERS.name(sampler.inner.filter)),
        CL_SAMPLER_PROPERTIES => query.list(sampler.properties.as_given()),
        _ => Err(Code(CL_INVALID_VALUE)),
    }
}
