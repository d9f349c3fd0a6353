// The name of the one whom it follows.
let follows = "";

fn on_start() {
    if this.follows != "" {
        set("leader", find(this.follows));
    }
}

// Heroes get up again, so that the fight goes on.
fn on_damaged(amount, attacker) {
    if get("health") <= 0.0 {
        print("is down, and gets up again");
        set("health", 200.0);
    }
}
