use eframe::egui::{Event, Key, Modifiers, OutputCommand};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::preview::window::selection::Selection;
use crate::preview::window::tools::TEMPLATES;
use crate::scene::{Kind, Op, Scene};

const WALL: &str = "[bake]\nvoxel = 0.25\n\n[[shape]]\nname = 'wall'\ntype = 'box'\nsize = [12, 8, 2]\n";
const TWO: &str = "[bake]\nvoxel = 0.25\n\n[[shape]]\nname = 'left'\ntype = 'box'\nsize = 2\nposition = [-3, 0, 0]\n\n\
                   [[shape]]\nname = 'right'\ntype = 'sphere'\nradius = 1\nposition = [3, 0, 0]\n";

impl Window {
    fn add(&mut self, name: &str, at: [f32; 3]) {
        self.harness.hover_at(self.on_screen(at));
        self.keys(Modifiers::SHIFT, Key::A);
        self.type_in(name);
    }

    fn names(&self) -> Vec<String> {
        self.scene().all_shapes().iter().map(|shape| shape.name.clone().unwrap_or(shape.kind.name().into())).collect()
    }

    fn selected(&self) -> &[Vec<usize>] {
        &self.preview().selection.shapes
    }
}

#[test]
fn every_type_of_shape_can_be_added_and_is_valid() {
    let kinds = TEMPLATES.iter().map(|template| {
        let path = if template.name == "road" || template.name == "trail" { "[[0, 0], [9, 9]]" } else { "[[0, 0, 0]]" };
        let keys = (template.keys)(4.0);
        let (kind, file) =
            (keys.split('"').nth(1).unwrap().to_owned(), template.files.map_or("", |_| "file = 'absent.png'\n"));
        let path = if ["tube", "road", "trail"].contains(&&*kind) { format!("path = {path}\n") } else { String::new() };
        let text = format!(
            "[bake]\nbounds = [[0, 0, 0], [9, 9, 9]]\n[[shape]]\ntype = 'plane'\n[[shape]]\n{path}{file}{keys}"
        );
        let error = Scene::from_toml(&text).err().map(|error| error.to_string());
        assert!(error.as_ref().is_none_or(|error| error.contains("absent.png")), "{text}: {error:?}");
        kind
    });
    let (kinds, message) = (Vec::from_iter(kinds), Scene::from_toml("shape = { type = '?' }").unwrap_err().to_string());
    message
        .split_once("It may be ")
        .unwrap()
        .1
        .split(", ")
        .for_each(|kind| assert!(kinds.contains(&kind.into()), "{kind}"));
}

#[test]
fn a_cut_is_added_under_the_pointer_and_is_picked_by_its_face() {
    let Some(mut window) = Window::open(&[("scene.toml", WALL)]) else { return };
    window.add("cut", [3.0, 1.0, 1.0]);
    let cut = &window.scene().shapes[1];
    assert!(
        cut.op == Op::Subtract && glam::Vec3::from(cut.position).distance([3.0, 1.0, 1.0].into()) < 0.05,
        "{cut:?}"
    );
    window.pick([-4.0, 0.0, 1.0]);
    assert_eq!(window.selected(), [[0]]);
    window.keys(Modifiers::NONE, Key::Escape);
    window.pick([1.3, 1.0, 0.0]);
    assert_eq!(window.selected(), [[1]]);
}

#[test]
fn several_shapes_are_turned_scaled_and_moved_by_typed_numbers() {
    let Some(mut window) = Window::open(&[("scene.toml", TWO)]) else { return };
    window.pick([-3.0, 0.0, 1.0]);
    window.pick_with(Modifiers::SHIFT, [3.0, 0.0, 1.0]);
    for (keys, number) in
        [([Key::R, Key::Y], "120"), ([Key::R, Key::Y], "-30"), ([Key::S, Key::A], "2"), ([Key::G, Key::Y], "1,5")]
    {
        keys.into_iter().for_each(|key| window.keys(Modifiers::NONE, key));
        window.type_in(number);
    }
    let keys = |z: &str| format!("[0, 1.5, {z}]\nrotation = [0, 90, 0]\nscale = 2\n");
    let expected = TWO.replace("[-3, 0, 0]\n", &keys("6")).replace("[3, 0, 0]\n", &keys("-6"));
    assert_eq!(window.text(), expected);

    window.keys(Modifiers::NONE, Key::G);
    window.harness.hover_at(window.on_screen([5.0, 5.0, 0.0]));
    window.settle();
    assert_ne!(window.text(), expected);
    window.keys(Modifiers::NONE, Key::Escape);
    assert_eq!((window.text(), window.selected().len()), (expected, 2));

    window.enter("blend", "0.5");
    assert!(window.scene().shapes.iter().all(|shape| shape.blend == 0.5));
}

#[test]
fn handles_snap_to_round_numbers() {
    let Some(mut window) = Window::open(&[("scene.toml", &TWO.replace("-3, 0", "-3.1, 0.2"))]) else { return };
    window.press("left (box)");
    window.press("Snap");
    window.drag_handle("Move along X", window.on_screen([1.2, 0.0, 0.0]) - window.on_screen([0.0; 3]));
    assert_eq!(window.scene().shapes[0].position, [-2.0, 0.2, 0.0]);

    let (grip, middle) =
        (window.harness.get_by_label("Turn about Z").rect().center(), window.on_screen([-2.0, 0.2, 0.0]));
    window.drag(grip, middle + eframe::emath::Rot2::from_angle(-0.5) * (grip - middle) - grip);
    assert_eq!(window.scene().shapes[0].rotation, [0.0, 0.0, 30.0]);
}

#[test]
fn the_outliner_duplicates_renames_reorders_groups_hides_and_deletes() {
    let Some(mut window) = Window::open(&[("scene.toml", TWO)]) else { return };
    window.press("left (box)");
    window.shortcut(Key::D);
    assert_eq!(window.names(), ["left", "left 2", "right"]);
    window.keys(Modifiers::NONE, Key::F2);
    window.type_in("spare");
    window.shortcut(Key::ArrowDown);
    assert_eq!(window.names(), ["left", "right", "spare"]);
    window.shortcut(Key::G);
    let [from, to] = ["left (box)", "group"].map(|label| window.row(label).center());
    window.drag(from, to - from);
    assert_eq!(
        (window.names(), window.selected()),
        (["right", "group", "spare", "left"].map(String::from).into(), &[vec![1, 1]][..])
    );

    window.press("show right (sphere)");
    assert_eq!(window.names(), ["group", "spare", "left"]);
    window.pick([-3.0, 0.0, 1.0]);
    assert_eq!(window.selected()[0][0], 1, "a hidden shape still has its place in the file");
    window.shortcut(Key::A);
    window.keys(Modifiers::NONE, Key::Delete);
    assert!(window.preview().loader.loaded.is_empty() && window.preview().loader.error.is_none());
    (0..7).for_each(|_| window.shortcut(Key::Z));
    assert!(window.text() == TWO && window.preview().files.document.is_saved());
}

#[test]
fn shapes_go_through_the_clipboard() {
    let Some(mut window) = Window::open(&[("scene.toml", TWO)]) else { return };
    window.press("left (box)");
    window.harness.event(Event::Cut);
    window.harness.step();
    let [OutputCommand::CopyText(copied)] = &window.harness.output().platform_output.commands.clone()[..] else {
        panic!("nothing was copied")
    };
    for text in [copied, copied, "hello"] {
        window.harness.event(Event::Paste(text.into()));
        window.settle();
    }
    assert_eq!(window.names(), ["right", "left", "left 2"]);
    assert!(window.shows("the clipboard holds no [[shape]]"));
}

#[test]
fn a_tunnel_is_drawn_and_its_points_are_dragged_added_and_deleted() {
    let Some(mut window) = Window::open(&[("scene.toml", WALL)]) else { return };
    window.add("tunnel", [-4.0, -2.0, 1.0]);
    window.pick([0.0, 2.0, 1.0]);
    window.pick([4.0, -2.0, 1.0]);
    window.keys(Modifiers::NONE, Key::Enter);
    let path = |window: &Window| {
        window
            .preview()
            .files
            .document
            .points(&[1])
            .unwrap()
            .all
            .iter()
            .map(|it| [it[0].round(), it[1].round()])
            .collect::<Vec<_>>()
    };
    assert_eq!(path(&window), [[-4.0, -2.0], [0.0, 2.0], [4.0, -2.0]]);

    window.drag_handle("Point 3", window.on_screen([0.0, 2.0, 1.0]) - window.on_screen([0.0, 0.0, 1.0]));
    assert_eq!(window.preview().selection, Selection { shapes: vec![vec![1]], points: vec![2] });
    window.pick_with(Modifiers::COMMAND, [-5.0, 3.0, 1.0]);
    window.press("Point 1");
    window.keys(Modifiers::NONE, Key::Delete);
    assert_eq!(path(&window), [[0.0, 2.0], [4.0, 0.0], [-5.0, 3.0]]);
}

#[test]
fn each_stroke_is_one_shape_that_raises_lowers_or_paints_under_the_brush() {
    let Some(mut window) = Window::open(&[("scene.toml", &WALL.replace("8, 2", "12, 2"))]) else { return };
    for (tool, y) in [("Raise", 4.0), ("Lower", 0.0), ("Paint", -4.0)] {
        window.press(tool);
        window.enter("brush radius", "1");
        let [start, end] = [-4.0, 4.0].map(|x| window.on_screen([x, y, 1.0]));
        window.drag(start, end - start);
    }
    assert_eq!(window.names(), ["wall", "raise", "lower", "paint"]);
    let field = crate::Baker::new(crate::Backend::Cpu).unwrap().field(window.scene()).unwrap();
    let distances = field.distances(&[[0.0, 4.0, 1.4], [0.0, 0.0, 0.6], [0.0, -4.0, 1.0], [0.0, 2.0, 1.0]]).unwrap();
    assert!(distances.iter().all(|distance| distance.abs() < 0.05), "{distances:?}");
    assert!(
        matches!(&window.scene().shapes[3], shape if shape.op == Op::Paint && matches!(shape.kind, Kind::Tube { .. }))
    );

    window.press("Select");
    window.pick([2.0, -4.0, 1.0]);
    assert_eq!(window.selected(), [[3]]);
    window.keys(Modifiers::NONE, Key::Escape);
    window.pick([-2.0, -4.4, 1.0]);
    window.pick_with(Modifiers::ALT, [-2.0, -4.7, 1.0]);
    assert_eq!(window.selected(), [[0]]);
}

#[test]
fn the_inspector_makes_materials_copies_and_scatters() {
    let Some(mut window) = Window::open(&[("scene.toml", TWO)]) else { return };
    window.press("Materials");
    window.harness.get_by_label("new material").click();
    window.settle();
    window.type_in("clay");
    window.enter("tiling", "3");
    window.press("Shape");
    window.press("left (box)");
    window.press("set repeat");
    window.enter("count", "2");
    window.press("right (sphere)");
    window.press("set scatter");
    window.press("set density");
    let scene = window.scene();
    assert_eq!((scene.materials["clay"].tiling, scene.shapes[0].copies.repeat.as_ref().unwrap().count), (3.0, 2));
    assert!(
        window.text().contains("density = 0.01")
            && scene.shapes[1].position == [0.0; 3]
            && scene.settings.bounds.is_some()
    );
    assert!(window.preview().loader.error.is_none());
}
