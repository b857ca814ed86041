//! A shape whose distance is a Rust function.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::{Kind, Shape};

/// Has the closure's place in the shader. The CPU backend calls the closure where it finds a call of this.
const STAND_IN: &str = "fn sdf(p: vec3f) -> f32 { return p.x; }";

#[derive(Clone)]
pub(crate) struct Closure {
    pub distance: Arc<dyn Fn([f32; 3]) -> f32 + Send + Sync>,
    /// Stands for the function in keys, since that cannot be looked into.
    pub fingerprint: String,
}

impl Shape {
    /// A distance function in Rust, negative inside. It is placed, blended, copied and displaced as any other shape.
    ///
    /// It must always give the same value for the same point. `lipschitz` promises that it is nowhere steeper, which lets
    /// empty space be skipped. The scene needs [`bounds`](crate::Scene::bounds), and is baked on the CPU backend, whichever
    /// the baker has. If the function panics or returns NaN, that job fails. It can be neither previewed nor made a shader.
    ///
    /// ```
    /// # use dunebake::{Backend, Baker, Scene, Shape};
    /// let swell = Shape::from_fn(|[x, y, _]| y - x.sin(), Some(1.5));
    /// let scene = Scene::new().voxel(0.25).bounds([-4.0; 3], [4.0; 3]).shape(swell);
    /// Baker::new(Backend::Auto)?.bake(&scene)?;
    /// # Ok::<(), dunebake::Error>(())
    /// ```
    pub fn from_fn(distance: impl Fn([f32; 3]) -> f32 + Send + Sync + 'static, lipschitz: Option<f32>) -> Self {
        let mut shape = Self::wgsl(STAND_IN, lipschitz);
        if let Kind::Code(code) = &mut shape.kind {
            let fingerprint = RandomState::new().hash_one(()).to_string();
            code.closure = Some(Closure { distance: Arc::new(distance), fingerprint });
        }
        shape
    }

    /// Promises that all [closures](Self::from_fn) with this text are one function, in every run of the program. Only then
    /// are its tiles kept from one run to the next, and can its shards be merged. Other shapes ignore it.
    pub fn fingerprint(mut self, text: &str) -> Self {
        if let Kind::Code(super::Code { closure: Some(closure), .. }) = &mut self.kind {
            text.clone_into(&mut closure.fingerprint);
        }
        self
    }
}

impl fmt::Debug for Closure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").field("fingerprint", &self.fingerprint).finish_non_exhaustive()
    }
}
