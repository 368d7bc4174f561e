//! Shards and `merge`: the folds and permutations of one analysis, divided among several jobs.
//!
//! A shard computes every Nth unit of work, and stores those in `shard.ogs`. A merge runs the same analysis on the
//! stored units, so its results are those of a single run.

use std::path::Path;

use oncograph_core::{Error, Observer, Result, ensure, require};
use oncograph_io::store::{Reader, Writer};
use oncograph_io::words::{count, list};
use oncograph_io::{Data, Input, store};
use oncograph_results::statements::Finding;
use oncograph_results::tables::NoTables;
use oncograph_results::{InputFile, Kind, Results, Whole};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::BUILD;
use crate::analyses::{AnyAnalysis, with_options};
use crate::analysis::Analysis;
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::{Settings, plain, settings};
use crate::shard_mode::{Shard, ShardMode, Units, input_difference, mismatch};
use crate::study::Study;

const FILE_NAME: &str = "shard.ogs";
const KIND: store::Kind =
    store::Kind { tag: *b"shard\0\0\0", version: 1, name: "shard", command: "COMMAND ⟨shard⟩ I/N" };

/// What a shard has computed. An array follows for each of the `kinds`.
#[derive(Serialize, Deserialize)]
struct Header {
    version: String,
    shard: Shard,
    /// Its paths are absolute, as are the study's, so that shards can be merged from any folder.
    analysis: AnyAnalysis,
    seed: u64,
    study: Study,
    inputs: Vec<InputFile>,
    kinds: Vec<String>,
}

/// What two shards of one analysis agree in. Where the files lie is no such thing.
fn shared_settings(Header { analysis, seed, shard, .. }: &Header, study: &Study) -> Map<String, Value> {
    let mut study = study.clone();
    study.move_files(|_| "a file".into());
    let mut settings = with_options!(&mut analysis.clone(), |options| {
        options.visit(&mut |_, input| *input = "a file".into());
        options.to_map()
    });
    let general = [
        ("command", json!(analysis.kind())),
        ("seed", json!(seed)),
        ("the number of shards", json!(shard.of)),
    ];
    settings.extend(study.given());
    general.into_iter().map(|(key, value)| (key.into(), value)).chain(settings).collect()
}

/// The first of those in which two differ.
fn setting_difference(first: &Map<String, Value>, second: &Map<String, Value>) -> Option<String> {
    let show = |settings: &Map<String, Value>, key| settings.get(key).map_or("none".into(), Value::to_string);
    let key = first.keys().chain(second.keys()).find(|&key| first.get(key) != second.get(key))?;
    Some(format!("{key} ({} and {})", show(second, key), show(first, key)))
}

impl Shard {
    /// Computes this share of an analysis. Its only result is the file `shard.ogs`, for [`Merge`].
    pub fn compute(self, analysis: &AnyAnalysis, cohort: &Cohort, mut job: Job) -> Result<Results> {
        job.mode = ShardMode::Share(self, Default::default());
        let mut manifest = with_options!(analysis, |options| options.run(cohort, &job)?.manifest);
        let units = if let ShardMode::Share(_, units) = job.mode { units.into_inner().ok() } else { None };
        let Units { inputs, kinds, .. } = units.unwrap_or_default();
        require!(!kinds.is_empty(), "`{}` cannot be divided into shards", analysis.kind());
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
        let (mut stored, mut study) = (analysis.clone(), cohort.study.clone());
        with_options!(&mut stored, |options| options.visit(&mut |_, input| input.path = absolute(input)));
        study.move_files(absolute);
        let (kinds, units): (Vec<_>, Vec<_>) = kinds.into_iter().unzip();
        let header = Header {
            version: BUILD.into(),
            shard: self,
            analysis: stored,
            seed: manifest.seed,
            study,
            inputs,
            kinds,
        };
        let mut bytes = Vec::new();
        let written = Writer::new(&mut bytes, KIND, &header)
            .and_then(|writer| units.iter().try_fold(writer, |writer, units| writer.array(units)));
        written.and_then(Writer::finish).map_err(Error::system(FILE_NAME.as_ref()))?;

        manifest.command = Whole::Shard.name().into();
        manifest
            .parameters
            .extend([("command".into(), json!(analysis.kind())), ("shard".into(), json!(self))]);
        manifest.findings =
            vec![Finding::Shard { number: self.number, of: self.of, analysis: analysis.kind() }];
        let mut results = Results::<NoTables> { manifest, ..Results::default() };
        results.attach(FILE_NAME, Data::Bytes(bytes));
        Ok(results.erased())
    }
}

settings! {
    /// Join the shards of an analysis into the results that a single run gives
    pub struct Merge: "Options" {
        /// The folders of all shards, in any order. The cohort is read again from the files that they name; if those
        /// have moved, name the whole cohort
        [Subject, Stored] shards: Vec<Input> as "SHARD",
        /// The table that `evaluate` was given with this option, if it has moved
        [Table] diseases: Option<Input>,
    }
}

impl Merge {
    /// What the shards are of.
    pub fn kind(&self) -> Result<Kind> {
        Ok(self.open()?[0].0.analysis.kind())
    }

    /// The results that a single run would have given. Without a `study`, that of the shards is read again.
    pub fn run(&self, study: Option<Study>, observer: &dyn Observer) -> Result<Results> {
        let (mut headers, shards): (Vec<Header>, Vec<Units>) = self.open()?.into_iter().unzip();
        let mut header = headers.swap_remove(0);
        if let (AnyAnalysis::Evaluate(options), Some(diseases)) = (&mut header.analysis, &self.diseases) {
            options.diseases = Some(diseases.clone());
        }
        let (mut job, is_named) = (Job::new(header.seed, observer), study.is_some());
        let mut cohort = Cohort::load(study.unwrap_or_else(|| header.study.clone()), &job);
        if let (Err(Error::Input { remedy, .. }), false) = (&mut cohort, is_named) {
            *remedy =
                "the shards were computed from it; if it has moved, name the cohort with ⟨study⟩".into();
        }
        let cohort = cohort?;
        let [now, then] = [&cohort.study, &header.study].map(|study| shared_settings(&header, study));
        setting_difference(&now, &then)
            .map_or(Ok(()), |difference| Err(mismatch(&shards[0], &difference)))?;
        job.mode = ShardMode::Merged(shards);
        with_options!(&header.analysis, |options| Ok(options.run(&cohort, &job)?.erased()))
    }

    /// The shards in the order of their numbers. They must be all of one analysis, each once.
    fn open(&self) -> Result<Vec<(Header, Units)>> {
        let mut shards = self.shards.iter().map(read_shard).collect::<Result<Vec<_>>>()?;
        require!(!shards.is_empty(), "no shard was named");
        shards.sort_by_key(|(header, _)| header.shard.number);
        let (first, first_units) = &shards[0];
        for ((earlier, earlier_units), (header, units)) in shards.iter().zip(&shards[1..]) {
            let [ours, theirs] = [first, header].map(|header| shared_settings(header, &header.study));
            if let Some(difference) =
                setting_difference(&ours, &theirs).or_else(|| input_difference(&first.inputs, &header.inputs))
            {
                let problem = format!("this shard and {} differ in {difference}", first_units.path.display());
                return Err(Error::input(
                    &units.path,
                    problem,
                    "make all shards with one command but for ⟨shard⟩",
                ));
            }
            if header.shard == earlier.shard {
                let problem = format!(
                    "shard {} is repeated: {} is that one too",
                    header.shard,
                    earlier_units.path.display()
                );
                return Err(Error::input(&units.path, problem, "give each shard once"));
            }
        }
        let is_missing =
            |number: &usize| shards.binary_search_by_key(number, |(header, _)| header.shard.number).is_err();
        let (all, missing) = (first.shard.of, Vec::from_iter((1..=first.shard.of).filter(is_missing)));
        let (number, verb) = (count(missing.len(), "shard"), if missing.len() == 1 { "is" } else { "are" });
        ensure!(
            missing.is_empty(),
            "{number} of {all} {verb} missing: {}; compute each with ⟨shard⟩ I/{all}, and give them all",
            list(&missing, 20)
        );
        Ok(shards)
    }
}

/// Reads a shard, given it, its file or its folder.
fn read_shard(input: &Input) -> Result<(Header, Units)> {
    let file = if input.is_dir() { input.join(FILE_NAME).into() } else { input.clone() };
    if file.data.is_none() && !file.exists() {
        let remedy = "name the ⟨out⟩ folder of each shard, and compute again any that did not end";
        return Err(Error::input(input, "there is no finished shard here", remedy));
    }
    // The rest of the header may have another form in another build.
    let (mut reader, header): (_, Value) = Reader::open(&file, KIND)?;
    if header["version"] != BUILD {
        let problem =
            format!("oncograph {} computed this shard, and this is {BUILD}", plain(&header["version"]));
        return Err(Error::input(input, problem, "compute and merge all shards with one version"));
    }
    let header: Header = serde_json::from_value(header).map_err(|error| reader.damaged(error))?;
    let kinds = header.kinds.iter().map(|kind| Ok((kind.clone(), reader.array()?))).collect::<Result<_>>()?;
    let units = Units { path: input.path.clone(), inputs: header.inputs.clone(), kinds };
    reader.finish().map(|()| (header, units))
}
