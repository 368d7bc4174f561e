//! Colours that stay apart for colour-blind readers: Okabe and Ito's for groups, and Brewer's red–blue for values.

pub const INK: &str = "#222222";
pub const GREY: &str = "#6b6b6b";
pub const SILVER: &str = "#bdbdbd";
pub const FAINT: &str = "#ebebeb";
pub const WHITE: &str = "#ffffff";
/// Gained, raised, or high risk.
pub const RED: &str = "#ca3020";
/// Lost, lowered, or low risk.
pub const BLUE: &str = "#0072b2";
pub const ORANGE: &str = "#e69f00";

/// The colour of the nth group.
pub fn group(n: usize) -> &'static str {
    let colours = [BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#d55e00", INK, "#999999"];
    colours[n % colours.len()]
}

/// Colours for the values from `least` to `most`.
#[derive(Clone, Copy)]
pub struct Ramp {
    stops: &'static [[u8; 3]],
    pub least: f64,
    pub most: f64,
}

impl Ramp {
    /// Few enough that a heat map is one path for each.
    pub const SHADES: usize = 25;

    /// Blue at `-limit`, white at 0 and red at `limit`.
    pub fn diverging(limit: f64) -> Self {
        let stops = &[[33, 102, 172], [126, 184, 215], [247, 247, 247], [238, 150, 118], [178, 24, 43]];
        Self { stops, least: -limit, most: limit }
    }

    /// White at 0 and dark at 1.
    pub fn shares() -> Self {
        Self {
            stops: &[[247, 247, 247], [158, 188, 218], [136, 86, 167], [60, 0, 70]],
            least: 0.0,
            most: 1.0,
        }
    }

    /// Silver if the value is missing.
    pub fn at(self, value: f64) -> String {
        let (share, steps) = ((value - self.least) / (self.most - self.least), (Self::SHADES - 1) as f64);
        if share.is_nan() {
            return SILVER.into();
        }
        let place = (share.clamp(0.0, 1.0) * steps).round() / steps * (self.stops.len() - 1) as f64;
        let below = (place as usize).min(self.stops.len() - 2);
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            let [from, to] = [below, below + 1].map(|stop| f64::from(self.stops[stop][channel]));
            (from + (to - from) * (place - below as f64)).round() as u8
        });
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
