//! Points and the ways between them, in continuous space.

use super::{Cell, Offset, Shape};
use serde::{Deserialize, Serialize};
use std::{fmt, iter::Sum, ops};

/// A point, an offset or a velocity. A cell is 1 wide, and (0, 0) is the top left corner of the world. In files it is
/// `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "(f64, f64)", into = "(f64, f64)")]
pub struct Vector {
    /// Eastward.
    pub x: f64,
    /// Southward.
    pub y: f64,
}

impl Vector {
    /// No way at all.
    pub const ZERO: Self = Self::new(0.0, 0.0);
    /// The heading at an angle of 0.
    pub const EAST: Self = Self::new(1.0, 0.0);

    /// So far east and south.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// Of length 1, so many degrees clockwise from east.
    pub fn at_angle(degrees: f64) -> Self {
        let (y, x) = libm::sincos(degrees.to_radians());
        Self { x, y }
    }

    /// Degrees clockwise from east, from 0 up to 360.
    pub fn angle(self) -> f64 {
        (libm::atan2(self.y, self.x).to_degrees() + 360.0) % 360.0
    }

    /// Turned clockwise by so many degrees.
    pub fn turned(self, degrees: f64) -> Self {
        let by = Self::at_angle(degrees);
        Self::new(self.x * by.x - self.y * by.y, self.x * by.y + self.y * by.x)
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The square of the length.
    #[inline]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    /// The Euclidean length.
    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// Scaled to length 1. Zero stays zero.
    #[inline]
    pub fn unit(self) -> Self {
        if self.length_squared() == 0.0 { self } else { self / self.length() }
    }

    /// Whether neither part is NaN or infinite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() & self.y.is_finite()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident, $assign:ident $assign_method:ident, $right:ty: $parts:expr;)*) => {$(
        impl ops::$operator<$right> for Vector {
            type Output = Self;

            #[inline]
            fn $method(self, right: $right) -> Self {
                let (x, y): (f64, f64) = $parts(right);
                Self::new(self.x.$method(x), self.y.$method(y))
            }
        }

        impl ops::$assign<$right> for Vector {
            #[inline]
            fn $assign_method(&mut self, right: $right) {
                *self = ops::$operator::$method(*self, right);
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign, Vector: Into::into;
    Sub sub, SubAssign sub_assign, Vector: Into::into;
    Mul mul, MulAssign mul_assign, f64: |by| (by, by);
    Div div, DivAssign div_assign, f64: |by| (by, by);
}

impl ops::Mul<Vector> for f64 {
    type Output = Vector;

    #[inline]
    fn mul(self, vector: Vector) -> Vector {
        vector * self
    }
}

impl ops::Neg for Vector {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Sum for Vector {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, ops::Add::add)
    }
}

impl From<(f64, f64)> for Vector {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y }
    }
}

impl From<Vector> for (f64, f64) {
    #[inline]
    fn from(Vector { x, y }: Vector) -> Self {
        (x, y)
    }
}

impl From<Offset> for Vector {
    fn from(offset: Offset) -> Self {
        Self::new(offset.cols.into(), offset.rows.into())
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("(").and(self.x.fmt(f)).and(f.write_str(", ")).and(self.y.fmt(f)).and(f.write_str(")"))
    }
}

impl Cell {
    /// The point in its middle.
    #[inline]
    pub fn centre(self) -> Vector {
        Vector::new(f64::from(self.col()) - 0.5, f64::from(self.row()) - 0.5)
    }

    /// For a point of a world.
    #[inline]
    pub(crate) fn under(point: Vector) -> Self {
        Self::near(point.y as i32 + 1, point.x as i32 + 1)
    }
}

impl Shape {
    /// The width and the height. Points lie from (0, 0) up to but not including these.
    #[inline]
    pub fn extent(self) -> Vector {
        Vector::new(self.cols().into(), self.rows().into())
    }

    /// Whether a point is in the world.
    #[inline]
    pub fn holds(self, Vector { x, y }: Vector) -> bool {
        (x >= 0.0) & (x < self.extent().x) & (y >= 0.0) & (y < self.extent().y)
    }

    /// The point of the world that a point stands for: itself, the one round a wrapping edge, or the nearest within a
    /// bounded one. Panics if it is not finite.
    #[inline]
    #[track_caller]
    pub fn confine(self, point: Vector) -> Vector {
        if self.holds(point) { point } else { self.confine_from_beyond(point) }
    }

    #[cold]
    #[track_caller]
    fn confine_from_beyond(self, point: Vector) -> Vector {
        assert!(point.is_finite(), "{point} is no point: look for a division by 0, or the root of a negative number");
        let along =
            |at: f64, side: f64| if self.wraps() { at.rem_euclid(side) } else { at }.clamp(0.0, side.next_down());
        Vector::new(along(point.x, self.extent().x), along(point.y, self.extent().y))
    }

    /// The cell under a point, once that is [confined](Shape::confine).
    #[inline]
    #[track_caller]
    pub fn cell_under(self, point: Vector) -> Cell {
        Cell::under(self.confine(point))
    }

    /// The shortest way between two points of the world.
    #[inline]
    pub fn way(self, from: Vector, to: Vector) -> Vector {
        self.ways_from(from)(to)
    }

    /// The same, for a loop.
    #[inline(always)]
    pub(crate) fn ways_from(self, from: Vector) -> impl Fn(Vector) -> Vector {
        let sides = if self.wraps() { self.extent() } else { Vector::ZERO };
        let along = |way: f64, side: f64| way - if way.abs() > 0.5 * side { side.copysign(way) } else { 0.0 };
        move |to| Vector::new(along(to.x - from.x, sides.x), along(to.y - from.y, sides.y))
    }
}
