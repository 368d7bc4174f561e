//! The two layouts of the built-in files, which `tools/builtin_data/encode.py` writes.
//!
//! The files are part of the program, so a fault in one is a panic that the tests catch, not an input error.

use oncograph_core::data::Matrix;
use rayon::prelude::*;

const FORMAT: &str = "#oncograph-data 1\n";
const MISSING: u8 = 255;
const INTACT: &str = "built-in files are well formed";

fn decompress(file: &[u8]) -> Vec<u8> {
    let size = zstd::zstd_safe::get_frame_content_size(file).ok().flatten().expect(INTACT);
    let bytes = zstd::bulk::decompress(file, size as usize).expect(INTACT);
    assert!(bytes.starts_with(FORMAT.as_bytes()), "a built-in file has another format version");
    bytes
}

/// The lines of a text file that follow its format line.
pub fn text(file: &[u8]) -> String {
    let mut text = String::from_utf8(decompress(file)).expect(INTACT);
    text.drain(..FORMAT.len());
    text
}

/// The first field of a line, and the others.
pub fn fields(line: &str) -> (&str, impl Iterator<Item = &str>) {
    // On fields this short, a plain scan beats the vectorised search of `split('\t')`.
    let mut fields = line.split(['\t']);
    (fields.next().unwrap_or_default(), fields)
}

/// A line of features, a line of samples, then for each feature an offset, a step and a byte a sample.
pub fn matrix(file: &[u8]) -> Matrix {
    let bytes = decompress(file);
    let mut parts = bytes[FORMAT.len()..].splitn(3, |&byte| byte == b'\n');
    let mut ids = || -> Vec<String> {
        str::from_utf8(parts.next().expect(INTACT)).expect(INTACT).split('\t').map(str::to_owned).collect()
    };
    let (features, samples) = (ids(), ids());
    let rows = parts.next().expect(INTACT).par_chunks_exact(size_of::<[f32; 2]>() + samples.len());
    assert_eq!(rows.len(), features.len(), "{INTACT}");
    let mut values = vec![0.0; features.len() * samples.len()];
    values.par_chunks_exact_mut(samples.len()).zip(rows).for_each(|(values, row)| {
        let (scale, codes) = row.split_at(size_of::<[f32; 2]>());
        let [offset, step] = [0, 1].map(|at| f64::from(f32::from_le_bytes(scale.as_chunks().0[at])));
        for (value, &code) in values.iter_mut().zip(codes) {
            *value = if code == MISSING { f64::NAN } else { offset + step * f64::from(code) };
        }
    });
    Matrix::new(features, samples, values).expect(INTACT)
}
