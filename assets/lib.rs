//! The sample projects that are built into Prowl.

use include_dir::{Dir, include_dir};

/// A whole project, embedded in the program.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The name to pass to `--sample`.
    pub name: &'static str,
    /// What it shows, in a sentence.
    pub description: &'static str,
    folder: &'static Dir<'static>,
}

/// The sample that the editor opens by default.
pub static GUARD: Sample = Sample {
    name: "guard",
    description: "Two guards who patrol and give chase, and a dog that weighs what to do.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/guard"),
};

/// Shows doors, senses, shared routes and searching together.
pub static HEIST: Sample = Sample {
    name: "heist",
    description: "A stealth game with no script: take the key, rob the vault, and get past five guards.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/heist"),
};

/// Shows senses, the surround ring, tactic bands and the lost-target tracker.
pub static HUNTERS: Sample = Sample {
    name: "hunters",
    description: "Four hunters with one tree, who surround their quarry, search for it when it flees, and give up.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/hunters"),
};

/// Shows squads, cover, aggro, queries, prefabs and spawners.
pub static ARENA: Sample = Sample {
    name: "arena",
    description: "Waves of grunts, archers and chargers, and a boss, paced by a tension director.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/arena"),
};

/// Shows utility, smart objects and suspicion.
pub static VILLAGE: Sample = Sample {
    name: "village",
    description: "Villagers who eat, drink, work and sleep as they need to, and a watch that hunts a thief.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/village"),
};

/// Shows a large number of agents.
pub static CROWD: Sample = Sample {
    name: "crowd",
    description: "Ten thousand agents who see, think, find paths and avoid each other.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/crowd"),
};

/// Shows navigation.
pub static CROSSINGS: Sample = Sample {
    name: "crossings",
    description: "A river, a road, a ladder and a gate, and agents of two sizes who each find their own way.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/crossings"),
};

/// Shows queues in narrow places and on links.
pub static DOORWAYS: Sample = Sample {
    name: "doorways",
    description: "Twenty clerks who take turns at a door, a narrow bridge, a spiral stair and a ladder.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/doorways"),
};

/// Shows a large world: a heightmap, streaming, and paths across the whole map.
pub static FRONTIER: Sample = Sample {
    name: "frontier",
    description: "Four kilometers of hills and hamlets, streamed around the player, and caravans that cross it all.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/frontier"),
};

/// Shows scripts, subtrees and a game's own nodes.
pub static GATEHOUSE: Sample = Sample {
    name: "gatehouse",
    description: "A scripted gatekeeper, a courier and a smith who share a subtree, and a hare that keeps its distance.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/gatehouse"),
};

/// The template for a new project.
pub static STARTER: Sample = Sample {
    name: "starter",
    description: "A floor, a player, and one agent that wanders.",
    folder: &include_dir!("$CARGO_MANIFEST_DIR/starter"),
};

/// Every sample.
pub static ALL: &[&Sample] =
    &[&GUARD, &HEIST, &HUNTERS, &ARENA, &VILLAGE, &CROWD, &CROSSINGS, &DOORWAYS, &FRONTIER, &GATEHOUSE, &STARTER];

impl Sample {
    /// The sample with this name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().copied().find(|sample| sample.name.eq_ignore_ascii_case(name))
    }

    /// Each file's path within the project, and its contents.
    pub fn files(&self) -> Vec<(&'static str, &'static [u8])> {
        let (mut files, mut folders) = (Vec::new(), vec![self.folder]);
        while let Some(folder) = folders.pop() {
            files.extend(folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents()))));
            folders.extend(folder.dirs());
        }
        files
    }
}
