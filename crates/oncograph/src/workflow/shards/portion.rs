use std::cell::RefCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::file::{FILE_NAME, Header, Stored};
use super::{Divisible, Shard};
use crate::error::invalid;
use crate::{Analysis, Cohort, Error, Job, Result};

/// The units of an analysis that a job computes.
pub(in crate::workflow) enum Portion<'a> {
    /// All.
    Whole,
    /// Every Nth, which are kept here.
    Share(&'a Divisible, Shard, RefCell<Option<Box<Stored>>>),
    /// None, since the shards have them, in the order of their numbers.
    Merged(&'a [Stored]),
}

impl<'a> Portion<'a> {
    pub(super) fn share(analysis: &'a Divisible, shard: Shard) -> Self {
        Self::Share(analysis, shard, RefCell::default())
    }

    /// The results of `count` units of one `kind`, of which `compute` gives those that it is asked for; none in a
    /// shard, which then ends in [`stored`](Self::stored). Every input must have been read by now. `fits` says
    /// whether a stored unit has the shape that its number calls for.
    pub fn units<T: Serialize + DeserializeOwned>(
        &self,
        (kind, count): (&str, usize),
        (cohort, job): (&Cohort, &Job),
        fits: impl Fn(usize, &T) -> bool,
        compute: impl FnOnce(&[usize]) -> Result<Vec<T>>,
    ) -> Result<Option<Vec<T>>> {
        let compute = |units: Vec<usize>| if units.is_empty() { Ok(Vec::new()) } else { compute(&units) };
        match self {
            Self::Whole => compute((0..count).collect()).map(Some),
            Self::Share(analysis, shard, kept) => {
                let mut kept = kept.borrow_mut();
                let stored = kept.get_or_insert_with(|| {
                    let header = Header::new(*shard, analysis, cohort, job);
                    Box::new(Stored { path: FILE_NAME.into(), header, units: Vec::new() })
                });
                let units = compute((shard.number - 1..count).step_by(shard.of).collect())?;
                stored.units.push(postcard::to_allocvec(&units).map_err(|error| invalid(error.to_string()))?);
                stored.header.kinds.push(kind.into());
                Ok(None)
            }
            Self::Merged(shards) => {
                let Stored { path, header, .. } = &shards[0];
                if let Some(difference) =
                    Header::new(header.shard, &header.analysis, cohort, job).difference(header)
                {
                    let problem = format!("the shards and the cohort differ in {difference}");
                    return Err(Error::input(
                        path,
                        problem,
                        "give the study that they came from, or compute them again",
                    ));
                }
                let decode = |(position, shard): (usize, &Stored)| {
                    let bytes = shard.header.kinds.iter().zip(&shard.units).find(|(own, _)| *own == kind);
                    let units = bytes.and_then(|(_, bytes)| postcard::from_bytes::<Vec<T>>(bytes).ok());
                    let numbers = (position..count).step_by(shards.len());
                    let whole = units.filter(|units| {
                        units.len() == numbers.len()
                            && numbers.zip(units).all(|(number, unit)| fits(number, unit))
                    });
                    whole.map(Vec::into_iter).ok_or_else(|| {
                        Error::input(&shard.path, format!("the shard lacks its {kind}"), "compute it again")
                    })
                };
                let mut parts = shards.iter().enumerate().map(decode).collect::<Result<Vec<_>>>()?;
                Ok(Some((0..count).filter_map(|unit| parts[unit % shards.len()].next()).collect()))
            }
        }
    }

    /// What a shard has computed.
    pub fn stored(&self, cohort: &Cohort, job: &Job) -> Analysis {
        let Self::Share(analysis, Shard { number, of }, kept) = self else {
            unreachable!("only a shard gets no units")
        };
        let stored = kept.take().expect("a shard has asked for its units");
        let (command, next) = (analysis.command(), "when all are done, join them with `oncograph merge`");
        Analysis::new("shard", analysis, job)
            .parameters(&json!({ "shard": format!("{number}/{of}") }))
            .of(cohort)
            .with_summary([format!("This is shard {number} of {of} of `{command}`; {next}.")])
            .with_file(FILE_NAME, move |out| stored.write(out))
    }
}
