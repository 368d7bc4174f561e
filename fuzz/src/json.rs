//! Changed bytes seldom leave JSON whole, and so seldom get past the parser.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

/// Changes one value of the JSON that an input starts with, or else its bytes.
pub fn mutate_json(input: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = SmallRng::seed_from_u64(seed.into());
    let mut values = serde_json::Deserializer::from_slice(&input[..size]).into_iter::<Value>();
    if let Some(Ok(mut value)) = values.next().filter(|_| random.random_bool(0.6)) {
        change(&mut value, &mut random);
        let changed = [value.to_string().as_bytes(), &input[values.byte_offset()..size]].concat();
        if changed.len() <= max_size {
            input[..changed.len()].copy_from_slice(&changed);
            return changed.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(input, size, max_size)
}

fn change(value: &mut Value, random: &mut SmallRng) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let at = random.random_range(..fields.len());
            change(fields.values_mut().nth(at).unwrap(), random);
        }
        Value::Array(items) if !items.is_empty() => {
            let at = random.random_range(..items.len());
            match random.random_range(0..10) {
                0 => items.clear(),
                1 => drop(items.remove(at)),
                2 => items.push(items[at].clone()),
                _ => change(&mut items[at], random),
            }
        }
        Value::String(text) => {
            *text = ["", "g0", "g1", "f", "counts", "lioness"].choose(random).unwrap().to_string()
        }
        Value::Bool(flag) => *flag = !*flag,
        _ => {
            let numbers = json!([0, 1, 2, 7, 64, u32::MAX, u64::MAX, -1, 1e-308, 1e38, 1e308, -1e308, null]);
            *value = numbers.as_array().unwrap().choose(random).unwrap().clone();
        }
    }
}
