//! Shows a scene's field beside its bake: in a window where it can be edited, or as a picture.
//!
//! The field is raymarched from the very WGSL that is baked, and is shaded as the mesh is, so
//! whatever differs between them is what the bake lost.
//!
//! ```no_run
//! use dunebake::preview::{Options, Renderer, View};
//! use dunebake::{Backend, Baker, Scene};
//!
//! let scene = Scene::load("desert.toml")?;
//! let baked = Baker::new(Backend::Auto)?.bake(&scene)?;
//! let mut options = Options::default();
//! options.view = View::Diff;
//! let picture = Renderer::new(&scene)?.mesh(&baked)?.render(&options, [1280, 720])?;
//! picture.write_png("diff.png")?;
//! # Ok::<(), dunebake::Error>(())
//! ```

mod camera;
mod document;
mod draw;
mod framing;
mod legend;
mod options;
mod palette;
mod render;
mod window;
mod words;

pub use draw::Difference;
pub use options::{Options, Shading, View};
pub use render::{Picture, Renderer};
pub use window::{DragTimes, open, open_at, open_new, time_drag};
