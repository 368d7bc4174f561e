//! Stored networks. The header has the method and the ids; the arrays are each gene's mean and length in the
//! reference (f64), the standardised reference (f64, genes × samples), the edges (two u32 each) and the
//! deviations (f64, genes × patients).

use std::io::{self, Write};
use std::path::Path;

use oncograph_core::data::Matrix;
use oncograph_core::kernel::correlation::Scale;
use oncograph_core::patient::{Networks, Reference};
use serde::{Deserialize, Serialize};

use super::{Kind, Reader, Writer};
use crate::Result;

/// The store's name in a folder of results.
pub const FILE_NAME: &str = "networks.ogn";

const KIND: Kind = Kind { tag: *b"networks", version: 1, name: "network store", command: "networks" };

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    Delta,
}

#[derive(Serialize, Deserialize)]
struct Header<Ids> {
    method: Method,
    genes: Ids,
    reference: Ids,
    patients: Ids,
}

/// Writes networks in factored form.
pub fn write(out: impl Write, networks: &Networks) -> io::Result<()> {
    let reference = networks.reference();
    let header = Header {
        method: Method::Delta,
        genes: networks.genes(),
        reference: reference.samples(),
        patients: networks.patients(),
    };
    let scales: Vec<[f64; 2]> = reference.scales().iter().map(|scale| [scale.mean, scale.length]).collect();
    let pairs: Vec<[u32; 2]> = networks.edges().iter().map(|edge| edge.genes).collect();
    Writer::new(out, KIND, &header)?
        .array(&scales)?
        .array(reference.rows().values())?
        .array(&pairs)?
        .array(networks.deviations().values())?
        .finish()
}

/// Reads what [`write`] wrote.
pub fn read(path: &Path) -> Result<Networks> {
    let (mut reader, header): (_, Header<Vec<String>>) = Reader::open(path, KIND)?;
    let scales = reader.array::<[f64; 2]>()?.into_iter().map(|[mean, length]| Scale { mean, length });
    let (rows, pairs, deviations) = (reader.array()?, reader.array()?, reader.array()?);
    reader.finish()?;
    let assemble = || {
        let reference = Reference::restore(header.genes.clone(), header.reference, scales.collect(), rows)?;
        Networks::new(reference, Matrix::new(header.genes, header.patients, deviations)?, &pairs)
    };
    assemble().map_err(|error| reader.damaged(error))
}
