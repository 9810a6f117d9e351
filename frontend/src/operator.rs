//! C's binary operators, and their meaning on integer constants.

use clport_ir::Scalar;

use crate::symbol::{Symbol, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl Operator {
    /// The operator that a token spells, and its precedence; a greater one binds tighter.
    pub fn from_symbol(symbol: Symbol) -> Option<(Self, u8)> {
        Some(match symbol {
            sym::STAR => (Self::Mul, 10),
            sym::SLASH => (Self::Div, 10),
            sym::PERCENT => (Self::Rem, 10),
            sym::PLUS => (Self::Add, 9),
            sym::MINUS => (Self::Sub, 9),
            sym::SHL => (Self::Shl, 8),
            sym::SHR => (Self::Shr, 8),
            sym::LESS => (Self::Less, 7),
            sym::GREATER => (Self::Greater, 7),
            sym::LESS_EQUAL => (Self::LessEqual, 7),
            sym::GREATER_EQUAL => (Self::GreaterEqual, 7),
            sym::EQUAL => (Self::Equal, 6),
            sym::NOT_EQUAL => (Self::NotEqual, 6),
            sym::AMPERSAND => (Self::BitAnd, 5),
            sym::CARET => (Self::BitXor, 4),
            sym::BAR => (Self::BitOr, 3),
            sym::AND => (Self::And, 2),
            sym::OR => (Self::Or, 1),
            _ => return None,
        })
    }

    /// The operator of a compound assignment.
    pub fn from_assignment(symbol: Symbol) -> Option<Self> {
        Some(match symbol {
            sym::MUL_ASSIGN => Self::Mul,
            sym::DIV_ASSIGN => Self::Div,
            sym::REM_ASSIGN => Self::Rem,
            sym::ADD_ASSIGN => Self::Add,
            sym::SUB_ASSIGN => Self::Sub,
            sym::SHL_ASSIGN => Self::Shl,
            sym::SHR_ASSIGN => Self::Shr,
            sym::AND_ASSIGN => Self::BitAnd,
            sym::XOR_ASSIGN => Self::BitXor,
            sym::OR_ASSIGN => Self::BitOr,
            _ => return None,
        })
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    pub fn is_comparison(self) -> bool {
        self.compare(0, 0).is_some()
    }

    pub fn needs_integers(self) -> bool {
        self.is_shift() || matches!(self, Self::Rem | Self::BitAnd | Self::BitXor | Self::BitOr)
    }

    /// The outcome, if this is a comparison.
    pub fn compare<T: PartialOrd>(self, x: T, y: T) -> Option<bool> {
        Some(match self {
            Self::Less => x < y,
            Self::Greater => x > y,
            Self::LessEqual => x <= y,
            Self::GreaterEqual => x >= y,
            Self::Equal => x == y,
            Self::NotEqual => x != y,
            _ => return None,
        })
    }

    /// Applies the operator to two values of type `scalar`. A truth is 1, and division by zero has no result.
    pub fn apply(self, x: i128, y: i128, scalar: Scalar) -> Option<i128> {
        let count = y as u32 % scalar.ir_type().bits();
        let result = match self {
            Self::Mul => x.wrapping_mul(y),
            Self::Div => x.checked_div(y)?,
            Self::Rem => x.checked_rem(y)?,
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::Shl => x << count,
            Self::Shr => x >> count,
            Self::BitAnd => x & y,
            Self::BitXor => x ^ y,
            Self::BitOr => x | y,
            Self::And => (x != 0 && y != 0).into(),
            Self::Or => (x != 0 || y != 0).into(),
            _ => self.compare(x, y)?.into(),
        };
        Some(wrap(result, scalar))
    }
}

/// Converts an integer to the integer type `scalar`.
pub fn wrap(value: i128, scalar: Scalar) -> i128 {
    let ty = scalar.ir_type();
    let bits = value as u64 & ty.mask();
    if scalar.is_signed_int() { ty.signed(bits).into() } else { bits.into() }
}
