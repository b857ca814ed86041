//! Every command, once: for the menus, the keys and the search.

use eframe::egui::{Context, Key, KeyboardShortcut, Modifiers, ViewportCommand};

use super::Preview;
use super::files::{SCENE_FILES, Then};
use super::gizmo::Verb;
use super::palette::{Palette, Stock};
use super::prompt::Errand;
use super::selection::Selection;
use super::tools::{Tip, Tool};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Menu {
    File,
    Edit,
    Shape,
    /// It has a button of its own, or only keys.
    None,
}

pub(super) struct Command {
    pub name: &'static str,
    pub menu: Menu,
    /// The first is shown.
    pub keys: &'static [KeyboardShortcut],
    pub is_possible: fn(&Preview) -> bool,
    pub run: fn(&mut Preview, &Context),
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::SHIFT, key)
}

const fn ctrl(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn ctrl_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

const fn always(
    name: &'static str,
    menu: Menu,
    keys: &'static [KeyboardShortcut],
    run: fn(&mut Preview, &Context),
) -> Command {
    Command { name, menu, keys, is_possible: |_| true, run }
}

const fn on_selection(
    name: &'static str,
    menu: Menu,
    keys: &'static [KeyboardShortcut],
    run: fn(&mut Preview, &Context),
) -> Command {
    Command { name, menu, keys, is_possible: |it| !it.selection.shapes.is_empty(), run }
}

pub(super) const SAVE: KeyboardShortcut = ctrl(Key::S);

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    always("New", Menu::File, &[ctrl(Key::N)], |it, context| it.files.leave(context, Then::New)),
    always("Open…", Menu::File, &[ctrl(Key::O)], |it, _| it.files.ask_for(Errand::Open, SCENE_FILES)),
    always("Save", Menu::File, &[SAVE], |it, context| it.files.save(context, Then::Stay)),
    always("Save as…", Menu::File, &[ctrl_shift(Key::S)], |it, _| it.files.ask_for(Errand::Save(Then::Stay), SCENE_FILES)),
    Command { is_possible: Preview::can_export, ..always("Export", Menu::File, &[ctrl(Key::E)], |it, _| it.export()) },
    Command { is_possible: Preview::can_export, ..always("Export to…", Menu::File, &[ctrl_shift(Key::E)], |it, _| it.ask_where_to_export()) },
    always("Quit", Menu::File, &[ctrl(Key::Q)], |_, context| context.send_viewport_cmd(ViewportCommand::Close)),

    Command { is_possible: |it| it.files.document.can_undo(), ..always("Undo", Menu::Edit, &[ctrl(Key::Z)], |it, _| it.travel(true)) },
    Command { is_possible: |it| it.files.document.can_redo(), ..always("Redo", Menu::Edit, &[ctrl_shift(Key::Z), ctrl(Key::Y)], |it, _| it.travel(false)) },
    // The window turns these three's keys into events of their own.
    on_selection("Cut", Menu::Edit, &[ctrl(Key::X)], Preview::cut),
    on_selection("Copy", Menu::Edit, &[ctrl(Key::C)], |it, context| it.copy(context)),
    always("Paste", Menu::Edit, &[ctrl(Key::V)], |_, context| context.send_viewport_cmd(ViewportCommand::RequestPaste)),
    always("Select all", Menu::Edit, &[ctrl(Key::A)], |it, _| it.selection = Selection::of((0..it.files.document.source.end()[0]).map(|at| vec![at]))),
    always("Show all", Menu::Edit, &[KeyboardShortcut::new(Modifiers::ALT, Key::H)], |it, _| it.show_all()),
    always("Search commands", Menu::Edit, &[plain(Key::F3)], |it, context| it.palette = Some(Palette::new(Stock::Commands, context))),

    on_selection("Duplicate", Menu::Shape, &[ctrl(Key::D)], |it, _| it.duplicate()),
    on_selection("Delete", Menu::Shape, &[plain(Key::Delete), plain(Key::X)], |it, _| it.delete()),
    on_selection("Rename", Menu::Shape, &[plain(Key::F2)], |it, _| it.rename()),
    on_selection("Hide or show", Menu::Shape, &[plain(Key::H)], |it, _| it.hide()),
    on_selection("Group", Menu::Shape, &[ctrl(Key::G)], |it, _| it.selection = Selection::of(it.files.document.source.group(&it.selection.shapes))),
    on_selection("Ungroup", Menu::Shape, &[ctrl_shift(Key::G)], |it, _| it.ungroup()),
    on_selection("Move up the list", Menu::Shape, &[ctrl(Key::ArrowUp)], |it, _| it.reorder(false)),
    on_selection("Move down the list", Menu::Shape, &[ctrl(Key::ArrowDown)], |it, _| it.reorder(true)),
    on_selection("Scatter", Menu::Shape, &[], |it, _| it.selection.shapes.clone().iter().for_each(|address| it.scatter(address))),

    always("Add a shape", Menu::None, &[shift(Key::A)], |it, context| it.palette = Some(Palette::new(Stock::Shapes, context))),
    on_selection("Move", Menu::None, &[plain(Key::G)], |it, context| it.grab(context, Verb::Move)),
    on_selection("Turn", Menu::None, &[plain(Key::R)], |it, context| it.grab(context, Verb::Turn)),
    on_selection("Scale", Menu::None, &[plain(Key::S)], |it, context| it.grab(context, Verb::Scale)),
    on_selection("Duplicate and move", Menu::None, &[shift(Key::D)], |it, context| { it.duplicate(); it.grab(context, Verb::Move) }),
    always("Select", Menu::None, &[plain(Key::Q)], |it, _| it.tool = Tool::Select),
    always("Raise", Menu::None, &[plain(Key::B)], |it, _| it.tool = Tool::Brush(Tip::Raise)),
    always("Lower", Menu::None, &[plain(Key::N)], |it, _| it.tool = Tool::Brush(Tip::Lower)),
    always("Paint", Menu::None, &[plain(Key::M)], |it, _| it.tool = Tool::Brush(Tip::Paint)),
    always("Roll", Menu::None, &[], |it, _| it.tool = Tool::Brush(Tip::Roll)),
    always("Smaller brush", Menu::None, &[plain(Key::OpenBracket)], |it, _| it.brush.radius = (it.brush.radius / 2.0).max(1e-6)),
    always("Larger brush", Menu::None, &[plain(Key::CloseBracket)], |it, _| it.brush.radius = (it.brush.radius * 2.0).min(1e9)),
    always("Frame the selection", Menu::None, &[plain(Key::F)], |it, _| it.frame_selection()),
    always("Frame all", Menu::None, &[plain(Key::Home)], |it, _| it.frame_all()),
];

impl Preview {
    pub(super) fn run_pressed(&mut self, context: &Context) {
        for command in COMMANDS {
            if command.keys.iter().any(|&keys| self.is_pressed(context, keys)) && (command.is_possible)(self) {
                (command.run)(self, context);
            }
        }
        if self.has_keys(context) {
            self.hear_clipboard(context);
        }
    }

    /// False while something else is listening: a text, a question, a menu or a grab.
    pub(super) fn has_keys(&self, context: &Context) -> bool {
        !context.text_edit_focused() && !context.any_popup_open() && !self.is_modal()
    }

    fn is_modal(&self) -> bool {
        self.files.is_asking() || self.palette.is_some() || self.gizmo.is_grabbed()
    }

    pub(super) fn is_pressed(&self, context: &Context, keys: KeyboardShortcut) -> bool {
        // Ctrl flies down, so the keys under the left hand are no shortcuts then.
        let is_steering =
            self.navigator.has_keys && matches!(keys.logical_key, Key::A | Key::S | Key::D | Key::Q | Key::E);
        let is_it = |event: &eframe::egui::Event| {
            matches!(event, eframe::egui::Event::Key { key, modifiers, pressed: true, .. }
                if *key == keys.logical_key && modifiers.matches_exact(keys.modifiers))
        };
        let is_heard = self.has_keys(context) || keys == SAVE && !self.is_modal();
        is_heard && !is_steering && context.input(|input| input.events.iter().any(is_it))
    }
}
