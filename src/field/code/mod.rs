//! Reads a user's WGSL or GLSL, and writes it again as WGSL under names of our choosing.
//!
//! Only what naga understood reaches the scene's shader, so a file can neither clash with
//! another nor break out of its place.

mod cost;
mod mend;
mod refuse;
mod source;

use naga::{Handle, Module, Span, TypeInner};

use super::Program;
use crate::error::{Error, Result};
use crate::scene::Code;
use source::Source;

/// naga recurses as deep as a shader nests. Only the pages that it touches are ever allocated.
const STACK_BYTES: usize = 256 << 20;

impl Program {
    /// The number of the shader that this function of [`Self::wgsl`] is the way into.
    pub fn shader_of(function: &str) -> Option<u32> {
        function.strip_prefix("user")?.strip_suffix("_sdf")?.parse().ok()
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
/// Also returns about how many expressions a call evaluates.
pub(super) fn translate(code: &Code, name: &str) -> Result<(String, f32)> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || rewrite(code, name));
        let outcome = thread.map_err(|error| Error::Threads { cause: error.to_string() })?.join();
        outcome.unwrap_or_else(|_| Err(Source::new(code).error(Span::UNDEFINED, "naga failed on this shader")))
    })
}

fn rewrite(code: &Code, name: &str) -> Result<(String, f32)> {
    let source = Source::new(code);
    refuse::deep_nesting(&source)?;
    let mut module = source.parse()?;
    refuse::outside_data(&source, &module)?;
    refuse::operations(&source, &module)?;
    source.validate(&module)?;
    let sdf = source.find_sdf(&module)?;
    let expressions = cost::expressions(&module, sdf);

    // GLSL gives its globals their first values at the top of `main`.
    let main = module.entry_points.drain(..).next().filter(|_| source.is_glsl());
    let setup = main.map(|main| module.functions.append(main.function, Span::UNDEFINED));
    rename(&mut module, name);
    if source.is_glsl() {
        mend::spell_out_glsl(&mut module);
    }
    module.functions.iter_mut().for_each(|(_, function)| mend::name_deep_expressions(function));
    let info = source.validate(&module)?;
    let wgsl = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
        .map_err(|error| source.error(Span::UNDEFINED, &error.to_string()))?;
    // The writer adds functions of its own, such as a matrix's inverse.
    let wgsl = wgsl.replace("_naga_", &format!("{name}_"));

    // Globals are put back after each call, or one sample would depend on those before it.
    let globals = || module.global_variables.iter().map(|(handle, _)| (handle.index(), item_name(name, 'g', handle)));
    let save: String = globals().map(|(index, global)| format!("let saved{index} = {global}; ")).collect();
    let restore: String = globals().map(|(index, global)| format!("{global} = saved{index}; ")).collect();
    let setup = setup.map(|setup| format!("{}(); ", item_name(name, 'f', setup))).unwrap_or_default();
    let sdf = item_name(name, 'f', sdf);
    let wgsl = format!("{wgsl}fn {name}(p: vec3f) -> f32 {{ {save}{setup}let d = {sdf}(p); {restore}return d; }}\n");
    source.check_translation(&wgsl).map(|()| (wgsl, expressions))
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
