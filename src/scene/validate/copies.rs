//! The values that copies may have, and how many there may be.

use super::{Checker, MAX_COPIES, Rule, image, look};
use crate::error::Result;
use crate::scene::{Amount, Placement, Scatter, Scene, Shape};

/// How often a shape stands in the scene, counting the copies of the groups around it.
#[derive(Clone, Copy)]
pub(super) struct Multitude<'a> {
    pub count: f64,
    /// The last shape and key that raised the count, if any did.
    pub cause: Option<(&'a Shape, &'static str)>,
}

impl<'a> Multitude<'a> {
    pub const ONE: Self = Self { count: 1.0, cause: None };

    /// Refuses a product that is past the limit, and blames the key that takes it there.
    pub fn times(mut self, shape: &'a Shape, scene: &Scene) -> Result<Self> {
        let copies = &shape.copies;
        let images = copies.mirror.map(|is_mirrored| if is_mirrored { 2.0 } else { 1.0 }).into_iter().product();
        let factors = [
            ("copies", copies.listed.as_ref().map(|rows| rows.len() as f64)),
            ("scatter", copies.scatter.as_ref().map(|scatter| expected_count(scatter, scene))),
            ("repeat", copies.repeat.as_ref().map(|repeat| repeat.count.into())),
            ("mirror", Some(images).filter(|&images| images > 1.0)),
        ];
        for (key, factor) in factors.into_iter().filter_map(|(key, factor)| Some((key, factor?))) {
            self = Self { count: self.count * factor.max(1.0), cause: Some((shape, key)) };
            self.check_total(self.count)?;
        }
        Ok(self)
    }

    pub fn check_total(self, total: f64) -> Result<()> {
        let Some((shape, key)) = self.cause.filter(|_| total > MAX_COPIES as f64) else { return Ok(()) };
        Err(shape.origin.key(key).too_large(format!(
            "with `{key}` in {} the scene has {total:.0} copies or more, and it holds at most {MAX_COPIES}, \
             counting each shape in each copy of a group",
            shape.label()
        )))
    }
}

fn expected_count(scatter: &Scatter, scene: &Scene) -> f64 {
    let [[x0, z0], [x1, z1]] = scatter.corners(scene.settings.bounds).unwrap_or_default().map(|it| it.map(f64::from));
    match scatter.amount {
        Amount::Count(count) => count.into(),
        Amount::Density(density) => (f64::from(density) * (x1 - x0) * (z1 - z0)).round(),
    }
}

pub(in crate::scene) fn placement(copy: Placement) -> std::result::Result<(), String> {
    let keys = [
        ("position", Rule::Any, copy.position),
        ("rotation", Rule::Any, copy.rotation),
        ("scale", Rule::NotZero, copy.scale),
    ];
    keys.into_iter().try_for_each(|(key, rule, values)| values.into_iter().try_for_each(|value| rule.check(key, value)))
}

/// `is_first` where no solid comes before the shape.
pub(super) fn copies(shape: &Shape, scene: &Scene, is_first: bool, check: &Checker<'_>) -> Result<()> {
    let copies = &shape.copies;
    if let Some(rows) = &copies.listed {
        check.that("copies", !rows.is_empty(), "`copies` is empty")?;
        check.that("scatter", copies.scatter.is_none(), "`scatter` takes the place of `copies`: give only one")?;
        rows.iter().zip(1..).try_for_each(|(&row, number): (_, usize)| {
            placement(row).or_else(|cause| check.that("copies", false, &format!("copy {number}: {cause}")))
        })?;
    }
    if let Some(repeat) = &copies.repeat {
        let check = check.within_table(&repeat.origin);
        check.that("count", repeat.count > 0, "the `count` of `repeat` must be at least 1")?;
        check.numbers("step", Rule::Any, repeat.step)?;
        check.numbers("turn", Rule::Any, [repeat.turn])?;
        let moves = repeat.count == 1 || repeat.step != [0.0; 3] || repeat.turn != 0.0;
        check.that("count", moves, "`repeat` needs a `step` or a `turn`, or all copies stand in one place")?;
    }
    if let Some(landing) = copies.landing.flatten() {
        check.that("drop", !is_first, "`drop` lands on the shapes before this one, and there is none")?;
        check.numbers("sink", Rule::Any, [landing.sink])?;
        check.within("tilt", [0.0, 1.0], [landing.tilt])?;
    }
    let is_dropped = shape.landing(is_first).is_some();
    copies.scatter.iter().try_for_each(|it| scatter(it, scene, is_dropped, &check.within_table(&it.origin)))
}

fn scatter(scatter: &Scatter, scene: &Scene, is_dropped: bool, check: &Checker<'_>) -> Result<()> {
    match scatter.amount {
        Amount::Count(count) => check.that("count", count > 0, "the `count` of `scatter` must be at least 1")?,
        Amount::Density(density) => check.numbers("density", Rule::Positive, [density])?,
    }
    let corners = scatter.corners(scene.settings.bounds);
    check.that("region", corners.is_some(), "`scatter` needs `region = [[x, z], [x, z]]`, or the scene `bounds`")?;
    let [min, max] = corners.unwrap_or_default();
    check.numbers("region", Rule::Any, min.into_iter().chain(max))?;
    check.that(
        "region",
        min[0] < max[0] && min[1] < max[1],
        "`region` is swapped or empty: the least corner is first",
    )?;
    check.numbers("spacing", Rule::NotNegative, [scatter.spacing])?;

    let range = |key: &str, rule: Rule, ends: [f32; 2]| {
        check.numbers(key, rule, ends)?;
        check.that(key, ends[0] <= ends[1], &format!("`{key}` is a range, and its lower end comes first"))
    };
    range("scale", Rule::Positive, scatter.scale)?;
    (0..3).try_for_each(|axis| range("turn", Rule::Any, scatter.turn.map(|end| end[axis])))?;
    scatter.height.iter().try_for_each(|&ends| range("height", Rule::Any, ends))?;
    scatter.slope.iter().try_for_each(|&ends| range("slope", Rule::Any, ends))?;
    check.within("slope", [0.0, 90.0], scatter.slope.into_iter().flatten())?;
    scatter.avoid.iter().try_for_each(|name| look::is_defined("avoid", name, scene, check))?;
    for (key, is_given) in [("slope", scatter.slope.is_some()), ("avoid", !scatter.avoid.is_empty())] {
        let cause = format!("`{key}` is about the ground, and these copies are not dropped onto any");
        check.that(key, is_dropped || !is_given, &cause)?;
    }
    scatter.mask.iter().try_for_each(|mask| image("mask", mask, check))
}
