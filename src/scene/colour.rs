//! Scenes give colours in sRGB, as a colour picker shows them. Light adds up in linear colour.

pub(crate) fn linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::powf((srgb + 0.055) / 1.055, 2.4) }
}

pub(crate) fn srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// From `0xRRGGBB`.
pub(super) fn hex(colour: u32) -> [f32; 3] {
    let [_, channels @ ..] = colour.to_be_bytes();
    channels.map(|channel| f32::from(channel) / 255.0)
}
