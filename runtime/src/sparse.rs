//! Structs that save only what differs from their defaults.

/// Declares a struct whose fields have defaults, which are filled in on load and left out on save.
///
/// A field marked `=> always` is saved even so. An unknown field is an error, so that a typo is never silently dropped.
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
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use crate::sparse::Bare;
                use serde::ser::SerializeStruct;
                let defaults = Self::default();
                // Binary formats find a field by its position, so they need them all.
                let all = !serializer.is_human_readable();
                $(let $field = all || self.$field != defaults.$field $(|| stringify!($always) == "always")?;)*
                let count = 0 $(+ usize::from($field))*;
                let mut fields = serializer.serialize_struct(stringify!($name), count)?;
                $(if $field {
                    match (&crate::sparse::Field(&self.$field)).bare().filter(|_| !all) {
                        Some(value) => fields.serialize_field(stringify!($field), value)?,
                        None => fields.serialize_field(stringify!($field), &self.$field)?,
                    }
                })*
                fields.end()
            }
        }
    };
}

pub(crate) use sparse_struct;

/// RON spells out `Some(…)` around an argument, so optional fields are unwrapped before it sees them.
pub(crate) struct Field<'a, T>(pub &'a T);

/// Method lookup tries the first implementation, for options, before it borrows again and finds the second.
pub(crate) trait Bare<'a, T> {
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
