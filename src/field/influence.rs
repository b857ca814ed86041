//! Digests what can shape the field within a box, and nothing else.
//!
//! Only values up to some *level* matter there. A shape whose distance is above that level by more than its blend all
//! over the box changes no bit of them, so it is left out. The fold is read backwards, because each join that stays
//! raises the level up to which the shapes before it matter.

use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles};

use super::extent::{self, Extent};
use super::path::Groove;
use super::prune::Leaf;
use super::{Program, placement, unit, wide};
use crate::digest::Digest;
use crate::scene::{Image, Kind, Op, Scene, Shape, Trail};

/// In blends. A join can lower a value by a quarter of its blend, and still feels an operand a whole one above it.
const JOIN_REACH: f64 = 1.3;
/// In pixels, for a bicubic sample and for rounding.
const IMAGE_MARGIN: f64 = 3.0;

pub(crate) struct Influences<'a> {
    program: &'a Program,
    time: f32,
    fold: Vec<Node<'a>>,
}

struct Node<'a> {
    shape: &'a Shape,
    /// Of its own keys, without its children, spheres and pixels.
    keys: Digest,
    /// How many sphere lists come before it.
    list: usize,
    children: Vec<Self>,
}

/// What is asked of a fold, in its own space.
#[derive(Clone, Copy)]
struct Question {
    world: Extent,
    to_world: DAffine3,
    /// Values further from zero need only keep their sign.
    level: f64,
    /// Whether a later cut can lay bare the materials deep inside, where they follow from values past any level.
    is_cut_open: bool,
}

impl<'a> Influences<'a> {
    /// The program must be the scene's.
    pub fn new(scene: &'a Scene, program: &'a Program) -> Self {
        Self { program, time: scene.settings.time, fold: nodes(&scene.shapes, scene.settings.time, &mut 0) }
    }

    /// Of all shapes, wherever they are.
    pub fn everywhere(&self) -> Digest {
        fn whole(node: &Node<'_>) -> Digest {
            let data: &[u8] = match &node.shape.kind {
                Kind::Metaballs { spheres, .. } => bytemuck::cast_slice(spheres),
                other => other.image().map_or(&[], |image| bytemuck::cast_slice(&image.values)),
            };
            Digest::of((node.keys, Digest::of_values(data), Vec::from_iter(node.children.iter().map(whole))))
        }
        Digest::of(Vec::from_iter(self.fold.iter().map(whole)))
    }

    /// Where two fields agree on this, and stay within ±`level` in the box, they agree to the bit, materials too.
    pub fn within(&self, [min, max]: [Vec3; 2], level: f32) -> Option<Digest> {
        let world = Extent { min: min.as_dvec3(), max: max.as_dvec3() };
        self.fold(&self.fold, Question { world, to_world: DAffine3::IDENTITY, level: level.into(), is_cut_open: false })
    }

    /// `None` if the fold is above the level all over the box.
    fn fold(&self, nodes: &[Node<'_>], mut asked: Question) -> Option<Digest> {
        // From the last to the first, each with whether it adds solid.
        let mut steps: Vec<(bool, Digest, Option<Digest>)> = Vec::new();
        for (index, node) in nodes.iter().enumerate().rev() {
            let Node { shape, keys, .. } = *node;
            let (is_solid, scale) = (index == 0 || (shape.op == Op::Add && !shape.kind.presses()), unit(shape));
            let is_cut = !is_solid && !shape.kind.presses();
            let joined = asked.level + JOIN_REACH * f64::from(shape.blend);
            let level = if is_cut && asked.is_cut_open { f64::INFINITY } else { joined / scale + extent::bumps(shape) };
            let (part, lift) =
                self.part(node, Question { to_world: asked.to_world * placement(shape), level, ..asked });
            if part.is_some() || (is_cut && shape.op == Op::Intersect) {
                steps.push((is_solid, keys, part));
                asked.level = joined + lift * scale;
                asked.is_cut_open |= is_cut && self.program.look.materials.len() > 1;
            }
        }
        // Before the first solid there is nothing to cut or to press.
        let first = steps.iter().rposition(|&(is_solid, ..)| is_solid)?;
        Some(Digest::of(&steps[..=first]))
    }

    /// What counts of a shape, and by how much more than its blend it raises the level.
    fn part(&self, node: &Node<'_>, asked: Question) -> (Option<Digest>, f64) {
        let Node { shape, keys, ref children, .. } = *node;
        let (centre, half) = (asked.world.min.midpoint(asked.world.max), (asked.world.max - asked.world.min) / 2.0);
        let local = Extent::of_round_box(asked.to_world.inverse(), centre, half, 0.0);
        match &shape.kind {
            Kind::Group { .. } => (self.fold(children, asked), 0.0),
            Kind::Morph { amount, .. } => {
                let sides = |asked| Vec::from_iter(children.chunks(1).map(|side| self.fold(side, asked)));
                let is_far = (0.0..=1.0).contains(&amount.at(self.time)) && sides(asked).iter().all(Option::is_none);
                ((!is_far).then(|| Digest::of(sides(Question { level: f64::INFINITY, ..asked }))), 0.0)
            }
            Kind::Metaballs { spheres, .. } => self.spheres(node, spheres[0], local, asked.level),
            Kind::Trail(trail) => {
                let [depth, rim] = trail.depth_and_rim();
                (passes_through(trail, local).then_some(keys), depth.max(rim).into())
            }
            Kind::Heightmap { image, .. } => (Some(Digest::of_values(&pixels_under(image, local))), 0.0),
            Kind::Imprint { mask, depth } => {
                let pixels = pixels_under(mask, local);
                (pixels.iter().any(|&pixel| pixel != 0.0).then(|| Digest::of_values(&pixels)), depth.abs().into())
            }
            // Its extent holds for its surface alone.
            Kind::Mandelbulb(_) => (Some(keys), 0.0),
            _ => {
                let extent = extent::single(shape, asked.to_world, asked.level);
                ((!extent.is_ok_and(|extent| extent.is_apart_from(asked.world))).then_some(keys), 0.0)
            }
        }
    }

    /// The cells of the list's octree that count, with their spheres.
    fn spheres(&self, node: &Node<'_>, first: [f32; 4], local: Extent, level: f64) -> (Option<Digest>, f64) {
        let Program { lists, cells, tables, .. } = self.program;
        let (list, blend) = (&lists[node.list], f64::from(node.shape.blend) / unit(node.shape));
        let is_everywhere = list.starts_with_first || node.shape.op == Op::Intersect;
        let mut words = Vec::from_iter(list.starts_with_first.then_some(first.map(f32::to_bits)));
        let mut lift: f64 = if is_everywhere { f64::INFINITY } else { 0.0 };
        list.tree.leaves(cells, local, |leaf @ Leaf { cube, floor, .. }| {
            if is_everywhere || f64::from(floor) <= level + blend {
                let mut spheres = leaf.rows().map(|row| tables[row]);
                words.extend([cube.corner.extend(cube.side).to_array().map(f32::to_bits), [spheres.len() as u32; 4]]);
                words.extend(spheres.clone());
                // The field so far is forgotten once it is a blend above the first sphere.
                let first = spheres.next().map(|sphere| sphere.map(f32::from_bits));
                let furthest = first.map(|[x, y, z, radius]| cube.corner.distance(Vec3::new(x, y, z)) - radius);
                lift =
                    lift.max(furthest.map_or(0.0, |furthest| f64::from(furthest + 1.75 * cube.side) - level + blend));
            }
        });
        ((!words.is_empty()).then(|| Digest::of_values(&words)), lift + JOIN_REACH * blend)
    }
}

fn nodes<'a>(shapes: &'a [Shape], time: f32, lists: &mut usize) -> Vec<Node<'a>> {
    let node = |shape: &'a Shape| {
        let list = *lists;
        *lists += usize::from(matches!(shape.kind, Kind::Metaballs { .. }));
        Node { shape, keys: keys(shape, time), list, children: nodes(shape.kind.children(), time, lists) }
    };
    shapes.iter().map(node).collect()
}

/// Names and paths change no mesh.
fn keys(shape: &Shape, time: f32) -> Digest {
    let Shape { kind, material, op, blend, position, rotation, scale, displace, name: _, origin: _ } = shape;
    let own = match kind {
        Kind::Metaballs { .. } | Kind::Group { .. } => Digest::default(),
        Kind::Morph { amount, .. } => Digest::of(amount.at(time)),
        Kind::Mandelbulb(bulb) => Digest::of((bulb, bulb.power.at(time))),
        Kind::Heightmap { image, height: depth } | Kind::Imprint { mask: image, depth } => {
            Digest::of((image.columns, image.rows(), image.size, depth))
        }
        Kind::Code(code) => Digest::of((&code.source, code.language, code.lipschitz)),
        other => Digest::of(other),
    };
    Digest::of((kind.name(), own, material, shape.keeps_material(), op, blend, position, rotation, scale, displace))
}

fn passes_through(trail: &Trail, mut local: Extent) -> bool {
    if trail.path.is_from_above {
        (local.min.y, local.max.y) = (f64::NEG_INFINITY, f64::INFINITY);
    }
    let (points, width) = (&trail.path.points, 1.01 * Groove::new(trail).end);
    points.iter().zip(points.iter().skip(1).chain(points.last())).any(|(&from, &to)| {
        // The curve bows out by less than half of the way.
        let (from, to) = (wide(from), wide(to));
        let reach = DVec3::splat(width + from.distance(to) / 2.0);
        !Extent { min: from.min(to) - reach, max: from.max(to) + reach }.is_apart_from(local)
    })
}

/// Past an image's edge, its outermost pixels stand in.
fn pixels_under(image: &Image, local: Extent) -> Vec<f32> {
    let size = DVec2::new(image.columns as f64, image.rows() as f64);
    let [low, high] = [(local.min, -IMAGE_MARGIN), (local.max, IMAGE_MARGIN)].map(|(corner, margin)| {
        let share = corner.xz() / DVec2::from(image.size.map(f64::from)) + 0.5;
        (share * size + margin).max(DVec2::ZERO).min(size - 1.0).as_usizevec2()
    });
    let rows = image.values.chunks(image.columns).take(high.y + 1).skip(low.y);
    rows.flat_map(|row| row.get(low.x..=high.x).unwrap_or(row)).copied().collect()
}
