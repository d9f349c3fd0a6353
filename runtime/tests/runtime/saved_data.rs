//! Edits saved games and recordings as plain trees of fields, to make them look as another release would write them.

use prowl_core::save::encoding;
use rmpv::Value;
use xxhash_rust::xxh3::xxh3_64;

const HEADER_SIZE: usize = 20;

fn edited(packed: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut tree = encoding::unpack(packed).unwrap();
    edit(&mut tree);
    encoding::pack(&tree).unwrap()
}

pub fn edit_saved_game(bytes: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let body = edited(&bytes[HEADER_SIZE..], edit);
    [&bytes[..12], &xxh3_64(&body).to_le_bytes(), &body].concat()
}

/// Edits each chunk.
pub fn edit_recording(bytes: &[u8], mut edit: impl FnMut(&mut Value)) -> Vec<u8> {
    let (header, mut rest) = bytes.split_at(HEADER_SIZE);
    let mut file = header.to_vec();
    while let Some((length, after)) = rest.split_first_chunk() {
        let (chunk, after) = after[4..].split_at(u32::from_le_bytes(*length) as usize);
        let chunk = edited(chunk, &mut edit);
        file.extend(
            [&(chunk.len() as u32).to_le_bytes()[..], &(xxh3_64(&chunk) as u32).to_le_bytes(), &chunk].concat(),
        );
        rest = after;
    }
    let length = file.len() as u64;
    file[12..HEADER_SIZE].copy_from_slice(&length.to_le_bytes());
    file
}

/// Calls `visit` on the value of each field with this name, at any depth. Returns how many there are.
pub fn for_each_field(tree: &mut Value, name: &str, visit: &mut dyn FnMut(&mut Value)) -> usize {
    let mut count = 0;
    match tree {
        Value::Array(items) => count += items.iter_mut().map(|item| for_each_field(item, name, visit)).sum::<usize>(),
        Value::Map(fields) => {
            for (key, value) in fields {
                if key.as_str() == Some(name) {
                    visit(value);
                    count += 1;
                }
                count += for_each_field(value, name, visit);
            }
        }
        _ => {}
    }
    count
}

/// Edits the fields of each struct that is held in a field with this name. There must be one.
pub fn edit_structs(tree: &mut Value, name: &str, edit: impl Fn(&mut Vec<(Value, Value)>)) {
    let mut count = 0;
    for_each_field(tree, name, &mut |value| {
        if let Value::Map(fields) = value {
            edit(fields);
            count += 1;
        }
    });
    assert!(count > 0, "there is no `{name}`");
}
