//! Writes a scene's field as an include file, so that an engine can raymarch what it bakes.

mod inline;

use std::path::Path;

use super::translate::{ShaderLanguage, translate};
use crate::error::Result;
use crate::output::{Writer, marks};
use crate::scene::Scene;

/// The entry point is what keeps the others from being dropped.
const INTERFACE: &str = "
fn normal(p: vec3f) -> vec3f { return tangent(p, true).normal; }
fn slope() -> f32 { return steepest_slope(); }
@fragment fn main() { _ = normal(vec3f(slope())); }
";
const FIRST_WORDS: &str = "// Written by dunebake";
const LEGEND: &str = "\
// Space is glTF's: metres, right-handed, +Y up.
//   dunebake_field(p)    the field, negative inside the solid
//   dunebake_normal(p)   its unit gradient
//   dunebake_slope()     the most that it changes in a metre, or 1e24 if that is unknown. A ray can step field / slope.
";

impl Scene {
    /// The field as an include file with no bindings. It defines `dunebake_field(p)`,
    /// `dunebake_normal(p)` and `dunebake_slope()`, and all its other names start with `dunebake_` too.
    ///
    /// Refuses images, more than 2,048 shapes and copies, and more than 256 spheres in lists.
    pub fn to_shader(&self, language: ShaderLanguage) -> Result<String> {
        let wgsl = inline::wgsl(self)?;
        let code = translate(&(wgsl + INTERFACE), language).map_err(|cause| {
            self.settings.origin.file().invalid(format!("the scene cannot be written as {language:?}: {cause}"))
        })?;
        Ok(format!("{FIRST_WORDS} {}.\n{LEGEND}\n{}\n", env!("CARGO_PKG_VERSION"), code.trim()))
    }

    /// Writes [`to_shader`](Self::to_shader) to a file. It replaces only one that it has written before.
    pub fn write_shader(&self, language: ShaderLanguage, path: impl AsRef<Path>) -> Result<()> {
        let shader = self.to_shader(language)?;
        let is_export = |path: &Path| marks::head(path, FIRST_WORDS.len()) == FIRST_WORDS.as_bytes();
        Writer::new(self).replace(path.as_ref(), is_export, |out| out.write_all(shader.as_bytes()))
    }
}
