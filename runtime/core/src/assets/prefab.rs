//! Prefabs, and how an entity overrides the values of its prefab.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use prowl_base::sparse::{Layered, sparse_struct};
use ron::error::SpannedError;

use super::locate::{fields_in, step_into};
use super::{Assets, Entity};
use crate::logic::{AssetFormat, AssetPath, FormatVersion, MAX_NESTING, Step, Value, read_ron, write_ron};

sparse_struct! {
    /// A `.prefab.ron` file: a template for entities.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Prefab {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// The parent prefab. Each value that this one leaves out comes from there.
        pub extends: Option<AssetPath> = None,
        /// The entity. Spawns are named after its `name`. Its position and its yaw are not used.
        pub parts: Entity = Entity::default() => always,
    }
}

impl AssetFormat for Box<Prefab> {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        let mut prefab: Self = read_ron(text)?;
        if prefab.extends.is_some()
            && let Some(parts) = step_into(text, Step::Field("parts"))
        {
            prefab.parts.keep_explicit_defaults(parts);
        }
        Ok(prefab)
    }

    fn to_text(&self) -> Result<String, ron::Error> {
        write_ron(self)
    }

    fn for_each_reference(&mut self, visit: &mut impl FnMut(&mut AssetPath)) {
        self.parts.for_each_reference(visit);
        if let Some(parent) = &mut self.extends {
            visit(parent);
        }
    }

    fn is_quiet_at(&self, _: &[Step]) -> bool {
        self.parts.quiet
    }
}

/// The fields that identify and place an entity, and so are never inherited.
const OWN_FIELDS: [&str; 6] = ["name", "prefab", "resets", "position", "yaw", "quiet"];

/// Runs a statement for each part whose values are overridden one by one, with `$part` as its field and `$name` as that
/// field's name.
macro_rules! for_each_part {
    (|$name:ident, $part:ident| $body:expr) => {
        for_each_part!(@ $name, $part, $body, ($), brain script movement sight hearing footsteps spawner director)
    };
    (@ $name:ident, $part:ident, $body:expr, ($d:tt), $($field:ident)*) => {$({
        macro_rules! $part { ($d entity:expr) => { $d entity.$field }; }
        let $name = stringify!($field);
        $body;
    })*};
}

const MAPS: [&str; 2] = ["brain.blackboard", "script.fields"];

impl Entity {
    /// The maps whose entries are overridden one by one, as [`MAPS`] names them.
    fn maps(&mut self) -> [Option<&mut BTreeMap<String, Value>>; 2] {
        [self.brain.as_mut().map(|brain| &mut brain.blackboard), self.script.as_mut().map(|script| &mut script.fields)]
    }

    fn as_base(&self) -> Self {
        let Self { name, prefab, resets, position, yaw, quiet, .. } = Self::default();
        Self { name, prefab, resets, position, yaw, quiet, ..self.clone() }
    }

    /// This entity, with the values of `base` wherever it sets none of its own.
    #[doc(hidden)]
    pub fn over(&self, base: &Self) -> Self {
        let mut resolved = self.clone();
        let mut base = base.as_base();
        let is_reset = |field: &str| self.resets.contains(field);
        for_each_part!(|name, part| {
            if let Some(base) = &part!(base)
                && !is_reset(name)
            {
                let is_reset = |field: &str| !self.resets.is_empty() && is_reset(&format!("{name}.{field}"));
                part!(resolved).get_or_insert_default().fill_from(base, &is_reset);
            }
        });
        resolved.fill_from(&base, &is_reset);
        for ((own, inherited), name) in resolved.maps().into_iter().zip(base.maps()).zip(MAPS) {
            if let (Some(own), Some(inherited)) = (own, inherited)
                && !is_reset(name)
            {
                inherited.append(own);
                std::mem::swap(own, inherited);
            }
        }
        resolved
    }

    /// The reverse of [`over`](Self::over): only what differs from `base`.
    #[doc(hidden)]
    pub fn without_inherited(&self, base: &Self) -> Self {
        let mut own = self.clone();
        let mut base = base.as_base();
        let mut resets = BTreeSet::new();
        for ((own, inherited), name) in own.maps().into_iter().zip(base.maps()).zip(MAPS) {
            let Some((own, inherited)) = own.zip(inherited.map(std::mem::take)) else { continue };
            if inherited.keys().all(|key| own.contains_key(key)) {
                own.retain(|key, value| inherited.get(key) != Some(value));
            } else {
                resets.insert(name.to_owned());
            }
        }
        for_each_part!(|name, part| {
            if let Some(values) = &mut part!(own)
                && let Some(inherited) = part!(base).take()
            {
                values.drop_shared(&inherited, &mut |field| {
                    resets.insert(format!("{name}.{field}"));
                });
                if *values == Default::default() {
                    part!(own) = None;
                }
            }
        });
        own.drop_shared(&base, &mut |field| {
            resets.insert(field.to_owned());
        });
        Self { resets, ..own }
    }

    /// The values in which it differs from its prefab, named as `resets` names them.
    #[doc(hidden)]
    pub fn overrides(&self) -> BTreeSet<String> {
        fn set_fields<T: Layered>(of: &T) -> impl Iterator<Item = &'static str> {
            let defaults = of.usual_fields();
            T::default().usual_fields().into_iter().filter(move |field| !defaults.contains(field))
        }
        let mut all = self.resets.clone();
        all.extend(set_fields(self).filter(|field| !OWN_FIELDS.contains(field)).map(str::to_owned));
        for_each_part!(|name, part| {
            for field in part!(self).iter().flat_map(set_fields) {
                all.remove(name);
                all.insert(format!("{name}.{field}"));
            }
        });
        all
    }

    /// Every field that `resets` may name.
    pub(crate) fn resettable() -> Vec<String> {
        fn fields_of<T: Layered>(_: &Option<T>) -> Vec<&'static str> {
            T::default().usual_fields()
        }
        let defaults = Self::default();
        let own = defaults.usual_fields().into_iter().filter(|field| !OWN_FIELDS.contains(field));
        let mut all: Vec<String> = own.map(str::to_owned).collect();
        for_each_part!(
            |name, part| all.extend(fields_of(&part!(defaults)).iter().map(|field| format!("{name}.{field}")))
        );
        all
    }

    /// Adds to `resets` each field that `text` explicitly sets to its default, so that this value overrides the prefab
    /// too.
    pub(crate) fn keep_explicit_defaults(&mut self, text: &str) {
        let defaults = self.usual_fields();
        for (field, text) in fields_in(text).into_iter().filter(|(field, _)| !OWN_FIELDS.contains(&field.as_str())) {
            for_each_part!(|name, part| {
                if field == name
                    && let Some(values) = &part!(self)
                {
                    let defaults = values.usual_fields();
                    let explicit = fields_in(text).into_iter().filter(|(inner, _)| defaults.contains(&inner.as_str()));
                    self.resets.extend(explicit.map(|(inner, _)| format!("{name}.{inner}")));
                }
            });
            if defaults.contains(&field.as_str()) {
                self.resets.insert(field);
            }
        }
    }
}

/// A cache of each prefab with all that it inherits. Clones of the assets share it until a prefab changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct ResolvedPrefabs(Arc<OnceLock<BTreeMap<AssetPath, OnceLock<Entity>>>>);

impl PartialEq for ResolvedPrefabs {
    /// A cache makes no difference to equality.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Assets {
    /// A prefab and then its ancestors, nearest first. It stops where a cycle would repeat.
    pub(crate) fn inheritance_chain<'a>(&'a self, path: &'a AssetPath) -> Vec<(&'a AssetPath, &'a Prefab)> {
        let mut chain = Vec::from_iter(self.prefab(path).map(|prefab| (path, prefab)));
        while let Some(parent) = chain.last().and_then(|(_, last)| last.extends.as_ref())
            && let Some(prefab) = self.prefab(parent)
            && chain.len() <= MAX_NESTING
            && chain.iter().all(|(known, _)| *known != parent)
        {
            chain.push((parent, prefab));
        }
        chain
    }

    /// A prefab's parts, with all that it inherits.
    #[doc(hidden)]
    pub fn resolve_prefab(&self, path: &AssetPath) -> Option<Entity> {
        self.cached_prefab(path).cloned()
    }

    fn cached_prefab(&self, path: &AssetPath) -> Option<&Entity> {
        let prefabs =
            || self.paths().filter(|path| self.prefab(path).is_some()).map(|path| (path.clone(), OnceLock::new()));
        let resolved = self.resolved_prefabs.0.get_or_init(|| prefabs().collect()).get(path)?.get_or_init(|| {
            let parts = self.inheritance_chain(path).into_iter().rev().map(|(_, prefab)| prefab.parts.clone());
            parts.reduce(|base, own| own.over(&base)).unwrap_or_default()
        });
        Some(resolved)
    }

    /// An entity with the values that its prefab gives it.
    #[doc(hidden)]
    pub fn resolve_entity<'a>(&self, entity: &'a Entity) -> Cow<'a, Entity> {
        let base = entity.prefab.as_ref().and_then(|prefab| self.cached_prefab(prefab));
        base.map_or(Cow::Borrowed(entity), |base| Cow::Owned(entity.over(base)))
    }

    /// Like [`resolve_entity`](Self::resolve_entity), and also with the movement and the senses of its archetype.
    #[doc(hidden)]
    pub fn resolve_with_archetype<'a>(&self, entity: &'a Entity) -> Cow<'a, Entity> {
        let mut resolved = self.resolve_entity(entity);
        if let Some(archetype) = resolved.logic().and_then(|logic| self.resolve_archetype(logic)) {
            let resolved = resolved.to_mut();
            resolved.movement = resolved.movement.take().or(archetype.movement);
            resolved.sight = resolved.sight.take().or(archetype.sight);
            resolved.hearing = resolved.hearing.take().or(archetype.hearing);
        }
        resolved
    }
}
