// The entry point of the stages that evaluate the field.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x / batch.spacing;
    if index >= batch.invocations || index * batch.spacing != id.x {
        return;
    }
    invoke(index);

    // Software Vulkan silently ends all loops once an invocation has made 65,535 turns.
    var turns = 1u;
    for (; turns < 3u * batch.two; turns *= batch.two) {}
    if turns < 3u * batch.two {
        reply.cut_short = 1u;
    }
    if nan_shader != 0u && atomicAdd(&reply.nan_count, 1u) == 0u {
        reply.nan_shader = nan_shader;
        reply.nan_position = array(nan_position.x, nan_position.y, nan_position.z);
    }
    if index + 1u == batch.invocations {
        reply.stamp = batch.stamp;
    }
}
