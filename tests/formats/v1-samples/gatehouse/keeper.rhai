// Fields. Functions reach them through `this`, and the level can override them.
let winch = vec3(3.0, 0.0, -2.0);
let patience = 4.0;
let visits = 0;

fn on_message(name, value, sender) {
    if name == "ring" {
        this.visits += 1;
        print(`${sender} rings: visit ${this.visits}`);
        fire("bell");
    }
}

fn walk_to_winch() {
    if distance(this.winch) < 0.6 {
        return Succeeded;
    }
    if destination() == () {
        go_to(this.winch);
    }
    Running
}

fn open_gate() {
    enable_obstacle("Gate", false);
    set("gate_open", true);
}

fn shut_when_clear() {
    // The gate is at z = 0, and the yard is north of it.
    let anyone_near = tagged("visitor").some(|visitor| position(visitor).z < 3.0);
    if anyone_near || time_in_state() < this.patience {
        return Running;
    }
    enable_obstacle("Gate", true);
    set("gate_open", false);
}
