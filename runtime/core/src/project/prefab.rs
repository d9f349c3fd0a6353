//! Prefabs, and how an entity's own values are laid over one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use prowl_base::sparse::{Layered, sparse_struct};
use ron::error::SpannedError;

use super::locate::{fields_in, step_into};
use super::{Assets, Entity};
use crate::logic::{AssetFormat, AssetPath, FormatVersion, MAX_NESTING, Step, Value, read_ron, write_ron};

sparse_struct! {
    /// A `.prefab.ron` file: a saved set of parts.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Prefab {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// A prefab that it takes every value from that it leaves out.
        pub extends: Option<AssetPath> = None,
        /// Its name is what its spawns are called. Its position and its facing are not used.
        pub parts: Entity = Entity::default() => always,
    }
}

impl AssetFormat for Box<Prefab> {
    fn from_text(text: &str) -> Result<Self, SpannedError> {
        let mut prefab: Self = read_ron(text)?;
        if prefab.extends.is_some()
            && let Some(parts) = step_into(text, Step::Field("parts"))
        {
            prefab.parts.keep_spelled_defaults(parts);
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

/// The fields that say which entity it is and where, and so never come from a prefab.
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

    /// This entity with the values of `base` wherever it has none of its own.
    #[doc(hidden)]
    pub fn over(&self, base: &Self) -> Self {
        let (mut whole, mut base) = (self.clone(), base.as_base());
        let is_reset = |field: &str| self.resets.contains(field);
        for_each_part!(|name, part| {
            if let Some(base) = part!(base).as_ref().filter(|_| !is_reset(name)) {
                let is_reset = |field: &str| !self.resets.is_empty() && is_reset(&format!("{name}.{field}"));
                part!(whole).get_or_insert_default().fill_from(base, &is_reset);
            }
        });
        whole.fill_from(&base, &is_reset);
        for ((own, given), name) in whole.maps().into_iter().zip(base.maps()).zip(MAPS) {
            if let Some((own, given)) = own.zip(given).filter(|_| !is_reset(name)) {
                given.append(own);
                std::mem::swap(own, given);
            }
        }
        whole
    }

    /// The reverse of [`over`](Self::over): only what differs from `base`.
    #[doc(hidden)]
    pub fn less(&self, base: &Self) -> Self {
        let (mut own, mut base, mut resets) = (self.clone(), base.as_base(), BTreeSet::new());
        for ((own, given), name) in own.maps().into_iter().zip(base.maps()).zip(MAPS) {
            let Some((own, given)) = own.zip(given.map(std::mem::take)) else { continue };
            if given.keys().all(|key| own.contains_key(key)) {
                own.retain(|key, value| given.get(key) != Some(value));
            } else {
                resets.insert(name.to_owned());
            }
        }
        for_each_part!(|name, part| {
            if let Some((mut values, given)) = part!(own).to_owned().zip(part!(base).take_if(|_| part!(own).is_some()))
            {
                values.drop_shared(&given, &mut |field| _ = resets.insert(format!("{name}.{field}")));
                part!(own) = Some(values).filter(|values| *values != Default::default());
            }
        });
        own.drop_shared(&base, &mut |field| _ = resets.insert(field.to_owned()));
        Self { resets, ..own }
    }

    /// The values in which it differs from its prefab, named as `resets` names them.
    #[doc(hidden)]
    pub fn overrides(&self) -> BTreeSet<String> {
        fn set_fields<T: Layered>(of: &T) -> impl Iterator<Item = &'static str> {
            let usual = of.usual_fields();
            T::default().usual_fields().into_iter().filter(move |field| !usual.contains(field))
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

    /// All that `resets` may name.
    pub(super) fn resettable() -> Vec<String> {
        fn fields_of<T: Layered>(_: &Option<T>) -> Vec<&'static str> {
            T::default().usual_fields()
        }
        let usual = Self::default();
        let own = usual.usual_fields().into_iter().filter(|field| !OWN_FIELDS.contains(field));
        let mut all: Vec<String> = own.map(str::to_owned).collect();
        for_each_part!(|name, part| all.extend(fields_of(&part!(usual)).iter().map(|field| format!("{name}.{field}"))));
        all
    }

    /// A default that its text spells out is meant to override the prefab too.
    pub(super) fn keep_spelled_defaults(&mut self, text: &str) {
        let usual = self.usual_fields();
        for (field, text) in fields_in(text).into_iter().filter(|(field, _)| !OWN_FIELDS.contains(&field.as_str())) {
            for_each_part!(|name, part| {
                let usual =
                    part!(self).iter().filter(|_| field == name).flat_map(Layered::usual_fields).collect::<Vec<_>>();
                let inner = if usual.is_empty() { Vec::new() } else { fields_in(text) };
                let spelled = inner.into_iter().filter(|(inner, _)| usual.contains(&inner.as_str()));
                self.resets.extend(spelled.map(|(inner, _)| format!("{name}.{inner}")));
            });
            self.resets.extend(usual.contains(&field.as_str()).then_some(field));
        }
    }
}

/// Each prefab with all that it inherits, worked out when it is first asked for. Clones share it until a prefab changes.
#[derive(Clone, Debug, Default)]
pub(super) struct ResolvedPrefabs(Arc<OnceLock<BTreeMap<AssetPath, OnceLock<Entity>>>>);

impl PartialEq for ResolvedPrefabs {
    /// It follows from the rest.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Assets {
    /// A prefab and those that it extends, nearest first. A cycle is followed once round.
    pub(super) fn inheritance_chain<'a>(&'a self, path: &'a AssetPath) -> Vec<(&'a AssetPath, &'a Prefab)> {
        let mut line = Vec::from_iter(self.prefab(path).map(|prefab| (path, prefab)));
        while let Some(parent) = line.last().and_then(|(_, last)| last.extends.as_ref())
            && let Some(prefab) = self.prefab(parent)
            && line.len() <= MAX_NESTING
            && line.iter().all(|(known, _)| *known != parent)
        {
            line.push((parent, prefab));
        }
        line
    }

    /// A prefab's parts, with all that it inherits.
    #[doc(hidden)]
    pub fn resolve_prefab(&self, path: &AssetPath) -> Option<Entity> {
        self.kept_prefab(path).cloned()
    }

    fn kept_prefab(&self, path: &AssetPath) -> Option<&Entity> {
        let prefabs =
            || self.paths().filter(|path| self.prefab(path).is_some()).map(|path| (path.clone(), OnceLock::new()));
        let whole = self.whole_prefabs.0.get_or_init(|| prefabs().collect()).get(path)?.get_or_init(|| {
            let parts = self.inheritance_chain(path).into_iter().rev().map(|(_, prefab)| prefab.parts.clone());
            parts.reduce(|base, own| own.over(&base)).unwrap_or_default()
        });
        Some(whole)
    }

    /// An entity with the values that its prefab gives it.
    #[doc(hidden)]
    pub fn resolve_entity<'a>(&self, entity: &'a Entity) -> Cow<'a, Entity> {
        let base = entity.prefab.as_ref().and_then(|prefab| self.kept_prefab(prefab));
        base.map_or(Cow::Borrowed(entity), |base| Cow::Owned(entity.over(base)))
    }

    /// The same, with the movement and the senses that its archetype gives it too.
    #[doc(hidden)]
    pub fn equipped<'a>(&self, entity: &'a Entity) -> Cow<'a, Entity> {
        let mut whole = self.resolve_entity(entity);
        if let Some(archetype) = whole.logic().and_then(|logic| self.resolve_archetype(logic)) {
            let whole = whole.to_mut();
            whole.movement = whole.movement.take().or(archetype.movement);
            whole.sight = whole.sight.take().or(archetype.sight);
            whole.hearing = whole.hearing.take().or(archetype.hearing);
        }
        whole
    }
}
