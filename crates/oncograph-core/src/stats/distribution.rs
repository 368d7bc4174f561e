//! Tail probabilities. Each is NaN where its statistic or its degrees of freedom are not valid.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::beta::checked_beta_reg;
use statrs::function::gamma::checked_gamma_ur;

/// The two-sided p of a standard normal statistic.
pub fn normal_p(z: f64) -> f64 {
    libm::erfc(z.abs() * std::f64::consts::FRAC_1_SQRT_2)
}

/// The two-sided p of Student's t.
pub fn t_p(t: f64, df: f64) -> f64 {
    f_p(t * t, 1.0, df)
}

/// The upper tail of Fisher's F.
pub fn f_p(f: f64, df_between: f64, df_within: f64) -> f64 {
    checked_beta_reg(df_within / 2.0, df_between / 2.0, df_within / (df_within + df_between * f))
        .unwrap_or(f64::NAN)
}

/// The upper tail of a chi-square.
pub fn chi_square_p(value: f64, df: f64) -> f64 {
    if value == 0.0 { 1.0 } else { checked_gamma_ur(df / 2.0, value / 2.0).unwrap_or(f64::NAN) }
}

/// The two-sided p of Pearson's r among `n` samples.
pub fn correlation_p(r: f64, n: usize) -> f64 {
    let df = n as f64 - 2.0;
    t_p(r * (df / (1.0 - (r * r).min(1.0))).sqrt(), df)
}

/// The multiple of a standard error that gives a 95% interval.
pub fn t_95(df: f64) -> f64 {
    StudentsT::new(0.0, 1.0, df).map_or(f64::NAN, |t| t.inverse_cdf(0.975))
}
