//! What is selected.

use crate::preview::document::{Address, Document};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Selection {
    /// The last is the active one, which the inspector shows.
    pub shapes: Vec<Address>,
    /// Of a lone shape's path or list, which then stand in for the shape.
    pub points: Vec<usize>,
}

impl Selection {
    pub fn of(shapes: impl IntoIterator<Item = Address>) -> Self {
        Self { shapes: shapes.into_iter().collect(), points: Vec::new() }
    }

    pub fn active(&self) -> Option<&Address> {
        self.shapes.last()
    }

    /// As a click does. With `extends`, it adds to the selection, or takes from it.
    pub fn choose(&mut self, address: Address, point: Option<usize>, extends: bool) {
        match point {
            _ if !extends || self.shapes.is_empty() => {
                *self = Self { shapes: vec![address], points: Vec::from_iter(point) }
            }
            Some(point) if self.shapes == std::slice::from_ref(&address) => toggle(&mut self.points, point),
            _ => {
                self.points.clear();
                toggle(&mut self.shapes, address);
            }
        }
    }

    /// Keeps what is left of it after an undo or a reload.
    pub fn mend(&mut self, document: &Document) {
        self.shapes.retain(|address| document.source.shape(address).is_some());
        if !self.points.is_empty() {
            let count = self.active().and_then(|address| document.points(address)).map_or(0, |points| points.all.len());
            self.points.retain(|&point| point < count);
        }
    }
}

fn toggle<T: PartialEq>(all: &mut Vec<T>, one: T) {
    match all.iter().position(|other| *other == one) {
        Some(index) => drop(all.remove(index)),
        None => all.push(one),
    }
}
