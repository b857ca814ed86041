//! What the commands do to the selection.

use eframe::egui::{Context, Event};
use toml_edit::{InlineTable, Item, Value};

use super::Preview;
use super::gizmo::Verb;
use super::inspector::Action;
use super::selection::Selection;
use super::tools::Tool;
use crate::preview::document::{Address, Node, Route, numbers, outermost};

impl Preview {
    /// Undoes, or redoes.
    pub(super) fn travel(&mut self, is_back: bool) {
        if is_back {
            self.files.document.undo()
        } else {
            self.files.document.redo()
        }
        if matches!(self.tool, Tool::Draw(..)) {
            self.tool = Tool::Select;
        }
        self.after_step();
    }

    pub(super) fn grab(&mut self, context: &Context, verb: Verb) {
        let start = context.pointer_latest_pos().or(self.lens.map(|lens| lens.rect.center()));
        if let Some((subject, start)) = self.subject().zip(start) {
            self.gizmo.grab(verb, subject, start);
        }
    }

    /// False if no points are chosen.
    fn on_points(&mut self, action: Action) -> bool {
        let active = self.selection.active().filter(|_| !self.selection.points.is_empty());
        let points = active.and_then(|address| self.files.document.points(address));
        points.map(|points| action.apply(&mut self.files.document, &points, &mut self.selection.points)).is_some()
    }

    pub(super) fn duplicate(&mut self) {
        if !self.on_points(Action::Duplicate) {
            self.selection = Selection::of(self.files.document.source.duplicate(&self.selection.shapes));
        }
    }

    pub(super) fn delete(&mut self) {
        if !self.on_points(Action::Delete) {
            self.files.document.source.delete(&std::mem::take(&mut self.selection).shapes);
        }
    }

    pub(super) fn rename(&mut self) {
        if let Some(address) = self.selection.active() {
            let name = self.files.document.source.get(&Route::to_shape(address).key("name")).and_then(Item::as_str);
            self.outliner.rename(address.clone(), name.unwrap_or_default());
        }
    }

    pub(super) fn hide(&mut self) {
        let source = &mut self.files.document.source;
        let any_shows = self.selection.shapes.iter().any(|address| !source.is_hidden(address));
        self.selection.shapes.iter().for_each(|address| source.hide(address, any_shows));
    }

    pub(super) fn show_all(&mut self) {
        let source = &mut self.files.document.source;
        source.addresses().iter().for_each(|address| source.hide(address, false));
    }

    pub(super) fn ungroup(&mut self) {
        match self.selection.active().map(|address| self.files.document.source.ungroup(address)) {
            Some(Ok(members)) => self.selection = Selection::of(members),
            refusal => self.refusal = refusal.and_then(Result::err),
        }
    }

    /// Past the shape before the first, or after the last.
    pub(super) fn reorder(&mut self, is_later: bool) {
        let (source, chosen) = (&mut self.files.document.source, outermost(&self.selection.shapes));
        let Some((&index, parent)) =
            if is_later { chosen.last() } else { chosen.first() }.and_then(|it| it.split_last())
        else {
            return;
        };
        let count = source.shape(parent).map_or(0, |parent| parent.shapes().count());
        if let Some(to) = if is_later { Some(index + 2).filter(|&to| to <= count) } else { index.checked_sub(1) } {
            self.selection = Selection::of(source.relocate(&chosen, &[parent, &[to]].concat()));
        }
    }

    /// Its own place would shift every copy, so it goes. The copies keep off roads.
    pub(super) fn scatter(&mut self, address: &Address) {
        let (source, shape) = (&mut self.files.document.source, Route::to_shape(address));
        if source.get(&shape.key("scatter")).is_some() {
            return;
        }
        let mut scatter = InlineTable::from_iter([
            ("count", 20.into()),
            ("scale", numbers(&[0.5, 1.0])),
            ("slope", numbers(&[0.0, 30.0])),
        ]);
        let roads = source.root().shapes().filter(|shape| shape.word("type").as_deref() == Some("road"));
        let paving = std::collections::BTreeSet::from_iter(roads.filter_map(|road| road.word("material")));
        scatter.extend((!paving.is_empty()).then(|| ("avoid", Value::from_iter(paving))));
        ["position", "copies"].into_iter().for_each(|key| drop(source.take(&shape.key(key))));
        source.set(&shape.key("scatter"), scatter);
        self.ensure_bounds();
    }

    pub(super) fn copy(&self, context: &Context) {
        if !self.selection.shapes.is_empty() {
            context.copy_text(self.files.document.copy(&self.selection.shapes));
        }
    }

    pub(super) fn cut(&mut self, context: &Context) {
        self.copy(context);
        self.selection.points.clear();
        self.delete();
    }

    pub(super) fn hear_clipboard(&mut self, context: &Context) {
        for event in context.input(|input| input.events.clone()) {
            match event {
                Event::Copy => self.copy(context),
                Event::Cut => self.cut(context),
                Event::Paste(text) => match self.files.document.paste(&text) {
                    Ok(pasted) => self.selection = Selection::of(pasted),
                    Err(refusal) => self.refusal = Some(refusal),
                },
                _ => {}
            }
        }
    }
}
