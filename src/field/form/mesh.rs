//! A user's mesh, as `shaders/spline.wgsl` reads it, or else `shaders/mesh.wgsl`.

use std::sync::Arc;

use glam::Vec3;

use super::{Form, Forms, Hull, STEP_COST};
use crate::digest::short_hash;
use crate::field::bits;
use crate::field::precision::Allowance;
use crate::scene::Prop;
use crate::scene::prop::{Node, OrientedBox, Spline, Tree};

const MESH: &str = include_str!("../../../shaders/mesh.wgsl");
const SPLINE: &str = include_str!("../../../shaders/spline.wgsl");
/// On each level of the tree: a few boxes for the distance, and a few for the sign.
const LEVEL_COST: f32 = 60.0;
const SPLINE_COST: f32 = 25.0;
const NODE_ROWS: usize = 2 + 2 * 36;

/// The box around a mesh, and the most by which the mesh's distance can exceed its own.
#[derive(Clone, Copy)]
struct Case {
    centre: Vec3,
    core: Vec3,
    slack: f32,
}

impl Forms<'_> {
    pub(super) fn mesh(&mut self, prop: &Prop, allowance: Allowance) -> Form {
        let [low, high] = prop.solid.bounds;
        let core = (high - low) / 2.0 + 1e-6 * low.abs().max(high.abs());
        let case = Case { centre: low.midpoint(high), core, slack: 2.0 * core.length() };
        let rows_left = (self.pruner.most_words / 4).saturating_sub(self.buffers.tables.len());
        let fit = allowance.precision().and_then(|precision| Some((precision, prop.spline(precision)?)));
        match fit.filter(|(_, spline)| NODE_ROWS * spline.nodes.len() < rows_left) {
            Some((precision, spline)) => Form { hash: short_hash(precision), ..self.spline(&spline, case) },
            None => self.exact(prop, case),
        }
    }

    fn exact(&mut self, Prop { solid, skin, .. }: &Prop, case: Case) -> Form {
        self.library.files.insert(MESH);
        let signs = self.tree(solid);
        let distances = if Arc::ptr_eq(solid, skin) { signs } else { self.tree(skin) };
        let words = bytemuck::cast([signs, distances]);
        let form = Form::solid("mesh_distance(p, it.form, idle_from(so_far, it, reach))", words, case.hull());
        Form { cost: STEP_COST + LEVEL_COST * solid.triangles.len().ilog2() as f32, ..form }
    }

    /// Returns its `BoxTree`.
    fn tree(&mut self, Tree { boxes, triangles, .. }: &Tree) -> [u32; 2] {
        let rows = |OrientedBox { centre, into_frame, half }: &OrientedBox| {
            [centre.extend(half.x), into_frame.row(0).extend(half.y), into_frame.row(1).extend(half.z)]
        };
        let row = self.buffers.table([[0; 4]; 3]);
        self.buffers.table(boxes.iter().flat_map(rows).map(|row| bits(row.into())));
        self.buffers.table(triangles.iter().flatten().map(|corner| bits(corner.extend(0.0).into())));
        [row, boxes.len().div_ceil(2) as u32]
    }

    fn spline(&mut self, Spline { half_side, nodes, slope }: &Spline, case: Case) -> Form {
        self.library.files.insert(SPLINE);
        let header = [case.centre.extend(*half_side), case.core.extend(case.slack)];
        let row = self.buffers.table(header.map(|row| bits(row.into())));
        self.buffers.tables.reserve(NODE_ROWS * nodes.len());
        for Node { brick, octants } in nodes {
            let octants = octants.map(|node| if node == 0 { 0 } else { row + 2 + NODE_ROWS as u32 * node });
            self.buffers.table(octants.as_chunks().0.iter().copied());
            let lines = brick.0.as_flattened().iter();
            self.buffers.table(lines.flat_map(|&[a, b, c, d, e, f]| [[a, b, c, d], [c, d, e, f]].map(bits)));
        }
        let form =
            Form::solid("spline_distance(p, it.form.x, idle_from(so_far, it, reach))", [row, 0, 0, 0], case.hull());
        Form { cost: STEP_COST + SPLINE_COST, slope: (*slope).into(), ..form }
    }
}

impl Case {
    fn hull(self) -> Hull {
        Hull::RoundBox { centre: self.centre, core: self.core, round: 0.0, slack: self.slack }
    }
}
