//! A bake that goes on beside a game or a tool, and follows its edits.

mod desk;
mod worker;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use self::desk::Desk;
use self::worker::Worker;
use super::order::Order;
use super::{Baked, Baker, Cache, Progress, Report};
use crate::error::{Error, Result};
use crate::export::{Format, Tile};
use crate::lock;
use crate::output::{Writer, named};
use crate::scene::{Edits, Scene, Shape, ShapeId};

/// Owns a scene, takes edits, and bakes on threads of its own. [`Job::live`](crate::Job::live) starts one.
///
/// Only [`wait`](Self::wait), [`save`](Self::save) and dropping it can block.
///
/// ```
/// use dunebake::{Backend, Baker, Op, Scene, Shape};
///
/// let scene = Scene::new().voxel(0.25).tile(4.0).bounds([-4.0; 3], [4.0; 3]).shape(Shape::plane());
/// let mut live = Baker::new(Backend::Auto)?.job(&scene).live()?;
/// live.add(Shape::sphere(1.0).op(Op::Subtract));
/// // A game would `poll` instead, in each frame.
/// while let Some(update) = live.wait()? {
///     update.removed.iter().for_each(|index| println!("{index:?} is gone"));
///     update.tiles.iter().for_each(|tile| println!("{:?} is new", tile.index));
/// }
/// # Ok::<(), dunebake::Error>(())
/// ```
pub struct Live {
    edits: Edits,
    desk: Arc<Desk>,
    thread: Option<JoinHandle<()>>,
}

/// What has changed. Apply all of it within one frame, and the tiles that are shown never have a crack between them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Update {
    /// Each takes the place of the tile with its index, if there is one. The nearest to the [focus](Live::focus) is first.
    pub tiles: Vec<Arc<Tile>>,
    /// The indices of the tiles that no longer have surface.
    pub removed: Vec<[i32; 3]>,
    /// Only once every tile of the world has arrived.
    pub report: Option<Report>,
    world: Option<(Vec<Arc<Tile>>, Format)>,
}

impl Update {
    /// A copy of the whole world, to be written. Only an update with a report has one, and none of a folder of tiles.
    #[must_use]
    pub fn baked(&self) -> Option<Baked> {
        let ((tiles, format), report) = self.world.clone().zip(self.report.clone())?;
        Some(Baked { tiles: tiles.into_iter().map(Arc::unwrap_or_clone).collect(), format, report })
    }
}

impl Live {
    pub(super) fn start(
        baker: Baker,
        order: Order,
        edits: Edits,
        cache: Cache,
        folder: Option<PathBuf>,
    ) -> Result<Self> {
        let desk = Arc::new(Desk::new(cache.tiles));
        desk.order(&edits.scene, false);
        let worker = Worker::new(baker, order, folder, Arc::clone(&desk));
        let thread = std::thread::Builder::new().spawn(move || worker.run());
        Ok(Self { edits, desk, thread: Some(thread.map_err(|cause| Error::Threads { cause: cause.to_string() })?) })
    }

    /// The next update, if one is ready. Call it until there is none.
    ///
    /// After an error the tiles stay as they were, and so does the edit that caused it: remove or replace that.
    pub fn poll(&mut self) -> Result<Option<Update>> {
        self.desk.collect(false)
    }

    /// Waits for the next update. There is none when the last edit has been answered.
    pub fn wait(&mut self) -> Result<Option<Update>> {
        self.desk.collect(true)
    }

    /// Whether nothing is being baked, and every update has been taken.
    #[must_use]
    pub fn is_idle(&self) -> bool {
        self.desk.is_idle()
    }

    /// How far the bake has come, while one is under way.
    #[must_use]
    pub fn progress(&self) -> Option<Progress> {
        self.desk.progress()
    }

    /// Has another thread call this whenever there is something to [`poll`](Self::poll), for a program that sleeps.
    pub fn on_update(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.desk.set_bell(Arc::new(wake));
    }

    /// Has the tiles nearest to this point baked first. The default is the origin.
    pub fn focus(&mut self, point: [f32; 3]) {
        self.desk.set_focus(point.into());
    }

    /// Gives up the bake that is under way, until the next edit.
    pub fn pause(&mut self) {
        self.desk.withdraw();
    }

    /// With every edit so far. [`Baker::field`] answers questions about it.
    pub fn scene(&self) -> &Scene {
        &self.edits.scene
    }

    /// In the order of the fold. A group is one shape.
    pub fn shapes(&self) -> impl ExactSizeIterator<Item = (ShapeId, &Shape)> {
        self.edits.shapes()
    }

    /// `None`, here and below, if there is no such shape.
    #[must_use]
    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.edits.get(id)
    }

    /// Appends a shape to the fold.
    pub fn add(&mut self, shape: Shape) -> ShapeId {
        self.edit(|edits| edits.add(shape))
    }

    /// Sets a shape's [`position`](Shape::position), and returns the one that it had.
    pub fn move_to(&mut self, id: ShapeId, position: [f32; 3]) -> Option<[f32; 3]> {
        self.edit(|edits| edits.move_to(id, position))
    }

    /// Puts another shape in its place in the fold, and returns the old one.
    pub fn replace(&mut self, id: ShapeId, shape: Shape) -> Option<Shape> {
        self.edit(|edits| edits.replace(id, shape))
    }

    /// Takes a shape out of the fold.
    pub fn remove(&mut self, id: ShapeId) -> Option<Shape> {
        self.edit(|edits| edits.remove(id))
    }

    /// Starts afresh from another scene, whose shapes are numbered from 0. Tiles that come out the same are kept.
    pub fn set_scene(&mut self, scene: Scene) {
        self.edits = Edits::new(scene);
        self.desk.order(&self.edits.scene, false);
    }

    /// Writes all edits to this file, and the tiles beside it with `.cache` added, for
    /// [`Job::live_from`](crate::Job::live_from). Each is replaced all at once. A [closure](Shape::from_fn) that was added is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, writer) = (path.as_ref(), Writer::new(self.scene()));
        let (text, tiles) = (self.edits.to_text(path)?, lock(&self.desk.tiles).clone());
        writer.check(&cache_of(path), Cache::is_file)?;
        writer.replace(path, named, |out| out.write_all(text.as_bytes()))?;
        Cache { tiles: tiles.into(), ..Cache::new() }.save(&writer, &cache_of(path), Cache::is_file)
    }

    fn edit<T>(&mut self, change: impl FnOnce(&mut Edits) -> T) -> T {
        self.desk.release_scene();
        let result = change(&mut self.edits);
        self.desk.order(&self.edits.scene, true);
        result
    }
}

pub(super) fn cache_of(save: &Path) -> PathBuf {
    save.with_added_extension("cache")
}

/// A driver may crash if the process ends while it works.
impl Drop for Live {
    fn drop(&mut self) {
        self.desk.close();
        self.thread.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Live {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Live").field("shapes", &self.shapes().len()).finish_non_exhaustive()
    }
}
