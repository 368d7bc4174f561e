//! A graph while it is read, with its nodes numbered as they first appear.

use std::path::Path;

use foldhash::HashMap;
use oncograph_core::data::EdgeList;

use crate::{Error, Result};

const MAX_EDGES: usize = 200_000_000;

#[derive(Default)]
pub struct Graph {
    nodes: Vec<String>,
    /// The number of each node with a short name. Comparing these keys follows no pointer.
    short: HashMap<[u64; 2], u32>,
    long: HashMap<String, u32>,
    pub edges: Vec<(u32, u32)>,
    pub scores: Vec<f64>,
}

impl Graph {
    pub fn link(&mut self, from: &str, to: &str) {
        let edge = (self.number(from), self.number(to));
        self.edges.push(edge);
    }

    pub fn require_room(&self, more: usize, path: &Path) -> Result<()> {
        if self.edges.len() + more > MAX_EDGES {
            let problem = format!("the file has more edges than the limit of {MAX_EDGES}");
            return Err(Error::input(path, problem, "keep only the strongest edges"));
        }
        Ok(())
    }

    pub fn into_list(self, path: &Path, scores: Option<Vec<f64>>) -> Result<EdgeList> {
        if self.edges.is_empty() {
            return Err(Error::input(
                path,
                "the file has no edges between genes",
                "export it again; it may be truncated",
            ));
        }
        Ok(EdgeList { nodes: self.nodes, edges: self.edges, scores })
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<u32> {
        packed(name).map_or_else(|| self.long.get(name), |key| self.short.get(&key)).copied()
    }

    pub fn number(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let number = self.nodes.len() as u32;
            self.nodes.push(name.to_owned());
            match packed(name) {
                Some(key) => self.short.insert(key, number),
                None => self.long.insert(name.to_owned(), number),
            };
            number
        })
    }
}

/// A name of up to 15 bytes as its start, its end and its length.
#[inline]
fn packed(name: &str) -> Option<[u64; 2]> {
    let bytes = name.as_bytes();
    let [start, end] = match bytes.len() {
        0..4 => [bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0],
        4..8 => [bytes.first_chunk()?, bytes.last_chunk()?].map(|&part| u64::from(u32::from_be_bytes(part))),
        8..16 => [bytes.first_chunk()?, bytes.last_chunk()?].map(|&part| u64::from_be_bytes(part)),
        _ => return None,
    };
    // The byte that is shifted out is also in `start`.
    Some([start, end << 8 | bytes.len() as u64])
}
