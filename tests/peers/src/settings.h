#pragma once

// Mirrors `Settings` in recast.rs.
struct Settings {
    float cell_size, cell_height, height, radius, step, slope;
    int min_region_side;
};
