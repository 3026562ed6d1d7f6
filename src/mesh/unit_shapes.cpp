#include "mesh/unit_shapes.h"

#include <map>
#include <mutex>

#include "mesh/primitives.h"

namespace kerf {
namespace {

/// Each entry has a mutex, so that different shapes can be built concurrently.
struct ShapeCacheEntry {
  std::mutex mutex;
  std::weak_ptr<const Shape> shape;
};

std::shared_ptr<ShapeCacheEntry> get_cache_entry(const UnitShape& unit_shape) {
  static std::mutex mutex;
  static std::map<UnitShape, std::shared_ptr<ShapeCacheEntry>> cache;
  static std::size_t cleanup_threshold = 0;
  const std::scoped_lock lock(mutex);
  if (cache.size() >= cleanup_threshold) {
    std::erase_if(cache, [](const auto& entry) {
      if (entry.second.use_count() > 1) return false;
      const std::scoped_lock entry_lock(entry.second->mutex);
      return entry.second->shape.expired();
    });
    cleanup_threshold = 2 * cache.size() + 16;
  }
  std::shared_ptr<ShapeCacheEntry>& entry = cache[unit_shape];
  if (!entry) entry = std::make_shared<ShapeCacheEntry>();
  return entry;
}

}  // namespace

ShapePtr get_shared_shape(const UnitShape& unit_shape) {
  const auto& [segment_count, bottom_radius, top_radius, is_analytic] = unit_shape;
  if (segment_count == 0) return get_unit_cube();
  const std::shared_ptr<ShapeCacheEntry> entry = get_cache_entry(unit_shape);
  const std::scoped_lock lock(entry->mutex);
  if (ShapePtr cached_shape = entry->shape.lock()) return cached_shape;
  ShapePtr shape = bottom_radius == 0 && top_radius == 0 ? make_unit_sphere(segment_count)
                                                         : make_frustum(segment_count, bottom_radius, top_radius);
  if (is_analytic) shape = make_analytic(shape);
  entry->shape = shape;
  return shape;
}

}  // namespace kerf
