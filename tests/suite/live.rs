//! A bake that follows a game's edits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex};

use dunebake::{
    Dunes, Error, Export, Landing, Live, Mandelbulb, Noise, Op, Placement, Report, Road, SandDrift, Scatter, Scene,
    Shape, ShapeId, Swing, Tile, Trail, Update,
};
use fastrand::Rng;

use crate::support::{Folder, Solid, assert_mentions, bake, bakers, cpu, random_point};

const BOUNDS: [[f32; 3]; 2] = [[-8.0, -6.0, -8.0], [8.0, 6.0, 8.0]];

fn level() -> Scene {
    let scene = Scene::new().voxel(0.25).occlusion(0.5).tile_boxes([4.0; 3]).bounds(BOUNDS[0], BOUNDS[1]);
    scene.shape(Shape::terrain(1.5, [Noise::new(9.0, 0.5)])).shape(Shape::sphere(1.0).position([6.0, 2.0, 6.0]))
}

/// What a game has on its screen.
#[derive(Default)]
struct Screen(BTreeMap<[i32; 3], Arc<Tile>>);

impl Screen {
    fn apply(&mut self, update: &Update) {
        update.removed.iter().for_each(|index| drop(self.0.remove(index).unwrap()));
        self.0.extend(update.tiles.iter().map(|tile| (tile.index, Arc::clone(tile))));
    }

    fn catch_up(&mut self, live: &mut Live) -> Report {
        let updates = std::iter::from_fn(|| live.wait().unwrap());
        updates.inspect(|update| self.apply(update)).last().unwrap().report.unwrap()
    }

    fn check(&self) {
        Solid::weld(self.0.values().map(|tile| &tile.levels[0])).check(Some(BOUNDS));
    }

    #[track_caller]
    fn assert_shows(&self, tiles: &[Tile]) {
        assert!(self.0.values().map(|tile| &**tile).eq(tiles));
    }
}

fn edit_at_random(live: &mut Live, rng: &mut Rng) {
    let (at, ids) = (random_point(rng, 5.0).into(), Vec::from_iter(live.shapes().skip(1).map(|(id, _)| id)));
    match (rng.u8(..5), rng.choice(ids)) {
        (0, Some(id)) => drop(live.remove(id).unwrap()),
        (1, Some(id)) => drop(live.move_to(id, at).unwrap()),
        (2, Some(id)) => drop(live.replace(id, Shape::cuboid([1.5; 3]).position(at)).unwrap()),
        _ => drop(live.add(Shape::sphere(1.0 + rng.f32()).position(at).op([Op::Add, Op::Subtract][rng.usize(..2)]))),
    }
}

#[test]
fn no_update_leaves_a_crack_and_the_last_is_a_clean_bake() {
    for baker in bakers() {
        let (mut screen, rng, export) = (Screen::default(), &mut Rng::with_seed(4), Export::new().collider(0.2));
        let mut live = baker.job(&level()).export(export.clone()).live().unwrap();
        screen.catch_up(&mut live);
        let mut removed = 0;
        for _ in 0..16 {
            (0..rng.u8(1..3)).for_each(|_| edit_at_random(&mut live, rng));
            let update = if rng.bool() { live.wait() } else { live.poll() };
            for update in update.unwrap().iter() {
                screen.apply(update);
                screen.check();
                Solid::weld(screen.0.values().filter_map(|tile| tile.collider.as_ref())).check(Some(BOUNDS));
                removed += update.removed.len();
            }
        }
        Vec::from_iter(live.shapes().skip(2).map(|(id, _)| id)).into_iter().for_each(|id| drop(live.remove(id)));
        let before = screen.0.len();
        screen.catch_up(&mut live);
        assert!(live.is_idle() && (removed > 0 || screen.0.len() < before));
        screen.assert_shows(baker.job(live.scene()).export(export).run().unwrap().tiles());
    }
}

/// Ground whose samples wait until it is opened.
fn gated() -> (Shape, impl Fn(bool)) {
    let gate = Arc::new((Mutex::new(false), Condvar::new()));
    let own = Arc::clone(&gate);
    let ground = move |[_, y, _]: [f32; 3]| {
        drop(own.1.wait_while(own.0.lock().unwrap(), |is_open| !*is_open).unwrap());
        y - 0.3
    };
    let set = move |is_open| {
        *gate.0.lock().unwrap() = is_open;
        gate.1.notify_all();
    };
    (Shape::from_fn(ground, Some(1.0)), set)
}

#[test]
fn edits_never_wait_for_the_bake_and_tiles_come_nearest_first() {
    let (ground, open) = gated();
    let scene = Scene::new().voxel(0.5).tile(4.0).bounds(BOUNDS[0], BOUNDS[1]).shape(ground);
    let mut live = cpu().threads(1).job(&scene).live().unwrap();
    live.focus([7.0, 0.0, -7.0]);
    let id = live.add(Shape::sphere(1.0).name("hole").op(Op::Subtract));
    assert_eq!((live.move_to(id, [1.0; 3]), id), (Some([0.0; 3]), ShapeId(1)));
    assert_eq!(live.get(id).map(|it| (it.get_name(), it.get_position())), Some((Some("hole"), [1.0; 3])));
    assert!(live.remove(id).is_some() && live.remove(id).is_none() && live.get(id).is_none());
    assert!(live.poll().unwrap().is_none() && !live.is_idle() && live.progress().is_some());
    live.set_scene(scene);
    open(true);

    let updates = Vec::from_iter(std::iter::from_fn(|| live.wait().unwrap()));
    let gap =
        |tile: &Arc<Tile>| [1 - tile.index[0], tile.index[2] + 2].map(|it| (4 * it - 3).max(0).pow(2)).iter().sum();
    let gaps: Vec<i32> = updates.iter().flat_map(|update| &update.tiles).map(gap).collect();
    assert!(gaps.len() == 16 && gaps.is_sorted() && updates.iter().all(|it| it.tiles.len() <= 1), "{gaps:?}");
    assert_eq!(updates.iter().filter(|it| it.report.is_some()).count(), 1, "a stale bake was finished");
}

#[test]
fn a_player_who_digs_without_pause_sees_holes() {
    let (mut screen, mut live, rings) =
        (Screen::default(), cpu().job(&level()).live().unwrap(), Arc::new(AtomicUsize::new(0)));
    screen.catch_up(&mut live);
    let bell = Arc::clone(&rings);
    live.on_update(move || _ = bell.fetch_add(1, Relaxed));
    let spade = live.add(Shape::sphere(0.8).op(Op::Subtract));
    let dig = |frame: u32| {
        live.move_to(spade, [-6.0, 1.5, -6.0 + 1e-5 * frame as f32]);
        std::thread::sleep(std::time::Duration::from_millis(1));
        live.poll().unwrap()
    };
    let update = (0..100_000).find_map(dig).unwrap();
    assert!((1..=8).contains(&update.tiles.len()) && rings.load(Relaxed) > 0);
}

#[test]
fn a_bad_edit_fails_alone() {
    let (mut screen, mut live) = (Screen::default(), cpu().job(&level()).live().unwrap());
    screen.catch_up(&mut live);
    let bad = [
        (Shape::sphere(-1.0), "`radius`"),
        (Shape::from_fn(|_| f32::NAN, None), "is NaN"),
        (Shape::from_fn(|_| panic!("out of sand"), None).name("mine"), "\"mine\" panicked: out of sand"),
    ];
    for (shape, cause) in bad {
        let id = live.add(shape);
        assert_mentions(live.wait().unwrap_err(), &[cause]);
        live.remove(id);
        let update = live.wait().unwrap().unwrap();
        assert!(update.tiles.is_empty() && update.report.unwrap().reused == screen.0.len());
    }
    live.add(Shape::cuboid([40.0; 3]).op(Op::Subtract));
    assert_eq!((screen.catch_up(&mut live).tiles, screen.0.len()), (0, 0));
}

#[test]
fn a_dug_world_is_opened_again_with_its_tiles() {
    let (folder, rng, mut screen) = (Folder::new(), &mut Rng::with_seed(2), Screen::default());
    let (save, mut live) = (folder.path("slot.toml"), cpu().job(&level()).live().unwrap());
    live.move_to(ShapeId(1), [5.0, 2.1, 0.1]);
    let [last, _] = [0, 1].map(|_| live.add(Shape::sphere(0.7).position([-5.0, 2.0, 0.0])));
    live.remove(last);
    (0..6).for_each(|_| edit_at_random(&mut live, rng));
    screen.catch_up(&mut live);
    live.save(&save).unwrap();

    for has_cache in [true, false] {
        let (mut again, mut second) = (cpu().job(&level()).live_from(&save).unwrap(), Screen::default());
        assert_eq!(second.catch_up(&mut again).reused, if has_cache { screen.0.len() } else { 0 });
        assert!(second.0 == screen.0 && again.shapes().map(|it| it.0).eq(live.shapes().map(|it| it.0)));
        assert!(again.add(Shape::sphere(1.0)) > live.shapes().last().unwrap().0);
        folder.write("slot.toml.cache", "0".repeat(100));
    }

    let (before, other) = (folder.read("slot.toml"), level().shape(Shape::sphere(1.0)));
    assert_mentions(cpu().job(&other).live_from(&save).unwrap_err(), &["slot.toml:", "of 2 shapes"]);
    let scene = folder.write("scene.toml", "[[shape]]\ntype = 'plane'");
    assert_mentions(cpu().job(&level()).live_from(scene).unwrap_err(), &["scene.toml", "not a file that a live"]);
    live.add(Shape::from_fn(|_| 1.0, None));
    assert_mentions(live.save(&save).unwrap_err(), &["closure"]);
    assert_eq!(folder.read("slot.toml"), before);
}

#[test]
fn the_first_format_of_edits_opens() {
    let folder = Folder::new();
    let save = folder.write("slot.toml", include_str!("files/edits-1.toml"));
    let live = cpu().job(&level().shape(Shape::sphere(2.0))).live_from(save).unwrap();
    let shapes = Vec::from_iter(live.shapes().map(|(id, shape)| (id.0, shape.get_position())));
    assert_eq!(shapes, [(0, [0.0; 3]), (2, [1.0, 2.0, 3.0]), (4, [0.5, 1.5, 0.0])]);
}

#[test]
fn every_type_of_shape_is_saved_whole() {
    let folder = Folder::new();
    let (rough, ramp) =
        (Noise::new(2.0, 0.1).octaves(2).seed(u32::MAX).ridged(), || (0..12).map(|it| it as f32 / 12.0));
    let corners = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]];
    let ball = || Shape::sphere(0.6);
    let mut shapes = vec![
        Shape::cuboid([1.0, 2.0, 3.0]).rotation([10.0, 20.0, 30.0]).scale([1.0, -2.0, 1.5]).displace([rough.clone()]),
        Shape::plane().name("a \"name\"\n").material("rock").op(Op::Intersect).blend(0.3),
        Shape::mandelbulb(Mandelbulb::default()),
        Shape::metaballs([[0.0, 2.0, 0.0, 1.0], [1.0, 2.0, 0.1, 0.5]]),
        Shape::terrain(2.0, [rough.clone()]),
        Shape::dunes(Dunes::new(12.0, 2.2).wind(30.0).seed(3), [rough]),
        Shape::heightmap(4, ramp(), [8.0, 6.0], 4.0),
        Shape::imprint(3, ramp(), [8.0, 6.0], 0.5),
        Shape::trail(Trail::from_above(1.0, [[-4.0, 0.0], [4.0, 1.0]])),
        Shape::group([ball(), ball().position([0.5; 3]).op(Op::Subtract)]).repeat(3, [1.0, 1.0, 0.0], 20.0),
        Shape::variants([ball(), Shape::cone(1.0, 2.0)]).scatter(Scatter::count(9).spacing(1.0).seed(5)),
        Shape::morph(ball(), Shape::cuboid([3.0; 3]), Swing::new(0.2, 1.0, 4.0).phase(0.3)).mirror([true, false, true]),
        ball().copies([Placement::at([1.0, 4.0, 2.0])]).dropped(Landing::new().sink(0.2)),
        Shape::wgsl("fn own(p: vec3f) -> f32 { return length(p) - 3.0; }", Some(1.0)).function("own"),
        Shape::tube([[0.0, 2.0, 0.0, 1.0], [3.0, 3.0, 1.0, 0.5]]),
        Shape::road(Road::from_above(2.0, [[-6.0, -2.0], [6.0, 3.0]]).grade(0.01)),
        Shape::sand_drift(SandDrift::new(1.0).wind(40.0)),
        Shape::mesh([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|it| it.map(|at: usize| corners[at]))).unwrap(),
    ];
    if cfg!(feature = "glsl") {
        folder.write("lib/size.glsl", "uniform float size;\n");
        let page =
            folder.write("page.glsl", "#include \"lib/size.glsl\"\nfloat sdf(vec3 p) { return length(p) - size; }");
        shapes.push(Shape::code_file(page, None).unwrap().uniform("size", [3.0]));
    }
    let rng = &mut Rng::with_seed(1);
    let points = Vec::from_iter((0..4000).map(|_| random_point(rng, 7.0).into()));
    let values = |live: &Live| cpu().field(live.scene()).unwrap().distances(&points).unwrap();
    for shape in shapes {
        let mut live = cpu().job(&level()).live().unwrap();
        live.add(shape.clone());
        live.pause();
        live.save(folder.path("slot.toml")).unwrap();
        let mut again = cpu().job(&level()).live_from(folder.path("slot.toml")).unwrap();
        again.pause();
        assert!(values(&again) == values(&live), "{shape:?}");
        assert_eq!(again.get(ShapeId(2)).unwrap().get_name(), shape.get_name());
    }
}

#[test]
fn a_closure_is_the_shape_that_it_describes_on_any_baker() {
    let ball = |[x, y, z]: [f32; 3]| (x * x + y * y + z * z).sqrt() - 1.0;
    let scene =
        |shape: Shape| level().shape(shape.position([1.0, 2.0, 0.0]).blend(0.4).repeat(2, [-4.0, 0.0, 0.0], 0.0));
    let expected = bake(&scene(Shape::wgsl("fn sdf(p: vec3f) -> f32 { return length(p) - 1.0; }", Some(1.0))));
    for baker in bakers() {
        let baked = baker.bake(&scene(Shape::from_fn(ball, Some(1.0)))).unwrap();
        assert!(baked.report().adapter.api == "cpu" && baked.tiles() == expected.tiles());
    }

    let (folder, is_large) = (Folder::new(), Arc::new(AtomicBool::new(false)));
    let reused = |text: Option<&str>| {
        let is_large = is_large.fetch_xor(true, Relaxed) && text.is_none();
        let shape = Shape::from_fn(move |at| ball(at) - f32::from(is_large), Some(1.0));
        cpu()
            .job(&scene(text.into_iter().fold(shape, Shape::fingerprint)))
            .write_tiles(folder.path("set"))
            .unwrap()
            .reused
    };
    assert_eq!([None, None, Some("ball"), Some("ball")].map(|text| reused(text) > 0), [false, false, false, true]);
    #[cfg(feature = "shader")]
    assert_mentions(
        scene(Shape::from_fn(ball, None)).to_shader(dunebake::ShaderLanguage::Wgsl).unwrap_err(),
        &["closure"],
    );
}

#[test]
fn a_region_with_no_surface_is_an_empty_bake() {
    for [min, max] in [[[-8.0, -6.0, -8.0], [8.0, -4.5, 8.0]], [[50.0; 3], [60.0; 3]]] {
        let baked = cpu().job(&level()).region(min, max).run().unwrap();
        assert!(baked.tiles().is_empty() && matches!(baked.to_glb(), Err(Error::NoSurface { .. })));
    }
}

#[test]
fn a_scene_comes_from_memory_and_its_bake_goes_there() {
    let folder = Folder::new();
    let level = "[bake]\nvoxel = 0.25\nbounds = [[-4, -4, -4], [4, 4, 4]]\n\
                 [[shape]]\ntype = 'heightmap'\nfile = '../hills.r16'\nsize = 8\nheight = 1\n\
                 [[shape]]\ntype = 'mesh'\nfile = 'props\\stone.obj'\ncopies = './places.csv'\n";
    let files = [
        ("maps/level.toml", level.as_bytes()),
        ("hills.r16", &[0, 0, 0, 128, 0, 200, 255, 255]),
        ("maps/props/stone.obj", include_bytes!("../../examples/menhir.obj")),
        ("maps/places.csv", b"x,y,z\n1,0,1"),
    ];
    let export = Export::new().textures(64);
    let baked = cpu().job(&Scene::from_memory("maps/level.toml", files).unwrap()).export(export.clone()).run().unwrap();
    let paths = files.map(|(name, bytes)| folder.write(name, bytes));
    cpu().job(&Scene::load(&paths[0]).unwrap()).export(export).run().unwrap().write_glb(folder.path("a.glb")).unwrap();
    assert!(baked.to_glb().unwrap() == folder.read("a.glb"));

    let mesh = &baked.tiles()[0].levels[0];
    let textures = mesh.textures().unwrap();
    assert!(textures.uvs.len() == mesh.positions.len() && textures.tangents.len() == mesh.positions.len());
    assert_eq!(image::load_from_memory(textures.normal).unwrap().width(), textures.size);
    let refusal = Scene::from_memory(&paths[0], [(&paths[0], level)]).unwrap_err();
    assert_mentions(refusal, &["level.toml:6", "hills.r16", "not among the files"]);
}

#[cfg(feature = "wgpu-30")]
#[test]
fn a_games_own_device_bakes_and_keeps_its_handlers() {
    let Some(_) = crate::support::gpu() else { return };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let (errors, baker) = (Arc::new(AtomicUsize::new(0)), dunebake::Baker::with_wgpu(device.clone(), queue));
    let count = Arc::clone(&errors);
    device.on_uncaptured_error(Arc::new(move |_| _ = count.fetch_add(1, Relaxed)));
    let baker = baker.unwrap();
    Solid::level(&baker.bake(&level()).unwrap(), 0).check(Some(BOUNDS));

    device.destroy();
    assert!(matches!(baker.bake(&level()), Err(Error::Device { .. })) && errors.load(Relaxed) == 0);
}
