// The gate is the short way out of the pen. It is shut while the player has enough to do.
fn on_tension_changed(phase) {
    enable_obstacle("Gate", phase == "Peak" || phase == "Relax");
}
