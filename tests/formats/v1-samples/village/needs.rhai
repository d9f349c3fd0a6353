// How much each need grows in a second.
let hunger = 0.011;
let thirst = 0.016;
let fatigue = 0.007;
let next = 0.0;

fn on_update() {
    if time() < this.next {
        return;
    }
    this.next += 1.0;
    for villager in tagged("villager") {
        set_key_of(villager, "hunger", min(key_of(villager, "hunger") + this.hunger, 1.0));
        set_key_of(villager, "thirst", min(key_of(villager, "thirst") + this.thirst, 1.0));
        set_key_of(villager, "fatigue", min(key_of(villager, "fatigue") + this.fatigue, 1.0));
    }
}
