//! Cuts a page into what it declares, without looking inside. Whether that is sound GLSL is for glslang to say.

use super::Fault;
use super::token::{self, Token};

/// The value of such a variable is given from outside the shader, and no scene can give it.
const STAGE_QUALIFIERS: [&str; 7] = ["in", "out", "attribute", "varying", "buffer", "shared", "precision"];
/// They change no value of a distance field.
const IDLE_QUALIFIERS: [&str; 10] =
    ["highp", "mediump", "lowp", "precise", "invariant", "flat", "smooth", "noperspective", "centroid", "readonly"];
const OPAQUE_TYPES: [&str; 6] = ["sampler", "isampler", "usampler", "texture", "image", "atomic_uint"];

#[derive(Clone)]
pub(super) struct Item {
    pub name: Token,
    /// Up to a function's body or a variable's first value.
    pub head: Vec<Token>,
    /// That body, or that value. A prototype has none.
    pub body: Vec<Token>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Function,
    Struct,
    Constant,
    Variable,
    Uniform,
    /// A texture, or another stage's input or output.
    Outside,
}

impl Item {
    /// A function's result, and each of its parameters.
    pub fn signature(&self) -> (&[Token], Vec<&[Token]>) {
        let open = self.head.iter().position(|token| token.is("(")).unwrap_or(0);
        let within = self.head.get(open + 1..self.head.len().saturating_sub(1)).unwrap_or_default();
        (&self.head[..open.saturating_sub(1)], token::split(within, ",").filter(|it| !it.is_empty()).collect())
    }

    /// A struct's members.
    pub fn members(&self) -> Vec<Self> {
        let within = self.head.get(3..self.head.len() - 1).unwrap_or_default();
        token::split(within, ";").flat_map(|member| variables(member, Kind::Variable)).collect()
    }
}

pub(super) fn items(tokens: &[Token]) -> Result<Vec<Item>, Fault> {
    // Not all are reserved in every version, so one that no type follows is a name.
    let is_idle =
        |at: usize| IDLE_QUALIFIERS.contains(&&*tokens[at].text) && tokens.get(at + 1).is_some_and(Token::is_word);
    let tokens = Vec::from_iter((0..tokens.len()).filter(|&at| !is_idle(at)).map(|at| tokens[at].clone()));
    let (mut items, mut start, mut open, mut depth) = (Vec::new(), 0, 0, 0_usize);
    // Only braces count, so that a bracket that is missing in one function does not hide the next.
    for (at, token) in tokens.iter().enumerate() {
        match (&*token.text, depth) {
            ("{", 0) => (open, depth) = (at, 1),
            ("{", _) => depth += 1,
            ("}", 1) if open > start && tokens[open - 1].is(")") => {
                items.extend(function(&tokens[start..open], &tokens[open..=at]));
                (start, depth) = (at + 1, 0);
            }
            ("}", 1..) => depth -= 1,
            (";" | "}", 0) => {
                items.extend(declaration(&tokens[start..at]));
                start = at + 1;
            }
            _ => {}
        }
    }
    match depth {
        0 => Ok(items),
        _ => Err(Fault::syntax(&tokens[open], "this `{` is never closed")),
    }
}

fn function(head: &[Token], body: &[Token]) -> Option<Item> {
    let name = head.windows(2).find(|pair| pair[1].is("("))?[0].clone();
    Some(Item { name, head: head.to_vec(), body: body.to_vec(), kind: Kind::Function })
}

fn declaration(mut tokens: &[Token]) -> Vec<Item> {
    let mut kind = Kind::Variable;
    while let Some(first) = tokens.first() {
        match &*first.text {
            "layout" => tokens = &tokens[tokens.iter().position(|it| it.is(")")).unwrap_or(0)..],
            "const" => kind = Kind::Constant,
            "uniform" => kind = Kind::Uniform,
            word if STAGE_QUALIFIERS.contains(&word) => kind = Kind::Outside,
            _ => break,
        }
        tokens = &tokens[1..];
    }
    let first_sign = tokens.iter().position(|token| ["{", "(", "="].contains(&&*token.text));
    match first_sign.map(|at| (at, &*tokens[at].text)) {
        Some((open, "{")) => block(tokens, open, kind),
        Some((_, "(")) => Vec::from_iter(function(tokens, &[])),
        _ => variables(tokens, kind),
    }
}

/// A struct or a block of uniforms, and the variables that are declared with it.
fn block(tokens: &[Token], open: usize, kind: Kind) -> Vec<Item> {
    let close = tokens[open..].iter().position(|token| token.is("}")).map_or(tokens.len() - 1, |at| open + at);
    let (braces, declarators) = (&tokens[open..=close], &tokens[close + 1..]);
    let name = match &tokens[..open] {
        [.., name] if !name.is("struct") => name.clone(),
        _ => Token::new(&format!("dunebake_type_of_{}", declarators.first().map_or("", |it| &it.text)), braces[0].line),
    };
    let head = [&[Token::new("struct", name.line), name.clone()], braces].concat();
    let it = Item { name: name.clone(), head, body: Vec::new(), kind: Kind::Struct };
    if declarators.is_empty() && kind != Kind::Variable {
        return it.members().into_iter().map(|member| Item { kind, ..member }).collect();
    }
    [it].into_iter().chain(variables(&[&[name], declarators].concat(), kind)).collect()
}

/// `float a = 1.0, b[2]` declares two.
fn variables(tokens: &[Token], kind: Kind) -> Vec<Item> {
    let mut depth = 0;
    let first_name = tokens.iter().skip(1).position(|token| {
        depth += token.nesting();
        depth == 0 && token.is_word()
    });
    let Some((ty, declarators)) = first_name.map(|at| tokens.split_at(at + 1)) else { return Vec::new() };
    let is_opaque = kind == Kind::Uniform && OPAQUE_TYPES.iter().any(|opaque| ty[0].text.starts_with(opaque));
    let variable = |declarator: &[Token]| {
        let equals = declarator.iter().position(|token| token.is("=")).unwrap_or(declarator.len());
        let (head, body) = ([ty, &declarator[..equals]].concat(), declarator.get(equals + 1..).unwrap_or_default());
        let kind = if is_opaque { Kind::Outside } else { kind };
        Some(Item { name: declarator.first()?.clone(), head, body: body.to_vec(), kind })
    };
    token::split(declarators, ",").filter_map(variable).collect()
}
