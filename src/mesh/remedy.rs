//! An edit that has yet to be made, which would replace a faulty triangle.

use glam::{IVec3, Vec3};

use super::crossing::crossings_nearby;
use super::editor::{Cause, Editor, List};
use super::geometry::{centroid, least_height};
use super::tile::{Sides, Tile};
use super::verify::Placed;
use super::vertex::{Triangle, Vertex};

/// Stands for the vertex that a remedy adds.
const NEW: u32 = u32::MAX;
/// For one corner. Measuring all takes time in the square of its neighbours.
const MOST_SLIDES: usize = 16;

pub(super) struct Remedy {
    /// An estimate, where 1 is as much as a level allows.
    pub cost: f32,
    /// As in its `Cause`. If it adds a vertex, that is like the first of these.
    pub pair: [u32; 2],
    pub removed: List<u32>,
    pub added: List<Triangle>,
    /// Of the vertex that it adds.
    pub position: Option<Vec3>,
}

impl Remedy {
    /// Moves a vertex, which must be on no side of the tile.
    fn moving(editor: &Editor, vertex: u32, position: Vec3, cost: f32) -> Self {
        let (removed, added) = editor.replacing(vertex, NEW);
        Self { cost, pair: [vertex; 2], removed, added, position: Some(position) }
    }

    /// Those that put a vertex a little way off the surface: in the place of a corner, or into the triangle. The nearest
    /// come first.
    pub fn nudges(tile: &Tile<'_>, editor: &Editor, face: u32) -> Vec<Self> {
        let (triangle, tolerance, mut nudges) = (editor.triangle(face), tile.lattice.tolerances[0], Vec::new());
        // Toward the faces and the corners of a cube.
        let ways =
            (0..27).map(|at| IVec3::new(at % 3, at / 3 % 3, at / 9) - 1).filter(|it| it.length_squared() % 2 == 1);
        for step in [tile.least_gap(), 0.25 * tolerance, 0.7 * tolerance] {
            for way in ways.clone() {
                let (to, cost) = (
                    |from: Vec3| tile.settle(from + way.as_vec3().normalize() * step, Sides::NONE),
                    1.0 + step / tolerance,
                );
                let inner = triangle.into_iter().filter(|&corner| !editor.vertex(corner).sides.any());
                nudges.extend(inner.map(|corner| Self::moving(editor, corner, to(editor.position(corner)), cost)));
                let ((removed, added), position) =
                    (editor.starring(face, NEW), Some(to(centroid(editor.corners(face)))));
                nudges.push(Self { cost, pair: [triangle[0], NEW], removed, added, position });
            }
        }
        nudges
    }

    /// Those that move a corner halfway to a neighbour, or into the middle of them all. They help where no collapse is allowed.
    pub fn slides(tile: &Tile<'_>, editor: &Editor, face: u32) -> Vec<Self> {
        let mut slides = Vec::new();
        for corner in editor.triangle(face).into_iter().filter(|&corner| !editor.vertex(corner).sides.any()) {
            let ring = List::from_iter(editor.fan(corner).ring.into_iter().map(|other| editor.position(other)));
            let middle = ring.iter().sum::<Vec3>() / ring.len() as f32;
            let places =
                ring.iter().take(MOST_SLIDES).map(|other| other.midpoint(editor.position(corner))).chain([middle]);
            slides.extend(places.map(|to| Self::moving(editor, corner, tile.settle(to, Sides::NONE), 1.0)));
        }
        slides
    }

    /// The triangles that it would make.
    pub fn placed(&self, editor: &Editor) -> impl Iterator<Item = Placed> {
        let at = |vertex: u32| self.position.filter(|_| vertex == NEW).unwrap_or_else(|| editor.position(vertex));
        self.with(self.pair[0]).zip(&self.added).map(move |(triangle, added)| Placed {
            triangle,
            corners: added.map(at),
            is_new: true,
        })
    }

    pub fn is_plump(&self, tile: &Tile<'_>, editor: &Editor) -> bool {
        self.placed(editor).all(|it| least_height(it.corners) >= f64::from(tile.plump_height()))
    }

    /// Makes it, unless it would cross something nearby. The editor may need dressing either way.
    pub fn make(&self, editor: &mut Editor, cause: Cause) -> bool {
        let like = *editor.vertex(self.pair[0]);
        let new =
            self.position.map(|position| editor.push(Vertex { position, sides: Sides::NONE, is_loose: true, ..like }));
        let added = List::from_iter(self.with(new.unwrap_or(NEW)));
        (crossings_nearby(editor, &self.removed, &added) == 0)
            .then(|| editor.apply(cause, &self.removed, &added))
            .is_some()
    }

    fn with(&self, new: u32) -> impl Iterator<Item = Triangle> {
        self.added.iter().map(move |triangle| triangle.map(|corner| if corner == NEW { new } else { corner }))
    }
}
