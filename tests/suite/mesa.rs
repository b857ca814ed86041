//! Random GLSL programs, against Mesa's own compiler, which shares no code with glslang or naga.
#![allow(unsafe_code)]

use dunebake::Shape;
use fastrand::Rng;
use glow::HasContext;
use khronos_egl as egl;

use crate::support::{bakers, distances, random_glsl, random_point, skip};

const MESA: &str = "Mesa's OpenGL (Debian's libegl1 and libgl1-mesa-dri)";
const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31dd;

/// OpenGL 4.3 with no window, current on this thread. Mesa's OpenGL ES has no `##`.
fn context() -> Option<glow::Context> {
    // SAFETY: libEGL is the system's, and stays loaded for as long as the process runs.
    unsafe {
        let egl = Box::leak(Box::new(egl::DynamicInstance::<egl::EGL1_5>::load_required().ok()?));
        let display =
            egl.get_platform_display(PLATFORM_SURFACELESS_MESA, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]).ok()?;
        egl.initialize(display).and_then(|_| egl.bind_api(egl::OPENGL_API)).ok()?;
        let config = egl.choose_first_config(display, &[egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::NONE]).ok()??;
        let version = [egl::CONTEXT_MAJOR_VERSION, 4, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
        egl.make_current(display, None, None, Some(egl.create_context(display, config, None, &version).ok()?)).ok()?;
        let address = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |it| it as _);
        // NVIDIA's driver offers this platform too, and gives other values for a few of the programs.
        Some(glow::Context::from_loader_function(address))
            .filter(|gl| gl.get_parameter_string(glow::VERSION).contains("Mesa"))
    }
}

fn values(gl: &glow::Context, program: &str, points: &[[f32; 3]]) -> Vec<f32> {
    let source = format!(
        "#version 430\n{program}
        layout(local_size_x = 1) in; layout(std430, binding = 0) buffer Data {{ float data[]; }};
        void main() {{ uint at = 3u * gl_WorkGroupID.x; data[at] = sdf(vec3(data[at], data[at + 1u], data[at + 2u])); }}"
    );
    let (bytes, target) = (bytemuck::cast_slice(points), glow::SHADER_STORAGE_BUFFER);
    // SAFETY: the context is current, and the buffer is read while it is mapped.
    unsafe {
        let (shader, linked) = (gl.create_shader(glow::COMPUTE_SHADER).unwrap(), gl.create_program().unwrap());
        gl.shader_source(shader, &source);
        gl.compile_shader(shader);
        gl.attach_shader(linked, shader);
        gl.link_program(linked);
        assert!(gl.get_program_link_status(linked), "{}\n{program}", gl.get_shader_info_log(shader));
        gl.use_program(Some(linked));
        gl.bind_buffer_base(target, 0, gl.create_buffer().ok());
        gl.buffer_data_u8_slice(target, bytes, glow::DYNAMIC_READ);
        gl.dispatch_compute(points.len() as u32, 1, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        let mapped = gl.map_buffer_range(target, 0, bytes.len() as i32, glow::MAP_READ_BIT);
        std::slice::from_raw_parts(mapped.cast::<[f32; 3]>(), points.len()).iter().map(|it| it[0]).collect()
    }
}

#[test]
fn random_programs_give_mesas_values() {
    let Some(gl) = context() else { return skip(MESA) };
    let rng = &mut Rng::with_seed(1);
    let points: Vec<[f32; 3]> = (0..40).map(|_| random_point(rng, 4.0).into()).collect();
    for seed in 0..std::env::var("PROGRAMS").map_or(40, |count| count.parse().unwrap()) {
        let program = random_glsl(seed);
        let expected = values(&gl, &program, &points);
        assert!(expected.iter().any(|&value| value != expected[0]), "seed {seed} computes a constant");
        for baker in bakers() {
            let found = distances(&baker, [Shape::glsl(&program, None)], &points);
            assert!(found == expected, "seed {seed} on {}:\n{found:?}\n{expected:?}\n{program}", baker.adapter());
        }
    }
}

/// Each is a `vec3`, of the point `p`, the same within ±1 as `u`, a whole `n` and `w`, and the matrix `m`.
const BUILT_INS: &str = "radians(p) + degrees(u)|sin(p) + cos(p) * tan(u)|asin(u) + 2. * acos(u)|atan(p) + atan(p, p.yzx)\
    |sinh(u) + cosh(u) * tanh(p)|asinh(p) + acosh(abs(p) + 1.) + atanh(u * .9)|pow(abs(p), u) + exp(u) + exp2(p)\
    |log(abs(p)) + log2(abs(u)) + sqrt(abs(p)) + inversesqrt(abs(p))|floor(p) + 2. * ceil(p) + 4. * trunc(p) + fract(p)\
    |round(p) + roundEven(p) + sign(p)|mod(p, -1.5) + mod(p, u.yzx * .1 + 2.)|modf(p, t) * 3. + t|ldexp(frexp(p, k), k % 1) + vec3(k)\
    |min(p, .5) + max(p, u.zxy) + clamp(p, -1., 2.)|mix(p, p.yzx, u) + mix(p, u, .3) + mix(p, u, lessThan(p, p.yzx))\
    |step(.3, p) + smoothstep(-2., 3., p) + fma(p, u, p)|vec3(length(p), distance(p, u), dot(p, u.yzx)) + length(p.x)\
    |cross(p, u.zxy) + normalize(p) + normalize(p.x)|faceforward(p, u.yzx, u.zxy) + reflect(p, normalize(u.yzx))\
    |refract(normalize(p), normalize(u.yzx), .8) + reflect(p.x, 1.)|inverse(m) * p + p * transpose(m) + determinant(m)\
    |(m / 2. + 1. - m * m / (m + 9.))[1] + (-m)[2] + mat3(mat4(m))[0] + (mat3x2(m) * p).xyx|(--m)[0]\
    |vec3(abs(n) + sign(n) + min(n, 3) + clamp(n, -9, 9) + n / 7 + abs(n) % 7 + (n >> 2) + (n << 3 & 99) + ~n)\
    |vec3(bitCount(w) + findMSB(w) + findLSB(w) + findMSB(n))|vec3(bitfieldExtract(w, 3, 5) + (bitfieldReverse(w) >> 24))\
    |vec3(bitfieldInsert(w & 255u, w.yzx, 2, 3)) + vec3(bitfieldExtract(n, 1, 4))|uintBitsToFloat(floatBitsToUint(p) ^ 1u << 31)\
    |unpackHalf2x16(packHalf2x16(floor(p.xy))).xyx + unpackSnorm2x16(packSnorm2x16(u.xy)).xyx + unpackUnorm4x8(w.x).xyz\
    |vec3(equal(n, n.yzx)) + vec3(notEqual(bvec3(n & 1), bvec3(n & 2))) + vec3(isnan(p)) + float(m == m && n != n.yzx)\
    |vec3(mix(n, n.yzx, greaterThanEqual(p, u))) + vec3(uvec3(abs(p)) + uvec3(bvec3(n)))";

#[test]
fn built_in_functions_give_mesas_values() {
    let Some(gl) = context() else { return skip(MESA) };
    let rng = &mut Rng::with_seed(2);
    let points: Vec<[f32; 3]> = (0..40).map(|_| random_point(rng, 4.0).into()).collect();
    for formula in BUILT_INS.split('|') {
        let program = format!(
            "float sdf(vec3 p) {{
                vec3 u = p / 4., t; ivec3 n = ivec3(p * 50.), k; uvec3 w = uvec3(n) * 2654435761u;
                mat3 m = mat3(u, u.yzx, u.zxy) + mat3(4);
                return dot({formula}, vec3(1, 2, 3)) + 999.;
            }}"
        );
        let expected = values(&gl, &program, &points);
        for baker in bakers() {
            let found = distances(&baker, [Shape::glsl(&program, None)], &points);
            assert!(
                found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01),
                "{formula}\n{found:?}\n{expected:?}"
            );
        }
    }
}
