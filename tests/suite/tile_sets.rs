//! Folders of tiles, as users of the command meet them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::command::{command, run};
use crate::incremental::{assert_same, contents};
use crate::support::{Folder, assert_mentions};

/// Two rows of eight tiles.
const SCENE: &str = "[bake]\nvoxel = 0.125\ntile = 4\nlods = 2\nocclusion = 0.5\nbounds = [[-16, -3, -4], [16, 3, 4]]\n\
                     [[shape]]\ntype = 'metaballs'\nfile = 'heaps.csv'\n";
const BAKE: &str = "bake world.toml --backend cpu";

fn heaps(count: usize, lift: f32) -> String {
    let row =
        |at: usize| format!("{},{},{},1.1\n", at as f32 - 15.5, if at == 0 { lift } else { 0.0 }, (at as f32).sin());
    (0..count).map(row).collect()
}

fn world() -> Folder {
    let folder = Folder::new();
    folder.write("world.toml", SCENE);
    folder.write("heaps.csv", heaps(32, 0.0));
    folder
}

fn bake(folder: &Folder, flags: &str) -> String {
    run(folder, &format!("{BAKE} {flags}"), 0)
}

fn manifest(folder: &Folder, set: &str) -> Value {
    serde_json::from_slice(&folder.read(&format!("{set}/manifest.json"))).unwrap()
}

#[track_caller]
fn assert_is_clean(folder: &Folder, set: &str) {
    let _ = fs::remove_dir_all(folder.path("clean"));
    bake(folder, "-o clean/");
    assert_same(&folder.path(set), &folder.path("clean"), set);
}

#[test]
fn a_tile_set_holds_the_meshes_of_one_glb_and_describes_them() {
    let folder = world();
    assert_mentions(bake(&folder, "-o set/ --report set.json --memory 1GiB"), &["16 tiles"]);
    bake(&folder, "-o one.glb --report one.json");
    let [set, one] = ["set.json", "one.json"].map(|name| serde_json::from_slice::<Value>(&folder.read(name)).unwrap());
    assert_eq!(set["levels"], one["levels"]);

    let manifest = manifest(&folder, "set");
    assert_eq!((&manifest["version"], &manifest["complete"]), (&1.into(), &true.into()));
    let tile = &manifest["tiles"][0];
    assert_eq!(tile["file"], "tile_-4_0_-1.glb");
    assert_eq!(tile["bounds"][0][0], -16.0);
    assert!(tile["levels"][1]["error"].as_f64() > tile["levels"][0]["error"].as_f64());
    assert_eq!(tile["bytes"], folder.read("set/tile_-4_0_-1.glb").len());
    bake(&folder, "-o part.glb --region -15,-3,-14,-2");
    assert!(folder.read("part.glb") == folder.read("set/tile_-4_0_-1.glb"));

    assert_mentions(bake(&folder, "-o tight/ --memory 2MB"), &["more than was allowed"]);
    assert_same(&folder.path("tight"), &folder.path("set"), "");
}

#[test]
fn a_bake_that_is_killed_anywhere_is_finished_by_the_next() {
    let (folder, mut rng, start) = (world(), fastrand::Rng::with_seed(1), Instant::now());
    bake(&folder, "-o set/");
    let (whole, mut incomplete) = (start.elapsed(), 0);
    for round in 1..=8 {
        // Each round changes every tile, and some lose their surface or get it back.
        folder.write("world.toml", SCENE.replace("lods = 2", &format!("lods = 2\ntolerance = 0.02{round}")));
        folder.write("heaps.csv", heaps(rng.usize(20..=32), 0.0));
        for kill in 0..2 {
            let before = contents(&folder.path("set"));
            let mut child = command(&folder, &format!("{BAKE} -o set/")).stderr(Stdio::null()).spawn().unwrap();
            // On a machine of any speed, the first kill of each round follows the first change.
            while kill == 0 && folder.read("set/manifest.json") == before["manifest.json"] {
                assert!(child.try_wait().unwrap().is_none_or(|status| status.success()));
                thread::yield_now();
            }
            thread::sleep(whole.mul_f32(rng.f32().powi(3 - 2 * kill)));
            child.kill().unwrap();
            child.wait().unwrap();

            let (files, manifest) = (contents(&folder.path("set")), manifest(&folder, "set"));
            let matches = |tile: &Value| tile["bytes"] == files[tile["file"].as_str().unwrap()].len();
            assert!(manifest["tiles"].as_array().unwrap().iter().all(matches));
            if manifest["complete"] == true {
                assert_is_clean(&folder, "set");
            } else {
                incomplete += 1;
            }
        }
        bake(&folder, "-o set/");
        assert_is_clean(&folder, "set");
    }
    assert!(incomplete > 0, "no kill came in time");
}

#[test]
fn an_interrupted_bake_keeps_the_tiles_that_it_finished() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    let (folder, baker, is_halfway) = (world(), crate::support::cpu().threads(1), AtomicBool::new(false));
    let scene = dunebake::Scene::load(folder.path("world.toml")).unwrap();
    let job = baker.job(&scene).on_progress(|progress| is_halfway.store(progress.fraction > 0.55, Relaxed));
    let outcome = job.cancel_when(|| is_halfway.load(Relaxed)).write_tiles(folder.path("set"));
    assert!(matches!(outcome, Err(dunebake::Error::Cancelled)));
    assert_eq!(manifest(&folder, "set")["complete"], false);
    let finished = manifest(&folder, "set")["tiles"].as_array().unwrap().len();
    assert!((8..=10).contains(&finished));
    assert_mentions(bake(&folder, "-o set"), &[&format!("16 tiles, {finished} unchanged")]);
    assert_is_clean(&folder, "set");
}

#[test]
fn damage_is_noticed_and_only_listed_files_are_deleted() {
    let folder = world();
    bake(&folder, "-o set/");
    let mut flipped = folder.read("set/tile_0_0_0.glb");
    flipped[2000] ^= 1;
    folder.write("set/tile_0_0_0.glb", flipped);
    fs::remove_file(folder.path("set/tile_1_0_0.glb")).unwrap();
    assert_mentions(bake(&folder, "-o set/"), &["14 unchanged"]);

    let text = String::from_utf8(folder.read("set/manifest.json")).unwrap();
    folder.write("set/manifest.json", text.replace('\n', "\r\n"));
    assert_mentions(bake(&folder, "-o set/"), &["16 unchanged"]);
    for damaged in [&text.replace("\"triangles\": ", "\"triangles\": 1"), &text[..text.len() / 2], ""] {
        folder.write("set/manifest.json", damaged);
        assert_mentions(bake(&folder, "-o set/"), &["manifest.json: it is damaged", "16 tiles in"]);
        assert_is_clean(&folder, "set");
    }

    let own = ["set/notes.txt", "set/tile_9_0_9.glb", "set/tile_0_0_0.glb.meta"].map(|name| folder.write(name, "mine"));
    folder.write("heaps.csv", heaps(8, 0.0));
    bake(&folder, "-o set/");
    assert!(!folder.path("set/tile_3_0_0.glb").exists());
    own.iter().for_each(|file| fs::remove_file(file).unwrap());
    assert_is_clean(&folder, "set");
}

#[test]
fn regions_add_up_to_the_whole() {
    let folder = world();
    assert_mentions(bake(&folder, "-o set/ --region 0,4,-16,-4"), &["8 tiles", "up to 8 tiles more"]);
    assert_eq!(manifest(&folder, "set")["complete"], false);
    bake(&folder, "-o set/ --region 0,-1,-4,99,1,4");
    assert_is_clean(&folder, "set");

    // A stale tile outside the region stays, but is no longer vouched for.
    folder.write("heaps.csv", heaps(32, 0.5));
    bake(&folder, "-o set/ --region 0,-4,16,4");
    let manifest = manifest(&folder, "set");
    assert!(manifest["complete"] == false && manifest["pending"].to_string().contains("tile_-4_0_0.glb"));
    assert!(folder.path("set/tile_-4_0_0.glb").exists());
}

#[test]
fn shards_merge_only_if_they_belong_together() {
    let folder = world();
    for flags in ["-o a/ --shard 1/2", "-o b/ --shard 2/2", "-o coarse/ --shard 2/2 --tolerance 0.05"] {
        bake(&folder, flags);
    }
    assert_mentions(run(&folder, "merge a -o set", 1), &["8 of the world's 16 tiles"]);
    assert_mentions(run(&folder, "merge a coarse -o set", 1), &["coarse: it is from another scene"]);
    assert_mentions(run(&folder, "merge a absent -o set", 1), &["absent: ", "missing"]);
    if crate::support::gpu().is_some() {
        run(&folder, "bake world.toml --backend gpu -o other/ --shard 2/2", 0);
        assert_mentions(run(&folder, "merge a other -o set", 1), &["seams could differ"]);
    }
    let whole = folder.read("b/tile_1_0_0.glb");
    folder.write("b/tile_1_0_0.glb", &whole[..100]);
    assert_mentions(run(&folder, "merge a b -o set", 1), &["tile_1_0_0.glb: it does not match"]);
    assert!(!folder.path("set").exists());

    folder.write("b/tile_1_0_0.glb", whole);
    for (arguments, set) in [("b a b -o set/", "set"), ("a b -o coarse", "coarse"), ("a b -o a", "a")] {
        run(&folder, &format!("merge {arguments}"), 0);
        assert_is_clean(&folder, set);
    }
}

#[test]
fn refusals_leave_the_folder_as_it_was() {
    let folder = world();
    folder.write("site/manifest.json", r#"{ "name": "my game" }"#);
    folder.write("later/manifest.json", r#"{ "format": "dunebake tile set", "version": 2 }"#);
    folder
        .write("void.toml", "[bake]\nvoxel = 1\n[[shape]]\ntype = 'sphere'\nradius = 0.1\nposition = [0.5, 0.5, 0.5]");
    let before = folder.names();
    let cases = [
        ("world.toml -o site", 1, "no tile set's manifest"),
        ("world.toml -o later/", 1, "version 2"),
        ("world.toml -o set/ --region 50,0,60,1", 1, "outside the bounds"),
        ("world.toml -o set/ --region 1,2,3", 2, "two corners"),
        ("world.toml -o set/ --shard 0/4", 2, "from 1 to N"),
        ("world.toml -o set/ --memory 512", 2, "with its unit"),
        ("world.toml -o one.glb --shard 1/4", 1, "into a folder"),
        ("void.toml -o set/", 1, "no surface"),
    ];
    for (arguments, code, cause) in cases {
        assert_mentions(run(&folder, &format!("bake --backend cpu {arguments}"), code), &[cause]);
    }
    assert!(folder.names() == before && contents(&folder.path("site")).len() == 1);

    let lock = fs::File::open(folder.write("busy/.lock", "")).unwrap();
    lock.lock().unwrap();
    assert_mentions(run(&folder, &format!("{BAKE} -o busy/"), 1), &["another bake"]);
}

#[test]
fn a_manifest_of_version_1_opens_whole() {
    let folder = Folder::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/files/tile-set-1");
    let printed = command(&folder, "merge -o copy").arg(stored).output().unwrap();
    assert!(printed.status.success(), "{printed:?}");
    let mut copy = contents(&folder.path("copy"));
    copy.remove(".lock");
    assert!(copy == contents(stored.as_ref()));
}

#[test]
fn watching_bakes_each_save_and_outlives_a_broken_one() {
    for output in ["set/", "one.glb"] {
        let folder = world();
        let mut child =
            command(&folder, &format!("{BAKE} --watch -o {output}")).stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, (sender, lines)) = (child.stderr.take().unwrap(), std::sync::mpsc::channel());
        thread::spawn(move || BufReader::new(stderr).lines().try_for_each(|line| sender.send(line.unwrap())));
        let until = |word: &str| {
            let mut said = std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(120)).ok());
            said.any(|line| line.contains(word))
        };
        let steps = [
            ("world.toml", SCENE.replace("heaps.csv", "new.csv"), "cannot read"),
            ("new.csv", "1,2,three,4".into(), "new.csv:"),
            ("new.csv", heaps(32, 0.5), "unchanged"),
        ];
        let mut is_followed = until("watching");
        for (name, text, word) in steps {
            folder.write(name, text);
            is_followed = is_followed && until(word);
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(is_followed);
        match output {
            "set/" => assert_is_clean(&folder, "set"),
            _ => assert!(
                bake(&folder, "-o clean.glb").contains("16 tiles") && folder.read("clean.glb") == folder.read(output)
            ),
        }
    }
}
