//! Shapes that a scene's file keeps, and its field leaves out.

use super::{Kind, Scene, Shape};
use crate::error::Result;

impl Shape {
    /// A group needs one shape that shows, and a morph both of its own.
    pub(crate) fn shows(&self) -> bool {
        let mut children = self.kind.children().iter();
        !self.is_hidden
            && match self.kind {
                Kind::Morph { .. } => children.all(Self::shows),
                _ => children.len() == 0 || children.any(Self::shows),
            }
    }
}

impl Scene {
    /// Sets the hidden shapes aside, and checks the rest.
    pub(crate) fn shown(mut self) -> Result<Self> {
        set_aside(&mut self.shapes, &mut self.hidden);
        self.validate().map(|()| self)
    }
}

fn set_aside(shapes: &mut Vec<Shape>, hidden: &mut Vec<Shape>) {
    hidden.extend(shapes.extract_if(.., |shape| !shape.shows()));
    shapes.iter_mut().for_each(|shape| set_aside_within(shape, hidden));
}

fn set_aside_within(shape: &mut Shape, hidden: &mut Vec<Shape>) {
    match &mut shape.kind {
        Kind::Group { shapes } | Kind::Variants { shapes } => set_aside(shapes, hidden),
        other => other.children_mut().iter_mut().for_each(|side| set_aside_within(side, hidden)),
    }
}
