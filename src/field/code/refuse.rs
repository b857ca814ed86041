//! What a shader may say, but a distance field cannot do. Every backend refuses the same.

use naga::{AddressSpace, Block, Expression, Handle, MathFunction, Module, RelationalFunction, Span, Statement};

use super::source::Source;
use crate::error::Result;

const DEEPEST_BRACKETS: usize = 100;
const LONGEST_CHAIN: usize = 2000;

/// Looks at the text, because naga's parsers would run out of stack before they could object.
pub(super) fn deep_nesting(source: &Source<'_>) -> Result<()> {
    let (mut rest, mut brackets, mut chain) = (source.text.as_bytes(), 0_usize, 0);
    while !rest.is_empty() {
        let length_up_to =
            |end: &[u8]| rest.windows(end.len()).position(|at| at == end).map_or(rest.len(), |at| at + end.len());
        let mut length = 1;
        match rest {
            [b'/', b'/', ..] => length = length_up_to(b"\n"),
            [b'/', b'*', ..] => length = length_up_to(b"*/"),
            [b'(' | b'[' | b'{', ..] => brackets += 1,
            [b')' | b']' | b'}', ..] => brackets = brackets.saturating_sub(1),
            [b';' | b',', ..] => chain = 0,
            [other, ..] if other.is_ascii_punctuation() && *other != b'_' => chain += 1,
            _ => {}
        }
        if brackets > DEEPEST_BRACKETS || chain > LONGEST_CHAIN {
            let at = (source.text.len() - rest.len()) as u32;
            let cause = format!(
                "the shader nests too deep: at most {DEEPEST_BRACKETS} brackets may be open, \
                 and an expression may chain {LONGEST_CHAIN} operators"
            );
            return Err(source.error(Span::new(at, at + 1), &cause));
        }
        rest = &rest[length..];
    }
    Ok(())
}

pub(super) fn outside_data(source: &Source<'_>, module: &Module) -> Result<()> {
    // GLSL's inputs are private globals, which `main` fills from its arguments.
    let inputs = || module.entry_points.iter().flat_map(|main| &main.function.arguments);
    let is_input = |name: &Option<String>| source.is_glsl() && inputs().any(|input| input.name == *name);
    let globals = module.global_variables.iter();
    let globals = globals.filter(|(_, global)| global.space != AddressSpace::Private || is_input(&global.name));
    let globals = globals.map(|(handle, global)| (module.global_variables.get_span(handle), &global.name));
    let overrides = module.overrides.iter().map(|(handle, item)| (module.overrides.get_span(handle), &item.name));
    match globals.chain(overrides).next() {
        Some((span, name)) => Err(source.comes_from_outside(span, name.as_deref().unwrap_or("this block"))),
        None => Ok(()),
    }
}

pub(super) fn operations(source: &Source<'_>, module: &Module) -> Result<()> {
    let found = module.functions.iter().find_map(|(_, function)| {
        // naga gives a GLSL derivative no span, so the expression before it stands in.
        let spans = || function.expressions.iter().map(|(handle, _)| function.expressions.get_span(handle));
        let span_of = |handle: Handle<_>| spans().take(handle.index() + 1).rfind(Span::is_defined).unwrap_or_default();
        let mut expressions = function.expressions.iter();
        expressions
            .find_map(|(handle, expression)| unusable(expression).map(|what| (span_of(handle), what)))
            .or_else(|| first_unusable_in(&function.body))
    });
    found.map_or(Ok(()), |(span, what)| Err(source.error(span, &format!("{what} cannot be used in a distance field"))))
}

fn unusable(expression: &Expression) -> Option<&'static str> {
    Some(match expression {
        Expression::Derivative { .. } => "a derivative across pixels, such as `dpdx`, `dFdx` or `fwidth`,",
        Expression::ImageSample { .. } | Expression::ImageLoad { .. } | Expression::ImageQuery { .. } => "a texture",
        Expression::Relational { fun: RelationalFunction::IsNan, .. } => "`isnan`, which WGSL lacks,",
        Expression::Relational { fun: RelationalFunction::IsInf, .. } => "`isinf`, which WGSL lacks,",
        Expression::Math { fun: MathFunction::Outer, .. } => "`outerProduct`, which WGSL lacks,",
        Expression::ArrayLength(_) => "`arrayLength`",
        _ => return None,
    })
}

fn first_unusable_in(block: &Block) -> Option<(Span, &'static str)> {
    block.span_iter().find_map(|(statement, &span)| match statement {
        Statement::Block(inner) => first_unusable_in(inner),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            first_unusable_in(first).or_else(|| first_unusable_in(second))
        }
        Statement::Switch { cases, .. } => cases.iter().find_map(|case| first_unusable_in(&case.body)),
        Statement::Emit(_) | Statement::Store { .. } | Statement::Call { .. } => None,
        Statement::Break | Statement::Continue | Statement::Return { .. } => None,
        Statement::Kill => Some((span, "`discard`")),
        Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => Some((span, "a barrier")),
        _ => Some((span, "an operation on textures, atomics, subgroups or rays")),
    })
}
