//! Users' shaders as they come: Shadertoy pages, includes, uniforms, and fields that are not quite distances.

use dunebake::{Error, Scene, Shape};

use crate::support::{Folder, Solid, assert_bakes, assert_mentions, bakers, cpu, distances};

const POINT: [f32; 3] = [1.0, 2.0, 4.0];

fn within_bounds(shape: Shape) -> Scene {
    Scene::new().voxel(0.125).bounds([-4.0; 3], [4.0; 3]).shape(shape)
}

#[track_caller]
fn assert_gives(shape: Shape, expected: f32) {
    for baker in bakers() {
        let field = baker.field(&within_bounds(shape.clone()).time(0.5)).unwrap();
        assert_eq!((field.distances(&[POINT]).unwrap()[0], field.warnings()), (expected, &[][..]));
    }
}

fn refusal(shape: Shape) -> Error {
    cpu().field(&within_bounds(shape)).unwrap_err()
}

fn glsl(source: &str) -> Shape {
    Shape::glsl(source, None)
}

#[test]
fn what_the_function_never_reaches_cannot_fail_it() {
    let page = "
        #iChannel0 \"file://noise.png\"
        uniform sampler2D atlas; uniform float unset; in vec2 uv; out vec4 colour;
        float noise(vec2 p) { return texture(iChannel0, p).x; }
        float noise(vec3 p) { return p.z; }
        float shade(vec3 p) { return fwidth(p.x) + missing(unset + ; }
        vec2 map(in vec3 p) { float unset = 1., shade = 2.; return vec2(noise(p) + unset + shade + iTime, 7); }
        void mainImage(out vec4 o, vec2 u) { if (u.x < 0.) discard; o = vec4(shade(gl_FragCoord.xyz)); }
        void main() { mainImage(colour, uv); }";
    assert_gives(glsl(page), 7.5);
    assert_mentions(refusal(glsl(&page.replace("noise(p) +", "noise(p.xy) +"))), &["line 4", "`iChannel0`", "texture"]);
}

#[test]
fn shadertoys_inputs_are_defined_however_a_page_declares_them() {
    let map = "float map(vec3 p) { return iTime + float(iFrame) + iResolution.y + iMouse.x + iDate.w; }";
    assert_gives(glsl(map), 1111.0);
    assert_gives(glsl(&format!("#version 100\nuniform float iTime; uniform vec2 iResolution, iMouse;\n{map}")), 1111.0);
    assert_gives(glsl(map).uniform("iMouse", [3, 0, 0, 0]), 1114.0);
    assert_gives(Shape::wgsl("fn map(p: vec3f) -> vec2f { return vec2f(p.y + iTime, 9.0); }", None), 2.5);
}

#[test]
fn the_function_is_found_and_called() {
    for (page, expected) in [
        ("float map(vec3 p) { return 1.; } float sdf(vec3 p) { return 2.; }", 2.0),
        (
            "float sdf(vec2 p) { return 1.; } float map(float x) { return x; } vec4 Map(const in vec3 p) { return p.zzxx; }",
            4.0,
        ),
        ("struct Hit { vec3 tint; float rough, dist; }; Hit map(vec3 p) { return Hit(p, 9., p.y); }", 2.0),
        ("float map(inout highp vec3 p, out vec4 trap, out int id[2]) { p.x++; return p.x; }", 2.0),
        ("float map(vec3 p) { if (p.x < 0.) return 1.; else if (p.x > 0.) return 3.; }", 3.0),
    ] {
        assert_gives(glsl(page), expected);
    }
    let page = "float ball(vec3 p) { return 1.; }\nfloat scene(vec3 p) { return 2.; }";
    assert_gives(glsl(page).function("ball"), 1.0);
    assert_mentions(refusal(glsl(page)), &["`function`", "`scene`, `ball`"]);
    let more = refusal(glsl("\nvec2 map(vec3 p, float time) { return p.xy; }"));
    assert_mentions(more, &["line 2", "`float time`", "return map(p, time).x;"]);
}

#[test]
fn what_is_usual_on_shadertoy_means_the_same_here() {
    for (page, expected) in [
        ("float map(vec3 p) { return dot(mod(p, vec3(.75, 0, 3)), vec3(1)); }", 3.25),
        (
            "float sample = 1., buffer = 2.; float precise(float input) { return input; } float map(vec3 p) { return precise(sample + buffer); }",
            3.0,
        ),
        (
            "float round(float x) { return 7.; } int bitCount(int x) { return 1; } float map(vec3 p) { return round(p.x) + float(bitCount(7)); }",
            8.0,
        ),
        (
            "const float FAR = 1. / 0.; float map(vec3 p) { return min(FAR, isnan(p.x) || isinf(p.y) ? 0. : outerProduct(p, p)[1][2]); }",
            8.0,
        ),
        (
            "#define A(x) B(x##0) \\\r\n + 1.\r\n#define B(y) float(y)\r\n#if defined(A) && __VERSION__ / 100 == 3\r\nfloat map(vec3 p) { return A(2); }\r\n#endif",
            21.0,
        ),
        (
            "#define p p.zyx\n#define F(a) a\nfloat map(vec3 q) {\n#undef p\nvec3 p = q;\n#define p p.zyx\nreturn F(F(p)).x; }",
            4.0,
        ),
        (
            "float map(vec3 p) { float s = 0.; for (int i = 0; i < 3; i++) { float t; t += 1.; s += t; } return s; }",
            3.0,
        ),
        ("int mod(int a, int b) { return 0; } float map(vec3 p) { return mod(p, vec3(0, 0, 3)).z; }", 1.0),
        ("float t = texture(iChannel0, gl_FragCoord.xy).x; float map(vec3 p) { float t = p.y; return t; }", 2.0),
    ] {
        assert_gives(glsl(page), expected);
    }
}

#[test]
fn the_scene_sets_uniforms() {
    let folder = Folder::new();
    let sum = "return size + centre.z + turn[1][0] + float(count) + float(is_on) + list[1].x + u.gain + kept + later;";
    let declared = "layout(std140) uniform Block { float size; vec3 centre; }; uniform mat2 turn; uniform int count;
        uniform bool is_on; uniform vec2 list[2]; uniform U { float gain, other; } u; uniform float kept = 128.;";
    folder.write("a.frag", format!("{declared} float later = size * 256.; float map(vec3 p) {{ {sum} }}"));
    let uniforms =
        "size = 1, centre = [0, 0, 2], turn = [[0, 0], [4, 0]], count = 8, is_on = true, list = [[0, 0], [32, 0]]";
    let scene = |more: &str| {
        let shape = format!("[[shape]]\ntype = 'code'\nfile = 'a.frag'\nuniforms = {{ {uniforms}, {more} }}");
        let scene = Scene::load(folder.write("a.toml", shape))?.bounds([-1.0; 3], [1.0; 3]);
        cpu().field(&scene)?.distances(&[POINT])
    };
    assert_eq!(scene("u.gain = 64").unwrap(), [496.0]);
    assert_eq!(scene("u = { gain = 64 }, kept = 0").unwrap(), [368.0]);
    assert_mentions(scene("kept = 0").unwrap_err(), &["a.frag:2", "`u` has no value", "uniforms = { u = [0, 0] }"]);
    assert_mentions(scene("u.gian = 1").unwrap_err(), &["no member `gian`"]);
    assert_mentions(scene("u.gain = [1, 2]").unwrap_err(), &["`u.gain` takes 1"]);
    assert_mentions(scene("u.gain = 1, keep = 1").unwrap_err(), &["`keep`", "`kept`"]);

    let wgsl = "struct U { a: vec2f } @group(0) @binding(0) var<uniform> u: U; override b: f32; override c = 4.0;
        @group(0) @binding(1) var unread: texture_2d<f32>; fn sdf(p: vec3f) -> f32 { return u.a.y + b + c; }";
    assert_gives(Shape::wgsl(wgsl, None).uniform("u.a", [0, 1]).uniform("b", [2]), 7.0);
}

#[test]
fn a_global_that_only_the_picture_sets_is_warned_of() {
    let page = glsl(
        "\nfloat time; float map(vec3 p) { return p.y - time; } void mainImage(out vec4 o, vec2 u) { time = 1.; }",
    );
    assert_mentions(&cpu().field(&within_bounds(page.clone())).unwrap().warnings()[0], &["line 2", "`time`", "zero"]);
    assert_gives(page.uniform("time", [0.5]), 1.5);
}

#[test]
fn includes_are_read_once_watched_and_blamed() {
    let folder = Folder::new();
    let own = "#include \"lib/a.glsl\"\n#include <lib/b.glsl>\n#if 0\n#include \"absent\"\n#endif\nfloat map(vec3 p) { return a(); }";
    let file = folder.write("own.glsl", own);
    folder.write("lib/a.glsl", "#include \"../lib/b.glsl\"\nfloat a() { return b() + 1.; }");
    folder.write("lib/b.glsl", "#pragma once\nfloat b() { return 2.; }");
    let shape = || Shape::code_file(&file, None).unwrap();
    assert_gives(shape(), 3.0);
    assert_eq!(Scene::new().shape(shape()).files().len(), 3);

    for (text, parts) in [
        ("#pragma once\nfloat b() { return c; }", ["b.glsl:2", "'c'"]),
        ("\n\n#include \"absent\"", ["b.glsl:3", "absent"]),
        ("#include \"b.glsl\"", ["b.glsl:1", "includes itself"]),
    ] {
        folder.write("lib/b.glsl", text);
        assert_mentions(refusal(shape()), &parts);
    }
}

#[test]
fn macros_that_double_are_refused() {
    let levels = |line: fn(u32) -> String| (1..=60).map(line).collect::<String>();
    for (macros, call) in [
        (levels(|n| format!("#define A{n} (A{0} + A{0})\n", n - 1)), "A60".to_owned()),
        (levels(|n| format!("#define A{n}(x) A{0}(A{0}(x))\n", n - 1)), "A60(1.)".to_owned()),
        ("#define D(x) x + x\n".to_owned(), format!("{}1.{}", "D(".repeat(60), ")".repeat(60))),
        ("#define P(x) x##x\n#define D(x) P(x)\n".to_owned(), format!("{}a{}", "D(".repeat(40), ")".repeat(40))),
    ] {
        let error = refusal(glsl(&format!("{macros}float map(vec3 p) {{ return {call}; }}")));
        assert!(matches!(error, Error::TooLarge { .. }), "{error}");
        assert_mentions(error, &["macros"]);
    }
}

#[test]
fn functions_that_double_are_refused() {
    let levels = String::from_iter((1..=40).map(|n| format!("float f{n}(float x) {{ return f{0}(f{0}(x)); }}", n - 1)));
    let page = format!("float f0(float x) {{ return sin(x); }} {levels} float map(vec3 p) {{ return f40(p.x); }}");
    assert!(matches!(cpu().bake(&within_bounds(glsl(&page))), Err(Error::TooLarge { .. })));
}

#[test]
fn a_nan_at_a_point_or_on_a_line_is_mended() {
    for page in [
        "float sdf(vec3 p) { float a = length(p / 1.5); return a * (a - 1.) / length(p / 2.25); }",
        "float sdf(vec3 p) { return length(p) - 1.5 * length(p.xz / length(p.xz)); }",
    ] {
        assert_bakes(&within_bounds(glsl(page)), 2);
    }
    let region = within_bounds(glsl("float sdf(vec3 p) { return sqrt(length(p) - .3) - 1.; }"));
    assert!(bakers().all(|baker| matches!(baker.bake(&region), Err(Error::NotANumber { .. }))));
}

#[test]
fn a_field_that_is_zero_inside_gives_its_shape() {
    let block = |lipschitz| {
        Shape::glsl("float sdf(vec3 p) { return length(max(abs(p) - vec3(2.03, 1, 1.56), 0.)); }", lipschitz)
    };
    let (exact, turn) = (Shape::cuboid([4.06, 2.0, 3.12]), [0.0, 20.0, 0.0]);
    for (lipschitz, turn) in [(None, [0.0; 3]), (Some(1.0), turn)] {
        for baker in bakers() {
            let baked = baker.bake(&within_bounds(block(lipschitz).rotation(turn))).unwrap();
            let solid = Solid::level(&baked, 0);
            assert_eq!((solid.check(None), &baked.report().warnings[..]), (2, &[][..]));
            let points: Vec<[f32; 3]> = solid.samples().map(|point| point.as_vec3().into()).collect();
            let furthest = distances(&baker, [exact.clone().rotation(turn)], &points)
                .into_iter()
                .map(f32::abs)
                .fold(0.0, f32::max);
            assert!(furthest < 1.2 * baked.report().levels[0].tolerance, "{furthest}");
        }
    }
}

#[test]
fn a_wrong_lipschitz_is_dropped_alike_in_every_shard() {
    let ball = |lipschitz| Shape::glsl("float sdf(vec3 p) { return 6. * (length(p) - 1.5); }", lipschitz).name("steep");
    let scene = |lipschitz| within_bounds(Shape::group([ball(lipschitz)]).scale([1.5; 3])).tile(4.0);
    let clean = cpu().bake(&scene(None)).unwrap();
    for shard in 1..=4 {
        let baked = cpu().job(&scene(Some(1.0))).shard(shard, 4).run().unwrap();
        assert_mentions(&baked.report().warnings[0], &["`lipschitz`", "\"steep\"", "at least 6.0"]);
        assert!(clean.tiles().iter().any(|tile| tile.levels == baked.tiles()[0].levels));
    }
    assert_eq!(cpu().bake(&scene(Some(6.0))).unwrap().report().warnings, []);

    let copies = [-30.0, 1.0].map(|x| dunebake::Placement::at([x, 0.0, 0.0]));
    assert_mentions(
        &cpu().field(&within_bounds(ball(Some(1.0)).copies(copies))).unwrap().warnings()[0],
        &["`lipschitz`"],
    );
}

#[test]
fn a_steeper_slope_that_is_met_later_is_refused() {
    // A post on a wide plane: too thin for the spot check to hit, and taller than culling expects.
    let post = |[x, z]: [f32; 2]| {
        let source = format!(
            "float sdf(vec3 p) {{ return p.y - .1 - 40. * max(0., 1. - length(p.xz - vec2({x:?}, {z:?})) / 1.2); }}"
        );
        Scene::new()
            .bounds([-256.0, -8.0, -256.0], [256.0, 4000.0, 256.0])
            .voxel(1.0)
            .shape(Shape::glsl(&source, Some(1.0)))
    };
    for scene in [post([203.0, 131.0]), post([192.0, 128.0]).tile(64.0)] {
        assert_mentions(cpu().bake(&scene).unwrap_err(), &["steeper than the `lipschitz`"]);
    }
}

#[test]
fn culling_that_has_torn_the_mesh_is_noticed() {
    // Gentle wherever it is sampled, but far too great at the middle of one block, which is therefore culled.
    let dip = |middle: &str| {
        let source = format!("float sdf(vec3 p) {{ return distance(p, vec3({middle})) < .01 ? 99. : p.y - 2.5; }}");
        Scene::new().bounds([0.0; 3], [18.0, 7.0, 7.0]).voxel(1.0).shape(Shape::glsl(&source, Some(1.0)))
    };
    assert_mentions(cpu().bake(&dip("12, 3.5, 3.5")).unwrap_err(), &["`lipschitz`"]);
    let beyond_a_seam = dip("13.5, 3.5, 3.5").tile(9.0);
    assert_mentions(cpu().job(&beyond_a_seam).shard(1, 2).run().unwrap_err(), &["`lipschitz`"]);
}
