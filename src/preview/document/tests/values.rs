use super::{Document, insert_point, move_point, route, saved_scene, set, set_number};
use crate::preview::document::Edit;

#[test]
fn only_the_changed_numbers_are_rewritten() {
    let text = include_str!("../../../cli/starter.toml");
    let saved = saved_scene(text, |document| {
        set(document, "bake.voxel", "0.1");
        set(document, "bake.tile", "32");
        set(document, "bake.edges", "\"capped\"");
        set(document, "bake.bounds", "[[-32.0, -12.0, -32.0], [40, 20, 32]]");
        set(document, "shape.0.noise.0.wavelength", "[24, 61.5]");
        set_number(document, 1, 1, 0, -3.25);
        set(document, "shape.2.blend", "3");
        set(document, "shape.3.op", "\"intersect\"");
    });
    let changes = [
        ("voxel = 0.25", "voxel = 0.1"),
        ("edges = \"open\"", "edges = \"capped\""),
        ("[32, 20, 32]", "[40, 20, 32]"),
        ("[24, 60]", "[24, 61.5]"),
        ("[-4, 2, 7", "[-3.25, 2, 7"),
        ("blend = 2.5", "blend = 3"),
        ("op = \"subtract\"", "op = \"intersect\""),
    ];
    assert_eq!(saved, changes.iter().fold(text.to_owned(), |text, (old, new)| text.replacen(old, new, 1)));
}

#[test]
fn keys_are_added_and_removed_without_losing_comments() {
    let text = "[bake]\nlods = 2\n# Fine.\nvoxel = 0.1 # metres\n\n[[shape]]\ntype = 'plane' # floor\n";
    let saved = saved_scene(text, |document| {
        document.source.take(&route("bake.voxel"));
        set(document, "bake.tile", "[4, 4, 4]");
        set(document, "shape.0.scale", "2");
    });
    let bake = "[bake]\n# Fine.\n# metres\nlods = 2\ntile = [4, 4, 4]\n";
    assert_eq!(saved, format!("{bake}\n[[shape]]\ntype = 'plane' # floor\nscale = 2\n"));

    let saved = saved_scene("[[shape]]\ntype = 'plane'\n", |document| {
        set(document, "bake.lods", "3");
        set(document, "material.rock.tiling", "2");
    });
    assert_eq!(saved, "[[shape]]\ntype = 'plane'\n\n[bake]\nlods = 3\n\n[material.rock]\ntiling = 2\n");
}

#[test]
fn every_way_to_write_a_shape_can_be_edited() {
    let text =
        "\u{feff}[Shape]\r\nType = 'group'\r\nshape = [{ type = 'plane' }, { type = 'sphere', RADIUS = 1, blend = 1 }]";
    let saved = saved_scene(text, |document| {
        set(document, "shape.0.shape.0.blend", "0.5");
        set(document, "shape.0.shape.1.radius", "2");
        document.source.take(&route("shape.0.shape.1.blend"));
    });
    assert_eq!(saved, text.replace("= 1, blend = 1", "= 2").replace("'plane' }", "'plane', blend = 0.5 }"));
}

#[test]
fn remarks_follow_their_spheres_and_headings_stay() {
    let scene = |rows: &str| format!("[[shape]]\ntype = 'metaballs'\nspheres = [ # xyzr\n{rows}]\n");
    let text = scene("  # Left.\n  [1, 0, 0, 1], # one\n  [2, 0, 0, 1], # two\n  # Right.\n  [3, 0, 0, 1] # three\n");
    let saved = |change: fn(&mut Document)| saved_scene(&text, change);
    assert_eq!(
        saved(|document| move_point(document, 0, Some(1))),
        scene("  # Left.\n  [2, 0, 0, 1], # two\n  [1, 0, 0, 1], # one\n  # Right.\n  [3, 0, 0, 1] # three\n")
    );
    assert_eq!(
        saved(|document| [2, 0].into_iter().for_each(|index| move_point(document, index, None))),
        scene("  # Left.\n  [2, 0, 0, 1] # two\n  # Right.\n")
    );
    assert_eq!(
        saved(|document| insert_point(document, 3, [0.5; 4])),
        text.replace("1] # three\n", "1], # three\n  [0.5, 0.5, 0.5, 0.5]\n")
    );
}

#[test]
fn a_list_on_one_line_stays_on_it() {
    let text = "[[shape]]\ntype = 'metaballs'\nspheres = [[1, 0, 0, 1]] # all\n";
    let saved = saved_scene(text, |document| [1, 0].into_iter().for_each(|at| insert_point(document, at, [2.0; 4])));
    assert_eq!(saved, text.replace("[1, 0, 0, 1]", "[2, 2, 2, 2], [1, 0, 0, 1], [2, 2, 2, 2]"));
}

#[test]
fn a_point_gets_a_radius_only_where_it_has_one_of_its_own() {
    let text = "[[shape]]\ntype = 'tube'\nradius = 1\npath = [[0, 0, 0], [4, 0, 0]]\n";
    let saved = saved_scene(text, |document| {
        set_number(document, 0, 0, 1, 2.0);
        set_number(document, 0, 1, 3, 0.5);
    });
    assert_eq!(saved, text.replace("[0, 0, 0], [4, 0, 0]", "[0, 2, 0], [4, 0, 0, 0.5]"));
}

#[test]
fn noise_layers_are_added_and_removed_in_either_notation() {
    let replace_first = |document: &mut Document| {
        document.source.apply(Edit::Remove(route("shape.0.noise.0")));
        document
            .source
            .apply(Edit::Append(route("shape.0.noise"), "{ wavelength = 8, amplitude = 0.5 }".parse().unwrap()));
        set(document, "shape.0.noise.0.kind", "\"ridged\"");
    };
    let head = "[[shape]]\ntype = 'terrain'\n";
    let text = "noise = [\n  { wavelength = 1, amplitude = 1 }, # a\n  { wavelength = 2, amplitude = 2 }, # b\n]\n";
    let kept = "{ wavelength = 2, amplitude = 2, kind = \"ridged\" }, # b";
    let saved = saved_scene(&format!("{head}{text}"), replace_first);
    assert_eq!(saved, format!("{head}noise = [\n  {kept}\n  {{ wavelength = 8, amplitude = 0.5 }},\n]\n"));

    let table = |keys: &str| format!("\n[[shape.noise]]\n{keys}\n");
    let (first, second) = (table("wavelength = 1\namplitude = 1"), table("wavelength = 2 # b\namplitude = 2"));
    let (added, tail) = (table("wavelength = 8\namplitude = 0.5"), "\n[[shape]]\ntype = 'plane'\n");
    let saved = saved_scene(&format!("{head}{first}{second}{tail}"), replace_first);
    assert_eq!(saved, format!("{head}{second}kind = \"ridged\"\n{added}{tail}"));
}

#[test]
fn a_name_stays_text() {
    let name = "a \"b\" # c\n[[shape]]\\";
    let saved = saved_scene("[[shape]]\ntype = 'plane'\n", |document| document.source.name(&[0], name));
    let scene = crate::Scene::from_toml(&saved).unwrap();
    assert_eq!((scene.shapes.len(), scene.shapes[0].name.as_deref()), (1, Some(name)));
}

#[test]
fn a_renamed_material_keeps_its_channel_and_its_users() {
    let text = "[material.clay] # red\ntiling = 2\n\n[material.moss]\nzones = [{ material = \"Clay\" }]\n\n\
                [[shape]]\ntype = 'plane'\nmaterial = \"clay\"\n";
    let saved = saved_scene(text, |document| document.source.rename_material("clay", "loam"));
    assert_eq!(saved, text.replace("clay", "loam").replace("Clay", "loam"));
}
