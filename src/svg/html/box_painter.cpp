#include "svg/html/box_painter.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "svg/convert/images.h"
#include "svg/convert/layers.h"
#include "svg/convert/structure.h"
#include "svg/html/backgrounds.h"
#include "svg/html/borders.h"
#include "svg/text/text.h"

namespace kerf::svg {
namespace {

/// Chromium aligns boxes and baselines to CSS pixels, whatever the zoom.
double snap_to_pixel(double coordinate) {
  return std::floor(coordinate + 0.5);
}

bool has_transform(const Box& box) {
  return box["transform"].keyword_index < 0 || box["translate"].keyword_index < 0 || box["rotate"].keyword_index < 0 ||
         box["scale"].keyword_index < 0;
}

/// The content of a stacking context, in the phases of appendix E of CSS 2.
struct PaintPhases {
  struct Positioned {
    double z_index;
    Placed content;
  };

  DrawList backgrounds;  ///< Of the blocks in flow.
  DrawList foreground;   ///< Text, images, atomic inlines and flex items.
  std::vector<Positioned> positioned;

  /// Appends all phases to `out` in painting order.
  void flatten(DrawList& out) {
    std::ranges::stable_sort(positioned, {}, &Positioned::z_index);
    for (const auto& [z_index, content] : positioned) {
      if (z_index < 0) out.push_back(content);
    }
    out.insert(out.end(), backgrounds.begin(), backgrounds.end());
    out.insert(out.end(), foreground.begin(), foreground.end());
    for (const auto& [z_index, content] : positioned) {
      if (z_index >= 0) out.push_back(content);
    }
  }
};

Placed clip_to_outline(const Placed& content, const std::shared_ptr<const Path>& outline) {
  return content.drawing.empty() ? Placed{} : Placed{to_drawing(content).layered({.clip = Drawing::fill(outline, {})})};
}

class BoxPainter {
 public:
  explicit BoxPainter(ConversionContext& context) : context_(context) {}

  /// Paints `box` and its descendants as a unit. `origin` is the top left of the border box. If `escaping` is not null,
  /// the box is no stacking context, and its positioned descendants are appended to `escaping` instead.
  Placed paint_atomically(const Box& box, Point2 origin, const InheritedState& state,
                          std::vector<PaintPhases::Positioned>* escaping) {
    DrawList draw_list;
    PaintPhases phases;
    paint_box_itself(box, origin, draw_list);
    paint_content(box, origin, state, phases);
    if (escaping) std::ranges::copy(std::exchange(phases.positioned, {}), std::back_inserter(*escaping));
    phases.flatten(draw_list);
    return pop_group(draw_list, 0);
  }

 private:
  static Rectangle get_bounds(const Box& box, Point2 origin) {
    return Rectangle::at(origin.x, origin.y, box.size.x, box.size.y);
  }

  void paint_content(const Box& box, Point2 origin, const InheritedState& state, PaintPhases& out) {
    if (box.kind == Box::Kind::kReplaced) {
      const Rectangle content_box = box.get_frame().shrink_rectangle(get_bounds(box, origin));
      out.foreground.push_back(box.element->is_html ? paint_image(box, snap_to_pixels(content_box))
                                                    : paint_svg(box, content_box, state));
    } else if (!box.clips_overflow() || !box.element->is_html) {
      paint_children(box, origin, state, out);
    } else {
      PaintPhases inner;
      paint_children(box, origin, state, inner);
      const auto outline =
          std::make_shared<const Path>(make_box_outline(box, snap_to_pixels(get_bounds(box, origin)), box.border));
      out.backgrounds.push_back(clip_to_outline(pop_group(inner.backgrounds, 0), outline));
      out.foreground.push_back(clip_to_outline(pop_group(inner.foreground, 0), outline));
      for (const auto& [z_index, content] : inner.positioned) {
        context_.budget.consume(*box.element, WorkBudget::kElementCost);
        out.positioned.push_back({z_index, clip_to_outline(content, outline)});
      }
    }
    // Collapsed borders are centered on the grid lines, and over the backgrounds of the cells.
    if (box.kind == Box::Kind::kTable && box.has_collapsed_borders)
      paint_collapsed_borders(box, origin, out.backgrounds);
  }

  void paint_children(const Box& box, Point2 origin, InheritedState state, PaintPhases& out) {
    state.decoration_mask |= get_decoration_mask(*box.style);
    if (box.paragraph) {
      paint_paragraph(*box.paragraph, origin, state, out.foreground);
      // Decorations do not propagate into atomic inlines.
      state.decoration_mask = 0;
    }
    for (const Box& child : box.children) {
      InheritedState child_state = state.with_style(*child.style);
      if (child.is_list_marker) child_state.decoration_mask = 0;
      paint_child(child, origin + child.position, child_state,
                  box.paragraph || box.kind == Box::Kind::kFlex || child.is_list_marker, out);
    }
  }

  void paint_child(const Box& box, Point2 origin, const InheritedState& state, bool is_atomic, PaintPhases& out) {
    // A nested `svg` element applies its own transform and effects.
    const bool has_effects = box.element->name != "svg" && (has_transform(box) || has_layer_effects(*box.style));
    const double z_index = box.is_positioned() ? box["z-index"].get_number() : 0;
    if (has_effects) {
      out.positioned.push_back({z_index, paint_with_effects(box, origin, state)});
    } else if (box.is_positioned()) {
      // The box precedes its positioned descendants.
      const std::size_t index = out.positioned.size();
      out.positioned.push_back({z_index, {}});
      const Placed content =
          paint_atomically(box, origin, state, box["z-index"].is_keyword("auto") ? &out.positioned : nullptr);
      out.positioned[index].content = content;
    } else if (is_atomic) {
      out.foreground.push_back(paint_atomically(box, origin, state, &out.positioned));
    } else {
      paint_box_itself(box, origin, out.backgrounds);
      paint_content(box, origin, state, out);
    }
  }

  Placed paint_with_effects(const Box& box, Point2 origin, InheritedState state) {
    const Point2 offset{snap_to_pixel(origin.x), snap_to_pixel(origin.y)};
    const Rectangle bounds = get_bounds(box, {});
    Placed content = paint_atomically(box, origin - offset, state, nullptr);
    const bool has_origin = box["transform-origin"].keyword_index < 0;
    state.style = &context_.styles.get_modified_style(
        *box.style, {{"transform-box", "fill-box"},
                     {"transform-origin", has_origin ? box["transform-origin"].text : "center"},
                     {"stroke", "none"}});
    content = apply_layer_effects(context_, *box.element, state, std::move(content), bounds);
    return {content.drawing, Transform::translation(offset.x, offset.y) *
                                 resolve_transform(context_, *box.element, state, bounds) * content.transform};
  }

  void paint_box_itself(const Box& box, Point2 origin, DrawList& out) {
    if (!box.style->is_visible()) return;
    const Rectangle border_box = snap_to_pixels(get_bounds(box, origin));
    add_background(context_, box, border_box, box.border, out);
    if (!box.has_collapsed_borders) add_borders(box, border_box, box.border, out);
    if (box.kind == Box::Kind::kBullet) out.push_back({make_bullet(box, border_box)});
  }

  Placed paint_svg(const Box& box, const Rectangle& viewport, const InheritedState& outer_state) {
    if (!has_area(viewport)) return {};
    const Transform translation = Transform::translation(snap_to_pixel(viewport.left), snap_to_pixel(viewport.top));
    const InheritedState state{.style = box.inherited_style, .viewport = outer_state.viewport};
    const Placed content =
        instantiate_element(context_, *box.element, state, {viewport.width(), viewport.height()}).placed;
    return {content.drawing, translation * content.transform};
  }

  Placed paint_image(const Box& box, const Rectangle& content_box) {
    const DecodedImage& image = load_image(context_, (*box.element)["src"], *box.element);
    if (!(image.size.x > 0 && image.size.y > 0) || !box.style->is_visible()) return {};
    Point2 size{content_box.width(), content_box.height()};
    if (!box["object-fit"].is_keyword("fill"))
      size = scale_to_area(image.size, content_box, box["object-fit"].is_keyword("cover"));
    const Rectangle bounds = content_box.grown((size.x - content_box.width()) / 2, (size.y - content_box.height()) / 2);
    return clip_to_outline(stretch_image(image, *box.style, bounds),
                           std::make_shared<const Path>(make_box_outline(box, content_box)));
  }

  static Drawing make_bullet(const Box& box, const Rectangle& bounds) {
    const Value& type = box["list-style-type"];
    const Point2 radii{bounds.width() / 2, bounds.height() / 2};
    const auto path = std::make_shared<const Path>(type.is_keyword("square")
                                                       ? Path::rectangle(bounds)
                                                       : Path::ellipse(Point2{bounds.left, bounds.top} + radii, radii));
    const Paint paint{box["color"].color};
    return type.is_keyword("circle") ? Drawing::stroke(path, paint, {}) : Drawing::fill(path, paint);
  }

  /// Where borders overlap, those of cells win over those of rows and of the table.
  static void paint_collapsed_borders(const Box& table, Point2 origin, DrawList& out) {
    const auto paint_borders = [&](const Box& box, const Rectangle& grid_lines) {
      const Insets widths = box.resolve_border();
      if (box.style->is_visible())
        add_borders(box, snap_to_pixels((widths * -0.5).shrink_rectangle(grid_lines)), widths, out);
    };
    paint_borders(table, table.border.shrink_rectangle(get_bounds(table, origin)));
    for (const Box& row : table.children) paint_borders(row, get_bounds(row, origin + row.position));
    for (const Box& row : table.children) {
      for (const Box& cell : row.children) paint_borders(cell, get_bounds(cell, origin + row.position + cell.position));
    }
  }

  void paint_paragraph(const Paragraph& paragraph, Point2 origin, const InheritedState& state, DrawList& out) {
    const auto paint_fragments = [&](int span) {
      const InlineBox& box = paragraph.inline_boxes[span];
      if (!box.style->is_visible()) return;
      for (const InlineFragment& fragment :
           std::ranges::equal_range(paragraph.fragments, span, {}, &InlineFragment::span)) {
        const Rectangle border_box = snap_to_pixels(fragment.border_box.moved(origin));
        add_background(context_, box, border_box, fragment.border, out);
        add_borders(box, border_box, fragment.border, out);
      }
    };
    ShapedContent shaped = paragraph.shaped;
    for (Cluster& cluster : shaped.clusters)
      cluster.to_user =
          Transform::translation(origin.x + cluster.to_user.e, snap_to_pixel(origin.y + cluster.to_user.f));
    paint_text(context_, paragraph.content, shaped, state, out, paint_fragments);
  }

  ConversionContext& context_;
};

}  // namespace

Rectangle snap_to_pixels(const Rectangle& box) {
  return {snap_to_pixel(box.left), snap_to_pixel(box.top), snap_to_pixel(box.right), snap_to_pixel(box.bottom)};
}

void paint_box_tree(ConversionContext& context, const Box& root, const InheritedState& state, DrawList& out) {
  out.push_back(BoxPainter(context).paint_atomically(root, root.position, state, nullptr));
}

}  // namespace kerf::svg
