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
    READ_WRITE "read_write" ALIGNAS "_Alignas" ATTRIBUTE "__attribute__"

    // The other keywords, up to ASM.
    IF "if" ELSE "else" SWITCH "switch" CASE "case" DEFAULT "default" WHILE "while" DO "do" FOR "for"
    GOTO "goto" CONTINUE "continue" BREAK "break" RETURN "return" SIZEOF "sizeof" ALIGNOF "_Alignof"
    VEC_STEP "vec_step" TRUE "true" FALSE "false" STATIC_ASSERT "_Static_assert" EXTENSION "__extension__"
    OFFSETOF "__builtin_offsetof" ASM "__asm__"

    DEFINE "define" UNDEF "undef" INCLUDE "include" IFDEF "ifdef" IFNDEF "ifndef" ELIF "elif" ENDIF "endif"
    LINE "line" ERROR "error" WARNING "warning" PRAGMA "pragma" DEFINED "defined"
    VA_ARGS "__VA_ARGS__" LINE_MACRO "__LINE__" FILE_MACRO "__FILE__" COUNTER_MACRO "__COUNTER__"
    PRAGMA_OPERATOR "_Pragma" HAS_INCLUDE "__has_include"
}

impl Symbol {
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
