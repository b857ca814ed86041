//! Names the `code` shape that is at fault when a program is run.

use std::panic::{self, AssertUnwindSafe};

use glam::Vec3;

use crate::error::{Error, Place, Result, panic_message};
use crate::field::Program;
use crate::scene::Closure;

/// A `code` shape. They are numbered from one.
#[derive(Clone, Default)]
pub(in crate::field) struct Shader {
    pub place: Place,
    pub label: String,
    /// Where it is given one.
    pub lipschitz: Option<Place>,
    pub closure: Option<Closure>,
}

impl Program {
    /// The number of the shader that this function of [`Self::wgsl`] is the way into.
    pub fn shader_of(function: &str) -> Option<u32> {
        function.strip_prefix("user")?.strip_suffix("_sdf")?.parse().ok()
    }

    /// The numbers of the shaders that stand in for closures, which only the CPU backend can call.
    pub fn closures(&self) -> impl Iterator<Item = u32> {
        (1..).zip(&self.shaders).filter(|(_, shader)| shader.closure.is_some()).map(|(number, _)| number)
    }

    /// Lends the closure with this number, and turns its panic into an error.
    pub fn with_closure(&self, shader: u32, work: impl FnOnce(&dyn Fn([f32; 3]) -> f32)) -> Result<()> {
        let Some(Shader { label, closure: Some(closure), .. }) = self.shader(shader) else { return Ok(()) };
        panic::catch_unwind(AssertUnwindSafe(|| work(&*closure.distance)))
            .map_err(|panic| Error::Panicked { shape: label.clone(), message: panic_message(&*panic) })
    }

    /// Whether culling relies on a user's word.
    pub fn has_promised_slope(&self) -> bool {
        self.shaders.iter().any(|shader| shader.lipschitz.is_some())
    }

    /// Blames a shader, or else the whole scene.
    pub fn too_large(&self, shader: Option<u32>, cause: &str) -> Error {
        match shader.and_then(|number| self.shader(number)) {
            Some(Shader { place, label, .. }) => place.clone().too_large(format!("{label} {cause}")),
            None => self.lattice.origin.file().too_large(format!("the scene {cause}")),
        }
    }

    pub fn not_a_number(&self, shader: u32, position: [f32; 3]) -> Error {
        let Shader { place, label, .. } = self.shader(shader).cloned().unwrap_or_default();
        Error::NotANumber { place, shape: label, position }
    }

    pub fn too_steep(&self, near: Vec3) -> Error {
        let suspects = self.shaders.iter().filter_map(|it| Some((it.lipschitz.clone()?, &*it.label)));
        let (places, labels): (Vec<_>, Vec<_>) = suspects.take(4).unzip();
        places.into_iter().next().unwrap_or_default().invalid(format!(
            "near {:?} the field is steeper than the `lipschitz` of {} allows, so surface would be lost: raise it, or \
             leave it out",
            near.to_array(),
            labels.join(" or of ")
        ))
    }

    fn shader(&self, number: u32) -> Option<&Shader> {
        self.shaders.get((number as usize).wrapping_sub(1))
    }
}
