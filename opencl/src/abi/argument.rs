//! The C arguments that many entry points share, as Rust values.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;

use opencl_sys::{CL_FALSE, CL_INVALID_VALUE, cl_bool, cl_uint};

use super::{Handle, Object, Raw, Shared};
use crate::error::{Code, Result, require};

/// A value made from one C argument, or from a tuple of neighbouring ones.
pub trait FromC<C>: Sized {
    /// # Safety
    /// Pointers are null or valid as OpenCL's specification describes them, for as long as the value is used.
    unsafe fn from_c(argument: C) -> Result<Self>;
}

impl<T> FromC<T> for T {
    unsafe fn from_c(argument: T) -> Result<Self> {
        Ok(argument)
    }
}

impl FromC<cl_bool> for bool {
    unsafe fn from_c(flag: cl_bool) -> Result<Self> {
        Ok(flag != CL_FALSE)
    }
}

impl<T: Object> FromC<Raw> for &Handle<T> {
    unsafe fn from_c(raw: Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Handle::from_raw(raw) }
    }
}

impl<T: Object> FromC<Raw> for Option<&Handle<T>> {
    unsafe fn from_c(raw: Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        (!raw.is_null()).then(|| unsafe { Handle::from_raw(raw) }).transpose()
    }
}

/// The argument of a release call, which passes the host's reference on.
impl<T: Object> FromC<Raw> for Shared<T> {
    unsafe fn from_c(raw: Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Handle::take(raw) }
    }
}

impl FromC<*const c_char> for Option<&CStr> {
    unsafe fn from_c(text: *const c_char) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }))
    }
}

impl<T: Copy> FromC<*const T> for Option<T> {
    unsafe fn from_c(value: *const T) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok((!value.is_null()).then(|| unsafe { value.read_unaligned() }))
    }
}

/// An origin or a region.
impl FromC<*const usize> for [usize; 3] {
    unsafe fn from_c(values: *const usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Option::from_c(values.cast::<Self>()) }?.ok_or(Code(CL_INVALID_VALUE))
    }
}

/// An array that must be null if, and only if, it is empty.
///
/// # Safety
/// `first` is null or points at `count` elements that last for `'a`.
pub unsafe fn slice<'a, T>(count: usize, first: *const T) -> Result<&'a [T]> {
    require((count == 0) == first.is_null(), CL_INVALID_VALUE)?;
    // SAFETY: the caller's promise.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } })
}

/// A pointer and a size, in either order, of at least one byte.
pub struct Bytes<'a>(pub &'a [u8]);

impl FromC<(*const c_void, usize)> for Bytes<'_> {
    unsafe fn from_c((first, size): (*const c_void, usize)) -> Result<Self> {
        require(size > 0, CL_INVALID_VALUE)?;
        // SAFETY: the caller's promise.
        unsafe { slice(size, first.cast()) }.map(Self)
    }
}

impl FromC<(usize, *const c_void)> for Bytes<'_> {
    unsafe fn from_c((size, first): (usize, *const c_void)) -> Result<Self> {
        // SAFETY: the same contract.
        unsafe { Self::from_c((first, size)) }
    }
}

/// A count and an array of handles, all of them valid.
pub struct Handles<'a, T> {
    raw: &'a [Raw],
    kind: PhantomData<&'a T>,
}

impl<T: Object> FromC<(cl_uint, *const Raw)> for Handles<'_, T> {
    unsafe fn from_c((count, first): (cl_uint, *const Raw)) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let raw = slice(count as usize, first)?;
            raw.iter().try_for_each(|&handle| Handle::<T>::from_raw(handle).map(drop))?;
            Ok(Self { raw, kind: PhantomData })
        }
    }
}

impl<'a, T: Object> Handles<'a, T> {
    pub const NONE: Self = Self { raw: &[], kind: PhantomData };

    pub fn is_empty(&self) -> bool {
        self.raw.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a Handle<T>> + use<'a, T> {
        // SAFETY: `from_c` has checked each.
        self.raw.iter().map(|raw| unsafe { &*raw.cast() })
    }
}

/// Where the host wants a result, if it wants it.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub const UNWANTED: Self = Self(std::ptr::null_mut());

    /// # Safety
    /// `place` is null, or writable for as long as this value is used.
    pub unsafe fn new(place: *mut T) -> Self {
        Self(place)
    }

    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn set(self, value: T) {
        if self.is_wanted() {
            // SAFETY: promised to `new`.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

impl<T> FromC<*mut T> for Out<T> {
    unsafe fn from_c(place: *mut T) -> Result<Self> {
        Ok(Self(place))
    }
}

/// Where the host wants a list and its full length, if it wants them.
pub struct OutList<T> {
    capacity: usize,
    first: *mut T,
    length: Out<cl_uint>,
}

impl<T> FromC<(cl_uint, *mut T, *mut cl_uint)> for OutList<T> {
    unsafe fn from_c((capacity, first, length): (cl_uint, *mut T, *mut cl_uint)) -> Result<Self> {
        require(capacity > 0 || first.is_null(), CL_INVALID_VALUE)?;
        Ok(Self { capacity: if first.is_null() { 0 } else { capacity as usize }, first, length: Out(length) })
    }
}

impl<T> OutList<T> {
    pub fn is_wanted(&self) -> bool {
        self.capacity > 0 || self.length.is_wanted()
    }

    /// Whether the host has given an array, and it is too short.
    pub fn would_cut(&self, length: usize) -> bool {
        (1..length).contains(&self.capacity)
    }

    /// Takes as many items as fit, and no more.
    pub fn set(self, items: impl ExactSizeIterator<Item = T>) {
        self.length.set(items.len() as cl_uint);
        for (index, item) in items.take(self.capacity).enumerate() {
            // SAFETY: the array has `capacity` elements.
            unsafe { self.first.add(index).write_unaligned(item) };
        }
    }
}

/// A list of names and values that ends in 0.
#[derive(Default)]
pub struct Properties<T>(Vec<T>);

impl<T: Copy + Default + PartialEq> FromC<*const T> for Properties<T> {
    unsafe fn from_c(first: *const T) -> Result<Self> {
        if first.is_null() {
            return Ok(Self::default());
        }
        let mut length = 0;
        // SAFETY: every name but the last has a value and another name after it.
        unsafe {
            while first.add(length).read() != T::default() {
                length += 2;
            }
            Ok(Self(std::slice::from_raw_parts(first, length + 1).to_vec()))
        }
    }
}

impl<T: Copy + PartialEq> Properties<T> {
    /// As queries report it: with the final 0, or empty if the host gave none.
    pub fn as_given(&self) -> &[T] {
        &self.0
    }

    /// The value of each of `names`. `None` if the list has another name, or one twice.
    pub fn values<const N: usize>(&self, names: [T; N]) -> Option<[Option<T>; N]> {
        let mut values = [None; N];
        for pair in self.0.chunks_exact(2) {
            let index = names.iter().position(|&name| name == pair[0])?;
            if values[index].replace(pair[1]).is_some() {
                return None;
            }
        }
        Some(values)
    }
}
