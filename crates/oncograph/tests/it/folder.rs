//! A temporary folder in which the program runs, and the tables that it writes there.

use std::fs;
use std::path::PathBuf;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Runs the program on arguments that spaces separate, and gives its exit status and its messages. Tests reuse
    /// their folders for other inputs, so a command that takes `--overwrite` gets it.
    pub fn attempt(&self, arguments: &str) -> (Option<i32>, String) {
        let usage = arguments.split_whitespace().next().and_then(oncograph::request::Usage::of);
        match usage.filter(|usage| usage.fields.iter().any(|field| field.name == "overwrite")) {
            Some(_) => self.attempt_with(&format!("{arguments} --overwrite"), &[]),
            None => self.attempt_with(arguments, &[]),
        }
    }

    /// The same as it is typed, with these environment variables, and none that would lead a download elsewhere.
    pub fn attempt_with(&self, arguments: &str, variables: &[(&str, &str)]) -> (Option<i32>, String) {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_oncograph"));
        for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        command.envs(variables.iter().copied());
        let output = command.current_dir(&self.0).args(arguments.split_whitespace()).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    /// Runs the program, which must succeed, and gives its messages.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        let (status, messages) = self.attempt(arguments);
        assert_eq!(status, Some(0), "{arguments}: {messages}");
        messages
    }

    /// The cells of a table, header first.
    pub fn cells(&self, table: &str) -> Vec<Vec<String>> {
        self.read(table).lines().map(|line| line.split('\t').map(str::to_owned).collect()).collect()
    }

    pub fn write_cells(&self, table: &str, cells: &[Vec<String>]) {
        self.write(table, cells.iter().map(|row| row.join("\t") + "\n").collect::<String>());
    }

    #[track_caller]
    pub fn column(&self, table: &str, name: &str) -> Vec<String> {
        let cells = self.cells(table);
        let column = cells[0].iter().position(|header| header == name).expect(name);
        cells[1..].iter().map(|row| row[column].clone()).collect()
    }

    #[track_caller]
    pub fn numbers(&self, table: &str, name: &str) -> Vec<f64> {
        let number = |cell: &String| if cell == "NA" { f64::NAN } else { cell.parse().unwrap() };
        self.column(table, name).iter().map(number).collect()
    }

    /// The mean of a model's metric, from the results of `evaluate`.
    #[track_caller]
    pub fn metric(&self, results: &str, model: &str, metric: &str) -> f64 {
        let table = format!("{results}/metrics.tsv");
        let mut rows = self.column(&table, "model").into_iter().zip(self.column(&table, "metric"));
        self.numbers(&table, "mean")[rows.position(|row| row.0 == model && row.1 == metric).expect(metric)]
    }
}
