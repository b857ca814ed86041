//! The inspector's keys against the reader's.

use std::collections::BTreeSet;

use toml_edit::Item;

use crate::preview::document::keys::{self, Absence, Form, Key};
use crate::preview::document::{Route, Source};
use crate::scene::read::{self, Folder};

fn read(source: &Source) -> Result<String, String> {
    read::scene(&source.text(), None, &Folder::of(None))
        .map(|scene| format!("{scene:?}"))
        .map_err(|error| error.to_string())
}

/// What a message lists after these words.
fn listed(message: &str, after: &str) -> BTreeSet<String> {
    message.split_once(after).unwrap_or_else(|| panic!("{message}")).1.split(", ").map(String::from).collect()
}

fn with(source: &Source, route: &Route, value: toml_edit::Value) -> Source {
    let mut copy = Source::parse(source.text()).unwrap();
    copy.set(route, value);
    copy
}

/// Returns the keys that only the reader has.
fn check_table(source: &Source, table: &Route, keys: &[Key]) -> BTreeSet<String> {
    let mut known = listed(&read(&with(source, &table.key("unheard"), 1.into())).unwrap_err(), "It takes ");
    for key in keys {
        assert!(known.remove(key.name), "the reader has no {}", key.name);
        check_value(source, &table.key(key.name), key, read(source).is_ok());
    }
    known
}

fn check_value(source: &Source, route: &Route, key: &Key, is_readable: bool) {
    let given = with(source, route, key.first());
    assert!(matches!(key.form, Form::Toml) || key.form.fits(&Item::from(key.first())), "{route:?}");
    if !is_readable || matches!(key.form, Form::File(_) | Form::Apart) {
        return;
    }
    if key.absence == Absence::Default && source.get(route).is_none() {
        assert_eq!(read(&given), read(source), "the default of {route:?}");
    }
    match key.form {
        Form::Table(keys) => assert_eq!(check_table(&given, route, keys), BTreeSet::new(), "{route:?}"),
        Form::List(each) => {
            let listed = with(source, route, [each.first()].into_iter().collect());
            check_value(&listed, &route.index(0), each, true);
        }
        Form::Either(ways) => ways.iter().for_each(|way| check_value(source, route, way, true)),
        Form::Choice(words) => words.iter().for_each(|&word| drop(read(&with(source, route, word.into())).unwrap())),
        // Some keys need another beside them, or exclude one.
        _ => assert!(read(&given).err().is_none_or(|error| error.contains(" need")), "{route:?}: {:?}", read(&given)),
    }
}

#[test]
fn every_key_of_every_shape_is_offered_with_its_default() {
    let unknown = read(&Source::parse("[[shape]]\ntype = 'unheard'".into()).unwrap()).unwrap_err();
    for kind in listed(&unknown, "It may be ") {
        let (mut source, shape, keys) = (
            Source::parse(format!("[[shape]]\ntype = '{kind}'").into()).unwrap(),
            Route::to_shape(&[0]),
            keys::of_shape(&kind),
        );
        for key in keys.iter().filter(|key| key.absence == Absence::Fault || key.name == "spheres") {
            let given = match key.name {
                "shape" => "[{ type = 'plane' }, { type = 'plane' }]".parse().unwrap(),
                "path" if kind != "tube" => "[[0, 0], [1, 1]]".parse().unwrap(),
                _ => key.first(),
            };
            source.set(&shape.key(key.name), given);
        }
        assert!(read(&source).is_ok() || keys.iter().any(|key| key.name == "file"), "{kind}: {:?}", read(&source));
        // The others are read only to be refused.
        for key in
            check_table(&source, &shape, &keys).into_iter().filter(|key| !["type", "name", "hidden"].contains(&&**key))
        {
            let value = match &*key {
                "material" => "'rock'",
                "op" => "'subtract'",
                "position" | "rotation" => "[1, 2, 3]",
                "displace" => "[{ wavelength = 1, amplitude = 1 }]",
                "copies" => "[{}]",
                "scatter" | "repeat" => "{ count = 2 }",
                "mirror" => "'x'",
                "drop" => "true",
                _ => "2",
            };
            let text = with(&source, &shape.key(&key), value.parse().unwrap()).text().replace("[]", "[[0, 0, 0, 1]]");
            let scene = format!("[bake]\nbounds = [[0, 0, 0], [1, 1, 1]]\n[[shape]]\ntype = 'plane'\n{text}");
            assert!(crate::Scene::from_toml(&scene).is_err(), "a {kind} takes {key}, and the inspector lacks it");
        }
    }
}

#[test]
fn every_key_of_the_other_tables_is_offered_with_its_default() {
    let tables = keys::TABLES.map(|(name, _, keys)| (name, keys));
    for (name, keys) in tables.into_iter().chain([("material.own", keys::MATERIAL)]) {
        let source = Source::parse(format!("[{name}]\n").into()).unwrap();
        assert_eq!(check_table(&source, &super::route(name), keys), BTreeSet::new(), "{name}");
    }
}
