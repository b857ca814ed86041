// A bake's surface, lit by Bevy. dunebake.rs puts it on the bake's meshes.

// Bevy renames every word that is imported, so these are ones that the generated code does not use.
#import bevy_pbr::{
    forward_io::{FragmentOutput, Vertex, VertexOutput},
    lighting,
    mesh_functions,
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings,
    mesh_view_types,
    pbr_fragment::pbr_input_from_vertex_output,
    pbr_functions,
    pbr_types,
    pbr_types::{PbrInput, StandardMaterial},
    shadows::fetch_directional_shadow,
    view_transformations::position_world_to_clip,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var atlas_texture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var atlas_sampler: sampler;

fn dunebake_atlas(uv: vec2f) -> vec3f {
    return textureSampleLevel(atlas_texture, atlas_sampler, uv, 0.0).rgb;
}

// SURFACE

// What Bevy's directional light number `i` gives a surface, before shadows. It knows the atmosphere and light textures.
fn lit_by(i: u32, position: vec3f, normal: vec3f, to_eye: vec3f, material: StandardMaterial) -> vec3f {
    var it: lighting::LightingInput;
    let facing = clamp(dot(normal, to_eye), 0.0001, 1.0);
    it.layers[0].N = normal;
    it.layers[0].NdotV = facing;
    it.layers[0].roughness = lighting::perceptualRoughnessToRoughness(material.perceptual_roughness);
    it.P = position;
    it.V = to_eye;
    it.diffuse_color = material.base_color.rgb * (1.0 - material.metallic);
    it.metallic = material.metallic;
    it.F0_dielectric = pbr_functions::calculate_F0_dielectric(material.reflectance);
    it.F0_metallic = material.base_color.rgb;
    it.F_ab = lighting::F_AB(material.perceptual_roughness, facing);
    return lighting::directional_light(i, &it, true);
}

fn shadow_of(i: u32, pbr: PbrInput) -> f32 {
    let light = &mesh_view_bindings::lights.directional_lights[i];
    let flags = select(0u, (*light).flags, (pbr.flags & MESH_FLAGS_SHADOW_RECEIVER_BIT) != 0u);
    var shadow = 1.0;
    if (flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_SHADOWS_ENABLED_BIT) != 0u {
        let depth = (mesh_view_bindings::view.view_from_world * pbr.world_position).z;
        shadow = fetch_directional_shadow(i, pbr.world_position, pbr.world_normal, depth, pbr.frag_coord.xy);
    }
#ifdef CONTACT_SHADOWS
#ifdef DEPTH_PREPASS
    let steps = mesh_view_bindings::contact_shadows_settings.linear_steps;
    if steps > 0u && (flags & mesh_view_types::DIRECTIONAL_LIGHT_FLAGS_CONTACT_SHADOWS_ENABLED_BIT) != 0u {
        let to_light = (*light).direction_to_light;
        shadow *= pbr_functions::calculate_contact_shadow(pbr.world_position.xyz, pbr.frag_coord.xy, to_light, steps);
    }
#endif
#endif
    return shadow;
}

// What to add to Bevy's lighting for each sun: glitter, rim light, and glTF's reflection in place of Bevy's.
// Bevy's diffuse term brightens rough ground under a low sun, which washes out the relief.
fn sunshine(surface: dunebake_Surface, pbr: PbrInput, bake_from_world: mat4x4f) -> vec3f {
    var chalk = pbr_types::standard_material_new();
    chalk.reflectance = vec3f();
    var sum = vec3f();
    for (var i = 0u; i < mesh_view_bindings::lights.n_directional_lights; i++) {
        let direction = mesh_view_bindings::lights.directional_lights[i].direction_to_light;
        let to_light = normalize((bake_from_world * vec4f(direction, 0.0)).xyz);
        let white = lit_by(i, pbr.world_position.xyz, direction, direction, chalk);
        let ours = white * (dunebake_reflected(surface, to_light) + dunebake_glint(surface, to_light));
        sum += shadow_of(i, pbr) * (ours - lit_by(i, pbr.world_position.xyz, pbr.N, pbr.V, pbr.material));
    }
    return sum * mesh_view_bindings::view.exposure;
}

// The position in the bake goes where the vertex's colour would. Working it out for each pixel reads a storage buffer,
// which Mesa's software driver skips beside a triangle's edge, and that spoils the derivatives.
@vertex
fn vertex(in: Vertex) -> VertexOutput {
    var out: VertexOutput;
    out.world_position = mesh_functions::get_world_from_local(in.instance_index) * vec4f(in.position, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    out.world_normal = mesh_functions::mesh_normal_local_to_world(in.normal, in.instance_index);
    out.uv = in.uv;
    out.uv_b = in.uv_b;
    out.color = vec4f(in.position, in.color.a);
    out.instance_index = in.instance_index;
    return out;
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    var pbr = pbr_input_from_vertex_output(in, is_front, false);
    let bake_from_world = mesh_functions::get_local_from_world(in.instance_index);
    let surface = dunebake_surface(
        in.color.xyz,
        (vec4f(in.world_normal, 0.0) * mesh_functions::get_world_from_local(in.instance_index)).xyz,
        normalize((bake_from_world * vec4f(pbr.V, 0.0)).xyz),
        dunebake_weights(vec4f(in.uv, in.uv_b)),
        in.color.a,
    );

    var occlusion = surface.occlusion;
#ifdef SCREEN_SPACE_AMBIENT_OCCLUSION
    let seen = textureLoad(mesh_view_bindings::screen_space_ambient_occlusion_texture, vec2i(in.position.xy), 0);
    occlusion = min(occlusion, seen.r);
#endif
    pbr.diffuse_occlusion = vec3f(occlusion);
    pbr.specular_occlusion = occlusion;
    pbr.world_normal = normalize(in.world_normal);
    pbr.N = mesh_functions::mesh_normal_local_to_world(surface.normal, in.instance_index);
    pbr.material.base_color = vec4f(surface.colour, 1.0);
    pbr.material.perceptual_roughness = surface.roughness;
    pbr.material.metallic = surface.metallic;
    pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;

    let lit = max(pbr_functions::apply_pbr_lighting(pbr).rgb + sunshine(surface, pbr, bake_from_world), vec3f());
    return FragmentOutput(pbr_functions::main_pass_post_lighting_processing(pbr, vec4f(lit, 1.0)));
}
