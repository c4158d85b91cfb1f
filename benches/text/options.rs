//! The benchmark's command line.

use std::path::PathBuf;
use std::time::Duration;

use crate::Outcome;

pub const USAGE: &str = "\
cargo bench --bench text -- suite --kedavra DIR --xvada DIR [LANGUAGE...]
    The peers' suite, from checkouts of their repositories. With no language: the ten small ones.
cargo bench --bench text -- real [json|xml|url|sql|lua...]
    Real parsers, on the files in benches/real. lua needs luac and --tests.
cargo bench --bench text -- folder DIR...
    Folders that hold examples/, tests/ and a worker program named oracle.

  --workers DIR     ask the worker program DIR/LANGUAGE (DIR/luac for real Lua) in place of a process for each query
  --peers DIR       also score the grammar DIR/LANGUAGE.json, if there is one
  --set NAME        the suite's example set, such as r0
  --examples DIR    learn from these files
  --tests DIR       also test on these files; may be given more than once
  --seed N          seed the learner and the scorer
  --max-queries N   stop learning there
  --jobs N          ask this many queries at once
  --delay MS        make the oracle sleep before each answer
  --unanswered N    leave this percentage of the learner's queries unanswered
  --show            print the grammar, and texts that it gets wrong
  --trace           print each query";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Suite,
    Real,
    Folder,
}

#[derive(Clone)]
pub struct Options {
    pub mode: Mode,
    pub names: Vec<String>,
    pub kedavra: Option<PathBuf>,
    pub xvada: Option<PathBuf>,
    pub workers: Option<PathBuf>,
    pub peers: Option<PathBuf>,
    pub set: Option<String>,
    pub examples: Option<PathBuf>,
    pub tests: Vec<PathBuf>,
    pub seed: u64,
    pub max_queries: u64,
    pub jobs: usize,
    pub delay: Duration,
    pub unanswered: u64,
    pub show: bool,
    pub trace: bool,
}

impl Options {
    pub fn parse(arguments: Vec<String>) -> Outcome<Self> {
        let mut arguments = arguments.into_iter();
        let mode = match arguments.next().as_deref() {
            Some("suite") => Mode::Suite,
            Some("real") => Mode::Real,
            Some("folder") => Mode::Folder,
            _ => return Err(format!("the first argument must be suite, real or folder\n\n{USAGE}").into()),
        };
        let mut options = Self {
            mode,
            names: Vec::new(),
            kedavra: None,
            xvada: None,
            workers: None,
            peers: None,
            set: None,
            examples: None,
            tests: Vec::new(),
            seed: 0,
            max_queries: cfglearn::Limits::default().queries,
            jobs: 1,
            delay: Duration::ZERO,
            unanswered: 0,
            show: false,
            trace: false,
        };
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
            match argument.as_str() {
                "--kedavra" => options.kedavra = Some(value()?.into()),
                "--xvada" => options.xvada = Some(value()?.into()),
                "--workers" => options.workers = Some(value()?.into()),
                "--peers" => options.peers = Some(value()?.into()),
                "--set" => options.set = Some(value()?),
                "--examples" => options.examples = Some(value()?.into()),
                "--tests" => options.tests.push(value()?.into()),
                "--seed" => options.seed = value()?.parse()?,
                "--max-queries" => options.max_queries = value()?.parse()?,
                "--jobs" => options.jobs = value()?.parse()?,
                "--delay" => options.delay = Duration::from_millis(value()?.parse()?),
                "--unanswered" => options.unanswered = value()?.parse()?,
                "--show" => options.show = true,
                "--trace" => options.trace = true,
                unknown if unknown.starts_with("--") => {
                    return Err(format!("unknown option {unknown}\n\n{USAGE}").into());
                }
                _ => options.names.push(argument),
            }
        }
        Ok(options)
    }
}
