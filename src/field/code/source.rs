//! Parses and validates a user's shader, and blames its lines for what is wrong.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Function, Handle, Module, Scalar, Span, TypeInner, VectorSize};

use crate::error::{Error, Place, Result};
use crate::scene::{Code, Language};

/// The text that naga reads. Its lines are the user's, after `added_lines` of ours.
pub(super) struct Source<'a> {
    code: &'a Code,
    pub text: String,
    added_lines: usize,
}

impl<'a> Source<'a> {
    pub fn new(code: &'a Code) -> Self {
        if code.language == Language::Wgsl {
            return Self { code, text: code.source.to_string(), added_lines: 0 };
        }
        // naga wants its own choice of version, and a `main` that does nothing else.
        let lines = code.source.lines().map(|line| if line.trim_start().starts_with("#version") { "" } else { line });
        let body = lines.collect::<Vec<_>>().join("\n");
        let text = format!("#version 460\n#define main main_of_the_user\n{body}\n#undef main\nvoid main() {{}}\n");
        Self { code, text, added_lines: 2 }
    }

    pub fn is_glsl(&self) -> bool {
        self.code.language == Language::Glsl
    }

    pub fn error(&self, span: Span, cause: &str) -> Error {
        let line = span.is_defined().then(|| span.location(&self.text).line_number as usize);
        let line = line.map(|line| line.saturating_sub(self.added_lines).min(self.code.source.lines().count()).max(1));
        Place::new(self.code.file.as_deref(), line).invalid(cause)
    }

    fn does_not_compile(&self, span: Option<Span>, cause: &str) -> Error {
        self.error(span.unwrap_or_default(), &format!("the shader does not compile: {cause}"))
    }

    pub fn comes_from_outside(&self, span: Span, name: &str) -> Error {
        self.error(
            span,
            &format!("`{name}` comes from outside the shader: textures, uniforms and buffers cannot be used"),
        )
    }

    /// naga cannot read the commonest GLSL uniforms, and its message would not say what they are.
    fn uniform_declared_at(&self, span: Span) -> Option<&str> {
        let start = span.to_range()?.start;
        let line = self.text.get(self.text.get(..start)?.rfind('\n')? + 1..)?.lines().next()?;
        let mut words = line.split([';', '=', '[', '{', '/']).next()?.split_whitespace();
        words.find(|&word| word == "uniform").and(words.last())
    }

    pub fn parse(&self) -> Result<Module> {
        match self.code.language {
            Language::Wgsl => naga::front::wgsl::parse_str(&self.text)
                .map_err(|error| self.does_not_compile(error.labels().next().map(|(span, _)| span), error.message())),
            Language::Glsl => {
                let options = naga::front::glsl::Options::from(naga::ShaderStage::Fragment);
                naga::front::glsl::Frontend::default().parse(&options, &self.text).map_err(|all| {
                    let first = all.errors.first();
                    let (span, cause) = first.map(|error| (error.meta, error.kind.to_string())).unwrap_or_default();
                    match self.uniform_declared_at(span) {
                        Some(name) => self.comes_from_outside(span, name),
                        None => self.does_not_compile(Some(span), &cause),
                    }
                })
            }
        }
    }

    /// Reads back what was written for this shader, so that no backend is the first to find fault with it.
    pub fn check_translation(&self, wgsl: &str) -> Result<()> {
        let blame = |cause: &str| self.error(Span::UNDEFINED, &format!("the shader has no equal in WGSL: {cause}"));
        let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| blame(error.message()))?;
        validator().validate(&module).map(drop).map_err(|error| blame(&innermost_cause(error.as_inner())))
    }

    pub fn validate(&self, module: &Module) -> Result<naga::valid::ModuleInfo> {
        validator().validate(module).map_err(|error| {
            self.does_not_compile(error.spans().last().map(|&(span, _)| span), &innermost_cause(error.as_inner()))
        })
    }

    pub fn find_sdf(&self, module: &Module) -> Result<Handle<Function>> {
        let is = |ty: Handle<naga::Type>, inner: TypeInner| module.types[ty].inner == inner;
        let point = TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::F32 };
        let fits = |function: &Function| {
            matches!(&function.arguments[..], [p] if is(p.ty, point.clone()))
                && function.result.as_ref().is_some_and(|result| is(result.ty, TypeInner::Scalar(Scalar::F32)))
        };
        let named = || module.functions.iter().filter(|(_, function)| function.name.as_deref() == Some("sdf"));
        named().find(|(_, function)| fits(function)).map(|(handle, _)| handle).ok_or_else(|| {
            let wanted = match self.code.language {
                Language::Wgsl => "fn sdf(p: vec3f) -> f32",
                Language::Glsl => "float sdf(vec3 p)",
            };
            let span = named().next().map(|(handle, _)| module.functions.get_span(handle));
            self.error(span.unwrap_or_default(), &format!("the shader must define `{wanted}`"))
        })
    }
}

fn validator() -> Validator {
    Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32)
}

fn innermost_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |cause| cause.source()).last().unwrap_or(error).to_string()
}
