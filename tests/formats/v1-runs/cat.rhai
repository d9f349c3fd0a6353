let lives = 9;

fn on_damaged() {
    this.lives -= 1;
}
