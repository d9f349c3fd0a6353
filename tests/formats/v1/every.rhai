let patience = 2.0;

fn work() { Succeeded }
fn is_ready() { this.patience > 1.0 }
