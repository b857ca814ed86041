//! Rewrites a page so that it means to glslang, and then to naga, what it means on Shadertoy.

use rustc_hash::FxHashSet;

use super::FREED;
use super::item::{Item, Kind};
use super::token::{self, Token};

/// Pages use these as names, and desktop GLSL has since reserved them.
const RESERVED: &str = "active buffer centroid common dvec2 dvec3 dvec4 filter flat half input invariant noperspective \
    output partition patch precise readonly resource sample sampler shared smooth subroutine superp this";
/// Pages define these for themselves, and desktop GLSL has since built them in.
const BUILT_IN: &str = "bitCount bitfieldExtract bitfieldInsert bitfieldReverse findLSB findMSB fma frexp imulExtended \
    ldexp main packSnorm4x8 packUnorm4x8 uaddCarry umulExtended unpackSnorm4x8 unpackUnorm4x8 usubBorrow";

pub(super) fn adapted(mut items: Vec<Item>) -> Vec<Item> {
    let defines = |name: &str| items.iter().any(|it| it.kind == Kind::Function && it.name.is(name));
    let taken = FxHashSet::from_iter(BUILT_IN.split(' ').filter(|name| defines(name)).chain(RESERVED.split(' ')));
    let has_own_mod = defines("mod");
    for item in &mut items {
        if item.kind == Kind::Function && !item.body.is_empty() {
            // Not in the value of a global constant, which may only call what is built in.
            for at in (1..item.body.len()).filter(|_| !has_own_mod) {
                if item.body[at - 1].is("mod") && item.body[at].is("(") {
                    item.body[at - 1].text = "dunebake_mod".into();
                }
            }
            number_cases(&mut item.body);
            item.body = with_last_return(item);
        }
        for token in item.head.iter_mut().chain(&mut item.body).filter(|token| taken.contains(&*token.text)) {
            token.text = [&token.text, FREED].concat().into();
        }
    }
    items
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
