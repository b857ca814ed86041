//! GLSL's tokens, each with the line that it was written on.

use std::rc::Rc;

/// The longest first.
const OPERATORS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

/// A line of one of a shader's texts. Zero is none: the token is ours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Line {
    pub text: usize,
    pub number: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub text: Rc<str>,
    pub line: Line,
    pub follows_space: bool,
    /// It named a macro within that macro's own expansion, and so never expands.
    pub is_spent: bool,
}

impl Token {
    pub fn new(text: &str, line: Line) -> Self {
        Self { text: text.into(), line, follows_space: true, is_spent: false }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// By how much it changes the depth of brackets.
    pub fn nesting(&self) -> i32 {
        match &*self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

pub(super) fn spelt(tokens: &[Token]) -> String {
    Vec::from_iter(tokens.iter().map(|token| &*token.text)).join(" ")
}

/// Cuts at each `separator` that is outside all brackets.
pub(super) fn split<'a>(tokens: &'a [Token], separator: &'a str) -> impl Iterator<Item = &'a [Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += token.nesting();
        depth == 0 && token.is(separator)
    })
}

/// Where the brackets end that open at `start`.
pub(super) fn after_group(tokens: &[Token], start: usize) -> Option<usize> {
    let (mut depth, rest) = (0, tokens.get(start..).filter(|rest| rest.first().is_some_and(|it| it.nesting() > 0))?);
    let length = rest.iter().position(|token| {
        depth += token.nesting();
        depth == 0
    });
    Some(start + length? + 1)
}

/// The tokens of text that is ours.
pub(super) fn ours(source: &str) -> Vec<Token> {
    at(Line::default(), source)
}

/// The same, where a fault in them is to be blamed on a line of the user's.
pub(super) fn at(line: Line, source: &str) -> Vec<Token> {
    lines(source, 0).into_iter().flatten().map(|token| Token { line, ..token }).collect()
}

/// The tokens of each line that has any. A backslash at its end, or a comment, carries a line on.
pub(super) fn lines(source: &str, text: usize) -> Vec<Vec<Token>> {
    // Each line that is joined to the next leaves its number to the offset at which it ended.
    let (mut joined, mut ends) = (String::new(), Vec::new());
    for line in source.lines() {
        match line.strip_suffix('\\') {
            Some(start) => joined += start,
            None => joined.extend([line, "\n"]),
        }
        ends.push(joined.len());
    }
    let (mut rest, mut lines, mut line, mut follows_space) = (&*joined, Vec::new(), Vec::new(), true);
    while let Some(first) = rest.chars().next() {
        let gap = match rest.as_bytes() {
            [b'/', b'/', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => Some(rest[2..].find("*/").map_or(rest.len(), |at| at + 4)),
            _ => (first.is_whitespace() || matches!(first, '\0' | '\u{feff}')).then(|| first.len_utf8()),
        };
        let (taken, after) = rest.split_at(gap.unwrap_or_else(|| length(rest)));
        if gap.is_none() {
            let number = 1 + ends.partition_point(|&end| end <= joined.len() - rest.len());
            line.push(Token { follows_space, ..Token::new(taken, Line { text, number }) });
        } else if first == '\n' {
            lines.push(std::mem::take(&mut line));
        }
        (rest, follows_space) = (after, gap.is_some());
    }
    lines.into_iter().chain([line]).filter(|line| !line.is_empty()).collect()
}

/// Of the token that the text starts with.
fn length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_letter = |at: usize| bytes[at].is_ascii_alphanumeric() || bytes[at] == b'_';
    let run = |goes_on: &dyn Fn(usize) -> bool| (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len());
    match bytes {
        [b'0', b'x' | b'X', ..] | [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => run(&is_letter),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            run(&|at| is_letter(at) || matches!(bytes[at - 1..=at], [_, b'.'] | [b'e' | b'E', b'+' | b'-']))
        }
        _ => match OPERATORS.iter().find(|operator| text.starts_with(**operator)) {
            Some(operator) => operator.len(),
            None => text.chars().next().map_or(0, char::len_utf8),
        },
    }
}
