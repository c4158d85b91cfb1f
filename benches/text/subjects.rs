//! What is learned: examples, tests and an oracle.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cfglearn::oracle::{Command, Program, Worker};
use cfglearn::{Answer, MembershipOracle};
use sqlparser::dialect::GenericDialect;

use crate::Outcome;
use crate::options::{Mode, Options};

pub type Oracle = Box<dyn MembershipOracle<char> + Send>;
type Maker = Box<dyn Fn() -> Oracle>;

/// The small languages of the suite, each with the example set of the published figures.
const SMALL: [(&str, &str); 10] = [
    ("arith", "r0"),
    ("json", "r1"),
    ("lisp", "r1"),
    ("turtle", "r1"),
    ("while", "r1"),
    ("xml", "r1"),
    ("tinyc", "r1"),
    ("fol", "r0"),
    ("mathexpr", "r0"),
    ("minic", "r0"),
];

pub struct Subject {
    pub name: String,
    pub examples: Vec<Vec<char>>,
    pub tests: Vec<Vec<char>>,
    pub oracle: Maker,
}

pub fn names(options: &Options) -> Vec<String> {
    match options.mode {
        Mode::Suite if options.names.is_empty() => SMALL.iter().map(|(name, _)| name.to_string()).collect(),
        Mode::Real if options.names.is_empty() => ["json", "xml", "url", "sql"].map(String::from).to_vec(),
        _ => options.names.clone(),
    }
}

pub fn load(name: &str, options: &Options) -> Outcome<Subject> {
    let (examples, tests, oracle) = match options.mode {
        Mode::Suite => suite(name, options)?,
        Mode::Real => {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/real").join(name);
            (folder.join("examples"), folder.join("tests"), real(name, options)?)
        }
        Mode::Folder => {
            (Path::new(name).join("examples"), Path::new(name).join("tests"), worker(&Path::new(name).join("oracle"))?)
        }
    };
    let folders = options.tests.iter().chain(Some(&tests).filter(|tests| tests.exists()));
    let mut tests = folders.map(|folder| files(folder)).collect::<Outcome<Vec<_>>>()?.concat();
    if tests.is_empty() {
        return Err(format!("{name} has no tests: give a folder with --tests").into());
    }
    if options.mode != Mode::Suite {
        // Files that were found, unlike those of the suite, need not be in the oracle's language.
        let mut oracle = oracle();
        tests.retain(|test| !matches!(oracle.ask(test), Ok(Answer::No)));
    }
    let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Subject { name, examples: files(options.examples.as_ref().unwrap_or(&examples))?, tests, oracle })
}

fn suite(name: &str, options: &Options) -> Outcome<(PathBuf, PathBuf, Maker)> {
    let kedavra =
        || Ok::<_, &str>(options.kedavra.as_ref().ok_or("this language needs --kedavra")?.join("Benchmark").join(name));
    let xvada =
        || Ok::<_, &str>(options.xvada.as_ref().ok_or("this language needs --xvada")?.join("experiments").join(name));
    let published = SMALL.iter().find(|(small, _)| *small == name).map(|&(_, set)| set);
    let (folder, examples) = match options.set.as_deref().or(published) {
        Some(set) => (kedavra()?, format!("{name}-train-{set}")),
        None => (xvada()?, format!("{name}-train")),
    };
    let oracle = match &options.workers {
        Some(workers) => worker(&workers.join(name))?,
        None => {
            // Kedavra's repository has no oracle for minic.
            let parser = if name == "minic" { xvada()? } else { folder.clone() }.join(format!("parse_{name}"));
            command(Program::new([&*parser.to_string_lossy(), "{}"])?)
        }
    };
    Ok((folder.join(examples), folder.join(format!("{name}-test")), oracle))
}

fn real(name: &str, options: &Options) -> Outcome<Maker> {
    let accepts: fn(&str) -> bool = match (name, &options.workers) {
        ("json", _) => |text| serde_json::from_str::<serde_json::Value>(text).is_ok(),
        ("xml", _) => |text| roxmltree::Document::parse(text).is_ok(),
        ("url", _) => |text| url::Url::parse(text).is_ok(),
        ("sql", _) => |text| sqlparser::parser::Parser::parse_sql(&GenericDialect, text).is_ok(),
        ("lua", Some(workers)) => return worker(&workers.join("luac")),
        ("lua", None) => return Ok(command(Program::new(["luac", "-p", "{}"])?)),
        _ => return Err(format!("there is no real parser named {name}").into()),
    };
    Ok(Box::new(move || Box::new(move |word: &[char]| accepts(&String::from_iter(word)))))
}

/// Two of the suite's parsers can take minutes on a long valid sum.
fn command(program: Program) -> Maker {
    Box::new(move || Box::new(Command::new(program.clone().timeout(Duration::from_secs(1)))))
}

fn worker(path: &Path) -> Outcome<Maker> {
    let program = Program::new([path.to_string_lossy()])?;
    Ok(Box::new(move || Box::new(Worker::new(program.clone()))))
}

/// The files of a folder, in the order of their names.
fn files(folder: &Path) -> Outcome<Vec<Vec<char>>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    paths.sort();
    let read = |path: &PathBuf| fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()));
    paths.iter().map(|path| Ok(read(path)?.chars().collect())).collect()
}
