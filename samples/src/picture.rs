//! Square pictures, and the few ways of drawing that the samples need.

/// The width and height of every picture.
pub const SIDE: usize = 512;

/// Red, green and blue, each from 0 to 1.
pub type Colour = [f32; 3];

pub const ORANGE: Colour = [1.0, 0.6, 0.25];
pub const BLUE: Colour = [0.35, 0.65, 1.0];

pub struct Picture(Vec<Colour>);

impl Picture {
    /// The picture whose pixels, counted row by row, have these colours.
    pub(crate) fn from_fn(colour: impl FnMut(usize) -> Colour) -> Self {
        Self((0..SIDE * SIDE).map(colour).collect())
    }

    /// Glowing dots on a dark ground. Coordinates go from 0 to 1, rightwards and upwards.
    pub(crate) fn of_dots(radius: f32, dots: impl IntoIterator<Item = ([f32; 2], Colour)>) -> Self {
        let mut picture = Self::from_fn(|_| ramp(0.0));
        for ([x, y], colour) in dots {
            let (x, y) = (x * SIDE as f32, (1.0 - y) * SIDE as f32);
            let around = |at: f32| (at - radius) as usize..SIDE.min((at + radius + 1.0) as usize);
            for (row, column) in around(y).flat_map(|row| around(x).map(move |column| (row, column))) {
                let glow = (1.0 - (column as f32 - x).hypot(row as f32 - y) / radius).max(0.0);
                let pixel = &mut picture.0[row * SIDE + column];
                *pixel = [0, 1, 2].map(|channel| pixel[channel].max(glow * colour[channel]));
            }
        }
        picture
    }

    pub fn to_rgb_bytes(&self) -> Vec<u8> {
        self.0.as_flattened().iter().map(|channel| (channel * 255.0).round() as u8).collect()
    }
}

/// From night blue at 0, through purple and orange, to cream at 1.
pub fn ramp(value: f32) -> Colour {
    const STOPS: [Colour; 5] =
        [[0.03, 0.04, 0.1], [0.25, 0.15, 0.55], [0.8, 0.25, 0.45], ORANGE, [1.0, 0.97, 0.8]];
    let place = value.clamp(0.0, 0.9999) * (STOPS.len() - 1) as f32;
    let (from, to) = (STOPS[place as usize], STOPS[place as usize + 1]);
    [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * place.fract())
}
