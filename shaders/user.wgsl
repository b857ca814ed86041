// Calls a user's function, and mends two things that a raymarcher never notices. There is one copy for each function.
// `it.form` holds the shader's number and the time.
//
// - A NaN at a lone point, as from 0 / 0 at a centre, becomes the mean of two neighbours.
// - Where the function is zero inside its solid, the nearest slope outside is carried on inward.
//
// All of it is one loop about one call, because drivers inline each.
fn USER_mended(p: vec3f, it: Step, world: vec3f, reach: f32) -> f32 {
    var search = Search();
    var point = p;
    loop {
        let value = USER(point, bitcast<f32>(it.form.y));
        // Bounds are of the function as it is, since that is what its `lipschitz` speaks of.
        if search.turn == 0u && !is_nan(value) && (value != 0.0 || reach != 0.0) {
            return clamp(value, -1e12, 1e12);
        }
        search = searched(search, value, point, p, it);
        if search.is_done {
            break;
        }
        point = next_point(search, p, it);
    }
    return checked(search.result, it.form.x, world);
}
