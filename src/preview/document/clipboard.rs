//! Shapes travel through the clipboard as a small scene, with their materials. So a text editor can take part.

use glam::DAffine3;

use super::keys::Form;
use super::{Address, Document, Node, Route, Source, outermost};
use crate::scene::material;

impl Document {
    /// They stand where they do in the world, and name their files in full.
    pub fn copy(&self, addresses: &[Address]) -> String {
        let mut clip = Source::empty();
        for address in outermost(addresses) {
            let (at, to_world) = (clip.end(), self.source.to_world(&address[..address.len() - 1]));
            self.source.copy(&Route::to_shape(&address)).into_iter().for_each(|shape| clip.add(&at, shape));
            if to_world != DAffine3::IDENTITY {
                clip.set_pose(&at, clip.pose(&at), clip.pose(&at).within(to_world));
            }
        }
        // A material may name others.
        loop {
            let named = clip.mentions(|form| matches!(form, Form::Material)).into_iter().map(|(_, name)| name);
            let mut routes = named.map(|name| Route::to("material").key(&material::key(&name)));
            let lacking = routes.find_map(|it| Some((self.source.get(&it).filter(|_| clip.get(&it).is_none())?, it)));
            let Some((table, route)) = lacking.filter(|(table, _)| table.is_table_like()) else { break };
            clip.set_table(&route, table.clone());
        }
        clip.rename_files(self.path(), None);
        clip.text().to_string()
    }

    /// The shapes go to the end. A material that the scene has already stays as it is.
    pub fn paste(&mut self, text: &str) -> Result<Vec<Address>, String> {
        let has_shapes =
            |clip: &Source| clip.root().shapes().next().is_some() && clip.root().shapes().all(|it| it.is_table_like());
        let mut clip = Source::parse(text.into()).filter(has_shapes).ok_or("the clipboard holds no [[shape]]")?;
        clip.rename_files(self.path(), self.path());
        let mut pasted = Vec::new();
        for (shape, at) in (0..).map_while(|index| clip.copy(&Route::to_shape(&[index]))).zip(self.source.end()[0]..) {
            self.source.add(&[at], shape);
            pasted.push(vec![at]);
        }
        for name in clip.own_materials() {
            let route = Route::to("material").key(&name);
            if let Some(table) = clip.get(&route).filter(|_| !self.source.has_material(&name)) {
                self.source.set_table(&route, table.clone());
            }
        }
        self.source.number_names(&pasted);
        Ok(pasted)
    }
}
