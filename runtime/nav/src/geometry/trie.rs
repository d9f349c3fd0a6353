//! A persistent binary trie in which each node summarizes the values below it.
//!
//! Copies share their nodes, so a copy with one value more or less costs one path from the root. The trie's shape
//! depends only on its keys, and not on the order of changes.

use std::sync::Arc;

/// What a node knows of all the values below it.
pub(super) trait Summary<T>: Copy {
    fn of(value: &T) -> Self;
    fn combine(first: Self, second: Self) -> Self;
}

impl<T> Summary<T> for () {
    fn of(_: &T) {}
    fn combine((): (), (): ()) {}
}

/// Values are sorted by group, and then by id.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub group: u64,
    pub id: u64,
}

impl Key {
    fn bits(self) -> u128 {
        u128::from(self.group) << 64 | u128::from(self.id)
    }
}

#[derive(Clone)]
pub(super) struct Trie<T, S> {
    pub root: Option<Node<T, S>>,
}

#[derive(Clone)]
pub(super) struct Node<T, S> {
    pub summary: S,
    pub content: Content<T, S>,
}

#[derive(Clone)]
pub(super) enum Content<T, S> {
    Leaf(Key, T),
    Branch(Arc<Branch<T, S>>),
}

#[derive(Clone)]
pub(super) struct Branch<T, S> {
    /// All keys below have the same bits as this one above `bit`.
    prefix: Key,
    /// The bit of a key that chooses the child.
    bit: u32,
    pub children: [Node<T, S>; 2],
}

impl<T, S> Branch<T, S> {
    pub fn side_of(&self, key: Key) -> usize {
        (key.bits() >> self.bit & 1) as usize
    }
}

impl<T, S> Default for Trie<T, S> {
    fn default() -> Self {
        Self { root: None }
    }
}

impl<T: Clone, S: Summary<T>> Trie<T, S> {
    pub fn summary(&self) -> Option<S> {
        self.root.as_ref().map(|root| root.summary)
    }

    /// The key must be new.
    pub fn insert(&mut self, key: Key, value: T) {
        let leaf = Node { summary: S::of(&value), content: Content::Leaf(key, value) };
        match &mut self.root {
            Some(root) => root.insert(key, leaf),
            None => self.root = Some(leaf),
        }
    }

    /// The key must be in the trie.
    pub fn remove(&mut self, key: Key) {
        match &mut self.root {
            Some(root @ Node { content: Content::Branch(_), .. }) => root.remove(key),
            _ => self.root = None,
        }
    }

    /// All values, in the order of their keys.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        values_below(self.root.as_ref())
    }

    /// The values of one group, in the order of their ids.
    pub fn group(&self, group: u64) -> impl Iterator<Item = &T> {
        let mut node = self.root.as_ref();
        while let Some(Node { content: Content::Branch(branch), .. }) = node
            && branch.bit >= 64
        {
            node = Some(&branch.children[branch.side_of(Key { group, id: 0 })]);
        }
        values_below(node.filter(|node| node.prefix().group == group))
    }
}

fn values_below<T, S>(node: Option<&Node<T, S>>) -> impl Iterator<Item = &T> {
    let mut pending = Vec::from_iter(node);
    std::iter::from_fn(move || {
        loop {
            match &pending.pop()?.content {
                Content::Leaf(_, value) => return Some(value),
                Content::Branch(branch) => pending.extend(branch.children.iter().rev()),
            }
        }
    })
}

impl<T: Clone, S: Summary<T>> Node<T, S> {
    fn prefix(&self) -> Key {
        match &self.content {
            Content::Leaf(key, _) => *key,
            Content::Branch(branch) => branch.prefix,
        }
    }

    fn insert(&mut self, key: Key, leaf: Self) {
        let differing_bit = (self.prefix().bits() ^ key.bits()).checked_ilog2().unwrap_or(0);
        match &mut self.content {
            Content::Branch(branch) if differing_bit <= branch.bit => {
                let side = branch.side_of(key);
                Arc::make_mut(branch).children[side].insert(key, leaf);
            }
            _ => {
                let mut branch = Branch { prefix: key, bit: differing_bit, children: [leaf, self.clone()] };
                if branch.side_of(key) == 1 {
                    branch.children.swap(0, 1);
                }
                self.content = Content::Branch(Arc::new(branch));
            }
        }
        self.summarize();
    }

    fn remove(&mut self, key: Key) {
        let Content::Branch(branch) = &mut self.content else { return };
        let side = branch.side_of(key);
        if let Content::Leaf(..) = branch.children[side].content {
            *self = branch.children[1 - side].clone();
        } else {
            Arc::make_mut(branch).children[side].remove(key);
            self.summarize();
        }
    }

    fn summarize(&mut self) {
        if let Content::Branch(branch) = &self.content {
            self.summary = S::combine(branch.children[0].summary, branch.children[1].summary);
        }
    }
}
