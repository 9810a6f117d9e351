//! Fits a polynomial whose largest weighted error is nearly the least possible.
//!
//! Lawson's iteration turns least squares into minimax by giving more emphasis to the points that
//! err most. The coefficients are then rounded one at a time, with the later ones fitted again to
//! make up for it.

use rug::Float;
use rug::float::Constant;

use crate::number::{Format, big};

const POINTS: u32 = 256;
const ITERATIONS: usize = 24;

/// At `variable`, the polynomial should be `target`, and an error counts `weight` times.
pub struct Point {
    pub variable: Float,
    pub target: Float,
    pub weight: Float,
}

pub struct Polynomial {
    pub name: &'static str,
    pub terms: usize,
    /// The range of the argument of `point`, whose ends are never evaluated.
    pub range: (f64, f64),
    pub point: Box<dyn Fn(Float) -> Point>,
}

impl Polynomial {
    /// The routine that evaluates the polynomial by Horner's rule.
    pub fn routine(&self, format: Format) -> String {
        let points = self.points();
        let coefficients = fit(&points, self.terms, format);
        let worst = points.iter().map(|point| error(&coefficients, point).to_f64()).fold(0.0, f64::max);
        let (ty, units) = (format.name, worst * (1u64 << format.digits) as f64);
        let mut literals = coefficients.iter().rev().map(|coefficient| format.literal(coefficient));
        let mut text = format!("\n// Error {units:.2}.\n{ty} __{}_polynomial({ty} x) {{\n", self.name);
        text += &format!("    {ty} p = {};\n", literals.next().expect("there is a term"));
        text.extend(literals.map(|literal| format!("    p = mad(p, x, {literal});\n")));
        text + "    return p;\n}\n"
    }

    /// Chebyshev's nodes, which crowd where a minimax error swings fastest.
    fn points(&self) -> Vec<Point> {
        let (start, end) = self.range;
        let share = |index: u32| (big(Constant::Pi) * big(2 * index + 1) / big(4 * POINTS)).sin().square();
        (0..POINTS).map(|index| (self.point)(share(index) * (end - start) + start)).collect()
    }
}

fn error(coefficients: &[Float], point: &Point) -> Float {
    let value =
        coefficients.iter().rev().fold(big(0), |sum, coefficient| sum * &point.variable + coefficient);
    ((value - &point.target) * &point.weight).abs()
}

fn fit(points: &[Point], terms: usize, format: Format) -> Vec<Float> {
    let mut emphasis = vec![big(1); points.len()];
    for _ in 0..ITERATIONS {
        let coefficients = NormalEquations::new(points, &emphasis, terms).solve(&[]);
        for (emphasis, point) in emphasis.iter_mut().zip(points) {
            *emphasis *= error(&coefficients, point);
        }
    }
    let equations = NormalEquations::new(points, &emphasis, terms);
    let mut rounded = Vec::new();
    while rounded.len() < terms {
        let next = Float::with_val(format.digits, &equations.solve(&rounded)[0]);
        rounded.push(next);
    }
    rounded
}

/// Row `i` says that the sum of `moments[i + j] * coefficient[j]` is `targets[i]`.
struct NormalEquations {
    moments: Vec<Float>,
    targets: Vec<Float>,
}

impl NormalEquations {
    fn new(points: &[Point], emphasis: &[Float], terms: usize) -> Self {
        let mut equations = Self { moments: vec![big(0); 2 * terms - 1], targets: vec![big(0); terms] };
        for (point, emphasis) in points.iter().zip(emphasis) {
            let mut power = big(point.weight.square_ref()) * emphasis;
            for (degree, moment) in equations.moments.iter_mut().enumerate() {
                *moment += &power;
                if let Some(target) = equations.targets.get_mut(degree) {
                    *target += &power * &point.target;
                }
                power *= &point.variable;
            }
        }
        equations
    }

    /// The coefficients that follow the given ones. The matrix is positive definite, so no pivots are needed.
    fn solve(&self, given: &[Float]) -> Vec<Float> {
        let free = given.len()..self.targets.len();
        let row = |i: usize| {
            let known = given.iter().zip(&self.moments[i..]);
            let target = known.fold(self.targets[i].clone(), |rest, (c, moment)| rest - c * moment);
            free.clone().map(|j| self.moments[i + j].clone()).chain([target]).collect()
        };
        let mut rows: Vec<Vec<Float>> = free.clone().map(row).collect();
        for at in 0..rows.len() {
            let pivot: Vec<_> = rows[at].iter().map(|entry| big(entry / &rows[at][at])).collect();
            for row in &mut rows {
                let factor = row[at].clone();
                row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= &factor * pivot);
            }
            rows[at] = pivot;
        }
        rows.into_iter().filter_map(|mut row| row.pop()).collect()
    }
}
