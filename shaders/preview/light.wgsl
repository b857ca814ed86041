// Lights a surface, in linear colour. A light's colour is what white shows when it faces that light.
// The field and the mesh get the same light, but the mesh has only the look that its file gives an engine.

// The angle over which a shadow's edge goes from half lit to lit.
const PENUMBRA: f32 = 0.022;
const UNDERSIDE: vec3f = vec3f(0.10, 0.10, 0.12);

// How much of the sun or the moon a point sees: by how narrowly the ray to it clears the field.
fn daylight_at(p: vec3f, normal: vec3f, outlook: Outlook, pixel: f32) -> f32 {
    let slope = clamp(outlook.slope, min(frame.slope, 1.0), frame.slope);
    let lift = max(pixel, 4.0 * frame.grain);
    let ray = Ray(p + normal * (lift - outlook.value / slope), frame.air.to_light);
    let end = span_in_bounds(ray).y;
    var seen = 1.0;
    // What is nearer than this would be too small for the bake.
    var depth = max(2.0 * lift, 0.5 * voxel());
    var before = Station();
    var gap = depth;
    var is_sure = true;
    for (var turn = 0u; turn < 160u && before.depth + before.clearance < end && seen > -1.0; turn++) {
        let clearance = field(within_bounds(along(ray, depth))) / slope;
        let here = Station(depth, clearance, max(0.9 * clearance, 0.0));
        is_sure = !is_sure && !is_bridged(before, here, gap);
        if is_sure {
            depth = before.depth + before.clearance + gap;
            continue;
        }
        seen = select(seen, min(seen, clearance / (PENUMBRA * depth)), depth < end);
        gap = 1.5 * PENUMBRA * depth + lift;
        depth += bold_step(before, here, gap);
        before = here;
    }
    return smoothstep(-1.0, 1.0, seen);
}

fn skylight(normal: vec3f) -> vec3f {
    let air = frame.air;
    let sunward = 0.5 + 0.5 * dot(normal, air.to_sun);
    return mix(air.below, air.above, 0.45 + 0.45 * normal.y) + 0.22 * air.glow * sunward * sunward;
}

// The sky and the ground, as a surface of this roughness mirrors them.
fn surroundings(direction: vec3f, roughness: f32) -> vec3f {
    let blur = roughness * roughness + 0.01;
    let above = air_colour(vec3f(direction.x, abs(direction.y), direction.z));
    let sharp = mix(1.3 * skylight(vec3f(0.0, -1.0, 0.0)), above, smoothstep(-blur, blur, direction.y));
    return mix(sharp, skylight(direction), saturate(blur));
}

// What the mesh's file gives in a pixel. `mesh.wgsl` has packed it.
fn attributes_at(words: vec4u) -> Finish {
    let colour = vec4f(unpack2x16unorm(words.z), unpack2x16unorm(words.w));
    return Finish(colour, vec4f(unpack2x16unorm(words.x), 0.0, 0.0), vec3f(), vec3f());
}

// `tint` replaces the albedo, by as much as its last number says.
fn lit(ray: Ray, surface: Surface, attributes: vec4u, tint: vec4f) -> vec3f {
    let air = frame.air;
    let to_eye = -ray.direction;
    if surface.is_underside {
        return UNDERSIDE * (skylight(-surface.normal) + air.light * abs(dot(surface.normal, air.to_light)));
    }
    let pixel = pixel_size(surface.depth * dot(ray.direction, frame.forward));
    let spot = spot_seen(along(ray, surface.depth), surface.normal, to_eye, pixel);
    let outlook = outlook_from(spot.position, spot.normal);

    var finish = attributes_at(attributes);
    var normal = spot.normal;
    if !surface.is_mesh || frame.dress == SHADER {
        var weights = weights_in(SLOT_RANGE * vec4f(unpack2x16unorm(attributes.x), unpack2x16unorm(attributes.y)));
        if !surface.is_mesh {
            // As a vertex would carry them, so that one call serves both.
            let bare = bare_weights(spot.position);
            weights = bare * (0.5 + 0.5 * sky_over(spot, bare));
        }
        let openness = select(outlook.openness, finish.colour.a, surface.is_mesh);
        finish = finish_at(spot, from_vertices(weights, spot));
        finish.colour.a *= openness;
        normal = with_relief(spot.normal, finish.slope);
    } else if frame.dress == TEXTURES {
        normal = normalize(unpack4x8snorm(attributes.y).xyz);
    } else {
        // The colours are darkened already.
        finish.colour.a = 1.0;
    }
    let colour = mix(finish.colour.rgb, tint.rgb, tint.a);
    // By night the eye sees little colour, so even sand takes the moon's blue.
    let albedo = mix(colour, vec3f(dot(colour, vec3f(0.3, 0.5, 0.2))), 0.7 * night());
    let occlusion = finish.colour.a;
    finish.colour = vec4f(albedo, occlusion);

    var seen = over_horizon(spot.normal, air.to_light);
    if seen > 0.0 && air.has_shadows != 0u {
        seen *= daylight_at(spot.position, spot.normal, outlook, pixel);
    }
    let sun = air.light * seen;
    // Schlick's Fresnel term, which roughness keeps from reaching 1. Rough facets also hide some of each other's light.
    let fresnel = mix(0.04, max(finish.gloss.x, 0.04), pow(1.0 - saturate(dot(normal, to_eye)), 5.0));
    let sheen = fresnel * mix(0.55, 1.0, finish.gloss.x);
    let mirrored = surroundings(reflect(ray.direction, normal), 1.0 - finish.gloss.x);
    let ambient = mix(mix(albedo * skylight(normal), mirrored, sheen), albedo * mirrored, finish.gloss.y);
    var light = occlusion * ambient + sun * metallic_roughness(finish, normal, to_eye, air.to_light);
    // No engine has Phong's model.
    if finish.phong.x > 0.0 && !surface.is_mesh {
        let terms = finish.phong.yz / finish.phong.x;
        let facing = saturate(dot(normal, air.to_light));
        let highlight = pow(max(dot(reflect(-air.to_light, normal), to_eye), 1e-6), terms.y) * f32(facing > 0.0);
        light = mix(light, occlusion * terms.x * albedo + sun * (facing * albedo + finish.gloss.x * highlight), finish.phong.x);
    }
    return light + sun * sparkle(finish, spot, pixel, air.to_light);
}

// Rolls highlights off, and encodes as sRGB.
fn displayed(light: vec3f) -> vec3f {
    let over = max(light - 0.55, vec3f()) / 0.45;
    let c = clamp(light, vec3f(), vec3f(0.55)) + 0.45 * over * inverseSqrt(1.0 + over * over);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c < vec3f(0.0031308));
}
