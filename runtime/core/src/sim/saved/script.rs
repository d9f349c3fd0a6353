//! The saved form of an entity's script state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::logic::AssetPath;
use crate::sim::{Field, Fields, Script, Scripted};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedScript {
    pub file: AssetPath,
    initial_fields: Fields,
    fields: Fields,
    due_callbacks: Vec<SavedCallback>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedCallback {
    function: String,
    arguments: Vec<Field>,
}

impl SavedScript {
    pub fn of(Scripted { file, script: _, initial, fields, inbox }: &Scripted) -> Self {
        let callbacks = inbox.iter().map(|(function, arguments)| SavedCallback {
            function: function.to_string(),
            arguments: arguments.clone(),
        });
        Self {
            file: file.clone(),
            initial_fields: initial.clone(),
            fields: fields.clone(),
            due_callbacks: callbacks.collect(),
        }
    }

    /// `script` is the compiled script of the saved file.
    pub fn load(self, script: Option<Arc<dyn Script>>) -> Scripted {
        Scripted {
            script,
            file: self.file,
            initial: self.initial_fields,
            fields: self.fields,
            inbox: self.due_callbacks.into_iter().map(|call| (call.function.into(), call.arguments)).collect(),
        }
    }
}
