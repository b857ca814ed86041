//! What a move, a turn or a scaling does to the selection's keys.

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

use crate::preview::document::{Address, Document, Node, Points, Pose, outermost, short};
use crate::preview::window::selection::Selection;

/// In the world, and about the pivot.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Move(DVec3),
    /// By degrees about an axis.
    Turn(usize, f64),
    /// Along one of a lone shape's own axes, or evenly.
    Scale(Option<usize>, f64),
}

/// The selection as it was when it was grabbed.
pub(in crate::preview::window) struct Subject {
    pub pivot: DVec3,
    /// Of a lone shape, which can be stretched along them.
    pub(super) own_axes: Option<DMat3>,
    /// Whether it is only points that follow the ground.
    pub is_flat: bool,
    parts: Vec<Part>,
}

enum Part {
    Shape { address: Address, parent: DAffine3, pose: Pose },
    Points { points: Points, chosen: Vec<usize>, to_world: DAffine3 },
}

impl Subject {
    pub fn of(selection: &Selection, document: &Document) -> Option<Self> {
        let (source, mut parts, mut sum) = (&document.source, Vec::new(), DVec3::ZERO);
        for address in outermost(&selection.shapes) {
            let (kind, to_world) = (source.kind(&address), source.to_world(&address));
            // A road cannot be turned or scaled, but its points can.
            let points = (kind == "road" || !selection.points.is_empty()).then(|| document.points(&address));
            match points.flatten() {
                Some(points) => {
                    let all = || (0..points.all.len()).collect();
                    let chosen = if selection.points.is_empty() { all() } else { selection.points.clone() };
                    sum += to_world
                        .transform_point3(mean(chosen.iter().filter_map(|&at| Some(place(*points.all.get(at)?)))));
                    parts.push(Part::Points { points, chosen, to_world });
                }
                None if kind == "sand_drift" => {}
                None => {
                    sum += to_world.transform_point3(middle(document, &address));
                    let (parent, pose) = (source.to_world(&address[..address.len() - 1]), source.pose(&address));
                    parts.push(Part::Shape { address, parent, pose });
                }
            }
        }
        let (own_axes, is_flat) = match &parts[..] {
            [] => return None,
            [Part::Shape { address, .. }] => (Some(source.to_world(address).matrix3), false),
            all => (None, all.iter().all(|part| matches!(part, Part::Points { points, .. } if points.are_flat))),
        };
        Some(Self { pivot: sum / parts.len() as f64, own_axes, is_flat, parts }).filter(|it| it.pivot.is_finite())
    }

    pub(super) fn apply(&self, change: Change, document: &mut Document) {
        let stretch = |axis: Option<usize>, factor: f64| {
            axis.map_or(DVec3::splat(factor), |axis| DVec3::ONE + DVec3::AXES[axis] * (factor - 1.0))
        };
        let (linear, shift) = match change {
            Change::Move(by) => (DMat3::IDENTITY, by),
            Change::Turn(axis, degrees) => {
                (DMat3::from_axis_angle(DVec3::AXES[axis], degrees.to_radians()), DVec3::ZERO)
            }
            Change::Scale(axis, factor) => {
                let axes = self.own_axes.unwrap_or_default();
                (axes * DMat3::from_diagonal(stretch(axis, factor)) * axes.inverse(), DVec3::ZERO)
            }
        };
        let moved = |to_world: &DAffine3, point: DVec3| {
            let world = to_world.transform_point3(point);
            point + to_world.inverse().transform_vector3(self.pivot + linear * (world - self.pivot) + shift - world)
        };
        for part in &self.parts {
            match part {
                Part::Shape { address, parent, pose } => {
                    let new = match change {
                        Change::Move(_) => *pose,
                        Change::Turn(axis, degrees) => {
                            let axis = parent.inverse().transform_vector3(DVec3::AXES[axis]).normalize_or(DVec3::Y);
                            pose.turned(DQuat::from_axis_angle(
                                axis,
                                degrees.to_radians() * parent.matrix3.determinant().signum(),
                            ))
                        }
                        Change::Scale(axis, factor) => Pose { scale: pose.scale * stretch(axis, factor), ..*pose },
                    };
                    document.source.set_pose(address, *pose, Pose { position: moved(parent, pose.position), ..new });
                }
                Part::Points { points, chosen, to_world } => {
                    let factor = if let Change::Scale(_, factor) = change { factor.abs() } else { 1.0 };
                    let changed = chosen.iter().filter_map(|&index| {
                        let old @ [.., radius] = *points.all.get(index)?;
                        let new = short(moved(to_world, place(old)));
                        let new = DVec3::select(new.cmpeq(short(place(old))), place(old), new).as_vec3();
                        let scaled = short(DVec3::splat(f64::from(radius) * factor)).x as f32;
                        new.is_finite()
                            .then_some((index, new.extend(if factor == 1.0 { radius } else { scaled }).into()))
                    });
                    document.set_points(points, changed);
                }
            }
        }
    }
}

pub(in crate::preview::window) fn place(point: [f32; 4]) -> DVec3 {
    Vec3::from_slice(&point).as_dvec3()
}

/// In the shape's own space. The origin of a path or of a group may lie far from it.
pub(in crate::preview::window) fn middle(document: &Document, address: &[usize]) -> DVec3 {
    if let Some(points) = document.points(address) {
        return mean(points.all.iter().copied().map(place));
    }
    let count = document.source.shape(address).map_or(0, |shape| shape.shapes().count());
    let inner = (0..count).map(|index| [address, &[index]].concat());
    mean(inner.map(|inner| document.source.pose(&inner).transform().transform_point3(middle(document, &inner))))
}

fn mean(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let (sum, count) = points.fold((DVec3::ZERO, 0.0_f64), |(sum, count), point| (sum + point, count + 1.0));
    sum / count.max(1.0)
}
