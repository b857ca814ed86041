//! Seeded edits of every kind, to scenes in every notation.

use glam::{DQuat, DVec3};

use super::{Document, Files};
use crate::preview::document::keys::{self, Absence, Form};
use crate::preview::document::{Node, Pose, Route};
use crate::scene::read::{self, Folder};
use crate::scene::{Kind, Scene};

const UNTIDY: &str = "\u{feff}# Untidy.\r\nSHAPE = [ # all\r\n\t{type='box',size=1} # one\r\n , { Type = 'tube', radius = 1, path = [[0,0,0],\
    [1,0,0, 2], # two\r\n[3,0,0],] }\r\n # three\r\n , { type = 'group', shape = { type = 'metaballs', file = 'list.csv' } } ]\r\n\
    bake.voxel = 1\r\nsky.hour = 3\r\nbake.lods = 2";
const NESTED: &str = "[shape]\ntype = 'group'\n# Inner.\n[[shape.shape]]\ntype = 'terrain'\n[[shape.shape.noise]]\nwavelength = 1 # Düne\n\
    amplitude = 1\n[material.clay]\n\n# Heading.\n\n[[shape.shape]]\ntype = 'metaballs'\nspheres = [\n\n\t[1, 0, # a\n 0, 1], [2, 0, 0, 1],\n\
    \n\t# b\n\t[3, 0, 0, 1]]\nrepeat.count = 2\nrepeat.turn = 9\n[shape.shape.drop]\nsink = 1\n# End.\n";
const SCENES: [&str; 4] = [
    UNTIDY,
    NESTED,
    include_str!("../../../cli/starter.toml"),
    include_str!("../../../../examples/boulder-field.toml"),
];
const LIST: &str = "x;y;z;r;note\r\n1,0;2;3;4;a\r\n# far\r\n5;6;7;8;b";

/// The types of the shapes that are no groups, in their order.
fn leaves(document: &Document) -> Vec<String> {
    let source = &document.source;
    source.addresses().iter().filter(|it| !source.holds_shapes(it)).map(|it| source.kind(it)).collect()
}

fn edit(document: &mut Document, rng: &mut fastrand::Rng) {
    let all = document.source.addresses();
    let Some(one) = rng.choice(all.clone()) else { return drop(document.paste("[[shape]]\ntype = 'plane'")) };
    let some = Vec::from_iter((0..rng.usize(1..4)).filter_map(|_| rng.choice(all.clone())));
    let (shape, source) = (Route::to_shape(&one), &mut document.source);
    match rng.u8(..12) {
        0 => source.delete(std::slice::from_ref(&one)),
        1 => drop(source.duplicate(&some)),
        2 => drop(source.group(&some)),
        3 => drop(source.ungroup(&one)),
        4 => drop(
            source
                .relocate(&some, &if source.holds_shapes(&one) && rng.bool() { [one, vec![0]].concat() } else { one }),
        ),
        5 => source.hide(&one, rng.bool()),
        6 => source.name(&one, ["", "Düne", "a \"b\" # c", "ü"][rng.usize(..4)]),
        7 => {
            let pose = source.pose(&one);
            source.set_pose(
                &one,
                pose,
                Pose { position: DVec3::splat(rng.f64()), ..pose.turned(DQuat::from_rotation_y(rng.f64())) },
            );
        }
        8 => drop(document.paste(&document.copy(&some)).unwrap()),
        9 => {
            let key = rng.choice(keys::of_shape(&source.kind(&one))).unwrap();
            match key.form {
                Form::Apart | Form::File(_) => {}
                Form::List(each) => source.put(&shape.key(key.name), 0, each.first().into()),
                _ if key.absence != Absence::Fault && rng.bool() => drop(source.take(&shape.key(key.name))),
                _ => source.set(&shape.key(key.name), key.first()),
            }
        }
        _ => {
            let Some((address, points)) = all
                .iter()
                .cycle()
                .skip(rng.usize(..all.len()))
                .take(all.len())
                .find_map(|it| Some((it, document.points(it)?)))
            else {
                return;
            };
            let (mut expected, [from, to]) = (points.all.to_vec(), [0; 2].map(|_| rng.usize(..points.all.len())));
            let mut new = expected[from];
            new[0] = rng.f32() * [1e-7, 1.0][rng.usize(..2)];
            match rng.u8(..4) {
                0 => (expected[from], _) = (new, document.set_points(&points, [(from, new)])),
                1 => drop((expected.insert(to, new), document.insert_point(&points, to, new, Some(from)))),
                2 if expected.len() > 2 => drop((expected.remove(from), document.move_point(&points, from, None))),
                _ => {
                    let moved = expected.remove(from);
                    expected.insert(to, moved);
                    document.move_point(&points, from, Some(to));
                }
            }
            assert_eq!(document.points(address).unwrap().all[..], expected);
        }
    }
}

#[test]
fn random_edits_read_back_as_they_were_made_and_undo_to_the_very_bytes() {
    for seed in 0..120 {
        let (mut rng, text) = (fastrand::Rng::with_seed(seed), SCENES[seed as usize % SCENES.len()]);
        let mut files = Files::new(text, LIST);
        let mut texts = vec![files.document.source.text()];
        for _ in 0..25 {
            edit(&mut files.document, &mut rng);
            let (edited, mid_step) =
                (leaves(&files.document), files.document.draft().scene().map(|it| format!("{it:?}")).ok());
            let addresses = files.document.source.addresses();
            files.edit(|_| {});
            assert_eq!(
                (leaves(&files.document), files.document.source.addresses()),
                (edited, addresses),
                "seed {seed}"
            );
            assert_eq!(files.document.draft().scene().map(|it| format!("{it:?}")).ok(), mid_step, "seed {seed}");
            let error = read::scene(&files.document.source.text(), None, &files.document.folder).err();
            assert!(
                error.as_ref().is_none_or(|it| it.to_string().contains("with a `radius` beside it")),
                "seed {seed}: {error:?}"
            );
            texts.push(files.document.source.text());
            if rng.u8(..8) == 0 && files.save().is_ok() && files.document.source.root().shapes().count() > 0 {
                let spheres = |scene: Scene| {
                    let lists = scene.all_shapes().into_iter().map(|shape| shape.kind.clone());
                    Vec::from_iter(lists.filter_map(|kind| {
                        if let Kind::Metaballs { spheres, .. } = kind { Some(spheres) } else { None }
                    }))
                };
                let saved =
                    read::scene(texts.last().unwrap(), None, &Folder::of(files.document.path())).unwrap().shown();
                assert_eq!(saved.map(spheres).ok(), files.document.draft().scene().map(spheres).ok(), "seed {seed}");
            }
        }
        while files.document.can_undo() {
            files.document.undo();
            assert!(texts.contains(&files.document.source.text()));
        }
        files.save().unwrap();
        assert_eq!(
            [files.read("scene.toml"), files.read("list.csv")],
            [text.as_bytes(), LIST.as_bytes()],
            "seed {seed}"
        );
        while files.document.can_redo() {
            files.document.redo();
        }
        assert_eq!(Some(&files.document.source.text()), texts.last(), "seed {seed}");
    }
}
