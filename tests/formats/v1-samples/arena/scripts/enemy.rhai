// The name of a spawner to restart when this one falls.
let heir = "";

fn on_damaged(amount, attacker) {
    if get("health") <= 0.0 {
        if this.heir != "" {
            restart_spawner(find(this.heir));
        }
        despawn();
    }
}
