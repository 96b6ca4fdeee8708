//! A TFLite model as an array in C or C++ source, as `xxd -i` and TFLite Micro's tools write it.

use logos::Logos;

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
enum Token {
    #[token("{")]
    Open,
    #[token("}")]
    Close,
    #[token(",")]
    Comma,
    #[regex("-?[0-9][0-9A-Za-z]*")]
    Number,
    #[regex(r#"[A-Za-z_]\w*|"([^"\\\n]|\\.)*""#)]
    Other,
}

/// The bytes of the array in `source` that starts as a TFLite model does. The error is a predicate for the file's name.
pub fn model_in_c_array(source: &str) -> Option<Result<Vec<u8>, String>> {
    let is_model = |bytes: &[u8]| crate::flatbuffer::identifier(bytes) == Some(b"TFL3");
    let (mut lexer, mut open, mut model) = (Token::lexer(source), None::<Vec<u8>>, None);
    let mut before = Token::Other;
    while let Some(token) = lexer.next() {
        let token = token.unwrap_or(Token::Other);
        let is_after_number = std::mem::replace(&mut before, token) == Token::Number;
        match (token, &mut open) {
            (Token::Number, Some(bytes)) if !is_after_number && let Some(byte) = byte(lexer.slice()) => {
                bytes.push(byte)
            }
            (Token::Comma, _) if is_after_number => {}
            (Token::Close, Some(bytes)) if is_model(bytes) => {
                if std::mem::replace(&mut model, open.take()).is_some() {
                    return Some(Err("has several arrays that hold a TFLite model; keep one".into()));
                }
            }
            (_, Some(bytes)) if is_model(bytes) => {
                let (line, found) = (source[..lexer.span().start].matches('\n').count() + 1, lexer.slice());
                return Some(Err(format!(
                    "has {found:?} on line {line}, where its model's array needs a byte or a comma"
                )));
            }
            _ => open = (token == Token::Open).then(Vec::new),
        }
    }
    if open.is_some_and(|bytes| is_model(&bytes)) {
        return Some(Err("ends inside its model's array, so it is truncated".into()));
    }
    model.map(Ok)
}

fn byte(literal: &str) -> Option<u8> {
    let digits = literal.trim_start_matches('-').trim_end_matches(['u', 'U']);
    let magnitude = match digits.get(..2) {
        Some("0x" | "0X") => u8::from_str_radix(&digits[2..], 16),
        _ => u8::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    magnitude.ok().map(|byte| if literal.starts_with('-') { byte.wrapping_neg() } else { byte })
}
