use std::fs;

use super::{Document, Files, LISTED, insert_point, move_point, set, set_number};
use crate::preview::document::Journal;
use crate::scene::Scene;

fn saved_list(list: impl AsRef<[u8]>, change: impl FnOnce(&mut Document)) -> Vec<u8> {
    let mut files = Files::new(LISTED, list);
    files.edit(change);
    files.save().unwrap();
    assert_eq!(files.read("scene.toml"), LISTED.as_bytes());
    files.read("list.csv")
}

#[test]
fn a_spreadsheet_keeps_its_notes_columns_and_number_style() {
    let head = "Rocks;;;;\r\nName;Radius;X;Y;Z\r\n";
    let text = format!("{head}\"a;\r\nb\";1,50;0;0;0\r\n# far\r\nc; 2,0 ;5;0;0\r\nd;3;9;0;0");
    let saved = saved_list(text, |document| {
        set_number(document, 0, 1, 3, 2.25);
        move_point(document, 0, Some(1));
        move_point(document, 2, None);
        insert_point(document, 2, [0.5, 1.0, 2.0, 3.0]);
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
        assert_eq!(saved_list(before, |document| set_number(document, 0, 0, 0, 0.5)), after);
    }
}

#[test]
fn shapes_that_share_a_list_change_together() {
    let mut files = Files::new(LISTED.repeat(2), "1,2,3,4\n");
    files.edit(|document| set_number(document, 0, 0, 0, 7.0));
    files.edit(|document| set_number(document, 1, 0, 1, 8.0));
    files.save().unwrap();
    assert_eq!(files.read("list.csv"), b"7,8,3,4\n");
}

#[test]
fn undoing_past_a_save_brings_back_the_very_bytes() {
    let list = "x,y,z,r\n1.00,2,3,4\n5,6,7,8\n";
    let mut files = Files::new(LISTED, list);
    files.edit(|document| move_point(document, 1, None));
    files.save().unwrap();
    assert_eq!(files.read("list.csv"), b"x,y,z,r\n1.00,2,3,4\n");
    files.document.undo();
    assert!(!files.document.is_saved());
    assert_eq!(files.document.points(&[0]).unwrap().all.len(), 2);
    files.save().unwrap();
    assert_eq!(files.read("list.csv"), list.as_bytes());
}

#[test]
fn a_refused_save_leaves_the_file_and_the_edits() {
    let mut files = Files::new(LISTED, "1,2,3,4\n");
    files.edit(|document| set(document, "shape.0.scale", "0"));
    assert!(files.save().unwrap_err().to_string().contains("`scale`"));

    files.edit(|document| set(document, "shape.0.scale", "2"));
    assert!(files.document.save(&files.path("list.csv")).unwrap_err().to_string().contains("is the input"));
    let mut permissions = fs::metadata(files.path("scene.toml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(files.path("scene.toml"), permissions).unwrap();
    assert!(files.save().unwrap_err().to_string().contains("read-only"));
    assert_eq!([files.read("scene.toml"), files.read("list.csv")], [LISTED.as_bytes(), b"1,2,3,4\n"]);
    assert!(!files.document.is_saved());
}

#[test]
fn a_scene_that_is_saved_elsewhere_still_finds_its_files() {
    let mut files = Files::new(LISTED, "1,2,3,4\n");
    fs::create_dir(files.path("levels")).unwrap();
    files.document.save(&files.path("beside.toml")).unwrap();
    assert_eq!(files.read("beside.toml"), LISTED.as_bytes());
    assert_eq!(files.document.conflict(&files.path("scene.toml")).unwrap(), Some(files.path("scene.toml")));

    files.document.save(&files.path("levels/one.toml")).unwrap();
    assert_eq!(files.read("levels/one.toml"), LISTED.replace("'list.csv'", "\"../list.csv\"").as_bytes());
    assert!(files.document.is_saved() && files.document.draft().scene().is_ok());
    assert_eq!(files.read("scene.toml"), LISTED.as_bytes());
}

#[test]
fn a_file_is_read_once_however_often_the_scene_is() {
    let mut files = Files::new(LISTED, "1,2,3,4\n");
    let spheres = |document: &mut Document| match document.draft().scene().unwrap().shapes.remove(0).kind {
        crate::scene::Kind::Metaballs { spheres, .. } => spheres,
        _ => panic!("no list"),
    };
    let first = spheres(&mut files.document);
    files.edit(|document| set(document, "shape.0.blend", "2"));
    assert!(std::sync::Arc::ptr_eq(&first, &spheres(&mut files.document)));
}

#[test]
fn unsaved_edits_are_offered_back_once_their_window_is_gone() {
    let mut files = Files::new(LISTED, "1,2,3,4\n");
    let (path, unsaved) = (files.path("scene.toml"), files.path("unsaved"));
    let (mut journal, mut next) = (Journal::new(unsaved.clone()), Journal::new(unsaved.clone()));
    files.edit(|document| set_number(document, 0, 0, 0, 7.0));
    files.edit(|document| set(document, "shape.0.blend", "2"));
    journal.keep(&files.document).unwrap();
    assert!(next.orphan(None).is_none(), "its window is still open");
    drop(journal);
    assert!(next.orphan(Some(&files.path("other.toml"))).is_none());

    // A change that came after the crash is not saved over unasked.
    fs::write(&path, format!("{LISTED}# Theirs.\n")).unwrap();
    let mut restored = next.restore(next.orphan(Some(&path)).unwrap());
    let path = restored.path().unwrap().to_owned();
    assert_eq!(restored.conflict(&path).unwrap().as_ref(), Some(&path));
    restored.save(&path).unwrap();
    assert_eq!(files.read("list.csv"), b"7,2,3,4\n");
    assert_eq!(Scene::load(&path).unwrap().shapes[0].blend, 2.0);

    next.keep(&restored).unwrap();
    assert_eq!(fs::read_dir(unsaved).unwrap().count(), 0);
}
