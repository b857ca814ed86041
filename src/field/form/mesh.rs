//! A user's mesh, as `shaders/mesh.wgsl` reads it.

use glam::Vec3;

use super::{Form, Forms, Hull, STEP_COST};
use crate::scene::prop::{Node, Tree};

const MESH: &str = include_str!("../../../shaders/mesh.wgsl");

impl Forms<'_> {
    pub(super) fn mesh(&mut self, Tree { triangles, nodes, .. }: &Tree) -> Form {
        self.library.files.insert(MESH);
        let root = self.buffers.tables.len();
        let row = |point: Vec3, word: usize| [point.x.to_bits(), point.y.to_bits(), point.z.to_bits(), word as u32];
        for (at, Node { bounds: [low, high], triangles: within, next }) in nodes.iter().enumerate() {
            let own = if *next == at + 1 { &triangles[within.clone()] } else { &[] };
            self.buffers.table([row(*low, root + 2 * next + 3 * within.end), row(*high, own.len())]);
            self.buffers.table(own.iter().flatten().map(|&corner| row(corner, 0)));
        }
        let [low, high] = nodes[0].bounds;
        let (centre, core) = (low.midpoint(high), (high - low) / 2.0 + 1e-6 * low.abs().max(high.abs()));
        let hull = Hull::RoundBox { centre, core, round: 0.0, slack: 2.0 * core.length() };
        // From afar a round mesh has about that many triangles that seem nearest.
        let cost = STEP_COST + 40.0 * (triangles.len() as f32).sqrt();
        Form {
            cost,
            ..Form::solid("mesh_distance(p, it.form.x, idle_from(so_far, it, reach))", [root as u32, 0, 0, 0], hull)
        }
    }
}
