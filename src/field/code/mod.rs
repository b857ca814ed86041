//! Reads a user's WGSL or GLSL, and writes it again as WGSL under names of our choosing.
//!
//! Only what naga understood reaches the scene's shader, so a file can neither clash with
//! another nor break out of its place.

mod blame;
mod cost;
mod function;
#[cfg(feature = "glsl")]
mod glsl;
mod refuse;
mod uniforms;
mod wgsl;
mod write;

use std::collections::BTreeMap;

use naga::Module;
use naga::valid::GlobalUse;

pub(super) use self::blame::Shader;
use crate::error::{Error, Place, Result, Warning};
use crate::scene::{Code, Language};

/// Compilers recurse as deep as a shader nests. Only the pages that they touch are ever allocated.
const STACK_BYTES: usize = 256 << 20;

pub(super) struct Translation {
    /// Defines `fn {name}(p: vec3f, time: f32) -> f32`, and otherwise only names that start with `name`.
    pub wgsl: String,
    /// About how many a call evaluates.
    pub expressions: f32,
    pub reads_time: bool,
    pub warnings: Vec<Warning>,
}

/// A shader whose one entry point reads the globals `dunebake_point` and `dunebake_time`, and writes `dunebake_distance`.
struct Read {
    module: Module,
    /// The globals that have no value unless the scene sets one, and where they are declared.
    blanks: BTreeMap<String, (Setting, Place)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Needed,
    #[cfg_attr(not(feature = "glsl"), expect(dead_code))]
    Optional,
}

pub(super) fn translate(code: &Code, name: &str) -> Result<Translation> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || rewrite(code, name));
        let outcome = thread.map_err(|error| Error::Threads { cause: error.to_string() })?.join();
        outcome.unwrap_or_else(|_| Err(file(code).invalid("naga failed on this shader")))
    })
}

fn file(code: &Code) -> Place {
    Place::new(code.files().next(), None)
}

fn rewrite(code: &Code, name: &str) -> Result<Translation> {
    let Read { mut module, blanks } = match code.language {
        Language::Wgsl => wgsl::read(code)?,
        #[cfg(feature = "glsl")]
        Language::Glsl => glsl::read(code)?,
        #[cfg(not(feature = "glsl"))]
        Language::Glsl => {
            return Err(file(code).invalid("GLSL needs dunebake's feature `glsl`: turn it on in Cargo.toml"));
        }
    };
    let has_no_equal = |cause: String| file(code).invalid(refuse::has_no_equal(&cause));
    refuse::operations(&module).map_err(|(_, cause)| file(code).invalid(cause))?;
    let info = refuse::validated(&module).map_err(|(_, cause)| has_no_equal(cause))?;

    let (mut warnings, mut reads_time) = (Vec::new(), false);
    for (handle, global) in Vec::from_iter(module.global_variables.iter().map(|(handle, it)| (handle, it.clone()))) {
        let (name, usage) = (global.name.unwrap_or_default(), info.get_entry_point(0)[handle]);
        let (is_only_read, count) = (usage == GlobalUse::READ, uniforms::count(&module, global.ty));
        reads_time |= name == "dunebake_time" && is_only_read;
        if uniforms::is_set(code, &name) {
            let value = uniforms::value(&mut module, code, &name, global.ty);
            module.global_variables[handle].init = Some(value.map_err(|cause| file(code).invalid(cause))?);
        } else if let Some((setting, place)) = blanks.get(&name).filter(|_| is_only_read).cloned() {
            if setting == Setting::Needed {
                return Err(place.invalid(uniforms::unset(&name, count)));
            }
            let message = format!(
                "the distance function reads `{name}`, and nothing that it calls sets it, so it is zero: \
                 give it a value here, or in the scene as `{}`",
                uniforms::example(&name, count)
            );
            warnings.push(Warning { place, message });
        }
    }
    let (wgsl, expressions) = write::wgsl(module, name).map_err(has_no_equal)?;
    Ok(Translation { wgsl, expressions, reads_time, warnings })
}
