//! The value of an `#if`, by precedence climbing.

use super::token::Token;

/// Far more than anyone writes, and few enough for the stack.
const MAX_TOKENS: usize = 10_000;

/// The loosest first.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// `None` if they are no expression of whole numbers. A name that is left is no macro, and counts as zero.
pub(super) fn holds(mut tokens: &[Token]) -> Option<bool> {
    let value = (tokens.len() <= MAX_TOKENS).then(|| binary(&mut tokens, 0))??;
    tokens.is_empty().then_some(value != 0)
}

fn binary(tokens: &mut &[Token], loosest: usize) -> Option<i64> {
    let mut left = unary(tokens)?;
    while let Some((operator, rest)) = tokens.split_first()
        && let Some(rank) = (loosest..OPERATORS.len()).find(|&rank| OPERATORS[rank].contains(&&*operator.text))
    {
        *tokens = rest;
        left = apply(&operator.text, left, binary(tokens, rank + 1)?);
    }
    Some(left)
}

fn unary(tokens: &mut &[Token]) -> Option<i64> {
    let first = tokens.split_off_first()?;
    match &*first.text.to_lowercase() {
        "+" => unary(tokens),
        "-" => unary(tokens).map(i64::wrapping_neg),
        "~" => unary(tokens).map(|value| !value),
        "!" => unary(tokens).map(|value| (value == 0).into()),
        "(" => binary(tokens, 0).filter(|_| tokens.split_off_first().is_some_and(|close| close.is(")"))),
        _ if first.is_word() => Some(0),
        number => match number.trim_end_matches('u') {
            hex if hex.starts_with("0x") => i64::from_str_radix(&hex[2..], 16).ok(),
            digits => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
        },
    }
}

/// A division by zero gives zero, since it may stand on the side of `&&` that does not count.
fn apply(operator: &str, a: i64, b: i64) -> i64 {
    match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(0),
        _ => a.checked_rem(b).unwrap_or(0),
    }
}
