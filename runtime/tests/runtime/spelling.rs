//! The hints for misspelled names.

use prowl_base::math::Random;
use prowl_core::logic::Speller;

#[test]
fn a_hint_is_the_nearest_name_that_comparing_all_finds() {
    let mut random = Random::new(1, 0);
    let mut word = || String::from_iter((0..2 + random.below(9)).map(|_| ['a', 'b', 'c', '_'][random.below(4)]));
    let known = Vec::from_iter((0..200).map(|_| word()));
    let speller = Speller::new(known.iter().map(String::as_str));
    for name in (0..300).map(|_| word()) {
        let nearest = known.iter().map(|other| (strsim::osa_distance(&name, other), other)).min();
        let nearest = nearest.filter(|(distance, _)| *distance <= (name.len() / 3).clamp(1, 3));
        assert_eq!(speller.did_you_mean(&name), nearest.map(|(_, other)| format!(" Did you mean `{other}`?")));
    }
}
