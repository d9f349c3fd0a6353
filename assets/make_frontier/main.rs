//! Makes the heightmap and the level of the `frontier` sample. Every run gives the same files.
//!
//! ```sh
//! cargo run --release --example make_frontier && cargo run --release -- bake assets/frontier --no-audit
//! ```

mod land;
mod level;
mod plan;

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

use prowl_core::project::Asset;

const SEED: u64 = 7;
const HEIGHTMAP_FILE: &str = "land.png";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("frontier");
    let roads = plan::roads();
    let heightmap = land::heightmap(&roads)?;

    let mut encoder =
        png::Encoder::new(File::create(folder.join(HEIGHTMAP_FILE))?, heightmap.width(), heightmap.depth());
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::High);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(heightmap.samples().iter().flat_map(|sample| sample.to_be_bytes())))?;
    writer.finish()?;

    let level = Asset::Level(level::build(&heightmap, &roads));
    fs::write(folder.join("frontier.level.ron"), level.to_ron()?)?;
    Ok(())
}
