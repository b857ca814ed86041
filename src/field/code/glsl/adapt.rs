//! Rewrites a page so that it means to glslang, and then to naga, what it means on Shadertoy.

use rustc_hash::FxHashSet;

use super::FREED;
use super::item::{Item, Kind};
use super::token::{self, Token};

/// Pages use these as names, and desktop GLSL has since reserved them.
const RESERVED: &str = "active buffer centroid common double dvec2 dvec3 dvec4 filter flat half input invariant noperspective \
    output partition patch precise readonly resource sample sampler shared smooth subroutine superp this";
/// Pages define these for themselves, and desktop GLSL has since built them in.
const BUILT_IN: &str = "bitCount bitfieldExtract bitfieldInsert bitfieldReverse findLSB findMSB fma imulExtended \
    ldexp main packSnorm4x8 packUnorm4x8 uaddCarry umulExtended unpackSnorm4x8 unpackUnorm4x8 usubBorrow";

/// The prelude has a function of its own for each of these, named with this prefix.
const REPLACED: [&str; 6] = ["frexp", "isinf", "isnan", "mod", "modf", "outerProduct"];
pub(super) const OURS: &str = "dunebake_";

pub(super) fn adapted(mut items: Vec<Item>) -> Vec<Item> {
    let defines = |name: &str| items.iter().any(|it| it.kind == Kind::Function && it.name.is(name));
    let taken = FxHashSet::from_iter(BUILT_IN.split(' ').filter(|name| defines(name)).chain(RESERVED.split(' ')));
    for item in &mut items {
        if item.kind != Kind::Constant {
            call_ours(&mut item.head);
            call_ours(&mut item.body);
        }
        if item.kind == Kind::Function && REPLACED.contains(&&*item.name.text) {
            item.name.text = format!("{OURS}{}", item.name.text).into();
        }
        if item.kind == Kind::Function && !item.body.is_empty() {
            item.body = with_zeroed_locals(&item.body);
            number_cases(&mut item.body);
            item.body = with_last_return(item);
        }
        for token in item.head.iter_mut().chain(&mut item.body).filter(|token| taken.contains(&*token.text)) {
            token.text = [&token.text, FREED].concat().into();
        }
    }
    items
}

/// But not in the value of a constant, which may only call what is built in.
fn call_ours(tokens: &mut [Token]) {
    let mut is_constant = false;
    for at in 1..tokens.len() {
        let (name, next) = (&tokens[at - 1], &tokens[at]);
        is_constant = name.is("const") || (is_constant && !name.is(";") && !name.is("{"));
        if !is_constant && next.is("(") && REPLACED.contains(&&*name.text) {
            tokens[at - 1].text = format!("{OURS}{}", name.text).into();
        }
    }
}

/// In WebGL `for (float i; i++ < 9.;)` starts at zero each time, also within another loop.
fn with_zeroed_locals(body: &[Token]) -> Vec<Token> {
    let is_numeric = |ty: &str| {
        ["float", "int", "uint", "bool"].contains(&ty)
            || ["vec", "ivec", "uvec", "bvec", "mat"].contains(&ty.trim_end_matches(['2', '3', '4']))
                && ty.ends_with(['2', '3', '4'])
    };
    // The type of the declaration that is open, and how deep in brackets it began.
    let (mut zeroed, mut open, mut depth, mut struct_end) = (Vec::new(), None::<(&Token, i32)>, 0, 0);
    for (at, token) in body.iter().enumerate() {
        let next = body.get(at + 1).map_or("", |next| &next.text);
        depth += token.nesting();
        if token.is("struct") {
            struct_end = (at + 1..=at + 2).find_map(|brace| token::after_group(body, brace)).unwrap_or(0);
        } else if at >= struct_end && is_numeric(&token.text) && body.get(at + 1).is_some_and(Token::is_word) {
            open = open.or(Some((token, depth)));
        }
        open = open.filter(|_| !token.is(";") && !token.is("{"));
        zeroed.push(token.clone());
        if let Some((ty, _)) =
            open.filter(|&(_, start)| start == depth && token.is_word() && [",", ";"].contains(&next))
            && (body[at - 1].is(",") || body[at - 1].is(&ty.text))
        {
            zeroed.extend(token::at(token.line, &format!("= {}(0)", ty.text)));
        }
    }
    zeroed
}

/// A function that ends without a `return` gives zero, as in WebGL. naga cannot read the undefined value.
fn with_last_return(function: &Item) -> Vec<Token> {
    let ours = |source| token::at(function.name.line, source);
    match function.signature().0 {
        [ty] if ty.is("void") => function.body.clone(),
        ty => {
            let ty = ty.iter().filter(|it| !it.is("const")).cloned().collect();
            [ours("{"), ty, ours("dunebake_zero;"), function.body.clone(), ours("return dunebake_zero; }")].concat()
        }
    }
}

/// naga moves a `default` to the end, past what falls into it or out of it. So each switch becomes two: one finds the
/// number of the label, and one with no `default` goes there.
fn number_cases(body: &mut Vec<Token>) {
    for start in (0..body.len()).rev() {
        let Some(open) = body[start].is("switch").then(|| token::after_group(body, start + 1)).flatten() else {
            continue;
        };
        let Some(end) = token::after_group(body, open) else { continue };
        let ours = |source: &str| token::at(body[start].line, source);
        let mut finder = [&ours("{ int dunebake_case = -1;"), &body[start..=open]].concat();
        let (mut goer, mut at) = (ours("} switch (dunebake_case) {"), open + 1);
        while at < end {
            let mut next = token::after_group(body, at).unwrap_or(at + 1);
            if body[at].is("case") || body[at].is("default") {
                next = (at..end).find(|&at| body[at].is(":")).map_or(end, |colon| colon + 1);
                finder.extend([&body[at..next], &ours(&format!("dunebake_case = {at}; break;"))].concat());
                goer.extend(ours(&format!("case {at}:")));
            } else {
                goer.extend_from_slice(&body[at..next]);
            }
            at = next;
        }
        let both = [finder, goer, ours("}")].concat();
        body.splice(start..end, both);
    }
}
