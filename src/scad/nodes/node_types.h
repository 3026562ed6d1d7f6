#pragma once

#include <string_view>

#include "mesh/mesh_repair.h"
#include "scad/nodes/node_context.h"

namespace kerf::scad {

/// How a type of node treats its children.
enum class ChildRole {
  kIgnored,     ///< It is a leaf.
  kGrouped,     ///< It arranges them, so they are required in the representations that it is.
  kMerged,      ///< As `kGrouped`, but 2D children without colors become one shape.
  kReshaped,    ///< It makes a new shape of 2D or 3D children.
  kReshaped2d,  ///< It makes a new shape of 2D children.
  kExtruded,    ///< As `kReshaped2d`, but it may scale their unit prisms instead.
  kReshaped3d,  ///< It makes a new shape of 3D children.
};

struct NodeBehavior {
  ChildRole child_role;
  Geometry (*evaluate)(const NodeContext&);
};

/// Throws `Error` if kerf does not render such a node.
NodeBehavior get_node_behavior(NodeType type);

// primitive_nodes.cpp
Geometry evaluate_cube(const NodeContext& node);
Geometry evaluate_sphere(const NodeContext& node);
Geometry evaluate_cylinder(const NodeContext& node);
Geometry evaluate_polyhedron(const NodeContext& node);
Geometry evaluate_square(const NodeContext& node);
Geometry evaluate_circle(const NodeContext& node);
Geometry evaluate_polygon(const NodeContext& node);
/// Repairs an untrusted mesh. Warnings call it `description`.
Geometry make_mesh_result(const NodeContext& node, Mesh mesh, std::string_view description,
                          RepairWarnings warnings = RepairWarnings::kAmbiguous);

// group_nodes.cpp
Geometry evaluate_union(const NodeContext& node);
Geometry evaluate_difference(const NodeContext& node);
Geometry evaluate_intersection(const NodeContext& node);
Geometry evaluate_multmatrix(const NodeContext& node);
Geometry evaluate_color(const NodeContext& node);
Geometry evaluate_render(const NodeContext& node);

// extrusion_nodes.cpp
Geometry evaluate_linear_extrude(const NodeContext& node);
Geometry evaluate_rotate_extrude(const NodeContext& node);
/// Whether a `linear_extrude` is an affine image of its children's unit prisms.
bool is_straight_extrusion(const NodeArguments& arguments);

// reshape_nodes.cpp
Geometry evaluate_hull(const NodeContext& node);
Geometry evaluate_minkowski(const NodeContext& node);
Geometry evaluate_resize(const NodeContext& node);
Geometry evaluate_projection(const NodeContext& node);
Geometry evaluate_offset(const NodeContext& node);
Geometry evaluate_fill(const NodeContext& node);

// file_nodes.cpp
Geometry evaluate_import(const NodeContext& node);
Geometry evaluate_surface(const NodeContext& node);
/// Reads the drawing that an `import`, or an extrusion with a `file`, names.
PolygonSet import_polygons(const NodeContext& node);

// text_node.cpp
Geometry evaluate_text(const NodeContext& node);

}  // namespace kerf::scad
