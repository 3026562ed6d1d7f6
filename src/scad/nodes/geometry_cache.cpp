#include "scad/nodes/geometry_cache.h"

#include <mutex>
#include <unordered_map>

#include "mesh/height_field.h"

namespace kerf::scad {
namespace {

constexpr std::size_t kMaxGenerationBytes = std::size_t{48} << 20;

/// Approximates least-recently-used eviction with two generations: when the young one is full, it replaces the old one.
struct GeometryCache {
  struct Entry {
    CachedGeometry value;
    std::size_t byte_count;
  };
  using Generation = std::unordered_map<ContentHash, Entry, ContentHash::Hasher>;

  void add_young_entry(const ContentHash& key, const Entry& entry) {
    if (young_byte_count + entry.byte_count > kMaxGenerationBytes) {
      old = std::exchange(young, {});
      young_byte_count = 0;
    }
    if (young.emplace(key, entry).second) young_byte_count += entry.byte_count;
  }

  std::mutex mutex;
  Generation young;
  Generation old;
  std::size_t young_byte_count = 0;
};

GeometryCache& get_geometry_cache() {
  // Never destroyed, since freeing the meshes would only delay the exit.
  static auto* const cache = new GeometryCache;
  return *cache;
}

/// An upper bound, as a shared shape counts at each use. It stops once the result is too large to cache.
std::size_t estimate_byte_count(const Geometry& geometry) {
  constexpr std::size_t kNodeBytes = 256;
  std::size_t byte_count = kNodeBytes;
  if (geometry.polygons) {
    for (const Contour& contour : geometry.polygons->contours)
      byte_count += sizeof(Contour) + std::span(contour).size_bytes();
  }
  std::vector<const SolidNode*> pending{geometry.solid.get(), geometry.overlays.get()};
  while (!pending.empty() && byte_count <= kMaxGenerationBytes) {
    const SolidNode* node = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    byte_count += kNodeBytes;
    for (const SolidPtr& child : node->children) pending.push_back(child.get());
    if (const auto* shape = std::get_if<ShapePtr>(&node->content)) {
      byte_count += std::span((*shape)->mesh.vertices).size_bytes() + std::span((*shape)->mesh.triangles).size_bytes() +
                    std::span((*shape)->planes).size_bytes();
      if ((*shape)->height_field) byte_count += std::span((*shape)->height_field->heights).size_bytes();
    }
  }
  return byte_count;
}

}  // namespace

std::optional<CachedGeometry> find_cached_geometry(const ContentHash& key) {
  GeometryCache& cache = get_geometry_cache();
  const std::scoped_lock lock(cache.mutex);
  if (const auto entry = cache.young.find(key); entry != cache.young.end()) return entry->second.value;
  const auto promoted = cache.old.extract(key);
  if (!promoted) return std::nullopt;
  cache.add_young_entry(key, promoted.mapped());
  return promoted.mapped().value;
}

void add_cached_geometry(const ContentHash& key, CachedGeometry value) {
  const std::size_t byte_count = estimate_byte_count(value.geometry);
  if (byte_count > kMaxGenerationBytes) return;
  GeometryCache& cache = get_geometry_cache();
  const std::scoped_lock lock(cache.mutex);
  cache.add_young_entry(key, {std::move(value), byte_count});
}

}  // namespace kerf::scad
