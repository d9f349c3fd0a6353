//! Compiles Recast, Detour, dtCrowd and DetourTileCache 1.6 at -O3, with the small C interfaces in `src`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let metadata = cargo_metadata::MetadataCommand::new().exec()?;
    let bundle = metadata.packages.iter().find(|package| package.name.as_str() == "recastnavigation-sys");
    let root =
        bundle.ok_or("recastnavigation-sys is not a dependency")?.manifest_path.with_file_name("recastnavigation");

    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").define("NDEBUG", None).warnings(false).files(["src/recast.cpp", "src/tile_cache.cpp"]);
    // A lint run needs no optimization.
    build.opt_level(if std::env::var("PROFILE")? == "release" { 3 } else { 0 });
    for library in ["Recast", "Detour", "DetourCrowd", "DetourTileCache"] {
        build.include(root.join(library).join("Include"));
        for source in root.join(library).join("Source").read_dir()? {
            build.file(source?.path());
        }
    }
    build.compile("recast");
    for file in ["recast.cpp", "tile_cache.cpp", "settings.h"] {
        println!("cargo::rerun-if-changed=src/{file}");
    }
    Ok(())
}
