#include <algorithm>
#include <format>

#include "mesh/extrude.h"
#include "scad/builtins/text_layout.h"
#include "scad/nodes/node_types.h"
#include "support/memory/memory_budget.h"

namespace kerf::scad {

GlyphShape::GlyphShape(PolygonSet glyph_polygons)
    : polygons(std::move(glyph_polygons)), prism([this] { return make_unit_prism(polygons); }) {}

GlyphShape& ModelContext::get_glyph_shape(const std::shared_ptr<const Path>& outline, int steps_per_curve) {
  const std::scoped_lock lock(mutex_);
  const std::pair key(outline, steps_per_curve);
  if (const auto cached = glyph_shapes_.find(key); cached != glyph_shapes_.end()) return cached->second;
  return glyph_shapes_.try_emplace(key, fill_contours(flatten_path(*outline, steps_per_curve), FillRule::kNonZero))
      .first->second;
}

Geometry evaluate_text(const NodeContext& node) {
  const NodeArguments& arguments = node.arguments;
  const TextRequest request{.text = arguments.get_text({"text", 0}),
                            .size = arguments.get_number({"size", 1}, 10),
                            .spacing = arguments.get_number("spacing", 1),
                            .font = arguments.get_text({"font", 2}),
                            .direction = arguments.get_text("direction"),
                            .language = arguments.get_text("language", "en"),
                            .script = arguments.get_text("script"),
                            .horizontal_alignment = arguments.get_text("halign", "default"),
                            .vertical_alignment = arguments.get_text("valign", "default")};
  if (request.text.empty()) return {2};
  if (!(request.size > 0) || !is_finite({request.size, request.spacing, 0})) {
    return node.skip_node(2, "the size is zero, negative or not finite");
  }
  const TextLayout layout = lay_out_text(request, node.model.options.font_files, node.model.dialect, node.warnings);

  const int steps_per_curve = std::max(2, node.count_segments(request.size) / 8 + 1);
  double verb_count = 0;
  for (const PositionedGlyph& glyph : layout.glyphs) verb_count += glyph.outline->verbs().size();
  check_element_count(verb_count * steps_per_curve, kBytesPerVertex, "vertices");
  std::vector<SolidPtr> prisms;
  PolygonSet polygons;
  Box text_bounds;
  bool are_glyphs_disjoint = true;
  for (const PositionedGlyph& glyph : layout.glyphs) {
    GlyphShape& shape = node.model.get_glyph_shape(glyph.outline, steps_per_curve);
    const Affine transform = Affine::from_scale({layout.em_size, layout.em_size, 1}, {glyph.position, 0});
    if (node.required.prism) prisms.push_back(apply_transform(transform, make_solid(shape.prism.get_shape())));
    if (!node.required.polygons) continue;
    PolygonSet glyph_polygons = apply_transform(transform, shape.polygons);
    are_glyphs_disjoint = are_glyphs_disjoint && !text_bounds.overlaps(glyph_polygons.compute_bounds());
    text_bounds.add(glyph_polygons.compute_bounds());
    polygons.add(std::move(glyph_polygons));
  }
  polygons.is_simple = are_glyphs_disjoint;
  return {2, apply_modifier(Modifier::kCompound, combine_operands(Boolean::kUnion, std::move(prisms))),
          polygons.empty() ? nullptr : std::make_shared<const PolygonSet>(std::move(polygons))};
}

}  // namespace kerf::scad
