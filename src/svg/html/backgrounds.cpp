#include "svg/html/backgrounds.h"

#include <algorithm>
#include <format>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "svg/convert/images.h"
#include "svg/html/borders.h"
#include "svg/html/css_gradients.h"

namespace kerf::svg {
namespace {

/// The cost of one layer, beyond that of its text. A conic gradient has hundreds of paths.
constexpr std::size_t kLayerCost = 4 * WorkBudget::kElementCost;
constexpr std::size_t kConicGradientCost = 500 * WorkBudget::kElementCost;

struct BackgroundLayer {
  std::optional<CssFunction> image;
  std::string position, size, repeat;
};

/// Parses one item of `background-image` or of the `background` shorthand.
BackgroundLayer parse_layer(std::string_view text) {
  BackgroundLayer layer;
  const std::size_t slash = find_top_level(text, "/");
  for (const std::string_view token : split_top_level(text, " \t\n\r/")) {
    if (Color::try_parse(token) || find_keyword_index("none scroll border-box padding-box", token) >= 0) continue;
    if (token.ends_with(')') && !token.starts_with("calc(")) {
      layer.image = parse_css_function(token);
    } else {
      const bool follows_slash = token.data() > text.data() + slash;
      (token.contains("repeat") ? layer.repeat : follows_slash ? layer.size : layer.position).append(token) += ' ';
    }
  }
  return layer;
}

class LayerPainter {
 public:
  LayerPainter(ConversionContext& context, const BoxSource& box, const Rectangle& area)
      : context_(context), box_(box), area_(area) {}

  /// Returns a drawing that covers at least `border_box`, or `nullopt` if `layer` is invalid or unsupported.
  std::optional<Placed> paint_layer(const BackgroundLayer& layer, const CssFunction& call,
                                    const Rectangle& border_box) const {
    context_.budget.consume(*box_.element, call.name.contains("conic") ? kConicGradientCost : kLayerCost);
    const DecodedImage* image =
        call.name == "url" ? &load_image(context_, strip_quotes(call.arguments), *box_.element) : nullptr;
    const std::optional<Point2> size = resolve_size(layer.size, image);
    if (!size) return std::nullopt;
    const Rectangle tile{0, 0, size->x, size->y};
    if (!has_area(tile)) return Placed{};
    const Rectangle free_space{area_.left, area_.top, area_.right - size->x, area_.bottom - size->y};
    const std::optional<Point2> origin = parse_position(layer.position.empty() ? "0 0" : layer.position,
                                                        {context_.units, free_space, box_.style->get_font_size()});
    const std::optional<Drawing> content = image ? to_drawing(stretch_image(*image, *box_.style, tile))
                                                 : make_css_gradient(call, *size, *box_.style, context_.units);
    const std::string_view repeat = layer.repeat.empty() ? "repeat" : trim_whitespace(layer.repeat);
    if (!origin || !content || find_keyword_index("repeat repeat-x repeat-y no-repeat", repeat) < 0)
      return std::nullopt;

    const Transform translation = Transform::translation(origin->x, origin->y);
    Rectangle region = border_box.moved(*origin * -1);
    if (repeat == "no-repeat" || tile.contains(region)) return Placed{*content, translation};
    if (repeat == "repeat-x") region = {region.left, 0, region.right, size->y};
    if (repeat == "repeat-y") region = {0, region.top, size->x, region.bottom};
    return Placed{Drawing::fill(std::make_shared<const Path>(Path::rectangle(region)),
                                {std::make_shared<const Pattern>(*content, tile)}),
                  translation};
  }

 private:
  /// `image` is null for a gradient, which has no natural size.
  std::optional<Point2> resolve_size(std::string_view text, const DecodedImage* image) const {
    std::vector<std::string_view> tokens = split_top_level(text, kWhitespace);
    tokens.resize(2, "auto");
    const Point2 natural = image ? image->size : Point2{area_.width(), area_.height()};
    if (!(natural.x > 0 && natural.y > 0)) return Point2{};
    if (tokens[0] == "cover" || tokens[0] == "contain") return scale_to_area(natural, area_, tokens[0] == "cover");
    const std::optional<Length> x = parse_length(tokens[0], context_.units);
    const std::optional<Length> y = parse_length(tokens[1], context_.units);
    if ((!x && tokens[0] != "auto") || (!y && tokens[1] != "auto")) return std::nullopt;
    Point2 size{x ? x->resolve(area_.width(), box_.style->get_font_size()) : natural.x,
                y ? y->resolve(area_.height(), box_.style->get_font_size()) : natural.y};
    if (image && !x) size.x = size.y * natural.x / natural.y;
    if (image && !y) size.y = size.x * natural.y / natural.x;
    return size;
  }

  ConversionContext& context_;
  const BoxSource& box_;
  Rectangle area_;
};

}  // namespace

void add_background(ConversionContext& context, const BoxSource& box, const Rectangle& border_box, const Insets& border,
                    DrawList& out) {
  const Color color = box.style->get_color("background-color");
  const Value& images = box["background-image"];
  if (color.alpha == 0 && images.is_keyword("none")) return;
  const auto outline = std::make_shared<const Path>(make_box_outline(box, border_box));
  if (color.alpha > 0) out.push_back({Drawing::fill(outline, {color})});

  const LayerPainter painter(context, box, border.shrink_rectangle(border_box));
  const std::vector<std::string_view> texts = split_top_level(images.text, ",");
  for (std::size_t i = texts.size(); i-- > 0;) {
    BackgroundLayer layer = parse_layer(texts[i]);
    if (!layer.image) continue;
    for (const auto& [name, text] : {std::pair{Name("background-position"), &layer.position},
                                     {Name("background-size"), &layer.size},
                                     {Name("background-repeat"), &layer.repeat}}) {
      context.budget.consume(*box.element, texts[i].size() + box[name].text.size());
      const std::vector<std::string_view> items = split_top_level(box[name].text, ",");
      if (box[name].keyword_index < 0 && !items.empty()) *text = items[i % items.size()];
    }
    if (const std::optional<Placed> content = painter.paint_layer(layer, *layer.image, border_box)) {
      out.push_back({to_drawing(*content).layered({.clip = Drawing::fill(outline, {})})});
    } else {
      context.loader.add_warning(*box.element,
                                 std::format("'{:.80}' is an invalid or unsupported background", texts[i]));
    }
  }
}

Point2 scale_to_area(Point2 size, const Rectangle& area, bool covers) {
  const double x_scale = area.width() / size.x;
  const double y_scale = area.height() / size.y;
  return size * (covers ? std::max(x_scale, y_scale) : std::min(x_scale, y_scale));
}

}  // namespace kerf::svg
