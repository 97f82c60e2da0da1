//! Functions that give the same bits on every platform, where the methods of `f64` do not. `sqrt`, `abs`, `floor` and the
//! operators need no stand-in.

#[doc(no_inline)]
pub use libm::{
    acos, acosh, asin, asinh, atan, atan2, atanh, cbrt, cos, cosh, erf, erfc, exp, exp2, expm1 as exp_m1, hypot,
    lgamma as ln_gamma, log as ln, log1p as ln_1p, log2, log10, pow as powf, sin, sinh, tan, tanh, tgamma as gamma,
};
