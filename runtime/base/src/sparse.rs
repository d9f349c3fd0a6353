//! Structs that save only what differs from their defaults.

/// Declares a struct whose fields have defaults, which are filled in on load and left out on save.
///
/// A field marked `=> always` is saved even so. An unknown field is an error, so that a typo is never silently dropped.
#[macro_export]
macro_rules! sparse_struct {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$field_meta:meta])* pub $field:ident: $type:ty = $default:expr $(=> $always:ident)?,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[allow(clippy::manual_non_exhaustive)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
            /// Makes users write `..Default::default()`, so that a new field breaks nobody. `#[non_exhaustive]` would forbid
            /// that form as well.
            #[doc(hidden)]
            #[serde(skip)]
            pub _non_exhaustive: (),
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* _non_exhaustive: () }
            }
        }

        #[doc(hidden)]
        impl $crate::sparse::Layered for $name {
            fn usual_fields(&self) -> Vec<&'static str> {
                let usual = Self::default();
                [$((self.$field == usual.$field).then_some(stringify!($field))),*].into_iter().flatten().collect()
            }

            fn fill_from(&mut self, base: &Self, is_reset: &dyn Fn(&str) -> bool) {
                let usual = Self::default();
                $(if self.$field == usual.$field && !is_reset(stringify!($field)) {
                    self.$field.clone_from(&base.$field);
                })*
            }

            fn drop_shared(&mut self, base: &Self, reset: &mut dyn FnMut(&'static str)) {
                let usual = Self::default();
                $(if self.$field == base.$field {
                    self.$field = usual.$field;
                } else if self.$field == usual.$field {
                    reset(stringify!($field));
                })*
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use $crate::sparse::Bare;
                use serde::ser::SerializeStruct;
                let defaults = Self::default();
                // Binary formats find a field by its position, so they need them all.
                let all = !serializer.is_human_readable();
                $(let $field = all || self.$field != defaults.$field $(|| stringify!($always) == "always")?;)*
                let count = 0 $(+ usize::from($field))*;
                let mut fields = serializer.serialize_struct(stringify!($name), count)?;
                $(if $field {
                    match (&$crate::sparse::Field(&self.$field)).bare().filter(|_| !all) {
                        Some(value) => fields.serialize_field(stringify!($field), value)?,
                        None => fields.serialize_field(stringify!($field), &self.$field)?,
                    }
                })*
                fields.end()
            }
        }
    };
}

pub use sparse_struct;

/// A struct that can override another, like a prefab override. A field that has its default value inherits the
/// other struct's value.
pub trait Layered: Default + Clone + PartialEq {
    /// The names of the fields that have their default values.
    fn usual_fields(&self) -> Vec<&'static str>;

    /// Copies the value from `base` into each field that has its default value, unless `is_reset` returns true for
    /// that field.
    fn fill_from(&mut self, base: &Self, is_reset: &dyn Fn(&str) -> bool);

    /// The reverse of `fill_from`: keeps only the values that differ from `base`. Calls `reset` for each field that
    /// has its default value where `base` does not.
    fn drop_shared(&mut self, base: &Self, reset: &mut dyn FnMut(&'static str));
}

/// A field to serialize. RON writes `Some(…)` around an optional value, so optional fields are unwrapped first.
pub struct Field<'a, T>(pub &'a T);

/// Unwraps a [`Field`] by autoref specialization: method lookup tries the implementation for options first, and
/// then the general one.
pub trait Bare<'a, T> {
    /// The field's value without `Some`, or `None` for an empty option.
    fn bare(&self) -> Option<&'a T>;
}

impl<'a, T> Bare<'a, T> for Field<'a, Option<T>> {
    fn bare(&self) -> Option<&'a T> {
        self.0.as_ref()
    }
}

impl<'a, T> Bare<'a, T> for &Field<'a, T> {
    fn bare(&self) -> Option<&'a T> {
        Some(self.0)
    }
}
