//! A sandstorm over the picture.

use super::Origin;

/// The `[storm]` table.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "preview"), allow(dead_code))]
pub(crate) struct Storm {
    pub is_enabled: bool,
    /// In the scene's seconds. Without a start it has always blown.
    pub start: Option<f32>,
    pub end: Option<f32>,
    pub fade_in: f32,
    pub fade_out: f32,
    pub opacity: f32,
    pub grid: [f32; 2],
    pub size: f32,
    pub slowness: f32,
    pub thresholds: [f32; 2],
    /// As they are displayed.
    pub colours: [[f32; 3]; 3],
    /// What it adds to the sky's fog at full strength.
    pub fog: f32,
    pub origin: Origin,
}

impl Default for Storm {
    fn default() -> Self {
        Self {
            is_enabled: false,
            start: None,
            end: None,
            fade_in: 5.0,
            fade_out: 1.0,
            opacity: 0.95,
            grid: [160.0, 90.0],
            size: 1.0,
            slowness: 15.0,
            thresholds: [0.97, 0.99],
            colours: [[0.95, 0.75, 0.45], [0.9, 0.65, 0.4], [0.5, 0.25, 0.18]],
            fog: 4.0,
            origin: Origin::default(),
        }
    }
}

#[cfg_attr(not(feature = "preview"), allow(dead_code))]
impl Storm {
    /// How far it has faded in at this time, from 0 to 1.
    pub fn strength(&self, time: f32) -> f32 {
        let peak = self.end.map_or(time, |end| end.min(time));
        match self.start {
            _ if !self.is_enabled => 0.0,
            Some(start) if time < start => 0.0,
            start => {
                let risen = start.map_or(1.0, |start| self.faded(0.0, true, peak - start));
                if self.end.is_some_and(|end| time >= end) { self.faded(risen, false, time - peak) } else { risen }
            }
        }
    }

    /// The strength after some seconds of fading in or out.
    pub fn faded(&self, strength: f32, is_blowing: bool, seconds: f32) -> f32 {
        let (goal, fade) = if is_blowing { (1.0, self.fade_in) } else { (0.0, self.fade_out) };
        let step = if fade > 0.0 { seconds / fade } else { 1.0 };
        goal + (strength - goal).signum() * ((strength - goal).abs() - step).max(0.0)
    }

    /// When it has last changed, if it ever does.
    pub fn settled_at(&self) -> Option<f32> {
        let time = self.end.map(|end| end + self.fade_out).or(self.start.map(|start| start + self.fade_in));
        time.filter(|&time| self.is_enabled && time > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_fades_in_over_five_seconds_and_out_over_one() {
        let storm = Storm { is_enabled: true, start: Some(2.0), end: Some(10.0), ..Storm::default() };
        let strengths = [0.0, 2.0, 4.5, 7.0, 10.0, 10.5, 11.0, 99.0].map(|time| storm.strength(time));
        assert_eq!(strengths, [0.0, 0.0, 0.5, 1.0, 1.0, 0.5, 0.0, 0.0]);
        assert_eq!(Storm { end: Some(4.5), ..storm.clone() }.strength(4.75), 0.25);
        assert_eq!(Storm { start: None, ..storm.clone() }.strength(-5.0), 1.0);
        assert_eq!(Storm { fade_in: 0.0, ..storm.clone() }.strength(2.0), 1.0);
        assert_eq!(Storm { is_enabled: false, ..storm }.strength(7.0), 0.0);
    }
}
