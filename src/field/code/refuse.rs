//! What a shader may say, but a distance field cannot do. Every backend refuses the same.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Expression, Module, Span, Statement};

const DEEPEST_BRACKETS: usize = 100;
const LONGEST_CHAIN: usize = 2000;
pub(super) const DERIVATIVE: &str = "a derivative across pixels, such as `dpdx`, `dFdx` or `fwidth`,";

/// Where a module is at fault, and how.
type Checked<T> = Result<T, (Span, String)>;

pub(super) fn does_not_compile(cause: &str) -> String {
    format!("the shader does not compile: {cause}")
}

pub(super) fn has_no_equal(cause: &str) -> String {
    format!("the shader has no equal in WGSL: {cause}")
}

pub(super) fn cannot_be_used(what: &str) -> String {
    format!("{what} cannot be used in a distance field")
}

pub(super) fn comes_from_outside(name: &str) -> String {
    format!(
        "the distance function reads `{name}`, a texture or other input from outside the shader: write a constant or a \
         noise function in its place, or use the image as a `heightmap` shape"
    )
}

/// How deep a compiler will have to recurse.
#[derive(Default)]
pub(super) struct Nesting {
    brackets: usize,
    chain: usize,
}

impl Nesting {
    /// Takes the first byte of each token.
    pub fn meet(&mut self, byte: u8) -> Result<(), String> {
        match byte {
            b'(' | b'[' | b'{' => self.brackets += 1,
            b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
            b';' | b',' => self.chain = 0,
            _ => self.chain += usize::from(byte.is_ascii_punctuation() && byte != b'_'),
        }
        if self.brackets <= DEEPEST_BRACKETS && self.chain <= LONGEST_CHAIN {
            return Ok(());
        }
        Err(format!(
            "the shader nests too deep: at most {DEEPEST_BRACKETS} brackets may be open, \
             and an expression may chain {LONGEST_CHAIN} operators"
        ))
    }
}

pub(super) fn validated(module: &Module) -> Checked<ModuleInfo> {
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    Validator::new(ValidationFlags::all(), capabilities).validate(module).map_err(|error| {
        let inner: &dyn std::error::Error = error.as_inner();
        let innermost = std::iter::successors(Some(inner), |cause| cause.source()).last().unwrap_or(inner);
        (error.spans().last().map(|&(span, _)| span).unwrap_or_default(), innermost.to_string())
    })
}

pub(super) fn operations(module: &Module) -> Checked<()> {
    let found = module.functions.iter().find_map(|(_, function)| {
        let mut expressions = function.expressions.iter();
        expressions
            .find_map(|(handle, it)| Some((function.expressions.get_span(handle), unusable(it)?)))
            .or_else(|| first_unusable_in(&function.body))
    });
    found.map_or(Ok(()), |(span, what)| Err((span, cannot_be_used(what))))
}

fn unusable(expression: &Expression) -> Option<&'static str> {
    matches!(expression, Expression::Derivative { .. }).then_some(DERIVATIVE)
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
