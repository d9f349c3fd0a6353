//! Edits to the lists in an asset.

use crate::text::unused_name;

/// Moves an item of a list to another index, and returns that index.
pub fn shift<T>(list: &mut Vec<T>, from: usize, to: usize) -> usize {
    let item = list.remove(from);
    list.insert(to.min(list.len()), item);
    to.min(list.len() - 1)
}

pub fn copy_after<T: Clone>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.insert(index + 1, list[index].clone());
    &mut list[index + 1]
}

/// Inserts a copy after an item, and gives the copy a unique name.
pub fn copy_and_rename<T: Clone>(list: &mut Vec<T>, index: usize, name_of: fn(&mut T) -> &mut String) -> &mut T {
    let taken: Vec<String> = list.iter_mut().map(|item| name_of(item).clone()).collect();
    let copy = copy_after(list, index);
    *name_of(copy) = unused_name(&taken[index], |name| taken.iter().any(|other| other == name));
    copy
}

/// Adds an item to a list with a unique name. Returns its index.
pub fn add_named<T>(list: &mut Vec<T>, mut item: T, name_of: fn(&mut T) -> &mut String) -> usize {
    let taken: Vec<String> = list.iter_mut().map(|other| name_of(other).clone()).collect();
    *name_of(&mut item) = unused_name(name_of(&mut item), |name| taken.iter().any(|other| other == name));
    list.push(item);
    list.len() - 1
}

/// The index one place later or earlier. [`shift`] keeps it within the list.
pub fn next_index(index: usize, later: bool) -> usize {
    if later { index + 1 } else { index.saturating_sub(1) }
}
