//! Splits [`Text`] into preprocessing tokens.

use std::sync::Arc;

use crate::source::{BYTE_ORDER_MARK, Loc, Text};
use crate::symbol::{Interner, Symbol, sym};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TokenKind {
    /// The end of a file, a directive or a macro argument.
    #[default]
    End,
    Identifier,
    Punctuator,
    Number,
    Character,
    String,
    /// A byte that starts no token, or a quotation mark that is never closed.
    Stray,
    /// In a macro's body, a parameter; the symbol holds its index.
    Parameter,
    /// Among tokens waiting to be rescanned, where the named macro's expansion ends.
    ExpansionEnd,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    pub kind: TokenKind,
    pub starts_line: bool,
    pub after_space: bool,
    /// Named a macro during that macro's own expansion, so it never expands.
    pub painted: bool,
    pub symbol: Symbol,
    pub loc: Loc,
}

pub struct Lexer {
    text: Arc<Text>,
    base: u32,
    offset: usize,
    at_line_start: bool,
    /// Makes the end of the line an [`TokenKind::End`].
    pub in_directive: bool,
    /// Where a comment that runs to the end of the text begins.
    pub open_comment: Option<Loc>,
}

const NO_BREAK_SPACE: &[u8] = b"\xC2\xA0";

const CONTINUES_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'$' | 0x80..);
        byte += 1;
    }
    table
};

impl Lexer {
    pub fn new(text: Arc<Text>, base: u32) -> Self {
        Self { text, base, offset: 0, at_line_start: true, in_directive: false, open_comment: None }
    }

    pub fn loc(&self) -> Loc {
        Loc { position: self.base + self.offset.min(self.text.bytes.len() - 1) as u32, expansion: 0 }
    }

    fn rest(&self) -> &[u8] {
        &self.text.bytes[self.offset..]
    }

    pub fn next(&mut self, names: &mut Interner) -> Token {
        let start = self.offset;
        self.skip_space();
        let rest = self.rest();
        let (kind, symbol, length) = match rest {
            [] | [b'\n', ..] => (TokenKind::End, sym::EMPTY, 0),
            _ => scan(rest, names),
        };
        let (starts_line, after_space) = (self.at_line_start, self.offset != start);
        let token = Token { kind, starts_line, after_space, painted: false, symbol, loc: self.loc() };
        self.offset += length;
        self.at_line_start = false;
        token
    }

    /// The tokens up to the next [`TokenKind::End`], which is included.
    pub fn remaining(&mut self, names: &mut Interner) -> Vec<Token> {
        let mut tokens = Vec::new();
        while tokens.last().is_none_or(|token: &Token| token.kind != TokenKind::End) {
            tokens.push(self.next(names));
        }
        tokens
    }

    /// The first byte of the next token, and its place.
    pub fn peek(&mut self) -> Option<(u8, Loc)> {
        let saved = (self.offset, self.at_line_start);
        self.skip_space();
        let next = self.rest().first().map(|&byte| (byte, self.loc()));
        (self.offset, self.at_line_start) = saved;
        next
    }

    fn skip_space(&mut self) {
        loop {
            match self.rest() {
                // Hosts often count the terminating NUL, and DOS editors end a file with control-Z.
                [b' ' | b'\t' | 0x0B | 0x0C | 0 | 0x1A, ..] => self.offset += 1,
                [b'\n', ..] if !self.in_directive => {
                    self.offset += 1;
                    self.at_line_start = true;
                }
                [b'/', b'/' | b'*', ..] => self.skip_comment(),
                // A program made of several files' strings has marks in its middle.
                rest @ [0x80..=0xFF, ..]
                    if let Some(space) =
                        [BYTE_ORDER_MARK, NO_BREAK_SPACE].iter().find(|s| rest.starts_with(s)) =>
                {
                    self.offset += space.len();
                }
                _ => return,
            }
        }
    }

    fn skip_comment(&mut self) {
        let body = &self.rest()[2..];
        let length = if self.rest()[1] == b'/' {
            memchr::memchr(b'\n', body)
        } else {
            memchr::memchr_iter(b'/', body).find(|&at| at > 0 && body[at - 1] == b'*').map(|at| at + 1)
        };
        if length.is_none() {
            self.open_comment = Some(self.loc());
        }
        self.offset = length.map_or(self.text.bytes.len(), |length| self.offset + 2 + length);
    }

    /// Moves to the newline that ends this line, making no tokens.
    pub fn skip_line(&mut self) {
        loop {
            let rest = self.rest();
            let plain = rest.iter().position(|byte| matches!(byte, b'\n' | b'/' | b'"' | b'\''));
            self.offset += plain.unwrap_or(rest.len());
            match self.rest() {
                [] | [b'\n', ..] => return,
                [b'/', b'/' | b'*', ..] => self.skip_comment(),
                [b'/', ..] => self.offset += 1,
                quoted => self.offset += quoted_length(quoted).unwrap_or_else(|to_line_end| to_line_end),
            }
        }
    }

    /// Moves past the `#` of the next directive, if there is one.
    pub fn skip_to_directive(&mut self) -> bool {
        self.in_directive = false;
        loop {
            self.skip_line();
            self.skip_space();
            self.offset += match self.rest() {
                [] => return false,
                [b'#', ..] => 1,
                [b'%', b':', ..] => 2,
                _ => continue,
            };
            self.in_directive = true;
            return true;
        }
    }

    /// Takes `<name>`, in which `//` and quotation marks mean nothing.
    pub fn angled_name(&mut self) -> Option<String> {
        self.skip_space();
        let rest = self.rest().strip_prefix(b"<")?;
        let length = memchr::memchr2(b'>', b'\n', rest).filter(|&at| rest[at] == b'>')?;
        let name = String::from_utf8_lossy(&rest[..length]).into_owned();
        self.offset += length + 2;
        Some(name)
    }
}

/// The token that non-empty `text` starts with, and its length.
#[inline]
pub fn scan(text: &[u8], names: &mut Interner) -> (TokenKind, Symbol, usize) {
    let (kind, length) = match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(text)),
        [b'L', b'\'', ..] if let Ok(length) = quoted_length(&text[1..]) => (TokenKind::Character, length + 1),
        [first, ..] if CONTINUES_WORD[*first as usize] => {
            let word = &text[..text.iter().take_while(|&&byte| CONTINUES_WORD[byte as usize]).count()];
            if !word.is_ascii() && str::from_utf8(word).is_err() {
                // An escape would not read as a name again when a program binary is opened.
                let latin1: String = word.iter().copied().map(char::from).collect();
                return (TokenKind::Identifier, names.intern(&latin1), word.len());
            }
            (TokenKind::Identifier, word.len())
        }
        [quote @ (b'"' | b'\''), ..] => match quoted_length(text) {
            Ok(length) if *quote == b'"' => (TokenKind::String, length),
            Ok(length) => (TokenKind::Character, length),
            Err(length) => (TokenKind::Stray, length),
        },
        _ => match punctuator(text) {
            Some((symbol, length)) => return (TokenKind::Punctuator, symbol, length),
            None => (TokenKind::Stray, 1),
        },
    };
    (kind, names.intern_bytes(&text[..length]), length)
}

fn number_length(text: &[u8]) -> usize {
    let continues = |pair: &&[u8]| match **pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.'] => true,
        _ => CONTINUES_WORD[pair[1] as usize],
    };
    1 + text.windows(2).take_while(continues).count()
}

/// The length of a quoted literal or, if it is never closed, of the rest of the line.
fn quoted_length(text: &[u8]) -> Result<usize, usize> {
    let mut length = 1;
    loop {
        match text[length..] {
            [] | [b'\n', ..] => return Err(length),
            [b'\\', escaped, ..] if escaped != b'\n' => length += 2,
            [byte, ..] if byte == text[0] => return Ok(length + 1),
            _ => length += 1,
        }
    }
}

fn punctuator(text: &[u8]) -> Option<(Symbol, usize)> {
    let byte = |index| text.get(index).copied().unwrap_or(0);
    Some(match (text[0], byte(1)) {
        (b'(', _) => (sym::OPEN_PAREN, 1),
        (b')', _) => (sym::CLOSE_PAREN, 1),
        (b'[', _) => (sym::OPEN_BRACKET, 1),
        (b']', _) => (sym::CLOSE_BRACKET, 1),
        (b'{', _) => (sym::OPEN_BRACE, 1),
        (b'}', _) => (sym::CLOSE_BRACE, 1),
        (b',', _) => (sym::COMMA, 1),
        (b';', _) => (sym::SEMICOLON, 1),
        (b'?', _) => (sym::QUESTION, 1),
        (b'~', _) => (sym::TILDE, 1),
        (b'.', b'.') if byte(2) == b'.' => (sym::ELLIPSIS, 3),
        (b'.', _) => (sym::DOT, 1),
        (b'-', b'>') => (sym::ARROW, 2),
        (b'-', b'-') => (sym::DECREMENT, 2),
        (b'-', b'=') => (sym::SUB_ASSIGN, 2),
        (b'-', _) => (sym::MINUS, 1),
        (b'+', b'+') => (sym::INCREMENT, 2),
        (b'+', b'=') => (sym::ADD_ASSIGN, 2),
        (b'+', _) => (sym::PLUS, 1),
        (b'&', b'&') => (sym::AND, 2),
        (b'&', b'=') => (sym::AND_ASSIGN, 2),
        (b'&', _) => (sym::AMPERSAND, 1),
        (b'|', b'|') => (sym::OR, 2),
        (b'|', b'=') => (sym::OR_ASSIGN, 2),
        (b'|', _) => (sym::BAR, 1),
        (b'*', b'=') => (sym::MUL_ASSIGN, 2),
        (b'*', _) => (sym::STAR, 1),
        (b'/', b'=') => (sym::DIV_ASSIGN, 2),
        (b'/', _) => (sym::SLASH, 1),
        (b'^', b'=') => (sym::XOR_ASSIGN, 2),
        (b'^', _) => (sym::CARET, 1),
        (b'!', b'=') => (sym::NOT_EQUAL, 2),
        (b'!', _) => (sym::NOT, 1),
        (b'=', b'=') => (sym::EQUAL, 2),
        (b'=', _) => (sym::ASSIGN, 1),
        (b'<', b'<') if byte(2) == b'=' => (sym::SHL_ASSIGN, 3),
        (b'<', b'<') => (sym::SHL, 2),
        (b'<', b'=') => (sym::LESS_EQUAL, 2),
        (b'<', b':') => (sym::OPEN_BRACKET, 2),
        (b'<', b'%') => (sym::OPEN_BRACE, 2),
        (b'<', _) => (sym::LESS, 1),
        (b'>', b'>') if byte(2) == b'=' => (sym::SHR_ASSIGN, 3),
        (b'>', b'>') => (sym::SHR, 2),
        (b'>', b'=') => (sym::GREATER_EQUAL, 2),
        (b'>', _) => (sym::GREATER, 1),
        (b'%', b':') if text.starts_with(b"%:%:") => (sym::PASTE, 4),
        (b'%', b':') => (sym::HASH, 2),
        (b'%', b'>') => (sym::CLOSE_BRACE, 2),
        (b'%', b'=') => (sym::REM_ASSIGN, 2),
        (b'%', _) => (sym::PERCENT, 1),
        (b':', b'>') => (sym::CLOSE_BRACKET, 2),
        (b':', _) => (sym::COLON, 1),
        (b'#', b'#') => (sym::PASTE, 2),
        (b'#', _) => (sym::HASH, 1),
        _ => return None,
    })
}
