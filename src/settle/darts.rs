//! Points by chance, with a least distance between them.
//!
//! This is dart throwing, as in Cook, "Stochastic Sampling in Computer Graphics" (1986). Each dart is a hash of its
//! number, so nothing depends on how many were thrown before it.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What a square of a density expects. With fewer the spread looks like a grid, and with more an edit to the region's
/// edge reaches further.
const DARTS_PER_SQUARE: f64 = 4.0;
/// For each square. Further darts would seldom find room.
const MOST_ROUNDS: i64 = 96;
/// How many squares past the region are filled, so that those within it hardly depend on where it ends.
const MARGIN: i64 = 2;

#[derive(Clone, Copy)]
pub(super) struct Dart {
    pub place: DVec2,
    hash: u64,
}

/// The darts that have stuck.
pub(super) struct Board {
    spacing: f64,
    squares: FxHashMap<I64Vec2, SmallVec<[DVec2; 2]>>,
}

impl Dart {
    /// Within a rectangle, from its corner and its sides.
    pub fn thrown(seed: u32, number: [i64; 3], corner: DVec2, sides: DVec2) -> Self {
        let hash = xxh3_64_with_seed(number.map(i64::to_le_bytes).as_flattened(), seed.into());
        let dart = Self { place: corner, hash };
        Self { place: corner + sides * DVec2::new(dart.chance("x"), dart.chance("z")), hash }
    }

    /// From 0 to 1, and another for each purpose.
    pub fn chance(self, purpose: &str) -> f64 {
        (xxh3_64_with_seed(purpose.as_bytes(), self.hash) >> 11) as f64 / (1_u64 << 53) as f64
    }
}

impl Board {
    pub fn new(spacing: f64) -> Self {
        Self { spacing, squares: FxHashMap::default() }
    }

    pub fn has_room(&self, place: DVec2) -> bool {
        let around = (0..9).map(|index| self.square(place) + I64Vec2::new(index % 3 - 1, index / 3 - 1));
        let mut neighbours = around.filter_map(|square| self.squares.get(&square)).flatten();
        self.spacing == 0.0 || neighbours.all(|other| other.distance(place) >= self.spacing)
    }

    /// Returns whether there was room.
    pub fn stick(&mut self, place: DVec2) -> bool {
        let has_room = self.has_room(place);
        if has_room && self.spacing > 0.0 {
            self.squares.entry(self.square(place)).or_default().push(place);
        }
        has_room
    }

    fn square(&self, place: DVec2) -> I64Vec2 {
        (place / self.spacing.max(1e-6)).floor().as_i64vec2()
    }
}

/// Fills fixed squares of the plane, each up to its share, in rounds of one dart a square. Returns the darts within the
/// corners, square by square, and about how many more were wanted there.
pub(super) fn by_density(seed: u32, density: f64, spacing: f64, [min, max]: [DVec2; 2]) -> (Vec<Dart>, usize) {
    let side = (DARTS_PER_SQUARE / density).sqrt().max(spacing);
    let [first, last] =
        [(min, -MARGIN), (max, MARGIN)].map(|(corner, margin)| (corner / side).floor().as_i64vec2() + margin);
    let squares = Vec::from_iter((first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z))));
    let throw = |square: I64Vec2, round| {
        Dart::thrown(seed, [square.x, square.y, round], square.as_dvec2() * side, DVec2::splat(side))
    };
    let share = |square| (density * side * side + throw(square, -1).chance("share")) as usize;
    let mut filled = Vec::from_iter(squares.iter().map(|&square| (square, share(square), Vec::new())));

    // Squares of one colour are too far apart to compete, so their order does not matter.
    let mut open = Vec::from_iter(filled.iter_mut());
    open.sort_by_key(|(square, ..)| (square.x & 1, square.y & 1));
    let mut board = Board::new(spacing);
    for round in 0..MOST_ROUNDS {
        open.retain(|(_, share, darts)| darts.len() < *share);
        for (square, _, darts) in &mut open {
            darts.extend(Some(throw(*square, round)).filter(|dart| board.stick(dart.place)));
        }
    }
    let is_within = |place: DVec2| place.cmpge(min).all() && place.cmple(max).all();
    let lacking = filled.iter().filter(|(square, ..)| is_within(throw(*square, -1).place));
    let lacking = lacking.map(|(_, share, darts)| share - darts.len()).sum();
    (filled.into_iter().flat_map(|(.., darts)| darts).filter(|dart| is_within(dart.place)).collect(), lacking)
}

/// About how many squares [`by_density`] fills.
pub(super) fn squares(density: f64, [min, max]: [DVec2; 2]) -> f64 {
    ((max - min) / (DARTS_PER_SQUARE / density).sqrt() + (2 * MARGIN + 1) as f64).element_product()
}
