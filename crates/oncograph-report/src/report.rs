//! Every file of a report.

use std::io;
use std::path::{Path, PathBuf};

use oncograph_io::{Error, Result, write};
use oncograph_results::statements::Audience;
use oncograph_results::{FIGURES, Methods, PAGE, Results};
use rayon::prelude::*;

use crate::figures::{self, Figure};
use crate::{catalogue, page};

/// Draws every figure whose tables are there. For the public, neither a figure nor its source shows anything of a
/// single patient.
pub fn draw(results: &Results, methods: &Methods, audience: Audience) -> Vec<Figure> {
    figures::draw(results, methods, audience, catalogue::painters)
}

/// The page, and each figure as SVG, PNG, PDF and TSV, by their paths within the folder of the results.
pub fn report(results: &Results, methods: &Methods, audience: Audience) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let figures = draw(results, methods, audience);
    let wanted: Vec<_> = figures
        .iter()
        .flat_map(|figure| ["png", "pdf", "svg", "tsv"].map(|ending| (figure, ending)))
        .collect();
    let file = |&(figure, ending): &(&Figure, &str)| {
        let path = Path::new(FIGURES).join(format!("{}.{ending}", figure.name));
        let bytes = encode(figure, ending).map_err(Error::system(&path))?;
        Ok((path, bytes))
    };
    let (files, page) = rayon::join(
        || wanted.par_iter().with_max_len(1).map(file).collect::<Result<Vec<_>>>(),
        || page::render(results, methods, &figures, audience),
    );
    Ok(files?.into_iter().chain([(PAGE.into(), page?.into_bytes())]).collect())
}

fn encode(figure: &Figure, ending: &str) -> io::Result<Vec<u8>> {
    match ending {
        "png" => figure.png().map_err(io::Error::other),
        "pdf" => figure.pdf().map_err(io::Error::other),
        "svg" => Ok(figure.svg.clone().into_bytes()),
        _ => {
            let mut text = Vec::new();
            write::tsv(&mut text, &figure.source).map(|()| text)
        }
    }
}
