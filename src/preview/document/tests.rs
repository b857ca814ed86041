//! What saving does to a file's text.

use std::fs;

use super::{Document, Draft, Layers, Sphere};
use crate::scene::{Edges, Kind, Noise, Op, Scene, Shape, Swing, Tile, Trail};

const LISTED: &str = "[[shape]]\ntype = 'metaballs'\nfile = 'list.csv'\n";

/// A scene and its list in a folder of their own.
struct Files {
    folder: tempfile::TempDir,
    document: Document,
}

impl Files {
    fn new(scene: impl AsRef<[u8]>, list: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("scene.toml"), scene).unwrap();
        fs::write(folder.path().join("list.csv"), list).unwrap();
        Self { document: Document::load(&folder.path().join("scene.toml")).unwrap(), folder }
    }

    fn edit(&mut self, change: impl FnOnce(&mut Draft)) {
        let mut draft = Draft::clone(self.document.history.current());
        change(&mut draft);
        self.document.history.edit(draft);
        self.document.history.end_step();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }
}

fn saved_scene(text: &str, change: impl FnOnce(&mut Draft)) -> String {
    let mut files = Files::new(text, "");
    files.edit(change);
    files.document.save().unwrap();
    Scene::load(&files.document.path).map(drop).unwrap();
    String::from_utf8(files.read("scene.toml")).unwrap()
}

fn saved_list(list: impl AsRef<[u8]>, change: impl FnOnce(&mut Vec<Sphere>)) -> Vec<u8> {
    let mut files = Files::new(LISTED, list);
    files.edit(|draft| draft.edit_spheres(&[0], change));
    files.document.save().unwrap();
    assert_eq!(files.read("scene.toml"), LISTED.as_bytes());
    files.read("list.csv")
}

fn layer(draft: &mut Draft, index: usize) -> &mut Noise {
    let Kind::Terrain { noise, .. } = &mut draft.scene.shapes[0].kind else { panic!("no terrain") };
    &mut noise[index]
}

#[test]
fn only_the_changed_numbers_are_rewritten() {
    let text = include_str!("../../cli/starter.toml");
    let saved = saved_scene(text, |draft| {
        draft.scene.settings.voxel = Some(0.1);
        draft.scene.settings.edges = Edges::Capped;
        draft.scene.settings.bounds = Some([[-32.0, -12.0, -32.0], [40.0, 20.0, 32.0]]);
        layer(draft, 0).wavelength[1] = 61.5;
        draft.edit_spheres(&[1], |list| list[1].numbers[0] = -3.25);
        draft.scene.shapes[3].op = Op::Intersect;
    });
    let changes = [
        ("voxel = 0.25", "voxel = 0.1"),
        ("edges = \"open\"", "edges = \"capped\""),
        ("[32, 20, 32]", "[40, 20, 32]"),
        ("[24, 60]", "[24, 61.5]"),
        ("[-4, 2, 7", "[-3.25, 2, 7"),
        ("op = \"subtract\"", "op = \"intersect\""),
    ];
    assert_eq!(saved, changes.iter().fold(text.to_owned(), |text, (old, new)| text.replacen(old, new, 1)));
}

#[test]
fn keys_are_added_and_removed_without_losing_comments() {
    let text = "[bake]\nlods = 2\n# Fine.\nvoxel = 0.1 # metres\n\n[[shape]]\ntype = 'plane' # floor\n";
    let saved = saved_scene(text, |draft| {
        (draft.scene.settings.voxel, draft.scene.settings.tile) = (None, Some(Tile::Boxes([4.0; 3])));
        draft.scene.shapes[0].scale = [2.0; 3];
    });
    let bake = "[bake]\n# Fine.\n# metres\nlods = 2\ntile = [4.0, 4.0, 4.0]\n";
    assert_eq!(saved, format!("{bake}\n[[shape]]\ntype = 'plane' # floor\nscale = 2.0\n"));

    let saved = saved_scene("[[shape]]\ntype = 'plane'\n", |draft| draft.scene.settings.lods = Some(3));
    assert_eq!(saved, "[[shape]]\ntype = 'plane'\n\n[bake]\nlods = 3\n");
}

#[test]
fn every_way_to_write_a_shape_can_be_edited() {
    let text = "\u{feff}[Shape]\r\nType = 'group'\r\nshape = [{ type = 'plane' }, { type = 'sphere', RADIUS = 1 }]";
    let saved = saved_scene(text, |draft| {
        draft.shape_mut(&[0, 0]).unwrap().blend = 0.5;
        draft.shape_mut(&[0, 1]).unwrap().kind = crate::Shape::sphere(2.0).kind;
    });
    assert_eq!(saved, text.replace("'plane' }", "'plane', blend = 0.5 }").replace("= 1", "= 2"));
}

#[test]
fn remarks_follow_their_spheres_and_headings_stay() {
    let scene = |rows: &str| format!("[[shape]]\ntype = 'metaballs'\nspheres = [ # xyzr\n{rows}]\n");
    let text = scene("  # Left.\n  [1, 0, 0, 1], # one\n  [2, 0, 0, 1], # two\n  # Right.\n  [3, 0, 0, 1] # three\n");
    let saved = |change: fn(&mut Vec<Sphere>)| saved_scene(&text, |draft| draft.edit_spheres(&[0], change));
    assert_eq!(
        saved(|list| list.swap(0, 2)),
        scene("  # Left.\n  [3, 0, 0, 1], # three\n  [2, 0, 0, 1], # two\n  # Right.\n  [1, 0, 0, 1] # one\n")
    );
    assert_eq!(
        saved(|list| list.retain(|sphere| sphere.numbers[0] == 2.0)),
        scene("  # Left.\n  [2, 0, 0, 1] # two\n  # Right.\n")
    );
    assert_eq!(
        saved(|list| list.extend([list[0], Sphere::new([0.5; 4])])),
        text.replace("1] # three\n", "1], # three\n  [1, 0, 0, 1],\n  [0.5, 0.5, 0.5, 0.5]\n")
    );
}

#[test]
fn a_list_on_one_line_stays_on_it() {
    let text = "[[shape]]\ntype = 'metaballs'\nspheres = [[1, 0, 0, 1]] # all\n";
    let saved = saved_scene(text, |draft| draft.edit_spheres(&[0], |list| list.push(list[0])));
    assert_eq!(saved, text.replace("1]]", "1], [1, 0, 0, 1]]"));
}

#[test]
fn noise_layers_are_added_and_removed_in_either_notation() {
    let replace_first = |draft: &mut Draft| {
        draft.remove_layer(&[0], Layers::Noise, 0);
        draft.add_layer(&[0], Layers::Noise, Noise::new(8.0, 0.5).seed(3));
        layer(draft, 0).ridged = true;
    };
    let head = "[[shape]]\ntype = 'terrain'\n";
    let text = "noise = [\n  { wavelength = 1, amplitude = 1 }, # a\n  { wavelength = 2, amplitude = 2 }, # b\n]\n";
    let kept = "{ wavelength = 2, amplitude = 2, kind = \"ridged\" }, # b";
    let added = "{ wavelength = 8.0, amplitude = 0.5, seed = 3 },";
    let saved = saved_scene(&format!("{head}{text}"), replace_first);
    assert_eq!(saved, format!("{head}noise = [\n  {kept}\n  {added}\n]\n"));

    let table = |keys: &str| format!("\n[[shape.noise]]\n{keys}\n");
    let (first, second) = (table("wavelength = 1\namplitude = 1"), table("wavelength = 2 # b\namplitude = 2"));
    let (added, tail) = (table("wavelength = 8.0\namplitude = 0.5\nseed = 3"), "\n[[shape]]\ntype = 'plane'\n");
    let saved = saved_scene(&format!("{head}{first}{second}{tail}"), replace_first);
    assert_eq!(saved, format!("{head}{second}kind = \"ridged\"\n{added}{tail}"));
}

#[test]
fn a_spreadsheet_keeps_its_notes_columns_and_number_style() {
    let head = "Rocks;;;;\r\nName;Radius;X;Y;Z\r\n";
    let text = format!("{head}\"a;\r\nb\";1,50;0;0;0\r\n# far\r\nc; 2,0 ;5;0;0\r\nd;3;9;0;0");
    let saved = saved_list(text, |list| {
        list[1].numbers[3] = 2.25;
        list.swap(0, 1);
        list[2] = Sphere::new([0.5, 1.0, 2.0, 3.0]);
    });
    let expected = format!("{head}c; 2,25 ;5;0;0\r\n# far\r\n\"a;\r\nb\";1,50;0;0;0\r\n;3;0,5;1;2");
    assert_eq!(String::from_utf8(saved).unwrap(), expected);
}

#[test]
fn a_list_keeps_its_separator_and_encoding() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let cases: [(Vec<u8>, Vec<u8>); 4] = [
        (b"1   2  3 4\n".into(), b"0.5   2  3 4\n".into()),
        (b"x,y,z,r\r1,\"2,5\",3,4\r".into(), b"x,y,z,r\r\"0,5\",\"2,5\",3,4\r".into()),
        (b"x,y,z,r,name\n1,2,3,4,D\xfcne\n".into(), b"x,y,z,r,name\n0.5,2,3,4,D\xfcne\n".into()),
        (utf16("x\ty\tz\tr\n1\t2\t3\t4\n"), utf16("x\ty\tz\tr\n0.5\t2\t3\t4\n")),
    ];
    for (before, after) in cases {
        assert_eq!(saved_list(before, |list| list[0].numbers[0] = 0.5), after);
    }
}

#[test]
fn shapes_that_share_a_list_change_together() {
    let mut files = Files::new(LISTED.repeat(2), "1,2,3,4\n");
    files.edit(|draft| draft.edit_spheres(&[0], |list| list[0].numbers[0] = 7.0));
    files.edit(|draft| draft.edit_spheres(&[1], |list| list[0].numbers[1] = 8.0));
    files.document.save().unwrap();
    assert_eq!(files.read("list.csv"), b"7,8,3,4\n");
}

#[test]
fn undoing_past_a_save_brings_back_the_very_bytes() {
    let list = "x,y,z,r\n1.00,2,3,4\n5,6,7,8\n";
    let mut files = Files::new(LISTED, list);
    files.edit(|draft| draft.edit_spheres(&[0], |list| list.truncate(1)));
    files.document.save().unwrap();
    assert_eq!(files.read("list.csv"), b"x,y,z,r\n1.00,2,3,4\n");
    files.document.history.undo();
    assert!(!files.document.history.is_saved());
    files.document.save().unwrap();
    assert_eq!(files.read("list.csv"), list.as_bytes());
}

#[test]
fn a_refused_save_leaves_the_file_and_the_edits() {
    let mut files = Files::new(LISTED, "1,2,3,4\n");
    files.edit(|draft| draft.scene.shapes[0].scale = [0.0; 3]);
    assert!(files.document.save().unwrap_err().to_string().contains("`scale`"));

    files.edit(|draft| draft.scene.shapes[0].scale = [2.0; 3]);
    let mut permissions = fs::metadata(&files.document.path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&files.document.path, permissions).unwrap();
    assert!(files.document.save().unwrap_err().to_string().contains("read-only"));
    assert_eq!(files.read("scene.toml"), LISTED.as_bytes());
    assert!(!files.document.history.is_saved());
}

#[test]
fn any_edits_to_an_untidy_list_read_back_as_they_were_made() {
    let lists = [
        "[[1,0,0,1],[2,0,0,1], # b\n[3,0,0,1],]",
        "[ [1, 0, 0, 1] # a\n , [2, 0, 0, 1] # b\n # c\n , [3, 0, 0, 1] ]",
        "[\n\n\t[1, 0, # a\n 0, 1], [2, 0, 0, 1],\n\n\t# b\n\t[3, 0, 0, 1]]",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for list in lists.repeat(40) {
        let mut files = Files::new(format!("[[shape]]\ntype = 'metaballs'\nspheres = {list}\n"), "");
        for _ in 0..4 {
            files.edit(|draft| {
                draft.edit_spheres(&[0], |list| match (rng.u8(..5), rng.usize(..list.len())) {
                    (0, index) if list.len() > 1 => drop(list.remove(index)),
                    (1, index) => list.insert(index, list[index]),
                    (2, index) => list.insert(index, Sphere::new([rng.f32(); 4])),
                    (3, index) => list[index].numbers[0] = rng.f32() * 1e-7,
                    _ => rng.shuffle(list),
                });
            });
            files.document.save().unwrap();
            let read = Draft::new(Scene::load(&files.document.path).unwrap());
            assert_eq!(read.sphere_numbers(&[0]), files.document.history.current().sphere_numbers(&[0]));
        }
    }
}

#[test]
fn a_drawn_trail_is_appended_however_the_shapes_are_written() {
    let draw = |draft: &mut Draft| {
        draft.scene.shapes.push(Shape::trail(Trail::new(0.5, [[0.0, 1.0, 2.0], [3.0, 1.0, 2.5]]).depth(0.2)));
    };
    let keys = "radius = 0.5\ndepth = 0.2\npath = [\n  [0.0, 1.0, 2.0],\n  [3.0, 1.0, 2.5],\n]\n";
    let table = format!("\n[[shape]]\ntype = \"trail\"\n{keys}");
    let nested = "[[shape]]\ntype = 'group'\n\n[[shape.shape]]\ntype = 'plane' # sand\n";
    assert_eq!(saved_scene(nested, draw), format!("{nested}{table}"));
    assert_eq!(saved_scene("[shape]\ntype = 'plane'\n", draw), format!("[[shape]]\ntype = 'plane'\n{table}"));
    for inline in ["shape = [{ type = 'plane' }]", "shape = { type = 'plane' }"] {
        assert_eq!(Scene::from_toml(&saved_scene(inline, draw)).unwrap().shapes[1].kind.name(), "trail");
    }
}

#[test]
fn swings_and_displacement_are_saved() {
    let text = "[[shape]]\ntype = 'mandelbulb'\npower = { from = 4, to = 8, period = 10 } # slow\n";
    let with_power = |power: Swing| {
        saved_scene(text, |draft| {
            let Kind::Mandelbulb(bulb) = &mut draft.scene.shapes[0].kind else { panic!("no bulb") };
            bulb.power = power;
        })
    };
    assert_eq!(with_power(Swing::new(4.0, 9.0, 10.0)), text.replace('8', "9"));
    assert_eq!(with_power(5.5.into()), text.replace("{ from = 4, to = 8, period = 10 }", "5.5"));
    assert!(with_power(Swing::new(4.0, 8.0, 10.0).phase(0.25)).contains("phase = 0.25 } # slow"));

    let rough = saved_scene(text, |draft| draft.add_layer(&[0], Layers::Displace, Noise::new(2.0, 0.1).warp(0.5)));
    assert_eq!(rough, format!("{text}displace = [{{ wavelength = 2.0, amplitude = 0.1, warp = 0.5 }}]\n"));
}
