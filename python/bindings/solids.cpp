#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <format>
#include <iterator>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "conversions.h"
#include "kerf/measure.h"
#include "value_types.h"

namespace kerf::python {
namespace {

/// A scalar that applies to all three axes, or one value per axis.
using ScalarOrVector = std::variant<double, Point>;

Point to_vector(const ScalarOrVector& value) {
  const double* scalar = std::get_if<double>(&value);
  return scalar != nullptr ? Point{*scalar, *scalar, *scalar} : std::get<Point>(value);
}

Solid make_polyhedron(const MatrixLike<double, 3>& vertices, const MatrixLike<std::uint32_t, 3>& triangles) {
  std::vector<Warning> warnings;
  Solid solid;
  {
    const nb::gil_scoped_release gil_release;
    solid = Solid::polyhedron(get_rows<double, 3>(vertices), get_rows<std::uint32_t, 3>(triangles), &warnings);
  }
  for (const Warning& warning : warnings) nb::module_::import_("warnings").attr("warn")(warning.text());
  return solid;
}

Solid make_mesh(const MatrixLike<double, 3>& vertices, const MatrixLike<std::uint32_t, 3>& triangles) {
  const nb::gil_scoped_release gil_release;
  return Solid::mesh(get_rows<double, 3>(vertices), get_rows<std::uint32_t, 3>(triangles));
}

void bind_solid(nb::module_& module) {
  nb::class_<Solid> solid_class(
      module, "Solid",
      "An immutable CSG tree of shapes and the Boolean operators `|`, `&` and `-`.\n\n"
      "Primitives are positioned as in OpenSCAD. `sides` is OpenSCAD's `$fn`; 0 selects a smooth "
      "surface. Angles are in degrees.");
  bind_serialized_pickling(solid_class, serialize_solid, deserialize_solid);
  solid_class.def(nb::init<>(), "Creates the empty solid.")
      .def_static(
          "cube", [](const ScalarOrVector& size, bool centered) { return Solid::cube(to_vector(size), centered); },
          "size"_a, "centered"_a = false,
          "Returns a box of `size` with a corner at the origin, or its center if `centered`.")
      .def_static("sphere", &Solid::sphere, "radius"_a, "sides"_a = 0, "Returns a sphere centered on the origin.")
      .def_static("cylinder", &Solid::cylinder, "height"_a, "radius"_a, "sides"_a = 0, "centered"_a = false,
                  "Returns a cylinder along +z with its base at the origin, or its center if `centered`.")
      .def_static("cone", &Solid::cone, "height"_a, "bottom_radius"_a, "top_radius"_a = 0, "sides"_a = 0,
                  "centered"_a = false,
                  "Returns a cone along +z with its base at the origin, or its center if `centered`.")
      .def_static("polyhedron", make_polyhedron, "vertices"_a, "triangles"_a,
                  "Returns the solid bounded by `triangles`, which index `vertices`. Repairs winding order, cracks and "
                  "holes, and warns about ambiguous input.")
      .def_static("mesh", make_mesh, "vertices"_a, "triangles"_a,
                  "Returns `triangles`, which index `vertices`, as given: two-sided, and never repaired for drawing. "
                  "Only a Boolean or a section needs an interior, and uses that of `polyhedron`.")
      .def_static("extrusion", &Solid::extrusion, "outline"_a, "height"_a, "twist"_a = 0, "top_scale"_a = 1,
                  "Extrudes the even-odd interior of `outline` from z = 0 to `height`. The top is rotated clockwise by "
                  "`twist` and scaled by `top_scale`.")
      .def_static("revolution", &Solid::revolution, "outline"_a, "angle"_a = 360, "sides"_a = 0,
                  "Revolves the interior of `outline` by `angle` about its y axis, which becomes z. `outline` must "
                  "have no negative x coordinate.")
      .def_static(
          "union_of", [](const std::vector<Solid>& parts) { return Solid::union_of(parts); }, "parts"_a,
          "Returns the union of `parts`.")
      .def_static(
          "intersection_of", [](const std::vector<Solid>& parts) { return Solid::intersection_of(parts); }, "parts"_a,
          "Returns the intersection of `parts`.")
      .def(
          "__or__", [](const Solid& a, const Solid& b) { return a | b; }, nb::is_operator())
      .def(
          "__and__", [](const Solid& a, const Solid& b) { return a & b; }, nb::is_operator())
      .def(
          "__sub__", [](const Solid& a, const Solid& b) { return a - b; }, nb::is_operator())
      .def("translated", &Solid::translated, "shift"_a, "Returns this solid translated by `shift`.")
      .def("rotated", &Solid::rotated, "angles"_a, "Returns this solid rotated by `angles` about x, then y, then z.")
      .def(
          "scaled", [](const Solid& solid, const ScalarOrVector& factors) { return solid.scaled(to_vector(factors)); },
          "factors"_a, "Returns this solid scaled by `factors`. A negative factor mirrors its axis.")
      .def(
          "transformed",
          [](const Solid& solid, const MatrixLike<double, 4>& matrix) {
            const auto rows = get_rows<double, 4>(matrix);
            if (rows.size() != 3 && rows.size() != 4)
              throw Error(std::format("matrix must have 3 or 4 rows, got {}", rows.size()));
            if (rows.size() == 4 && rows[3] != std::array<double, 4>{0, 0, 0, 1}) {
              const auto& [a, b, c, d] = rows[3];
              throw Error(
                  std::format("the fourth row of matrix must be (0, 0, 0, 1), got ({}, {}, {}, {})", a, b, c, d));
            }
            return solid.transformed({rows[0], rows[1], rows[2]});
          },
          "matrix"_a,
          "Returns this solid transformed by the 3x4 or 4x4 affine `matrix`, whose last column is the translation.")
      .def(
          "colored", [](const Solid& solid, const ColorLike& color) { return solid.colored(to_color(color)); },
          "color"_a, "Returns this solid with `color`, which overrides the colors of its parts.")
      .def("hull", &Solid::hull, ReleaseGil(), "Returns the convex hull of this solid.")
      .def("minkowski_sum", &Solid::minkowski_sum, "other"_a, ReleaseGil(),
           "Returns the Minkowski sum of this solid and `other`.")
      .def("compute_exact_bounds", &compute_exact_bounds, ReleaseGil(),
           "Returns the exact bounding box without `%` geometry, or None if this solid is empty. It may evaluate "
           "the boundary, so it is slower than the estimate of `Renderer.bounds`.")
      .def("_repr_png_", render_png);
}

}  // namespace

void bind_solids(nb::module_& module) {
  bind_solid(module);
}

}  // namespace kerf::python
