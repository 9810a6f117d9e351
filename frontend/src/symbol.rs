//! Interned spellings. Every token has one, so that comparing tokens is comparing integers.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

cranelift_entity::entity_impl!(Symbol);

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        /// The symbols that every [`Interner`] starts with.
        pub mod sym {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Position { $($name),* }
            $(pub const $name: super::Symbol = super::Symbol(Position::$name as u32);)*
        }
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_symbols! {
    EMPTY ""
    OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}"
    DOT "." ARROW "->" INCREMENT "++" DECREMENT "--" AMPERSAND "&" STAR "*" PLUS "+" MINUS "-" TILDE "~"
    NOT "!" SLASH "/" PERCENT "%" SHL "<<" SHR ">>" LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">="
    EQUAL "==" NOT_EQUAL "!=" CARET "^" BAR "|" AND "&&" OR "||" QUESTION "?" COLON ":" SEMICOLON ";"
    ELLIPSIS "..." ASSIGN "=" MUL_ASSIGN "*=" DIV_ASSIGN "/=" REM_ASSIGN "%=" ADD_ASSIGN "+=" SUB_ASSIGN "-="
    SHL_ASSIGN "<<=" SHR_ASSIGN ">>=" AND_ASSIGN "&=" XOR_ASSIGN "^=" OR_ASSIGN "|=" COMMA "," HASH "#"
    PASTE "##"

    // Keywords that can begin a declaration, from TYPEDEF to ATTRIBUTE.
    TYPEDEF "typedef" EXTERN "extern" STATIC "static" AUTO "auto" REGISTER "register" INLINE "inline"
    KERNEL "kernel" VOID "void" BOOL "bool" CHAR "char" SHORT "short" INT "int" LONG "long" HALF "half"
    FLOAT "float" DOUBLE "double" SIGNED "signed" UNSIGNED "unsigned" STRUCT "struct" UNION "union" ENUM "enum"
    TYPEOF "__typeof__" CONST "const" VOLATILE "volatile" RESTRICT "restrict" GLOBAL "global" LOCAL "local"
    CONSTANT "constant" PRIVATE "private" GENERIC "__generic" READ_ONLY "read_only" WRITE_ONLY "write_only"
    READ_WRITE "read_write" AUTO_TYPE "__auto_type" ALIGNAS "_Alignas" ATTRIBUTE "__attribute__"

    // The other keywords, up to ASM.
    IF "if" ELSE "else" SWITCH "switch" CASE "case" DEFAULT "default" WHILE "while" DO "do" FOR "for"
    GOTO "goto" CONTINUE "continue" BREAK "break" RETURN "return" SIZEOF "sizeof" ALIGNOF "_Alignof"
    VEC_STEP "vec_step" TRUE "true" FALSE "false" STATIC_ASSERT "_Static_assert" EXTENSION "__extension__"
    OFFSETOF "__builtin_offsetof" GENERIC_SELECTION "_Generic" ASM "__asm__"

    // Other spellings of keywords, from KERNEL_2 to ATTRIBUTE_2.
    KERNEL_2 "__kernel" GLOBAL_2 "__global" LOCAL_2 "__local" CONSTANT_2 "__constant" PRIVATE_2 "__private"
    READ_ONLY_2 "__read_only" WRITE_ONLY_2 "__write_only" READ_WRITE_2 "__read_write" BOOL_2 "_Bool"
    INLINE_2 "__inline" INLINE_3 "__inline__" INLINE_4 "__forceinline" CONST_2 "__const" CONST_3 "__const__"
    VOLATILE_2 "__volatile" VOLATILE_3 "__volatile__" RESTRICT_2 "__restrict" RESTRICT_3 "__restrict__"
    SIGNED_2 "__signed" SIGNED_3 "__signed__" ALIGNOF_2 "__alignof" ALIGNOF_3 "__alignof__" TYPEOF_2 "__typeof"
    ASM_2 "__asm" ATTRIBUTE_2 "__attribute"

    // Keywords only where no valid program has them as names.
    GENERIC_WORD "generic" TYPEOF_WORD "typeof" ASM_WORD "asm"

    DEFINE "define" UNDEF "undef" INCLUDE "include" IFDEF "ifdef" IFNDEF "ifndef" ELIF "elif" ENDIF "endif"
    LINE "line" ERROR "error" WARNING "warning" PRAGMA "pragma" DEFINED "defined"
    VA_ARGS "__VA_ARGS__" LINE_MACRO "__LINE__" FILE_MACRO "__FILE__" COUNTER_MACRO "__COUNTER__"
    PRAGMA_OPERATOR "_Pragma" HAS_INCLUDE "__has_include" HAS_BUILTIN "__has_builtin"
    HAS_ATTRIBUTE "__has_attribute" HAS_FEATURE "__has_feature" HAS_EXTENSION "__has_extension"
}

impl Symbol {
    /// The one spelling of a keyword that the parser knows.
    #[inline]
    pub fn canonical(self) -> Self {
        use sym::*;
        match self {
            KERNEL_2 => KERNEL,
            GLOBAL_2 => GLOBAL,
            LOCAL_2 => LOCAL,
            CONSTANT_2 => CONSTANT,
            PRIVATE_2 => PRIVATE,
            READ_ONLY_2 => READ_ONLY,
            WRITE_ONLY_2 => WRITE_ONLY,
            READ_WRITE_2 => READ_WRITE,
            BOOL_2 => BOOL,
            INLINE_2 | INLINE_3 | INLINE_4 => INLINE,
            CONST_2 | CONST_3 => CONST,
            VOLATILE_2 | VOLATILE_3 => VOLATILE,
            RESTRICT_2 | RESTRICT_3 => RESTRICT,
            SIGNED_2 | SIGNED_3 => SIGNED,
            ALIGNOF_2 | ALIGNOF_3 => ALIGNOF,
            TYPEOF_2 => TYPEOF,
            ASM_2 => ASM,
            ATTRIBUTE_2 => ATTRIBUTE,
            other => other,
        }
    }

    pub fn is_keyword(self) -> bool {
        (sym::TYPEDEF.0..=sym::ASM.0).contains(&self.0)
    }

    pub fn is_specifier_keyword(self) -> bool {
        (sym::TYPEDEF.0..=sym::ATTRIBUTE.0).contains(&self.0)
    }
}

pub struct Interner {
    text: String,
    /// Symbol `n` is spelled by `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<Symbol>,
}

impl Interner {
    pub fn new() -> Self {
        let mut names = Self { text: String::new(), bounds: vec![0], table: HashTable::with_capacity(800) };
        for text in KNOWN {
            names.intern(text);
        }
        names
    }

    pub fn length(&self, symbol: Symbol) -> usize {
        spelling(&self.text, &self.bounds, symbol).len()
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.intern_bytes(text.as_bytes())
    }

    /// Bytes that are not UTF-8 are spelled as octal escapes, which keeps their value in a literal.
    pub fn intern_bytes(&mut self, bytes: &[u8]) -> Symbol {
        let Self { text, bounds, table } = self;
        let hash = FxBuildHasher.hash_one(bytes);
        if let Some(&found) = table.find(hash, |&symbol| spelling(text, bounds, symbol) == bytes) {
            return found;
        }
        let Ok(valid) = str::from_utf8(bytes) else {
            let mut escaped = String::new();
            for chunk in bytes.utf8_chunks() {
                escaped.push_str(chunk.valid());
                escaped.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:o}")));
            }
            return self.intern(&escaped);
        };
        let symbol = Symbol(bounds.len() as u32 - 1);
        text.push_str(valid);
        bounds.push(text.len() as u32);
        table.insert_unique(hash, symbol, |&symbol| FxBuildHasher.hash_one(spelling(text, bounds, symbol)));
        symbol
    }
}

fn spelling<'a>(text: &'a str, bounds: &[u32], symbol: Symbol) -> &'a [u8] {
    let index = symbol.0 as usize;
    &text.as_bytes()[bounds[index] as usize..bounds[index + 1] as usize]
}

impl Index<Symbol> for Interner {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        let index = symbol.0 as usize;
        &self.text[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }
}
