#include "svg/html/foreign_object.h"

#include <algorithm>
#include <utility>

#include "svg/convert/structure.h"
#include "svg/html/box_builder.h"
#include "svg/html/box_painter.h"
#include "svg/html/layout.h"
#include "svg/html/positioned_layout.h"

namespace kerf::svg {

Rectangle add_foreign_object(ConversionContext& context, const Element& object, const InheritedState& state,
                             DrawList& out) {
  const Point2 origin = context.get_point(object, state, "x", "y");
  const Point2 size = context.get_point(object, state, "width", "height");
  const Rectangle bbox = Rectangle::at(origin.x, origin.y, std::max(size.x, 0.0), std::max(size.y, 0.0));
  const bool is_clipped = context.clips_overflow(object, *state.style);
  if (is_clipped && !has_area(bbox)) return {};

  Box root = build_box_tree(context, object, *state.style);
  lay_out_box(context, root, {.width = bbox.width(), .height = bbox.height()});
  lay_out_positioned_boxes(context, root, {0, 0, bbox.width(), bbox.height()});
  root.position = origin;
  const std::size_t start_index = out.size();
  paint_box_tree(context, root, {.style = state.style, .viewport = state.viewport, .to_page = state.to_page}, out);
  Placed content = pop_group(out, start_index);
  out.push_back(is_clipped ? clip_to_rectangle(std::move(content), snap_to_pixels(bbox)) : std::move(content));
  return bbox;
}

}  // namespace kerf::svg
