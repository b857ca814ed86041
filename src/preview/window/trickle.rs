//! Hands keys and clicks to the interface one frame at a time.
//!
//! After a slow frame they arrive all at once. A name that was typed into a menu would then come before the menu is open,
//! and a whole drag would seem a click.

use std::collections::{BTreeSet, VecDeque};

use eframe::egui::{Context, Event, Key};

#[derive(Default)]
pub(super) struct Trickle {
    waiting: VecDeque<Event>,
    held: BTreeSet<Key>,
    /// What the last event opened needs a frame to show, and to take the keyboard.
    must_rest: bool,
}

impl Trickle {
    pub fn meter(&mut self, context: &Context, events: &mut Vec<Event>) {
        for mut event in events.drain(..) {
            match &mut event {
                Event::Key { key, pressed: true, repeat, .. } => *repeat = !self.held.insert(*key),
                Event::Key { key, pressed: false, .. } => drop(self.held.remove(key)),
                Event::WindowFocused(false) => self.held.clear(),
                _ => {}
            }
            self.waiting.push_back(event);
        }
        if !std::mem::take(&mut self.must_rest) {
            // The pointer gets to its place in a frame of its own.
            let before = self.waiting.iter().take_while(|event| !is_action(event)).count();
            let has_text = matches!(self.waiting.get(1), Some(Event::Text(_)));
            let count = if before > 0 || self.waiting.is_empty() { before } else { 1 + usize::from(has_text) };
            self.must_rest = before == 0 && count > 0;
            events.extend(self.waiting.drain(..count));
        }
        if self.must_rest || !self.waiting.is_empty() {
            context.request_repaint();
        }
    }
}

/// A key that is held repeats faster than slow frames come, and would pile up.
fn is_action(event: &Event) -> bool {
    matches!(
        event,
        Event::Key { pressed: true, repeat: false, .. } | Event::PointerButton { .. } | Event::Paste(_) | Event::Cut
    )
}
