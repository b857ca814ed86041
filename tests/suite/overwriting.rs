//! Every output is aimed at an input, and at a file of the user's under a name that dunebake chooses. None changes.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dunebake::build::Bake;
use dunebake::{Error, Scene, ShaderLanguage};

use crate::command::{command, printed, run};
use crate::support::{Folder, assert_mentions, bake, cpu};

const LIST: &str = "0,0,0,1\n";
const BLENDERS: &str = r#"{ "asset": { "generator": "Blender, after dunebake 0.1.0", "version": "2.0" } }"#;
const TILE: &str = "set/tile_0_0_0.glb";
const BAKE: &str = "bake ball.toml --backend cpu";

/// Four tiles, from a list of this name.
fn ball(list: &str) -> Folder {
    let folder = Folder::new();
    folder.write(list, LIST);
    folder
        .write("ball.toml", format!("[bake]\nvoxel = 0.25\ntile = 2\n[[shape]]\ntype = 'metaballs'\nfile = '{list}'"));
    folder
}

fn load(folder: &Folder) -> Scene {
    Scene::load(folder.path("ball.toml")).unwrap()
}

/// Each file at any depth, with its date and its bytes.
fn files(folder: &Path) -> BTreeMap<PathBuf, (SystemTime, Option<Vec<u8>>)> {
    let within = |path: PathBuf| match path.symlink_metadata().unwrap() {
        found if found.is_dir() => files(&path),
        found => [(path.clone(), (found.modified().unwrap(), fs::read(path).ok()))].into(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| within(entry.unwrap().path())).collect()
}

/// No file may change, come or go.
#[track_caller]
fn assert_refusal(folder: &Folder, cause: &str, attempt: impl FnOnce() -> String) {
    let before = files(folder.root());
    let message = attempt();
    assert_mentions(&message, &[cause]);
    assert!(files(folder.root()) == before, "{message}");
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, cause: &str) {
    assert_refusal(folder, cause, || run(folder, arguments, 1));
}

/// The name is the list's own, a link to it, a hard link, or what the list is a link to.
fn ways_to_an_input(name: &str) -> [Folder; 4] {
    let linked = |link: fn(PathBuf, PathBuf)| {
        let folder = ball("list.csv");
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        link(folder.path("list.csv"), folder.path(name));
        folder
    };
    [
        ball(name),
        linked(|list, name| symlink(list, name).unwrap()),
        linked(|list, name| fs::hard_link(list, name).unwrap()),
        linked(|list, name| fs::rename(&list, &name).and_then(|()| symlink(name, list)).unwrap()),
    ]
}

#[test]
fn no_command_replaces_an_input() {
    let cases = [
        ("bake ball.toml", "ball.glb"),
        ("bake ball.toml --watch", "ball.glb"),
        ("bake ball.toml -o out.glb", "out.glb"),
        ("bake ball.toml -o a/../a/./out.glb", "a/out.glb"),
        ("bake ball.toml -o out.gltf", "out.gltf"),
        ("bake ball.toml -o out.gltf", "out.bin"),
        ("bake ball.toml --report out.json", "out.json"),
        ("bake ball.toml -o set/", "set/manifest.json"),
        ("bake ball.toml --backend cpu -o set/", "set/.manifest.json.part"),
        ("bake ball.toml --backend cpu -o set/", TILE),
        ("bake ball.toml --backend cpu -o set/", "set/.tile_0_0_0.glb.part"),
        ("shader ball.toml --lang wgsl -o out.wgsl", "out.wgsl"),
        #[cfg(feature = "preview")]
        ("render ball.toml", "ball.png"),
        #[cfg(feature = "preview")]
        ("render ball.toml -o out.png", "out.png"),
    ];
    for (arguments, name) in cases {
        // `--watch` looks before it has read the scene.
        let cause = if arguments.contains("--watch") { "left it alone" } else { "it is the input" };
        ways_to_an_input(name).iter().for_each(|folder| assert_refused(folder, arguments, cause));
    }

    let folder = ball("list.csv");
    assert_refused(&folder, "new ball.toml", "already exists");
    assert_refused(&folder, "shader ball.toml --lang wgsl -o ball.toml/.", "cannot write");
    let appending = fs::File::options().append(true).open(folder.path("list.csv")).unwrap();
    let shader = || command(&folder, "shader ball.toml --lang wgsl").stdout(appending).output().unwrap();
    assert_refusal(&folder, "this input", || printed(shader(), 1));
}

#[test]
fn no_command_replaces_a_foreign_file_under_a_name_that_it_chose() {
    let shard = ball("list.csv");
    run(&shard, &format!("{BAKE} -o set/"), 0);
    let (merge, tiles) = (format!("merge {} -o set", shard.path("set").display()), format!("{BAKE} -o set/"));
    let mut cases = vec![
        ("bake ball.toml", "ball.glb"),
        ("bake ball.toml -o out.gltf", "out.bin"),
        ("shader ball.toml --lang wgsl -o out.wgsl", "out.wgsl"),
        ("shader ball.toml --lang wgsl -o out.wgsl/", "out.wgsl"),
        ("new", "scene.toml"),
        #[cfg(feature = "preview")]
        ("render ball.toml", "ball.png"),
    ];
    for name in ["set/manifest.json", "set/.manifest.json.part", TILE, "set/.tile_0_0_0.glb.part"] {
        cases.extend([(tiles.as_str(), name), (merge.as_str(), name)]);
    }
    for (arguments, name) in cases {
        for contents in ["mine", BLENDERS] {
            let folder = ball("list.csv");
            folder.write(name, contents);
            assert_refused(&folder, arguments, name);
        }
    }
}

#[test]
fn a_manifest_is_known_by_its_own_format_alone() {
    let folder = ball("list.csv");
    let foreign: [&[u8]; 5] = [
        b"\xef\xbb\xbf{ \"name\": \"my game\" }",
        b"// Loads a dunebake tile set.\n{ \"name\": \"my game\", }",
        b"{ \"format\": \"levels\", \"version\": 1, \"made with\": \"dunebake 0.1.0\" }",
        b"{ \"terrain\": { \"format\": \"dunebake tile set\", \"version\": 1 } }",
        b"\xff\xfe{\0}\0",
    ];
    for text in foreign {
        folder.write("site/manifest.json", text);
        assert_refused(&folder, &format!("{BAKE} -o site/"), "no tile set's manifest");
    }

    run(&folder, &format!("{BAKE} -o set/"), 0);
    folder.write("set/manifest.json", [b"\xef\xbb\xbf".into(), folder.read("set/manifest.json")].concat());
    assert_mentions(run(&folder, &format!("{BAKE} -o set/"), 0), &["4 unchanged"]);
    folder.write("set/manifest.json", [0; 4096]);
    assert_mentions(run(&folder, &format!("{BAKE} -o set/"), 0), &["damaged"]);
}

#[test]
fn a_tile_that_the_user_has_replaced_is_neither_baked_over_nor_deleted() {
    let folder = ball("list.csv");
    run(&folder, &format!("{BAKE} -o set/"), 0);
    folder.write(TILE, BLENDERS);
    assert_refused(&folder, &format!("{BAKE} -o set/"), "move or delete it");

    folder.write("list.csv", "-9,0,-9,1");
    assert_mentions(run(&folder, &format!("{BAKE} -o set/"), 0), &["warning: set/tile_0_0_0.glb", "stays"]);
    assert!(folder.read(TILE) == BLENDERS.as_bytes() && !folder.path("set/tile_-1_0_0.glb").exists());
}

#[test]
fn a_lock_and_a_companion_leave_an_input_of_their_name_alone() {
    for name in ["set/.lock", "set/dunebake_import.gd", "set/tile_0_0_0.glb.import"] {
        let folder = ball(name);
        run(&folder, &format!("{BAKE} -o set/ --engine godot"), 0);
        assert_eq!(folder.read(name), LIST.as_bytes());
    }
}

#[test]
fn two_outputs_of_a_job_cannot_share_a_file() {
    let folder = ball("list.csv");
    symlink("out.glb", folder.path("report.json")).unwrap();
    symlink("out.gltf", folder.path("out.bin")).unwrap();
    let report = cpu().job(&load(&folder)).write_tiles(folder.path("set")).unwrap();
    for flags in ["-o out.glb --report report.json", "-o out.gltf", "-o set --report ./set/manifest.json"] {
        assert_refused(&folder, &format!("{BAKE} {flags}"), "its own file");
    }
    for outcome in [
        report.write_json(folder.path("set/manifest.json")),
        bake(&load(&folder)).write(folder.path("out.gltf")).map(drop),
    ] {
        assert_mentions(outcome.unwrap_err(), &["its own file"]);
    }
}

#[test]
fn the_library_replaces_no_input_and_no_foreign_buffer() {
    type Write = fn(&Scene, &Path) -> Result<(), Error>;
    let gltf: Write = |scene, bin| bake(scene).write(bin.with_extension("gltf")).map(drop);
    let cases: [(&str, Write); 7] = [
        ("out.glb", |scene, path| bake(scene).write_glb(path)),
        ("out.glb", |scene, path| bake(scene).write(path).map(drop)),
        ("out.gltf", gltf),
        ("out.bin", gltf),
        ("out.json", |scene, path| bake(scene).report().write_json(path)),
        ("out.wgsl", |scene, path| scene.write_shader(ShaderLanguage::Wgsl, path)),
        (TILE, |scene, path| cpu().job(scene).write_tiles(path.parent().unwrap()).map(drop)),
    ];
    let refusal = |write: Write, folder: &Folder, name| match write(&load(folder), &folder.path(name)) {
        Err(Error::Write { source, .. }) if source.kind() == ErrorKind::AlreadyExists => source.to_string(),
        other => panic!("{name}: {other:?}"),
    };
    for (name, write) in cases {
        for folder in ways_to_an_input(name) {
            assert_refusal(&folder, "it is the input", || refusal(write, &folder, name));
        }
    }

    // Beside a bake of ours, and then beside another program's .gltf.
    let folder = ball("list.csv");
    (0..2).for_each(|_| gltf(&load(&folder), &folder.path("out.bin")).unwrap());
    for (name, contents) in [("out.bin", "mine"), ("out.gltf", BLENDERS)] {
        folder.write(name, contents);
        assert_refusal(&folder, "left it alone", || refusal(gltf, &folder, "out.bin"));
    }
}

#[cfg(feature = "preview")]
#[test]
fn a_picture_replaces_an_earlier_one_but_no_heightmap() {
    use dunebake::preview::{Options, Renderer};
    let (Some(_), folder) = (crate::support::gpu(), ball("list.csv")) else { return };
    (0..2).for_each(|_| drop(run(&folder, "render ball.toml --view raymarch --size 8x8", 0)));

    // A picture of dunebake's is an input like any other.
    fs::rename(folder.path("ball.png"), folder.path("hill.png")).unwrap();
    let hill = "[bake]\nvoxel = 0.5\nbounds = [[-2, -2, -2], [2, 2, 2]]\n\
                [[shape]]\ntype = 'heightmap'\nfile = 'hill.png'\nsize = [4, 4]\nheight = 1";
    let hill = Scene::load(folder.write("hill.toml", hill)).unwrap();
    assert_refused(&folder, "render hill.toml", "with -o");
    let renderer = Renderer::new(&load(&folder)).unwrap().mesh(&bake(&hill)).unwrap();
    let picture = renderer.render(&Options::default(), [8, 8]).unwrap();
    for name in ["hill.png", "list.csv"] {
        assert_refusal(&folder, "it is the input", || picture.write_png(folder.path(name)).unwrap_err().to_string());
    }

    folder.write("ball.png", crate::images::png([1, 1], png::ColorType::Rgb, png::BitDepth::Eight, &[0; 3]));
    assert_refused(&folder, "render ball.toml", "left it alone");
}

#[test]
fn a_build_script_leaves_a_folder_of_assets_alone() {
    let script = |folder: &Folder| Bake::new(folder.path("ball.toml")).folder(folder.root());
    for name in ["ball.glb", ".ball.glb.stamp"] {
        let foreign = ball("list.csv");
        foreign.write(name, "mine");
        for folder in ways_to_an_input(name).into_iter().chain([foreign]) {
            assert_refusal(&folder, name, || script(&folder).run().unwrap_err().to_string());
        }
    }
    let folder = ball("list.csv");
    script(&folder).run().unwrap();
    folder.write("ball.glb", BLENDERS);
    assert_refusal(&folder, "left it alone", || script(&folder).run().unwrap_err().to_string());

    // Not even a date changes.
    let (folder, later) = (ball("list.csv"), SystemTime::now() + std::time::Duration::from_secs(1000));
    let own = folder.write("ball/props.glb", "mine");
    fs::File::open(&own).unwrap().set_modified(later).unwrap();
    let before = files(folder.root());
    script(&folder).tiles().run().unwrap();
    assert_eq!(files(folder.root())[&own], before[&own]);
}

#[test]
fn what_is_named_or_empty_or_ours_is_replaced() {
    let folder = ball("list.csv");
    let earlier_release = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/files/tile-set-1/tile_0_0_0.glb"));
    let earlier_release = earlier_release.unwrap();
    let cases: [(&str, &str, &[u8]); 8] = [
        ("--report out.json", "out.json", b"mine"),
        ("-o ball.glb", "ball.glb", b"mine"),
        ("-o a.gltf", "a.gltf", BLENDERS.as_bytes()),
        ("-o b.gltf", "b.bin", b""),
        ("--lods 1", "ball.glb", b""),
        ("--engine web", "ball.glb", &earlier_release),
        ("-o set/", TILE, &earlier_release),
        ("-o set/", TILE, b"glTF"),
    ];
    for (flags, name, before) in cases {
        folder.write(name, before);
        (0..2).for_each(|_| drop(run(&folder, &format!("{BAKE} {flags}"), 0)));
        assert!(folder.read(name) != before, "{flags}");
    }
    for _ in 0..2 {
        assert_mentions(run(&folder, &format!("{BAKE} -o web.gltf --engine web"), 0), &["web.gltf"]);
    }
}

#[test]
fn permissions_and_links_outlive_a_rebake() {
    let folder = ball("list.csv");
    symlink("real.glb", folder.path("ball.glb")).unwrap();
    for (flags, name) in [("--backend cpu", "real.glb"), ("--backend cpu -o set/", TILE)] {
        run(&folder, &format!("bake ball.toml {flags}"), 0);
        let before = folder.read(name);
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o640)).unwrap();
        run(&folder, &format!("bake ball.toml {flags} --lods 2"), 0);
        assert!(folder.read(name) != before);
        assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
    assert!(folder.path("ball.glb").is_symlink());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_reported_and_a_closed_one_is_not() {
    let folder = ball("list.csv");
    for arguments in ["shader ball.toml --lang wgsl", "check ball.toml --backend cpu"] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = command(&folder, arguments).stdout(full).output().unwrap();
        assert_mentions(printed(output, 1), &["standard output", "No space left"]);
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(printed(command(&folder, arguments).stdout(closed).output().unwrap(), 0), "");
    }
}
