//! Removes one faulty triangle, by the cheapest collapse or flip.
//!
//! Least height and no crossing come before the tolerance, so for those the edit is made whatever it costs.

use super::Simplifier;
use super::collapse::{Collapse, Scratch};
use crate::mesh::crossing::crossings_nearby;
use crate::mesh::editor::{Cause, Editor, List};
use crate::mesh::facets::Facets;
use crate::mesh::patch::Patch;
use crate::mesh::remedy::Remedy;
use crate::mesh::vertex::{Triangle, edges};

/// Added to an edit's cost, in limits, for a triangle that it leaves badly shaped, and for each sliver.
const ILL_SHAPED: f32 = 2.0;
const SLIVER: f32 = 1.0;
/// A vertex with more neighbours is only tried along the triangle itself, as trying all takes time in their square.
const MOST_TARGETS: usize = 24;

/// What an edit that need not be made may cost. It can be ill shaped, as the triangle that it replaces is too.
const DEAREST: f32 = 3.1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::mesh) enum Need {
    /// The edit is verified like any collapse, and must be well shaped.
    Tidy,
    /// The edit is verified like any collapse.
    Improve,
    /// It has been measured, and stays unless it crosses something or loses a part of the surface.
    Cure,
    /// It stays unless it crosses something.
    Thicken,
    /// It stays whatever it does.
    Untangle,
}

impl Simplifier {
    /// Says whether an edit was made.
    pub fn mend(&self, editor: &mut Editor, facets: &Facets, face: u32, need: Need) -> bool {
        let dearest = match need {
            Need::Tidy => ILL_SHAPED,
            Need::Improve => DEAREST,
            _ => f32::INFINITY,
        };
        let is_allowed =
            |remedy: &Remedy| (remedy.cost < dearest || dearest.is_infinite()) && self.allows(remedy.pair, need);
        let mut allowed = Vec::from_iter(self.remedies(editor, facets, face).filter(is_allowed));
        allowed.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let crossings = |it: &&Remedy| crossings_nearby(editor, &it.removed, &it.added);
        let remedy = match need {
            // A tangle may take several collapses, but each leaves fewer triangles to cross.
            Need::Untangle => allowed.iter().filter(|it| it.added.len() < it.removed.len()).min_by_key(crossings),
            _ => allowed.iter().find(|it| crossings(it) == 0),
        };
        let Some(remedy) = remedy else { return false };
        let cause = match need {
            Need::Tidy | Need::Improve | Need::Cure => Cause::Collapse(remedy.pair),
            Need::Thicken => Cause::Thicken(remedy.pair),
            Need::Untangle => Cause::Untangle,
        };
        editor.apply(cause, &remedy.removed, &remedy.added);
        true
    }

    /// The collapses and flips that would replace a face.
    pub fn remedies(&self, editor: &Editor, facets: &Facets, face: u32) -> impl Iterator<Item = Remedy> {
        let triangle = editor.triangle(face);
        let collapses = triangle.into_iter().flat_map(move |vertex| self.collapses(editor, facets, vertex, triangle));
        collapses.chain(edges(triangle).into_iter().filter_map(|edge| self.flip(editor, facets, edge)))
    }

    fn slivers(&self, patches: &[Patch]) -> f32 {
        patches.iter().filter(|patch| patch.span < self.rules.least_height * patch.longest_edge()).count() as f32
    }

    fn collapses(&self, editor: &Editor, facets: &Facets, vertex: u32, triangle: Triangle) -> Vec<Remedy> {
        let (mut scratch, mut found) = (Scratch::new(), Vec::new());
        let collapse = Collapse::new(editor, facets, &self.rules, &self.tracked, vertex, &mut scratch);
        let Some(mut collapse) = collapse.filter(|_| self.is_free(editor, vertex)) else { return found };
        let ring = collapse.scratch.fan.ring.clone();
        for (at, target) in
            ring.iter().enumerate().filter(|(_, target)| ring.len() <= MOST_TARGETS || triangle.contains(target))
        {
            if editor.may_collapse(&collapse.scratch.fan, at) {
                collapse.triangulate(at);
                let cost = if collapse.is_well_shaped() && !collapse.would_chip(*target) { 0.0 } else { ILL_SHAPED }
                    + collapse.cost(f32::INFINITY);
                let Scratch { fan, patches, .. } = &*collapse.scratch;
                let (removed, added) =
                    (List::from_slice(&fan.faces), patches.iter().map(|patch| patch.triangle).collect());
                found.push(Remedy {
                    cost: cost + SLIVER * self.slivers(patches),
                    pair: [vertex, *target],
                    removed,
                    added,
                    position: None,
                });
            }
        }
        found
    }

    /// Joins the two far corners instead, if that leaves the thinner triangle thicker, or both plump.
    fn flip(&self, editor: &Editor, facets: &Facets, [a, b]: [u32; 2]) -> Option<Remedy> {
        let ((left, c), (right, d)) = (editor.left_of(a, b)?, editor.left_of(b, a)?);
        let [old, new] =
            [[[a, b, c], [b, a, d]], [[c, a, d], [d, b, c]]].map(|pair| pair.map(|it| Patch::new(facets, it)));
        let plump = self.rules.least_height;
        let height = |patch: Patch| (patch.span / patch.longest_edge()).min(plump);
        let facing =
            |patch: Patch| patch.triangle.iter().map(|&it| facets.agreement(it, patch.normal.into())).sum::<f32>();
        let [old_height, new_height] = [old, new].map(|[a, b]| height(a).min(height(b)));
        // By more than rounding, or two flips could take turns for ever.
        if new_height < (old_height + plump / 16.0).min(plump) || !editor.may_join(c, d) {
            return None;
        }
        let [old_facing, new_facing] = [old, new].map(|[a, b]| facing(a).min(facing(b)));
        // How far apart the two diagonals are.
        let [p, q, r, s] = [a, b, c, d].map(|it| editor.position(it));
        let gap = (q - p).cross(s - r).normalize_or_zero().dot(r - p).abs() / self.rules.limits.distance;
        let cost = gap + if new_facing > 0.0 { 0.0 } else { ILL_SHAPED } + SLIVER * self.slivers(&new);
        Some(Remedy {
            cost: if new_facing > old_facing || new_height > old_height { cost } else { cost.max(DEAREST) },
            pair: [c, d],
            removed: List::from_slice(&[left, right]),
            added: new.iter().map(|patch| patch.triangle).collect(),
            position: None,
        })
    }
}
