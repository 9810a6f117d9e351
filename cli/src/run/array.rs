//! NumPy arrays, and how their bytes differ from a buffer's.
//!
//! A file may be big-endian or in Fortran's order, and packs 3-vectors that the device pads to four lanes.

use std::fmt;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clport::Device;
use clport::ir::{Numeric, Scalar};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::numbers;
use crate::words::Sizes;

/// What stands before the shape of an array that comes from no file.
const ZEROS: &str = "zeros:";

/// Printing shows this many values at most, half from each end.
const SHOWN: usize = 64;

/// The time to parse a header doubles with each level of brackets.
const DEEPEST_HEADER: usize = 10;

#[derive(Clone)]
pub struct Layout {
    dtype: DType,
    pub shape: Vec<usize>,
    /// What the kernel takes the elements for; bytes, if they are structs.
    pub scalar: Scalar,
    /// Whether the last axis is the three lanes of a vector.
    is_padded: bool,
}

/// Little-endian elements in C's order.
pub struct Array {
    layout: Layout,
    bytes: Vec<u8>,
}

impl Layout {
    /// The layout of a new array of `element`s, whose lanes make one more axis.
    fn of_zeros(element: Option<Numeric>, shape: &str) -> Result<Self> {
        let Sizes(mut shape) = shape.parse()?;
        let Numeric { scalar, lanes } = element.unwrap_or(Numeric { scalar: Scalar::UChar, lanes: 1 });
        shape.extend((lanes > 1).then_some(usize::from(lanes)));
        let dtype = DType::Plain(numbers::numpy_type(scalar).0.parse()?);
        Ok(Self { dtype, shape, scalar, is_padded: lanes == 3 })
    }

    fn file_bytes(&self) -> Result<usize> {
        let item = self.dtype.num_bytes().context("it holds Python objects")?;
        self.shape
            .iter()
            .try_fold(item, |bytes, &side| bytes.checked_mul(side))
            .context("the shape is too large")
    }
}

impl Array {
    /// The file called `text`, or for `zeros:SHAPE` a new array of `element`s that `device` could hold.
    pub fn named(text: &str, element: Option<Numeric>, device: &Device) -> Result<Self> {
        let Some(shape) = text.strip_prefix(ZEROS) else { return Self::read(text.as_ref()) };
        let layout = Layout::of_zeros(element, shape)?;
        let (size, most) = (layout.file_bytes()?, device.info().max_buffer_bytes);
        ensure!(size as u64 <= most, "the shape is too large: {size} bytes, where the device takes {most}");
        Ok(Self { layout, bytes: vec![0; size] })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let file = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(file).with_context(|| format!("{} is not a usable .npy file", path.display()))
    }

    fn parse(mut bytes: Vec<u8>) -> Result<Self> {
        ensure!(header_depth(&bytes) <= DEEPEST_HEADER, "its header nests more than {DEEPEST_HEADER} deep");
        let mut data = &bytes[..];
        let header = NpyHeader::from_reader(&mut data)?;
        let shape = header.shape().iter().map(|&side| side.try_into()).collect::<Result<_, _>>()?;
        let mut layout = Layout { dtype: header.dtype(), shape, scalar: Scalar::UChar, is_padded: false };
        let (needed, found) = (layout.file_bytes()?, data.len());
        ensure!(found == needed, "its shape and type call for {needed} bytes of data, and it has {found}");
        bytes.drain(..bytes.len() - found);

        if header.order() == Order::Fortran && found > 0 {
            bytes = to_c_order(&bytes, &header);
        }
        if let Some(item) = layout.dtype.num_bytes().filter(|_| is_big_endian(&layout.dtype)) {
            bytes.chunks_mut(item).for_each(|item| swap_bytes(&layout.dtype, item));
            layout.dtype = DType::parse(&layout.dtype.descr().replace("'>", "'<"))?;
        }
        Ok(Self { layout, bytes })
    }

    /// The bytes for a buffer of `element`s, which must be what the array holds. Structs take any type.
    pub fn into_device(self, element: Option<Numeric>) -> Result<(Layout, Vec<u8>)> {
        let Self { mut layout, bytes } = self;
        let Some(Numeric { scalar, lanes }) = element else { return Ok((layout, bytes)) };
        let (size, name) = (numbers::size_of(scalar), numbers::numpy_type(scalar).1);
        let held = layout.dtype.descr();
        ensure!(
            holds(&layout.dtype, scalar),
            "it holds {held}, not {name}; convert it with .astype('{name}')"
        );
        layout.scalar = scalar;
        layout.is_padded = lanes == 3 && layout.shape.last() == Some(&3);
        if layout.is_padded {
            return Ok((layout, restride(&bytes, 3 * size, 4 * size)));
        }
        let count = bytes.len() / size;
        ensure!(
            lanes != 3 || layout.shape.last() == Some(&4),
            "3-vectors need a last axis of 3, or 4 with padding"
        );
        ensure!(
            lanes == 3 || count.is_multiple_of(lanes.into()),
            "its {count} values do not fill vectors of {lanes}"
        );
        Ok((layout, bytes))
    }

    /// The bytes of an array of numbers, whatever their type.
    pub fn into_scalars(self) -> Result<(Layout, Vec<u8>)> {
        use Scalar::*;
        let dtype = &self.layout.dtype;
        let mut scalars =
            [UChar, Char, UShort, Short, UInt, Int, ULong, Long, Half, Float, Double].into_iter();
        let scalar = scalars
            .find(|&scalar| holds(dtype, scalar) && dtype.num_bytes() == Some(numbers::size_of(scalar)));
        let scalar = scalar.with_context(|| format!("it holds {}, not plain numbers", dtype.descr()))?;
        self.into_device(Some(Numeric { scalar, lanes: 1 }))
    }

    pub fn from_device(layout: Layout, bytes: Vec<u8>) -> Self {
        let size = numbers::size_of(layout.scalar);
        Self { bytes: if layout.is_padded { restride(&bytes, 4 * size, 3 * size) } else { bytes }, layout }
    }

    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let shape: Vec<u64> = self.layout.shape.iter().map(|&side| side as u64).collect();
        let options = WriteOptions::new_header_only().dtype(self.layout.dtype.clone()).shape(&shape);
        Ok(options.writer(out).write_header_only()?.write_all(&self.bytes)?)
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let scalar = self.layout.scalar;
        let values = self.bytes.chunks(numbers::size_of(scalar));
        let count = values.len();
        let text = |skip, take| {
            let texts = values.clone().skip(skip).take(take).map(|bytes| numbers::format(scalar, bytes));
            texts.collect::<Vec<_>>().join(", ")
        };
        if count <= SHOWN {
            return write!(f, "[{}]", text(0, count));
        }
        write!(f, "[{}, ..., {}] ({count} values)", text(0, SHOWN / 2), text(count - SHOWN / 2, SHOWN / 2))
    }
}

/// Besides its own type, a byte may come as a bool and a float as half of a complex number.
fn holds(dtype: &DType, scalar: Scalar) -> bool {
    let DType::Plain(ty) = dtype else { return false };
    let code = match ty.type_char() {
        TypeChar::Bool => return numbers::size_of(scalar) == 1,
        TypeChar::Complex => format!("f{}", ty.size_field() / 2),
        kind => format!("{kind}{}", ty.size_field()),
    };
    numbers::numpy_type(scalar).0[1..] == code
}

fn is_big_endian(dtype: &DType) -> bool {
    match dtype {
        DType::Plain(ty) => ty.endianness() == Endianness::Big,
        DType::Array(_, element) => is_big_endian(element),
        DType::Record(fields) => fields.iter().any(|field| is_big_endian(&field.dtype)),
    }
}

fn swap_bytes(dtype: &DType, mut item: &mut [u8]) {
    let size = |dtype: &DType| dtype.num_bytes().unwrap_or_default();
    match dtype {
        _ if item.is_empty() || !is_big_endian(dtype) => {}
        DType::Plain(ty) if ty.type_char() == TypeChar::Complex => {
            item.chunks_mut(item.len() / 2).for_each(<[u8]>::reverse);
        }
        DType::Plain(_) => item.reverse(),
        DType::Array(_, element) => item.chunks_mut(size(element)).for_each(|item| swap_bytes(element, item)),
        DType::Record(fields) => {
            for field in fields {
                swap_bytes(&field.dtype, item.split_off_mut(..size(&field.dtype)).unwrap_or_default());
            }
        }
    }
}

fn to_c_order(bytes: &[u8], header: &NpyHeader) -> Vec<u8> {
    let item = bytes.len() / header.len() as usize;
    let mut ordered = Vec::with_capacity(bytes.len());
    for index in 0..header.len() {
        let axes = header.shape().iter().zip(header.strides()).rev();
        let (_, from) =
            axes.fold((index, 0), |(rest, from), (side, stride)| (rest / side, from + rest % side * stride));
        ordered.extend_from_slice(&bytes[from as usize * item..][..item]);
    }
    ordered
}

/// Cuts or pads each `from` bytes to `to` bytes.
fn restride(bytes: &[u8], from: usize, to: usize) -> Vec<u8> {
    bytes.chunks(from).flat_map(|item| item.iter().copied().chain(std::iter::repeat(0)).take(to)).collect()
}

/// The header is the line of text after the magic string, the version and a length of two or four bytes.
fn header_depth(file: &[u8]) -> usize {
    let start = if file.get(6) == Some(&1) { 10 } else { 12 };
    let text = file.iter().skip(start).take_while(|&&byte| byte != b'\n');
    let depths = text.scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"([{".contains(byte))).saturating_sub(b")]}".contains(byte).into());
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
