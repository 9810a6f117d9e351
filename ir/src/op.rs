//! What instructions compute.

use strum::{Display, EnumString};

use crate::{FunctionId, GlobalId, Property, Slot, Space, Variable};

/// An operation. Each comment gives the arguments, then the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(x) -> T`
    Unary(Unary),
    /// `(x, y) -> T`. Both have one type, except that a shift's count is always `I32`.
    Binary(Binary),
    /// `(x, y) -> Bool`. The integer comparisons also take pointers.
    Compare(Compare),
    /// `(x) -> T`
    Cast(Cast),
    /// `(x, y, z) -> T`: x * y + z, rounded once only where the driver fuses. See [`Property`].
    Fma,
    /// `(Bool, if true, if false) -> T`
    Select,
    /// `() -> Ptr`: the start of an object.
    Address(Object),
    /// `(Ptr, I64) -> Ptr`: adds a signed number of bytes.
    PtrAdd,
    /// `(Ptr) -> Bool`: whether a generic pointer points into this space.
    InSpace(Space),
    /// `(Ptr) -> T...`: one to sixteen adjacent lanes of one type.
    Load(Access),
    /// `(Ptr, T...)`: one to sixteen adjacent lanes of one type.
    Store(Access),
    /// `(to, from)`. The two ranges are the same or disjoint.
    Copy { bytes: u32, to: Access, from: Access },
    /// `(Ptr)`
    Zero { bytes: u32, to: Access },
    /// `(Ptr, operands...) -> the old value`: relaxed, on `I32` or `I64`. Fences give stronger orders.
    Atomic(Atomic, Space),
    /// `(I32 flags)`: waits for the group or sub-group and orders memory. See [`fence`].
    Barrier(Scope),
    /// `(I32 flags)`: orders memory, with acquire and release semantics. See [`fence`].
    Fence(Scope),
    /// See [`SubGroupOp`]. It concerns the work-items of the sub-group that reach it together.
    SubGroup(SubGroupOp),
    /// `() -> I64` in dimension 0, 1 or 2.
    WorkItem(WorkItem, u8),
    /// `() -> Bool`: becomes a constant once the device is known.
    Property(Property),
    /// `(x) -> Bool`: whether `x` folds to a constant before the kernel is specialized for a launch.
    /// For a sampler argument, whether the launch gives its bits.
    IsConstant,
    /// See [`ImageOp`].
    Image(ImageOp),
    /// `(parameters...) -> results...`
    Call(FunctionId),
    /// A call that the optimizer kept, of a function that only computes.
    Apply(FunctionId),
    /// `() -> T`. Exists only until SSA form is built.
    Get(Variable),
    /// `(T)`. Exists only until SSA form is built.
    Set(Variable),
    /// `() -> T`: a value that is fixed for a work-item, numbered by the back end. `u32::MAX` is no bound.
    Input { index: u32, max: u32 },
    /// `(I32 index) -> Ptr`: an element of an array that the back end chose and numbered.
    Element(u32),
}

impl Op {
    /// Whether the result depends on the arguments alone, so that the instruction may be moved or merged.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Self::Unary(_)
                | Self::Binary(_)
                | Self::Compare(_)
                | Self::Cast(_)
                | Self::Fma
                | Self::Select
                | Self::Address(_)
                | Self::PtrAdd
                | Self::InSpace(_)
                | Self::WorkItem(..)
                | Self::Property(_)
                | Self::IsConstant
                | Self::Image(ImageOp::Query(_))
                | Self::Input { .. }
                | Self::Element(_)
        )
    }

    /// Whether the instruction must stay even if nothing uses its results.
    pub fn has_effect(self) -> bool {
        match self {
            Self::Load(access) => access.volatile,
            Self::Image(op) => matches!(op, ImageOp::Write(_)),
            Self::Get(_) | Self::Apply(_) => false,
            _ => !self.is_pure(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Unary {
    /// On `Bool` or an integer.
    Not,
    /// Gives its `Bool` back, and says that it is almost never true.
    Rarely,
    /// Leading zeros; the width for 0.
    Clz,
    Popcount,
    FNeg,
    // The rest are the driver's instructions, with only Vulkan's promises about precision and special values.
    FAbs,
    Floor,
    Ceil,
    RoundToZero,
    RoundToEven,
    Sqrt,
    Rsqrt,
    /// Not on `F64`, like the three below.
    Exp2,
    Log2,
    Sin,
    Cos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The upper half of the full product.
    UMulHi,
    SMulHi,
    /// A divisor of zero counts as one, in all four of these.
    UDiv,
    SDiv,
    URem,
    /// Has the sign of the dividend.
    SRem,
    /// On `Bool` or an integer, like `Or` and `Xor`.
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    UMin,
    UMax,
    SMin,
    SMax,
    FAdd,
    FSub,
    FMul,
    /// The driver's division, with only Vulkan's promises.
    FDiv,
    /// Gives the other operand if one is a NaN, like `FMax`.
    FMin,
    FMax,
}

impl Binary {
    pub fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | UMulHi | SMulHi | And | Or | Xor | UMin | UMax | SMin | SMax | FAdd | FMul)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }
}

/// A comparison. Swap the operands for "greater". Of the float ones, only `FNe` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Compare {
    Eq,
    Ne,
    ULt,
    ULe,
    SLt,
    SLe,
    FEq,
    FNe,
    FLt,
    FLe,
}

impl Compare {
    /// The same comparison of signed integers.
    pub fn signed(self) -> Self {
        match self {
            Self::ULt => Self::SLt,
            Self::ULe => Self::SLe,
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Cast {
    /// To a narrower integer.
    Trunc,
    /// From `Bool` or a narrower integer, like `SExt`.
    ZExt,
    SExt,
    /// Between float types, to nearest even where the driver can be told so.
    FloatResize,
    SToF,
    UToF,
    /// Toward zero, like `FToU`.
    FToS,
    FToU,
    /// Between integers, floats and pointers of one size.
    Bitcast,
    /// From a half's bits in an `I16` or `I32` to `F32`, on devices without `F16` too.
    HalfBitsToFloat,
}

/// How freely a float operation may be rewritten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum FloatRules {
    /// Exactly as written.
    #[default]
    Strict,
    /// A multiplication may fuse with the addition that uses it.
    Contract,
    /// Anything that real arithmetic allows, by clport or by the driver.
    Fast,
}

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Object {
    /// Private memory of the current function.
    Slot(Slot),
    Global(GlobalId),
    /// A kernel argument: the buffer, local array or image, or else the bytes of its value.
    /// Only the entry code that the optimizer puts around a kernel names these.
    Argument(u16),
    /// The global buffer that [`crate::printf`] fills.
    PrintfBuffer,
    /// The global buffer in which checked mode reports.
    StatusBuffer,
    /// A word of local memory for the optimizer's own use.
    LocalScratch,
}

/// What is known about one side of a memory operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// The address is a multiple of this power of two, which may be less than a lane's size.
    pub align: u8,
    pub volatile: bool,
}

impl Access {
    /// An access that is not volatile. Alignments past 128 are taken as 128.
    pub fn new(space: Space, align: u32) -> Self {
        Self { space, align: align.min(128) as u8, volatile: false }
    }

    /// The same access `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Self {
        Self { align: 1 << (u64::from(self.align) | offset).trailing_zeros(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Atomic {
    /// No operand.
    Load,
    /// One operand, like all down to `SMax`.
    Exchange,
    Add,
    Sub,
    And,
    Or,
    Xor,
    UMin,
    UMax,
    SMin,
    SMax,
    /// Two operands: the expected value, then the new one.
    CompareExchange,
}

/// The work-items that a barrier or fence concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    SubGroup,
    Group,
    /// For fences only.
    Device,
}

/// The flags of barriers and fences. They are OpenCL's; flags that are not constant count as all set.
pub mod fence {
    pub const LOCAL: u64 = 1;
    pub const GLOBAL: u64 = 2;
    pub const IMAGE: u64 = 4;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum WorkItem {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    EnqueuedLocalSize,
    GroupCount,
    GlobalOffset,
    /// Ignores the dimension, like all below.
    Dimensions,
    /// The number of lanes, which the last sub-group of a group may not fill.
    SubGroupWidth,
    SubGroupId,
    SubGroupLocalId,
}

/// The operation of a reduction or scan is `Add`, `Mul`, `And`, `Or`, `Xor`, a minimum or a maximum, or one of their float forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubGroupOp {
    /// `(T, I32 lane) -> T`
    Shuffle,
    /// `(Bool) -> I32 I32 I32 I32`: a bit for each lane.
    Ballot,
    /// `(T) -> T`, like the two below.
    Reduce(Binary),
    InclusiveScan(Binary),
    ExclusiveScan(Binary),
}

/// An operation on an image, which is the first argument.
///
/// Coordinates are one value for each axis, then the layer of an array. A texel is four lanes of `F32` or `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOp {
    /// `(image, I32 coordinates...) -> texel`. The coordinates must lie inside the image.
    Fetch(Texel),
    /// `(image, I32 sampler, F32 coordinates...) -> texel`, through a hardware sampler with these
    /// OpenCL sampler bits, which must fold to a constant.
    Sample(Texel),
    /// `(image, I32 coordinates..., texel)`
    Write(Texel),
    /// `(image) -> I32`
    Query(ImageQuery),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Texel {
    Float,
    Signed,
    Unsigned,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, serde::Serialize, serde::Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum ImageQuery {
    Width,
    Height,
    Depth,
    Layers,
    /// OpenCL's `CLK_RGBA` and so on.
    ChannelOrder,
    /// OpenCL's `CLK_UNORM_INT8` and so on.
    ChannelType,
}
