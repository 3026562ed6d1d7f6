#include "scad/nodes/node_types.h"

namespace kerf::scad {

NodeBehavior get_node_behavior(NodeType type) {
  using enum ChildRole;
  switch (type) {
    case NodeType::kMultmatrix:
      return {kGrouped, evaluate_multmatrix};
    case NodeType::kGroup:
    case NodeType::kUnion:
      return {kGrouped, evaluate_union};
    case NodeType::kDifference:
      return {kGrouped, evaluate_difference};
    case NodeType::kIntersection:
      return {kGrouped, evaluate_intersection};
    case NodeType::kColor:
      return {kGrouped, evaluate_color};
    case NodeType::kRender:
      return {kMerged, evaluate_render};
    case NodeType::kCube:
      return {kIgnored, evaluate_cube};
    case NodeType::kSphere:
      return {kIgnored, evaluate_sphere};
    case NodeType::kCylinder:
      return {kIgnored, evaluate_cylinder};
    case NodeType::kPolyhedron:
      return {kIgnored, evaluate_polyhedron};
    case NodeType::kSquare:
      return {kIgnored, evaluate_square};
    case NodeType::kCircle:
      return {kIgnored, evaluate_circle};
    case NodeType::kPolygon:
      return {kIgnored, evaluate_polygon};
    case NodeType::kText:
      return {kIgnored, evaluate_text};
    case NodeType::kImport:
      return {kIgnored, evaluate_import};
    case NodeType::kSurface:
      return {kIgnored, evaluate_surface};
    case NodeType::kLinearExtrude:
      return {kExtruded, evaluate_linear_extrude};
    case NodeType::kRotateExtrude:
      return {kReshaped2d, evaluate_rotate_extrude};
    case NodeType::kOffset:
      return {kReshaped2d, evaluate_offset};
    case NodeType::kFill:
      return {kReshaped2d, evaluate_fill};
    case NodeType::kHull:
      return {kReshaped, evaluate_hull};
    case NodeType::kMinkowski:
      return {kReshaped, evaluate_minkowski};
    case NodeType::kResize:
      return {kReshaped, evaluate_resize};
    case NodeType::kProjection:
      return {kReshaped3d, evaluate_projection};
    case NodeType::kRoof:
      break;
  }
  throw Error("kerf does not render this experimental node");
}

}  // namespace kerf::scad
