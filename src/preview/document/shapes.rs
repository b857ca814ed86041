//! Adds, copies, removes, groups and reorders shapes. Each edit returns where its shapes then stand.

use std::collections::BTreeSet;

use toml_edit::{InlineTable, Item};

use super::{Address, Node, Route, Source};

/// What a group hands to its shapes, or takes from them, so that the field stays much as it was.
const INHERITED: [&str; 3] = ["op", "blend", "material"];
/// A group with any other key is more than its shapes.
const PLAIN: [&str; 6] = ["type", "name", "shape", "position", "rotation", "scale"];

impl Source {
    /// Every shape, each before those within it.
    pub fn addresses(&self) -> Vec<Address> {
        fn visit(parent: &Item, address: &mut Address, found: &mut Vec<Address>) {
            for (index, shape) in parent.shapes().enumerate() {
                address.push(index);
                found.push(address.clone());
                visit(shape, address, found);
                address.pop();
            }
        }
        let mut found = Vec::new();
        visit(self.root(), &mut Vec::new(), &mut found);
        found
    }

    pub fn kind(&self, address: &[usize]) -> String {
        self.shape(address).and_then(|shape| shape.word("type")).unwrap_or_default()
    }

    pub fn holds_shapes(&self, address: &[usize]) -> bool {
        matches!(&*self.kind(address), "group" | "variants" | "morph")
    }

    pub fn is_hidden(&self, address: &[usize]) -> bool {
        self.shape(address).and_then(|shape| shape.child("hidden")?.as_bool()) == Some(true)
    }

    pub fn hide(&mut self, address: &[usize], is_hidden: bool) {
        let key = Route::to_shape(address).key("hidden");
        if is_hidden { self.set(&key, true) } else { drop(self.take(&key)) }
    }

    /// A blank name is none.
    pub fn name(&mut self, address: &[usize], name: &str) {
        let key = Route::to_shape(address).key("name");
        if name.trim().is_empty() { drop(self.take(&key)) } else { self.set(&key, name.trim()) }
    }

    /// The place after the scene's last shape.
    pub fn end(&self) -> Address {
        vec![self.root().shapes().count()]
    }

    pub fn add(&mut self, at: &[usize], shape: Item) {
        if let Some((&index, parent)) = at.split_last() {
            self.put(&Route::to_shape(parent).key("shape"), index, shape);
        }
    }

    pub fn delete(&mut self, addresses: &[Address]) {
        outermost(addresses).iter().rev().for_each(|address| drop(self.take(&Route::to_shape(address))));
        self.delete_empty_groups(&mut []);
    }

    /// Each copy follows its original.
    pub fn duplicate(&mut self, addresses: &[Address]) -> Vec<Address> {
        let mut copies: Vec<Address> = Vec::new();
        for mut address in outermost(addresses).into_iter().rev() {
            let Some(copy) = self.copy(&Route::to_shape(&address)) else { continue };
            address.last_mut().into_iter().for_each(|index| *index += 1);
            self.add(&address, copy);
            copies.iter_mut().for_each(|later| shift(later, &address, 1));
            copies.insert(0, address);
        }
        self.number_names(&copies);
        copies
    }

    /// Moves shapes to before the one at `to`, or to the end of its list. They keep their places in the world.
    pub fn relocate(&mut self, addresses: &[Address], to: &[usize]) -> Vec<Address> {
        let (addresses, mut to) = (outermost(addresses), to.to_vec());
        let Some((_, parent)) =
            to.split_last().filter(|(_, parent)| !addresses.iter().any(|it| parent.starts_with(it)))
        else {
            return addresses;
        };
        let (into, mut taken) = (self.to_world(parent), Vec::new());
        for address in addresses.iter().rev() {
            let (from, pose) = (self.to_world(&address[..address.len() - 1]), self.pose(address));
            if from != into {
                self.set_pose(address, pose, pose.within(into.inverse() * from));
            }
            taken.extend(self.take(&Route::to_shape(address)));
            shift(&mut to, address, -1);
        }
        let mut moved = Vec::new();
        for shape in taken.into_iter().rev() {
            self.add(&to, shape);
            moved.push(to.clone());
            to.last_mut().into_iter().for_each(|index| *index += 1);
        }
        self.delete_empty_groups(&mut moved);
        moved
    }

    /// The group stands where the first of them did, and joins the field as that did.
    pub fn group(&mut self, addresses: &[Address]) -> Option<Address> {
        let mut members = outermost(addresses);
        let (at, mut group) = (members.first()?.clone(), InlineTable::from_iter([("type", "group")]));
        let op = |address: &Address| self.shape(address).and_then(|shape| shape.word("op"));
        let is_one_op = members.iter().all(|member| op(member) == op(&at));
        for key in ["op", "blend"].into_iter().filter(|&key| key != "op" || is_one_op) {
            let value = self.shape(&at)?.child(key).and_then(Item::as_value);
            group.extend(value.map(|value| (key, value.clone().decorated(" ", ""))));
        }
        for member in members.iter().filter(|_| is_one_op) {
            self.take(&Route::to_shape(member).key("op"));
        }
        group.fmt();
        self.add(&at, group.into());
        members.iter_mut().for_each(|member| shift(member, &at, 1));
        let first = self.relocate(&members, &[&at[..], &[0]].concat()).into_iter().next()?;
        Some(first[..first.len() - 1].to_vec())
    }

    /// The error names a key that its shapes could not take over.
    pub fn ungroup(&mut self, address: &[usize]) -> Result<Vec<Address>, String> {
        let group =
            self.shape(address).filter(|_| self.kind(address) == "group").ok_or("only a group can be ungrouped")?;
        let keys = group.as_table_like().into_iter().flat_map(|table| table.iter()).map(|(key, _)| key.to_lowercase());
        if let Some(key) = { keys }.find(|key| !PLAIN.contains(&&**key) && !INHERITED.contains(&&**key)) {
            return Err(format!("the group's `{key}` would be lost: remove it first"));
        }
        let members = Vec::from_iter((0..group.shapes().count()).map(|index| [address, &[index]].concat()));
        let inherited = INHERITED.map(|key| Some((key, group.child(key)?.as_value()?.clone().decorated(" ", ""))));
        for (key, value) in inherited.into_iter().flatten() {
            for route in members.iter().map(|member| Route::to_shape(member).key(key)) {
                if self.get(&route).is_none() {
                    self.set(&route, value.clone());
                }
            }
        }
        Ok(self.relocate(&members, address))
    }

    fn delete_empty_groups(&mut self, others: &mut [Address]) {
        for address in self.addresses().iter().rev() {
            if self.holds_shapes(address) && self.shape(address).is_some_and(|group| group.shapes().next().is_none()) {
                self.take(&Route::to_shape(address));
                others.iter_mut().for_each(|other| shift(other, address, -1));
            }
        }
    }

    /// Gives these shapes names that no other has, by counting up: "pillar", "pillar 2".
    pub fn number_names(&mut self, addresses: &[Address]) {
        let name = |source: &Self, address: &Address| Some(source.shape(address)?.child("name")?.as_str()?.to_owned());
        let new = BTreeSet::from_iter(addresses);
        let mut taken =
            BTreeSet::from_iter(self.addresses().iter().filter(|it| !new.contains(it)).filter_map(|it| name(self, it)));
        for address in addresses {
            let Some(own) = name(self, address) else { continue };
            let stem =
                own.rsplit_once(' ').filter(|(_, count)| count.parse::<u32>().is_ok()).map_or(&*own, |(stem, _)| stem);
            let mut names = std::iter::once(own.clone()).chain((2..).map(|count: u64| format!("{stem} {count}")));
            if let Some(free) = names.find(|name| taken.insert(name.clone())) {
                self.set(&Route::to_shape(address).key("name"), free);
            }
        }
    }
}

/// In the file's order, and without those that stand within another.
pub(in crate::preview) fn outermost(addresses: &[Address]) -> Vec<Address> {
    let mut sorted = addresses.to_vec();
    sorted.sort_unstable();
    sorted.dedup_by(|later, earlier| later.starts_with(earlier));
    sorted
}

/// Follows an address past a shape that was added at `at`, or removed from there.
fn shift(address: &mut Address, at: &[usize], by: isize) {
    if let Some((&changed, parent)) = at.split_last()
        && address.starts_with(parent)
        && let Some(index) =
            address.get_mut(parent.len()).filter(|index| **index > changed || **index == changed && by > 0)
    {
        *index = index.saturating_add_signed(by);
    }
}
