//! The traits that an artist gives an object as custom properties, which glTF calls `extras`.

use serde_json::Value;

use super::{Motion, Traits};

/// The traits read from one object's custom properties.
#[derive(Default)]
pub(super) struct Extras {
    pub traits: Traits,
    #[cfg_attr(not(feature = "import"), expect(dead_code, reason = "only the importers warn of it"))]
    unknown_motion: Option<String>,
}

impl Extras {
    pub fn from_json(json: &str) -> Self {
        Self::from_value(&json.parse().unwrap_or_default())
    }

    /// Other tools keep their own data there, so anything that is not a trait is ignored.
    pub fn from_value(extras: &Value) -> Self {
        let text = |key: &str| extras[key].as_str().map(str::trim);
        // Blender's panel cannot create a list of strings, so a comma-separated string is accepted too.
        let list = |key: &str| {
            let names: Vec<&str> = match extras[key].as_array() {
                Some(items) => items.iter().filter_map(Value::as_str).collect(),
                // Blender writes a list into an FBX file as `['a', 'b']`.
                None => text(key)?
                    .trim_matches(['[', ']'])
                    .split(',')
                    .map(|name| name.trim().trim_matches(['\'', '"']))
                    .collect(),
            };
            Some(names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect())
        };
        let mut unknown_motion = None;
        let motion = match text("motion").map(str::to_ascii_lowercase).as_deref() {
            Some("static") => Some(Motion::Static),
            Some("kinematic") => Some(Motion::Kinematic),
            Some("dynamic") => Some(Motion::Dynamic),
            _ => {
                unknown_motion = text("motion").map(str::to_owned);
                None
            }
        };
        let area = text("area").filter(|area| !area.is_empty()).map(str::to_owned);
        Self {
            traits: Traits {
                motion,
                tags: list("tags"),
                sight_layers: list("sight_layers"),
                area,
                ..Default::default()
            },
            unknown_motion,
        }
    }

    /// Merges a node's traits with those of its mesh. Where both have a value, the node's is used.
    #[cfg(feature = "import")]
    pub fn over(self, mesh: Self) -> Self {
        Self { traits: self.traits.inside(&mesh.traits), unknown_motion: self.unknown_motion.or(mesh.unknown_motion) }
    }

    #[cfg(feature = "import")]
    pub fn warning(&self, part: &str) -> Option<String> {
        let motion = self.unknown_motion.as_ref()?;
        Some(format!("The part `{part}` has the motion `{motion}`. Make it static, kinematic or dynamic."))
    }
}

impl Traits {
    /// Reads the JSON of a glTF node's or mesh's `extras`, for an engine that loads the file itself. Anything that
    /// is not a trait is ignored.
    pub fn from_gltf_extras(json: &str) -> Self {
        Extras::from_json(json).traits
    }
}
