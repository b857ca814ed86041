//! A user's mesh, closed, sorted into a tree for distance queries and, if it is dense, fitted with a spline.

mod brick;
mod close;
mod gltf;
mod obj;
mod query;
mod skin;
mod spline;
mod stl;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::Vec3;

pub(crate) use self::spline::{Node, Precision, Spline};
pub(crate) use self::tree::{OrientedBox, Tree};
use super::{Input, Kind, Shape};
use crate::error::{Place, Result};
use crate::lock;

pub(super) const MAX_TRIANGLES: usize = 10_000_000;
/// That many triangles take about this much as OBJ, with normals and UVs.
const MAX_BYTES: u64 = 2 << 30;
/// The bricks that fitting a spline may sample: for each triangle, and in all. A mesh that needs more for each has large
/// facets, whose edges the tree keeps sharp. With more in all, the spline would outgrow the 128 MB that any GPU can bind.
const MOST_BRICKS: [usize; 2] = [2, 1 << 16];
/// A picture, a bake and the ground under a scatter may each need their own.
const KEPT_SPLINES: usize = 3;

/// Counter-clockwise from outside.
pub(crate) type Triangle = [Vec3; 3];

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Prop {
    /// All triangles, whose winding number gives the sign.
    pub solid: Arc<Tree>,
    /// What is not buried, which gives the distance. Mostly it is the same tree.
    pub skin: Arc<Tree>,
    /// How many triangles it had before its holes were closed.
    pub given: usize,
    pub files: Vec<PathBuf>,
    /// Shared by all clones. The one that was used last comes first.
    fits: Arc<Mutex<Vec<Fit>>>,
}

type Fit = (Precision, Option<Arc<Spline>>);

/// Why a file is no mesh.
enum Fault {
    TooMany,
    /// With the line, in a text.
    Damaged(Option<usize>, String),
}

fn damaged(cause: impl ToString) -> Fault {
    Fault::Damaged(None, cause.to_string())
}

fn within_limit(triangles: usize) -> std::result::Result<(), Fault> {
    if triangles > MAX_TRIANGLES { Err(Fault::TooMany) } else { Ok(()) }
}

impl Shape {
    /// The solid within some triangles, whose corners run counter-clockwise from outside. Holes are closed.
    pub fn mesh(triangles: impl IntoIterator<Item = [[f32; 3]; 3]>) -> Result<Self> {
        let triangles = triangles.into_iter().take(MAX_TRIANGLES + 1).map(|corners| corners.map(Vec3::from)).collect();
        Prop::new(triangles, Vec::new()).map(Kind::Mesh).map(Self::new).map_err(|fault| fault.error(None))
    }

    /// A [`mesh`](Self::mesh) from an .obj, .stl, .glb or .gltf file.
    pub fn mesh_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_mesh(&Input::on_disk(path))
    }

    pub(super) fn read_mesh(input: &Input) -> Result<Self> {
        let (ending, mut files) = (input.extension(), vec![input.path.clone()]);
        if !["obj", "stl", "glb", "gltf"].contains(&&*ending) {
            return Err(input.invalid("must be an .obj, .stl, .glb or .gltf file"));
        }
        let bytes = input.bytes(MAX_BYTES)?;
        let triangles = match &*ending {
            "obj" => obj::read(&encoding_rs::UTF_8.decode(&bytes).0),
            "stl" => stl::read(&bytes),
            _ => gltf::read(&bytes, input, &mut files),
        };
        let prop = triangles.and_then(|triangles| Prop::new(triangles, files));
        prop.map(Kind::Mesh).map(Self::new).map_err(|fault| fault.error(Some(&input.path)))
    }
}

impl Prop {
    fn new(triangles: Vec<Triangle>, files: Vec<PathBuf>) -> std::result::Result<Self, Fault> {
        within_limit(triangles.len())?;
        if let Some(stray) = triangles.iter().flatten().find(|corner| !corner.abs().cmple(Vec3::splat(1e9)).all()) {
            return Err(damaged(format!("the vertex {stray} is not within ±1e9")));
        }
        let (given, closed) = (triangles.len(), close::closed(triangles));
        if closed.is_empty() {
            return Err(damaged("it has no triangles"));
        }
        let solid = Arc::new(Tree::new(closed));
        let skin = skin::skin(&solid).map_or_else(|| Arc::clone(&solid), |exposed| Arc::new(Tree::new(exposed)));
        Ok(Self { solid, skin, given, files, fits: Arc::default() })
    }

    /// None if only the tree will do.
    pub fn spline(&self, precision: Precision) -> Option<Arc<Spline>> {
        // Fitting holds no lock, since a thread that waits for its tasks may take up one that asks again.
        let fits = || lock(&self.fits);
        let known = fits().iter().find(|fit| fit.0 == precision).map(|fit| fit.1.clone());
        let most_bricks = (MOST_BRICKS[0] * self.solid.triangles.len()).min(MOST_BRICKS[1]);
        let spline =
            known.unwrap_or_else(|| Spline::fit([&self.solid, &self.skin], precision, most_bricks).map(Arc::new));
        let mut fits = fits();
        fits.retain(|fit| fit.0 != precision);
        fits.truncate(KEPT_SPLINES - 1);
        fits.insert(0, (precision, spline.clone()));
        spline
    }
}

impl std::fmt::Debug for Prop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prop").field("hash", &self.solid.hash).finish_non_exhaustive()
    }
}

impl Fault {
    fn error(self, path: Option<&Path>) -> crate::Error {
        match self {
            Self::TooMany => Place::new(path, None).too_large(format!("a mesh has at most {MAX_TRIANGLES} triangles")),
            Self::Damaged(line, cause) => Place::new(path, line).invalid(format!("the mesh cannot be read: {cause}")),
        }
    }
}

/// Three numbers from a line's words.
fn point<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<Vec3> {
    // Some exporters write the decimal mark of their user's language.
    let mut next = || words.next()?.replace(',', ".").parse().ok();
    Some(Vec3::new(next()?, next()?, next()?))
}
