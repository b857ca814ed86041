//! Keeps the field on the device in step with the draft.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::Context;

use super::clock::Moment;
use super::task::Task;
use crate::error::{Error, Result};
use crate::preview::document::Address;
use crate::preview::draw::{Gpu, LoadedField};
use crate::scene::{Scene, Shape};

/// For a scene that has neither shapes nor bounds.
const EMPTY_BOUNDS: [[f32; 3]; 2] = [[-8.0; 3], [8.0; 3]];
/// With more loads under way than this allows, they would only slow each other, and the shape would lag behind the pointer.
const CORES_A_LANE: usize = 4;
const MOST_LANES: usize = 4;

pub(super) struct Loaded {
    pub field: Arc<LoadedField>,
    pub scene: Scene,
    /// Where each of the scene's shapes stands in the document. There are none while the picture is only sky.
    pub addresses: Vec<Address>,
}

pub(super) struct Loader {
    /// The last good one.
    pub loaded: Loaded,
    /// Why the newest moment has none.
    pub error: Option<Error>,
    /// The last that was taken up.
    moment: Moment,
    is_fleeting: bool,
    /// With their starts, the oldest first.
    tasks: VecDeque<(Instant, Task<Loaded>)>,
    /// How many may be under way, and how long the last one took.
    lanes: usize,
    usual: Duration,
}

impl Loaded {
    fn new(gpu: &Gpu, moment: &Moment, previous: Option<&LoadedField>, is_fleeting: bool) -> Result<Self> {
        let written = moment.draft.read()?;
        let addresses = written.addresses();
        let scene = if written.is_empty() { only_sky(written.with_only(Shape::plane())) } else { written.shown()? };
        let scene = moment.of(scene);
        Ok(Self { field: Arc::new(LoadedField::new(gpu, &scene, previous, is_fleeting)?), scene, addresses })
    }

    pub fn is_empty(&self) -> bool {
        self.addresses.is_empty()
    }
}

/// Sinks the scene's shapes out of its bounds.
fn only_sky(mut scene: Scene) -> Scene {
    let [low, high] = *scene.settings.bounds.get_or_insert(EMPTY_BOUNDS);
    scene.shapes.iter_mut().for_each(|shape| shape.position[1] = 2.0 * low[1] - high[1]);
    scene
}

impl Loader {
    pub fn new(gpu: &Gpu, moment: Moment) -> Result<Self> {
        let (loaded, tasks) = (Loaded::new(gpu, &moment, None, false)?, VecDeque::new());
        let lanes =
            std::thread::available_parallelism().map_or(1, |cores| cores.get() / CORES_A_LANE).clamp(1, MOST_LANES);
        Ok(Self { loaded, error: None, moment, is_fleeting: false, tasks, lanes, usual: Duration::MAX })
    }

    /// Moments that come and go while one is loading are passed over. Those of a drag are loaded in haste, and its last again.
    ///
    /// Among thousands of shapes a load takes longer than a frame. So in a drag several are under way, evenly staggered.
    pub fn follow(&mut self, context: &Context, gpu: &Gpu, moment: &Moment, is_dragged: bool) {
        if let Some(outcome) = self.tasks.front().and_then(|(_, task)| task.outcome()) {
            self.take(outcome);
        }
        let has_room = self.tasks.back().is_none_or(|(start, _)| {
            is_dragged && self.tasks.len() < self.lanes && start.elapsed() >= self.usual / self.lanes as u32
        });
        if has_room && (self.moment != *moment || (self.is_fleeting && !is_dragged)) {
            (self.moment, self.is_fleeting) = (moment.clone(), is_dragged);
            let (gpu, moment, previous) = (gpu.clone(), moment.clone(), Arc::clone(&self.loaded.field));
            let task = Task::start(context, move || Loaded::new(&gpu, &moment, Some(&previous), is_dragged));
            self.tasks.push_back((Instant::now(), task));
        }
    }

    /// Waits for this very moment, so that a click meets the shapes that the document has.
    pub fn catch_up(&mut self, context: &Context, gpu: &Gpu, moment: &Moment) {
        self.follow(context, gpu, moment, self.is_fleeting);
        while let Some(outcome) = self.tasks.front().map(|(_, task)| task.wait()) {
            self.take(outcome);
            self.follow(context, gpu, moment, self.is_fleeting);
        }
    }

    fn take(&mut self, outcome: Result<Loaded>) {
        self.usual = self.tasks.pop_front().map_or(self.usual, |(start, _)| start.elapsed());
        // Freeing thousands of shapes would take a fifth of a frame.
        let swap = |loaded| {
            let Loaded { scene, addresses, .. } = std::mem::replace(&mut self.loaded, loaded);
            rayon::spawn(move || drop((scene, addresses)));
        };
        self.error = outcome.map(swap).err();
    }

    pub fn is_busy(&self) -> bool {
        !self.tasks.is_empty()
    }
}
