//! `model.ogm` and `activity.ogm`, from their JSON. A model that loads is applied to a cohort.
#![no_main]

use oncograph::analyses::Predict;
use oncograph::{Analysis, Cohort, Input, Job, Model, Study};
use oncograph_fuzz::{STUDY, accepted, choose, stored, write};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for kind in [b"model\0\0\0", b"activity"] {
        let path = &write([("model.ogm", &stored(kind, input)[..])])[0];
        let Some(model) = accepted(Model::open(&mut Input::from(&**path))) else { continue };
        let (mut study, job) = (Study::from_file(STUDY).unwrap(), Job::default());
        if matches!(&*model, Model::Risk(model) if !model.classes.is_empty()) {
            study = Study { class: Some("sex".into()), time: None, event: None, ..study };
        }
        let options =
            Predict { model: model.into(), standardise: choose(input, &[false, true]), times: Vec::new() };
        accepted(options.run(&Cohort::load(study, &job).unwrap(), &job));
    }
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    oncograph_fuzz::mutate_json(input, size, max_size, seed)
});
