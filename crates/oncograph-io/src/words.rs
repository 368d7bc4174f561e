//! Numbers and lists as summaries and messages write them.

/// `1,090 patients`, `1 patient`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(n), if n == 1 { "" } else { "s" })
}

/// An option as the program spells it, and so as the files of results do.
pub fn flag(name: &str) -> String {
    format!("--{}", name.replace('_', "-"))
}

/// `1,090`.
pub fn thousands(n: usize) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", thousands(n / 1000), n % 1000) }
}

/// The first `most` items, and how many more there are.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {} more", thousands(more)),
    }
}

/// A p or q to two significant digits.
pub fn probability(p: f64) -> String {
    match p {
        0.1.. => format!("{p:.2}"),
        0.01.. => format!("{p:.3}"),
        _ => format!("{p:.1e}"),
    }
}

/// `p = 0.031`, or a bound where the number has underflowed.
pub fn stated(name: &str, p: f64) -> String {
    stated_above(name, p, SMALLEST_STATED)
}

/// The same for a p or q from so many `draws` of its null: `q < 2.0e-4` where only a fitted tail reaches.
pub fn resampled(name: &str, p: f64, draws: usize) -> String {
    stated_above(name, p, resolution(draws))
}

/// The smallest p that so many draws of a null can show by themselves.
pub fn resolution(draws: usize) -> f64 {
    1.0 / (draws as f64 + 1.0)
}

/// A p below this is at the end of what a double holds.
pub const SMALLEST_STATED: f64 = 1e-300;

fn stated_above(name: &str, p: f64, least: f64) -> String {
    if p < least {
        format!("{name} < {}", probability(least))
    } else {
        format!("{name} = {}", probability(p))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_p_beyond_its_draws_is_a_bound() {
        let shown = [0.0, 8.9e-283, 1.0 / 5001.0, 0.031].map(|q| resampled("q", q, 5000));
        assert_eq!(shown, ["q < 2.0e-4", "q < 2.0e-4", "q = 2.0e-4", "q = 0.031"]);
        assert_eq!([stated("p", 0.0), stated("p", 3e-40)], ["p < 1.0e-300", "p = 3.0e-40"]);
    }
}
