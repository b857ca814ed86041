//! Times a drag in the real interface, with made-up input in place of a window.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{Context, Event, RawInput, Rect, Vec2};

use super::gizmo::Verb;
use super::selection::Selection;
use super::{Preview, unseen_device};
use crate::error::{Place, Result};
use crate::preview::document::{Document, Journal};
use crate::preview::{Options, View};
use crate::{Backend, Baker};

/// In points, the circle that the pointer goes round, and how far along it each frame takes it.
const RADIUS: f32 = 60.0;
const PACE: f32 = 4.0;
/// A shape that has not moved for this long never will, as in a picture that is smaller than the panels allow.
const PATIENCE: Duration = Duration::from_secs(2);

/// What [`time_drag`] measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DragTimes {
    /// From each finished frame that shows the shape in a new place to the next.
    pub frames: Vec<Duration>,
    /// How many of them had to compile shaders.
    pub compiles: usize,
}

/// Drags a shape of the scene's own list as the window does, and times the frames. The file is not changed.
///
/// `size` is that of the picture. Each frame counts all that a window does but present it: the panels, the edit to the
/// text, reading and pruning the scene again, and the raymarch.
pub fn time_drag(
    scene: impl AsRef<Path>,
    shape: usize,
    options: &Options,
    size: [u32; 2],
    frames: usize,
) -> Result<DragTimes> {
    options.validate()?;
    let (document, options) = (Document::load(scene.as_ref())?, Options { view: View::Raymarch, ..options.clone() });
    // A drag that never ends writes no journal.
    let journal = Journal::new(Default::default());
    let mut preview = Preview::new(unseen_device()?, document, journal, Baker::new(Backend::Cpu)?, options, None)?;
    (preview.bakery.is_automatic, preview.selection) = (false, Selection::of([vec![shape]]));

    let (context, wanted) = (Context::default(), Vec2::from(size.map(|side| side as f32)));
    let frame = |preview: &mut Preview, window: Vec2, events: Vec<Event>| {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Default::default(), window)),
            events,
            ..Default::default()
        };
        let mut output = context.run_ui(input, |ui| {
            preview.update(ui.ctx());
            preview.show(ui);
        });
        output.textures_delta.clear();
        context.tessellate(std::mem::take(&mut output.shapes), 1.0);
        preview.screen.gpu.wait()
    };
    let mut window = wanted + Vec2::splat(600.0);
    for _ in 0..4 {
        frame(&mut preview, window, Vec::new())?;
        window += wanted - preview.lens.map_or(wanted, |lens| lens.rect.size());
    }
    let grabbed = preview
        .subject()
        .zip(preview.lens)
        .and_then(|(subject, lens)| Some((lens.project(subject.pivot.as_vec3())?, subject)));
    let refusal =
        || Place::new(Some(scene.as_ref()), None).invalid(format!("it has no shape {} in view to drag", shape + 1));
    let (start, subject) = grabbed.ok_or_else(refusal)?;
    preview.gizmo.grab(Verb::Move, subject, start);

    let (mut times, mut since) = (DragTimes { frames: Vec::new(), compiles: 0 }, Instant::now());
    let mut angle = 0.0;
    while times.frames.len() < frames {
        angle += PACE / RADIUS;
        let (before, drawn) = (Arc::clone(&preview.loader.loaded.field), preview.screen.frames);
        frame(&mut preview, window, vec![Event::PointerMoved(start + RADIUS * (Vec2::angled(angle) - Vec2::X))])?;
        preview.loader.error.take().or(preview.draw_error.take()).map_or(Ok(()), Err)?;
        times.compiles += usize::from(!preview.loader.loaded.field.shares_shaders_with(&before));
        if preview.screen.frames > drawn {
            times.frames.push(std::mem::replace(&mut since, Instant::now()).elapsed());
        } else if !preview.loader.is_busy() && since.elapsed() > PATIENCE {
            return Err(refusal());
        }
    }
    Ok(times)
}
