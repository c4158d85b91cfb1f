//! Learns the grammar of JSON from a few everyday files, with `serde_json` as the only teacher.

use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/real/json/examples");
    let examples =
        fs::read_dir(folder)?.map(|entry| fs::read_to_string(entry?.path())).collect::<Result<Vec<_>, _>>()?;

    let report = cfglearn::text::learn_text(&examples, |text| serde_json::from_str::<serde_json::Value>(text).is_ok())?;

    println!("{}\n", report.grammar);
    println!("Learned from {} files with {} queries.", report.examples, report.queries.total);
    Ok(())
}
