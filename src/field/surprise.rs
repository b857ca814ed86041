//! Warns of what a scene's text shows, and its author hardly meant.

use glam::{DAffine3, DVec3};

use super::extent::{self, Extent};
use super::{Lattice, wide};
use crate::error::Warning;
use crate::scene::{Instance, Kind, Op, Scene, Shape};

/// More warnings of one kind than this are counted instead.
const MOST_LISTED: usize = 3;

pub(super) fn warnings(scene: &Scene, lattice: &Lattice) -> Vec<Warning> {
    let shapes = scene.all_shapes();
    let of_images = |shape: &Shape| {
        let remarks = shape.images().flat_map(|image| image.remarks.clone());
        Vec::from_iter(remarks.map(|message| Warning { place: shape.origin.key("file"), message }))
    };
    let of_files = shapes.iter().flat_map(|shape| of_images(shape).into_iter().chain(shape.warnings.clone()));

    let groups = shapes.iter().filter(|shape| matches!(shape.kind, Kind::Group { .. })).map(|it| it.kind.children());
    let firsts = [&scene.shapes[..]].into_iter().chain(groups).filter_map(<[Shape]>::first);
    let idle_cuts = firsts.filter(|shape| shape.op == Op::Subtract).map(|shape| Warning {
        place: shape.origin.key("op"),
        message: format!(
            "{} comes first in its list, so it has nothing to subtract from and is added: put it after what it cuts, \
             or if it is in a group, let the group subtract",
            shape.label()
        ),
    });

    let idle_paints = shapes.iter().filter(|it| it.op == Op::Paint && it.keeps_material()).map(|shape| Warning {
        place: shape.origin.key("op"),
        message: format!("{} paints nothing: give it a `material`", shape.label()),
    });

    let mut strays = Vec::new();
    if scene.settings.bounds.is_some() {
        let bounds = Extent { min: lattice.bounds[0].as_dvec3(), max: lattice.bounds[1].as_dvec3() };
        find_strays(&scene.shapes, DAffine3::IDENTITY, bounds, &mut strays);
    }
    [few(of_files), few(idle_cuts), few(idle_paints), few(strays.into_iter())].concat()
}

/// The first of many stands for them all.
pub(crate) fn few(warnings: impl Iterator<Item = Warning>) -> Vec<Warning> {
    let mut all = Vec::from_iter(warnings);
    if all.len() > MOST_LISTED {
        let others = all.drain(MOST_LISTED..).count();
        all[MOST_LISTED - 1].message += &format!(" (and {others} more like this)");
    }
    all
}

/// The shapes of which no copy reaches the bounds. Many copies in a world may well lie outside a part of it.
fn find_strays(shapes: &[Shape], to_world: DAffine3, bounds: Extent, found: &mut Vec<Warning>) {
    for shape in shapes.iter().filter(|shape| !shape.kind.presses()) {
        let plain = Shape { op: Op::Add, copies: Default::default(), ..shape.clone() };
        let (copies, whole) = (shape.copies.instances(), extent::fit(&[plain]).ok().filter(|it| !it.is_empty()));
        let parts = match &shape.kind {
            Kind::Metaballs { spheres, .. } => {
                let ball = |&[x, y, z, radius]: &[f32; 4]| {
                    Extent::of_round_box(shape.placement().transform, wide([x, y, z]), DVec3::ZERO, radius.into())
                };
                spheres.iter().map(ball).collect()
            }
            _ => Vec::from_iter(whole),
        };
        let is_outside = |copy: &Instance| {
            parts
                .iter()
                .all(|part| part.grown(shape.blend.into()).moved(to_world * copy.transform).is_apart_from(bounds))
        };
        if !parts.is_empty() && !copies.is_empty() && copies.iter().all(is_outside) {
            let message = format!("{} lies wholly outside the bounds: move it, or widen `bounds`", shape.label());
            found.push(Warning { place: shape.origin.table(), message });
        } else if let (Kind::Group { shapes }, [only]) = (&shape.kind, &copies[..]) {
            find_strays(shapes, to_world * only.around(shape.placement()).transform, bounds, found);
        }
    }
}
