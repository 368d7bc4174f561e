//! Progress bars and the closing summary, all on standard error.

use std::io::Write;
use std::path::Path;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use oncograph_core::Observer;
use oncograph_report::{FIGURES, PAGE};

use crate::words::list;
use crate::{Analysis, ReportOptions};

/// Shows progress when standard error is a terminal.
pub struct Terminal {
    bar: ProgressBar,
    quiet: bool,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        Self { bar: ProgressBar::with_draw_target(None, target), quiet }
    }

    pub fn summarise(&self, analysis: &Analysis, folder: &Path) {
        self.bar.finish_and_clear();
        let everything = || std::iter::once(analysis).chain(&analysis.parts);
        if !self.quiet {
            section("Input", distinct(everything().flat_map(Analysis::notes)));
            for part in analysis.parts.iter().chain([analysis]) {
                section(
                    &(part.command[..1].to_uppercase() + &part.command[1..]),
                    part.summary.iter().collect(),
                );
            }
        }
        for warning in distinct(everything().flat_map(|part| &part.warnings)) {
            say(&format!("warning: {warning}"));
        }
        if !self.quiet {
            let reused = analysis.parts.iter().filter(|part| part.is_reused).map(|part| part.command);
            let reused = Some(list(reused, 20)).filter(|names| !names.is_empty());
            reused
                .inspect(|names| say(&format!("Reused from an earlier run with the same inputs: {names}.")));
            say(&format!("The results are in {}", folder.display()));
        }
        if let Some(options) = analysis.report {
            self.name_report(folder, options);
        }
    }

    pub fn remark(&self, notes: &[String], warnings: &[String]) {
        notes.iter().filter(|_| !self.quiet).for_each(|note| say(note));
        warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
    }

    pub fn name_report(&self, folder: &Path, options: ReportOptions) {
        if !self.quiet {
            let [page, figures] = [PAGE, FIGURES].map(|name| folder.join(name).display().to_string());
            let kind = if options.no_patients { "groups only" } else { "with data on single patients" };
            say(&format!("Open {page} for the report ({kind}); its figures are in {figures}"));
        }
    }
}

impl Observer for Terminal {
    fn begin(&self, task: &str, steps: usize) {
        let template = if steps > 0 { "{msg:32} [{bar:30}] {percent:>3}% {eta}" } else { "{msg}" };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> "));
        }
        self.bar.set_length(steps as u64);
        self.bar.reset();
        self.bar.set_message(task.to_owned());
    }

    fn advance(&self, steps: usize) -> oncograph_core::Result<()> {
        self.bar.inc(steps as u64);
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn distinct<'a>(lines: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    let mut seen = std::collections::HashSet::new();
    lines.filter(|line| seen.insert(*line)).collect()
}

fn section(title: &str, lines: Vec<&String>) {
    if !lines.is_empty() {
        say(title);
        lines.iter().for_each(|line| say(&format!("  {line}")));
        say("");
    }
}

/// Prints a line. Control characters in users' ids are shown, not obeyed, and a closed stream is no fault.
pub fn say(line: &str) {
    let shown: String = line
        .chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() })
        .collect();
    writeln!(std::io::stderr(), "{shown}").ok();
}
