#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kerf/path.h"
#include "mesh/lazy_shape.h"
#include "mesh/unit_shapes.h"
#include "scad/nodes/geometry.h"
#include "scad/nodes/node_arguments.h"
#include "support/io/confinement.h"
#include "support/size_limits.h"
#include "support/threading/per_thread.h"

namespace kerf::scad {

struct GeometryOptions {
  /// The model's file. File names in nodes are relative to its directory.
  std::filesystem::path file;
  bool is_smooth = false;  ///< See `LoadOptions::smooth`.
  std::optional<Confinement> confinement;
  std::vector<std::filesystem::path> font_files;
  /// Whether 2D shapes outside 2D operations are slabs in space, as in OpenSCAD's preview. Otherwise they stay in the
  /// plane z = 0, and the first child decides whether a node is 2D or 3D, as in an export.
  bool is_preview = true;
  /// Whether a preview shows every operand of its Booleans whole, and each mesh as given with its back faces marked.
  bool is_thrown_together = false;
};

/// A flattened outline, in ems.
struct GlyphShape {
  explicit GlyphShape(PolygonSet glyph_polygons);

  const PolygonSet polygons;
  LazyShape prism;
};

/// What all nodes of one model share. The tasks of its evaluation may call its members concurrently.
class ModelContext {
 public:
  ModelContext(const GeometryOptions& geometry_options, Dialect model_dialect)
      : options(geometry_options), dialect(model_dialect) {}

  /// Each thread has its own nodes, since threads that share one contend for its reference count.
  SolidPtr get_unit_solid(const UnitShape& shape) {
    SolidPtr& solid = unit_solids_.get_local()[shape];
    if (!solid) solid = make_solid(get_shared_shape(shape));
    return solid;
  }

  /// Texts share their glyphs, so the renderer draws them as instances.
  GlyphShape& get_glyph_shape(const std::shared_ptr<const Path>& outline, int steps_per_curve);

  /// Records a file that a node is about to read. Throws `Error` if the model may not read it; see
  /// `Confinement::check_access`.
  void add_dependency(const std::filesystem::path& file, std::span<const std::string_view> exempt_extensions) {
    if (options.confinement) options.confinement->check_access(file, exempt_extensions);
    const std::scoped_lock lock(mutex_);
    dependencies_.insert(file);
  }

  /// Not while nodes are being evaluated.
  std::vector<std::filesystem::path> get_dependencies() const { return {dependencies_.begin(), dependencies_.end()}; }

  const GeometryOptions& options;
  const Dialect dialect;
  /// Whether an imported drawing has referred to another file, whose version no cache key includes.
  std::atomic<bool> has_linked_files = false;

 private:
  PerThread<std::map<UnitShape, SolidPtr>> unit_solids_;
  std::mutex mutex_;
  std::map<std::pair<std::shared_ptr<const Path>, int>, GlyphShape> glyph_shapes_;
  std::set<std::filesystem::path> dependencies_;
};

/// The inputs of one node, whose children have been evaluated.
struct NodeContext {
  /// Warns, and returns the empty result.
  Geometry skip_node(int result_dimension, std::string_view reason) const;
  /// Whether circles are to be exact. A small `$fn` asks for a polygon, such as a nut's.
  bool is_smooth() const;
  /// The number of segments that `$fn`, `$fe`, `$fa` and `$fs` give a circle, or more if it is smooth.
  int count_segments(double radius) const;
  /// A 2D result in the required representations.
  Geometry make_2d_result(PolygonSet polygons) const;

  std::vector<SolidPtr> get_operand_solids() const;
  std::vector<PolygonSet> get_operand_polygons() const;
  /// The union of the 2D operands, not yet simplified.
  PolygonSet unite_polygons() const;
  /// The union of one member of the operands.
  SolidPtr unite_solids(SolidPtr Geometry::* member = &Geometry::solid) const;

  NodeArguments arguments;
  RequiredOutputs required;
  /// The children that take part, in order. Those of the wrong dimension are empty.
  std::span<const Geometry* const> operands;
  int operand_dimension;
  /// Whether 2D operands come as unit prisms.
  bool has_prism_operands;
  /// Whether the node is evaluated by the rules of the preview. See `GeometryOptions::is_preview`.
  bool is_preview;
  ModelContext& model;
  std::vector<std::string>& warnings;
};

}  // namespace kerf::scad
