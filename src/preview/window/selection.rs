//! What is selected, and how a point of the surface finds its shape.

use glam::{Affine3A, DAffine3, Vec3};

use crate::error::Result;
use crate::field::Program;
use crate::preview::document::{Address, Draft};
use crate::scene::{Kind, Shape};
use crate::settle::nearest_shapes;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Selection {
    pub address: Address,
    /// One sphere of a list, rather than the whole shape.
    pub sphere: Option<usize>,
}

impl Selection {
    /// What is left of it after an undo or a reload.
    pub fn within(self, draft: &Draft) -> Option<Self> {
        let last = draft.sphere_numbers(&self.address).len().checked_sub(1);
        let sphere = self.sphere.zip(last).map(|(sphere, last)| sphere.min(last));
        draft.shape(&self.address).map(|_| Self { sphere, ..self })
    }

    /// The shape or sphere whose own surface is nearest to the point.
    pub fn at(point: Vec3, draft: &Draft, program: &Program) -> Result<Option<Self>> {
        let shapes = draft.shapes();
        let holds_shapes = |shape: &Shape| matches!(shape.kind, Kind::Group { .. } | Kind::Variants { .. });
        // A morph's surface is neither of its shapes', so it is picked as a whole.
        let has_surface = |ordinal: usize, shape: &Shape| {
            let is_plain = |(address, _): &(Address, _)| draft.lineage(&address[..address.len() - 1]).all(holds_shapes);
            !holds_shapes(shape) && shapes.get(ordinal).is_some_and(is_plain)
        };
        let nearest = nearest_shapes(&draft.scene, program, point, has_surface)?.into_iter().next();
        Ok(nearest.map(|near| Self { address: shapes[near.ordinal].0.clone(), sphere: near.sphere }))
    }
}

/// From the space within the shape at this address. The empty address is the world.
pub(super) fn to_world(draft: &Draft, address: &[usize]) -> Affine3A {
    draft
        .lineage(address)
        .map(|shape| shape.placement().transform)
        .fold(DAffine3::IDENTITY, |outer, inner| outer * inner)
        .as_affine3a()
}
