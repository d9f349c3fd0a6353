let rings_for = "Keeper";

fn ring() {
    play_sound("bell");
    send(find(this.rings_for), "ring");
}
