// Recast's solo watershed bake, Detour's path query and dtCrowd, behind a C interface.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <malloc.h>
#include <vector>

#include "DetourCrowd.h"
#include "DetourNavMesh.h"
#include "DetourNavMeshBuilder.h"
#include "DetourNavMeshQuery.h"
#include "Recast.h"
#include "RecastAlloc.h"
#include "settings.h"

namespace {

size_t bytes_in_use = 0;
size_t most_bytes = 0;

void* counted_alloc(size_t size, rcAllocHint) {
    void* block = malloc(size);
    bytes_in_use += malloc_usable_size(block);
    most_bytes = std::max(most_bytes, bytes_in_use);
    return block;
}

void counted_free(void* block) {
    bytes_in_use -= malloc_usable_size(block);
    free(block);
}

double area_from_above(const rcPolyMesh& mesh) {
    double twice = 0;
    for (int polygon = 0; polygon < mesh.npolys; polygon++) {
        const unsigned short* corners = mesh.polys + polygon * 2 * mesh.nvp;
        int count = std::find(corners, corners + mesh.nvp, RC_MESH_NULL_IDX) - corners;
        for (int side = 0; side < count; side++) {
            const unsigned short *a = mesh.verts + 3 * corners[side], *b = mesh.verts + 3 * corners[(side + 1) % count];
            twice += double(a[2]) * b[0] - double(a[0]) * b[2];
        }
    }
    return std::abs(twice) / 2 * mesh.cs * mesh.cs;
}

} // namespace

struct Baked {
    dtNavMesh* mesh;
    dtNavMeshQuery* query;
    double seconds, area;
    size_t peak_bytes;
    int polygons;
};

// The time covers triangles to detail mesh. Building Detour's data from that is left out, in Recast's favor.
extern "C" bool recast_bake(const float* vertices, int vertex_count, const int* triangles, int triangle_count,
                            const Settings* settings, Baked* out) {
    rcAllocSetCustom(counted_alloc, counted_free);
    most_bytes = bytes_in_use = 0;
    auto started = std::chrono::steady_clock::now();

    const float cell = settings->cell_size, rise = settings->cell_height;
    const int height = std::ceil(settings->height / rise), step = std::floor(settings->step / rise);
    const int radius = std::ceil(settings->radius / cell), min_region = settings->min_region_side;
    rcContext context(false);
    float low[3], high[3];
    int width, depth;
    rcCalcBounds(vertices, vertex_count, low, high);
    rcCalcGridSize(low, high, cell, &width, &depth);

    rcCompactHeightfield open;
    {
        rcHeightfield solid;
        std::vector<unsigned char> areas(triangle_count);
        rcMarkWalkableTriangles(&context, settings->slope, vertices, vertex_count, triangles, triangle_count, areas.data());
        if (!rcCreateHeightfield(&context, solid, width, depth, low, high, cell, rise) ||
            !rcRasterizeTriangles(&context, vertices, vertex_count, triangles, areas.data(), triangle_count, solid, step))
            return false;
        rcFilterLowHangingWalkableObstacles(&context, step, solid);
        rcFilterLedgeSpans(&context, height, step, solid);
        rcFilterWalkableLowHeightSpans(&context, height, solid);
        if (!rcBuildCompactHeightfield(&context, height, step, solid, open)) return false;
    }
    rcContourSet contours;
    rcPolyMesh polygons;
    rcPolyMeshDetail* detail = rcAllocPolyMeshDetail();
    if (!rcErodeWalkableArea(&context, radius, open) || !rcBuildDistanceField(&context, open) ||
        !rcBuildRegions(&context, open, 0, min_region * min_region, 20 * 20) ||
        !rcBuildContours(&context, open, 1.3f, int(12 / cell), contours) ||
        !rcBuildPolyMesh(&context, contours, 6, polygons) ||
        !rcBuildPolyMeshDetail(&context, polygons, open, 6 * cell, rise, *detail))
        return false;
    double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();

    std::fill_n(polygons.flags, polygons.npolys, 1);
    dtNavMeshCreateParams tile = {};
    tile.verts = polygons.verts, tile.vertCount = polygons.nverts;
    tile.polys = polygons.polys, tile.polyCount = polygons.npolys, tile.nvp = polygons.nvp;
    tile.polyAreas = polygons.areas, tile.polyFlags = polygons.flags;
    tile.detailMeshes = detail->meshes;
    tile.detailVerts = detail->verts, tile.detailVertsCount = detail->nverts;
    tile.detailTris = detail->tris, tile.detailTriCount = detail->ntris;
    tile.walkableHeight = settings->height, tile.walkableRadius = settings->radius, tile.walkableClimb = settings->step;
    tile.cs = cell, tile.ch = rise, tile.buildBvTree = true;
    rcVcopy(tile.bmin, polygons.bmin);
    rcVcopy(tile.bmax, polygons.bmax);
    unsigned char* data;
    int size;
    *out = {dtAllocNavMesh(), dtAllocNavMeshQuery(), seconds, area_from_above(polygons), most_bytes, polygons.npolys};
    bool made = dtCreateNavMeshData(&tile, &data, &size) && dtStatusSucceed(out->mesh->init(data, size, DT_TILE_FREE_DATA)) &&
                dtStatusSucceed(out->query->init(out->mesh, 2048));
    rcFreePolyMeshDetail(detail);
    return made;
}

extern "C" void recast_free(Baked* baked) {
    dtFreeNavMeshQuery(baked->query);
    dtFreeNavMesh(baked->mesh);
}

// Snaps both ends within 2 m, searches, and straightens. Returns the length, or -1 if the goal is not reached.
extern "C" float detour_path(const Baked* baked, const float* start, const float* goal) {
    const int most = 1024;
    const float reach[3] = {2, 2, 2};
    static const dtQueryFilter filter;
    dtPolyRef first = 0, last = 0, corridor[most];
    float from[3], to[3], corners[3 * most];
    int corridor_length = 0, corner_count = 0;
    baked->query->findNearestPoly(start, reach, &filter, &first, from);
    baked->query->findNearestPoly(goal, reach, &filter, &last, to);
    baked->query->findPath(first, last, from, to, &filter, corridor, &corridor_length, most);
    if (corridor_length == 0) return -1;
    baked->query->findStraightPath(from, to, corridor, corridor_length, corners, nullptr, nullptr, &corner_count, most);
    float length = 0;
    for (int corner = 1; corner < corner_count; corner++) length += rcVdist(corners + 3 * corner - 3, corners + 3 * corner);
    return corridor[corridor_length - 1] == last ? length : -1;
}

extern "C" void crowd_send(dtCrowd* crowd, const Baked* baked, int agent, const float* place) {
    dtPolyRef polygon = 0;
    float goal[3];
    baked->query->findNearestPoly(place, crowd->getQueryExtents(), crowd->getFilter(0), &polygon, goal);
    crowd->requestMoveTarget(agent, polygon, goal);
}

// A crowd set up as RecastDemo does, at its high quality. `trips` holds a start and a goal for each agent.
extern "C" dtCrowd* crowd_new(const Baked* baked, const float* trips, int count, float radius, float speed,
                              float acceleration) {
    dtCrowd* crowd = dtAllocCrowd();
    crowd->init(count, radius, baked->mesh);
    dtObstacleAvoidanceParams high = *crowd->getObstacleAvoidanceParams(0);
    high.velBias = 0.5f, high.adaptiveDivs = 7, high.adaptiveRings = 3, high.adaptiveDepth = 3;
    crowd->setObstacleAvoidanceParams(0, &high);

    dtCrowdAgentParams agent = {};
    agent.radius = radius, agent.height = 2, agent.maxSpeed = speed, agent.maxAcceleration = acceleration;
    agent.collisionQueryRange = 12 * radius, agent.pathOptimizationRange = 30 * radius;
    agent.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    for (const float* trip = trips; trip < trips + 6 * count; trip += 6)
        crowd_send(crowd, baked, crowd->addAgent(trip, &agent), trip + 3);
    return crowd;
}

extern "C" void crowd_step(dtCrowd* crowd, float seconds) { crowd->update(seconds, nullptr); }

extern "C" void crowd_position(dtCrowd* crowd, int agent, float* out) { rcVcopy(out, crowd->getAgent(agent)->npos); }

extern "C" void crowd_free(dtCrowd* crowd) { dtFreeCrowd(crowd); }
