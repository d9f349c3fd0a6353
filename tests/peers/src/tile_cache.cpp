// DetourTileCache behind a C interface. In its favor, the layers are not compressed, and its scratch memory is a
// linear allocator.

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "DetourCommon.h"
#include "DetourNavMesh.h"
#include "DetourNavMeshBuilder.h"
#include "DetourNavMeshQuery.h"
#include "DetourTileCache.h"
#include "DetourTileCacheBuilder.h"
#include "Recast.h"
#include "settings.h"

namespace {

// RecastDemo's size for a tile cache.
const int TILE_CELLS = 48;

struct NoCompression : dtTileCacheCompressor {
    int maxCompressedSize(const int size) override { return size; }

    dtStatus compress(const unsigned char* from, const int size, unsigned char* to, const int, int* written) override {
        std::memcpy(to, from, *written = size);
        return DT_SUCCESS;
    }

    dtStatus decompress(const unsigned char* from, const int size, unsigned char* to, const int room,
                        int* written) override {
        std::memcpy(to, from, *written = dtMin(size, room));
        return DT_SUCCESS;
    }
};

struct LinearAllocator : dtTileCacheAlloc {
    std::vector<unsigned char> memory = std::vector<unsigned char>(1 << 22);
    size_t used = 0;

    void reset() override { used = 0; }
    void free(void*) override {}

    void* alloc(const size_t size) override {
        size_t start = used;
        used += (size + 15) / 16 * 16;
        return used <= memory.size() ? memory.data() + start : nullptr;
    }
};

struct AllWalkable : dtTileCacheMeshProcess {
    void process(dtNavMeshCreateParams* tile, unsigned char*, unsigned short* flags) override {
        for (int polygon = 0; polygon < tile->polyCount; polygon++) flags[polygon] = 1;
    }
};

} // namespace

struct TileCache {
    NoCompression compressor;
    LinearAllocator allocator;
    AllWalkable process;
    dtTileCache cache;
    dtNavMesh mesh;
    dtNavMeshQuery query;
};

namespace {

bool add_layers(TileCache& out, const float* corners, const std::vector<int>& triangles, const Settings& settings,
                int column, int row, const float* low, const float* high) {
    const float cell = settings.cell_size, rise = settings.cell_height;
    const int height = std::ceil(settings.height / rise), step = std::floor(settings.step / rise);
    const int radius = std::ceil(settings.radius / cell), border = radius + 3, side = TILE_CELLS + 2 * border;
    const float from[3] = {low[0] + (column * TILE_CELLS - border) * cell, low[1],
                           low[2] + (row * TILE_CELLS - border) * cell};
    const float to[3] = {from[0] + side * cell, high[1], from[2] + side * cell};
    const int count = triangles.size() / 3;

    rcContext context(false);
    rcHeightfield solid;
    rcCompactHeightfield open;
    rcHeightfieldLayerSet layers;
    std::vector<unsigned char> areas(count);
    rcMarkWalkableTriangles(&context, settings.slope, corners, 0, triangles.data(), count, areas.data());
    if (!rcCreateHeightfield(&context, solid, side, side, from, to, cell, rise) ||
        !rcRasterizeTriangles(&context, corners, 0, triangles.data(), areas.data(), count, solid, step))
        return false;
    rcFilterLowHangingWalkableObstacles(&context, step, solid);
    rcFilterLedgeSpans(&context, height, step, solid);
    rcFilterWalkableLowHeightSpans(&context, height, solid);
    if (!rcBuildCompactHeightfield(&context, height, step, solid, open) ||
        !rcErodeWalkableArea(&context, radius, open) || !rcBuildHeightfieldLayers(&context, open, border, height, layers))
        return false;

    for (int index = 0; index < layers.nlayers; index++) {
        const rcHeightfieldLayer& layer = layers.layers[index];
        dtTileCacheLayerHeader header = {};
        header.magic = DT_TILECACHE_MAGIC, header.version = DT_TILECACHE_VERSION;
        header.tx = column, header.ty = row, header.tlayer = index;
        header.width = layer.width, header.height = layer.height, header.hmin = layer.hmin, header.hmax = layer.hmax;
        header.minx = layer.minx, header.maxx = layer.maxx, header.miny = layer.miny, header.maxy = layer.maxy;
        dtVcopy(header.bmin, layer.bmin);
        dtVcopy(header.bmax, layer.bmax);
        unsigned char* data;
        int size;
        if (dtStatusFailed(
                dtBuildTileCacheLayer(&out.compressor, &header, layer.heights, layer.areas, layer.cons, &data, &size)) ||
            dtStatusFailed(out.cache.addTile(data, size, DT_COMPRESSEDTILE_FREE_DATA, nullptr)))
            return false;
    }
    return dtStatusSucceed(out.cache.buildNavMeshTilesAt(column, row, &out.mesh));
}

void update(TileCache* tiles) {
    bool is_done = false;
    while (!is_done) tiles->cache.update(0, &tiles->mesh, &is_done);
}

} // namespace

// `corners` holds three points for each triangle. Returns null if the bake fails.
extern "C" TileCache* tile_cache_new(const float* corners, int triangle_count, const Settings* settings) {
    float low[3], high[3];
    rcCalcBounds(corners, 3 * triangle_count, low, high);
    const float width = TILE_CELLS * settings->cell_size;
    const int columns = (high[0] - low[0]) / width + 1, rows = (high[2] - low[2]) / width + 1;

    dtTileCacheParams cache = {};
    dtVcopy(cache.orig, low);
    cache.cs = settings->cell_size, cache.ch = settings->cell_height, cache.width = cache.height = TILE_CELLS;
    cache.walkableHeight = settings->height, cache.walkableRadius = settings->radius, cache.walkableClimb = settings->step;
    cache.maxSimplificationError = 1.3f, cache.maxTiles = dtNextPow2(8 * columns * rows), cache.maxObstacles = 16;
    dtNavMeshParams mesh = {};
    dtVcopy(mesh.orig, low);
    mesh.tileWidth = mesh.tileHeight = width, mesh.maxTiles = cache.maxTiles, mesh.maxPolys = 256;
    TileCache* out = new TileCache;
    bool is_made = dtStatusSucceed(out->cache.init(&cache, &out->allocator, &out->compressor, &out->process)) &&
                   dtStatusSucceed(out->mesh.init(&mesh)) && dtStatusSucceed(out->query.init(&out->mesh, 64));

    // Each triangle is listed for the tiles that it touches, and for their neighbors, whose borders it may be in.
    std::vector<std::vector<int>> bins(columns * rows);
    for (int first = 0; first < 3 * triangle_count; first += 3) {
        float from[3], to[3];
        rcCalcBounds(corners + 3 * first, 3, from, to);
        for (int row = dtMax(0, int((from[2] - low[2]) / width) - 1); row < rows && row - 1 <= (to[2] - low[2]) / width; row++)
            for (int column = dtMax(0, int((from[0] - low[0]) / width) - 1);
                 column < columns && column - 1 <= (to[0] - low[0]) / width; column++)
                bins[row * columns + column].insert(bins[row * columns + column].end(), {first, first + 1, first + 2});
    }
    for (int bin = 0; is_made && bin < columns * rows; bin++)
        is_made = add_layers(*out, corners, bins[bin], *settings, bin % columns, bin / columns, low, high);
    if (is_made) return out;
    delete out;
    return nullptr;
}

// Adds a box, and rebuilds the tiles that it touches. The angle is in radians.
extern "C" unsigned tile_cache_add(TileCache* tiles, const float* center, const float* half_size, float angle) {
    dtObstacleRef obstacle = 0;
    tiles->cache.addBoxObstacle(center, half_size, angle, &obstacle);
    update(tiles);
    return obstacle;
}

extern "C" void tile_cache_remove(TileCache* tiles, unsigned obstacle) {
    tiles->cache.removeObstacle(obstacle);
    update(tiles);
}

extern "C" bool tile_cache_has_floor(const TileCache* tiles, const float* point) {
    const float reach[3] = {0.01f, 1, 0.01f};
    const dtQueryFilter filter;
    dtPolyRef polygon = 0;
    float nearest[3];
    bool is_over = false;
    tiles->query.findNearestPoly(point, reach, &filter, &polygon, nearest, &is_over);
    return polygon != 0 && is_over;
}

extern "C" void tile_cache_free(TileCache* tiles) { delete tiles; }
