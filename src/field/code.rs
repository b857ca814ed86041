//! Reads a user's WGSL or GLSL, and writes it again as WGSL under names of our choosing.
//!
//! Only what naga understood reaches the scene's shader, so a file can neither clash with
//! another nor break out of its place.

use std::error::Error as _;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Function, Handle, Module, Scalar, Span, TypeInner, VectorSize};

use super::Program;
use crate::error::{Error, Place, Result};
use crate::scene::{Code, Language};

impl Program {
    /// How many turns a shader's loops may make for one sample on the CPU, beside those that are unrolled.
    pub const MOST_TURNS: u32 = 100_000;

    /// The number of the shader that this function of [`Self::wgsl`] is the way into.
    pub fn shader_of(function: &str) -> Option<u32> {
        function.strip_prefix("user")?.strip_suffix("_sdf")?.parse().ok()
    }

    pub fn endless_loop(&self, shader: u32) -> Error {
        let cause = format!("has a loop that does not end: one sample took over {} turns", Self::MOST_TURNS);
        self.too_large(Some(shader), &cause)
    }

    /// Blames a shader, or else the whole scene.
    pub fn too_large(&self, shader: Option<u32>, cause: &str) -> Error {
        match shader.and_then(|number| self.shaders.get((number as usize).wrapping_sub(1))) {
            Some((place, shape)) => place.clone().too_large(format!("{shape} {cause}")),
            None => self.lattice.origin.file().too_large(format!("the scene {cause}")),
        }
    }
}

/// WGSL that defines `fn {name}(p: vec3f) -> f32`, and otherwise only names that start with `name`.
pub(super) fn translate(code: &Code, name: &str) -> Result<String> {
    let source = Source::new(code);
    let mut module = source.parse()?;
    source.refuse_outside_data(&module)?;
    source.validate(&module)?;
    let sdf = source.find_sdf(&module)?;

    // GLSL gives its globals their first values at the top of `main`.
    let main = module.entry_points.drain(..).next().filter(|_| code.language == Language::Glsl);
    let setup = main.map(|main| module.functions.append(main.function, Span::UNDEFINED));
    rename(&mut module, name);
    let info = source.validate(&module)?;
    let wgsl = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
        .map_err(|error| source.error(Span::UNDEFINED, &error.to_string()))?;

    // Globals are put back after each call, or one sample would depend on those before it.
    let globals = || module.global_variables.iter().map(|(handle, _)| (handle.index(), item_name(name, 'g', handle)));
    let save: String = globals().map(|(index, global)| format!("let saved{index} = {global}; ")).collect();
    let restore: String = globals().map(|(index, global)| format!("{global} = saved{index}; ")).collect();
    let setup = setup.map(|setup| format!("{}(); ", item_name(name, 'f', setup))).unwrap_or_default();
    let sdf = item_name(name, 'f', sdf);
    Ok(format!("{wgsl}fn {name}(p: vec3f) -> f32 {{ {save}{setup}let d = {sdf}(p); {restore}return d; }}\n"))
}

/// Ends in a letter, because naga's writer would change a name that ends in a digit.
fn item_name<T>(prefix: &str, kind: char, handle: Handle<T>) -> String {
    format!("{prefix}_{}{kind}", handle.index())
}

fn rename(module: &mut Module, prefix: &str) {
    for (handle, function) in module.functions.iter_mut() {
        function.name = Some(item_name(prefix, 'f', handle));
    }
    for (handle, constant) in module.constants.iter_mut() {
        constant.name = Some(item_name(prefix, 'c', handle));
    }
    for (handle, global) in module.global_variables.iter_mut() {
        global.name = Some(item_name(prefix, 'g', handle));
    }
    let is_built_in = |handle| module.special_types.predeclared_types.values().any(|&special| special == handle);
    let structs = module
        .types
        .iter()
        .filter(|(handle, ty)| matches!(ty.inner, TypeInner::Struct { .. }) && !is_built_in(*handle));
    let renamed: Vec<_> = structs
        .map(|(handle, ty)| (handle, naga::Type { name: Some(item_name(prefix, 't', handle)), ..ty.clone() }))
        .collect();
    for (handle, ty) in renamed {
        module.types.replace(handle, ty);
    }
}

/// The text that naga reads. Its lines are the user's, after `added_lines` of ours.
struct Source<'a> {
    code: &'a Code,
    text: String,
    added_lines: usize,
}

impl<'a> Source<'a> {
    fn new(code: &'a Code) -> Self {
        if code.language == Language::Wgsl {
            return Self { code, text: code.source.to_string(), added_lines: 0 };
        }
        // naga wants its own choice of version, and a `main` that does nothing else.
        let lines = code.source.lines().map(|line| if line.trim_start().starts_with("#version") { "" } else { line });
        let body = lines.collect::<Vec<_>>().join("\n");
        let text = format!("#version 460\n#define main main_of_the_user\n{body}\n#undef main\nvoid main() {{}}\n");
        Self { code, text, added_lines: 2 }
    }

    fn error(&self, span: Span, cause: &str) -> Error {
        let line = span.is_defined().then(|| span.location(&self.text).line_number as usize);
        let line = line.map(|line| line.saturating_sub(self.added_lines).min(self.code.source.lines().count()).max(1));
        Place::new(self.code.file.as_deref(), line).invalid(cause)
    }

    fn does_not_compile(&self, span: Option<Span>, cause: &str) -> Error {
        self.error(span.unwrap_or_default(), &format!("the shader does not compile: {cause}"))
    }

    fn parse(&self) -> Result<Module> {
        match self.code.language {
            Language::Wgsl => naga::front::wgsl::parse_str(&self.text)
                .map_err(|error| self.does_not_compile(error.labels().next().map(|(span, _)| span), error.message())),
            Language::Glsl => {
                let options = naga::front::glsl::Options::from(naga::ShaderStage::Fragment);
                naga::front::glsl::Frontend::default().parse(&options, &self.text).map_err(|all| {
                    let first = all.errors.first();
                    self.does_not_compile(first.map(|e| e.meta), &first.map(|e| e.kind.to_string()).unwrap_or_default())
                })
            }
        }
    }

    fn validate(&self, module: &Module) -> Result<naga::valid::ModuleInfo> {
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module).map_err(|error| {
            let causes = std::iter::successors(error.as_inner().source(), |&cause| cause.source());
            let innermost = causes.last().map_or_else(|| error.to_string(), ToString::to_string);
            self.does_not_compile(error.spans().last().map(|&(span, _)| span), &innermost)
        })
    }

    fn refuse_outside_data(&self, module: &Module) -> Result<()> {
        let globals = module.global_variables.iter().filter(|(_, global)| global.space != AddressSpace::Private);
        let globals = globals.map(|(handle, global)| (module.global_variables.get_span(handle), &global.name));
        let overrides = module.overrides.iter().map(|(handle, item)| (module.overrides.get_span(handle), &item.name));
        let Some((span, name)) = globals.chain(overrides).next() else { return Ok(()) };
        let name = name.as_deref().unwrap_or("this block");
        Err(self.error(
            span,
            &format!("`{name}` comes from outside the shader: textures, uniforms and buffers cannot be used"),
        ))
    }

    fn find_sdf(&self, module: &Module) -> Result<Handle<Function>> {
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
