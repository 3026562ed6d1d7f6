#include "svg/convert/images.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "codecs/image/bitmap_decoder.h"
#include "kerf/error.h"
#include "support/rethrow.h"
#include "support/strings/css_text.h"
#include "svg/convert/page.h"
#include "svg/convert/structure.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

/// Returns the mip level to decode while loading, for an image that covers about `shown_area` pixels of the page, and
/// consumes its budget. If a frame needs a finer level, it decodes the image again.
int choose_loaded_level(WorkBudget& budget, std::int64_t width, std::int64_t height, double shown_area) {
  // Images are decoded in full up to this total, so that a drawing with few pixels never decodes twice.
  constexpr std::size_t kFullDecodePixelCount = 6'000'000;
  std::size_t image_limit = kMaxImagePixelCount;
  consume_pixel_budget(width, height, image_limit);
  consume_pixel_budget(width, height, budget.remaining_total_pixel_count);
  const std::size_t decoded_count = kMaxImagePixelCount - budget.remaining_decoded_pixel_count;
  int level = 0;
  if (decoded_count + width * height > kFullDecodePixelCount) {
    const double max_pixel_count =
        std::min(4 * shown_area, static_cast<double>(budget.remaining_decoded_pixel_count) / 4);
    for (; static_cast<double>(width * height) > std::max(4096.0, max_pixel_count); ++level) {
      width = (width + 1) / 2;
      height = (height + 1) / 2;
    }
  }
  consume_pixel_budget(width, height, budget.remaining_decoded_pixel_count);
  return level;
}

DecodedImage decode_image(ConversionContext& context, std::string_view link, const Element& element,
                          double shown_area) {
  Resource resource = context.fetch(link, element);
  std::string decode_warning;
  const auto choose_level = [&](std::int64_t width, std::int64_t height) {
    return choose_loaded_level(context.budget, width, height, shown_area);
  };
  if (std::shared_ptr<const Bitmap> bitmap = load_bitmap(resource.bytes, choose_level, decode_warning)) {
    if (!decode_warning.empty())
      context.loader.add_warning(element, "the image is corrupt, and may be incomplete: " + decode_warning);
    const Point2 size{static_cast<double>(bitmap->width), static_cast<double>(bitmap->height)};
    return {.bitmap = std::move(bitmap), .size = size};
  }
  if (resource.bytes.substr(0, 256).find('<') == std::string::npos && !resource.bytes.starts_with("\x1F\x8B")) {
    throw Error("the format is not PNG, JPEG, GIF, WebP or SVG");
  }
  if (context.image_depth == kMaxImageNestingDepth) {
    throw Error(std::format("the SVG image nesting depth exceeds the limit of {}", kMaxImageNestingDepth));
  }
  ConversionContext image_context(context.loader, context.budget, context.options, context.image_depth + 1);
  image_context.open(std::move(resource));
  DecodedImage page = convert_page(image_context);
  page.drawing = to_drawing(clip_to_rectangle({page.drawing}, {0, 0, page.size.x, page.size.y}));
  return page;
}

/// Warns and returns an image of zero size if the link of `element` cannot be loaded.
const DecodedImage& load_linked_image(ConversionContext& context, std::string_view link, const Element& element,
                                      double shown_area) {
  link = trim_whitespace(link);
  try {
    // Files are keyed by canonical path, so that different URLs of one file share one decoded image.
    Document& document = context.loader.get_document(element);
    const bool is_file = !link.starts_with("data:") && context.image_depth == 0;
    const auto [entry, is_new] = context.images_by_source.try_emplace(
        is_file ? document.arena.copy(context.loader.resolve_url(link, document.file).native()) : link);
    if (is_new) entry->second = decode_image(context, link, element, shown_area);
    return entry->second;
  } catch (const Error& error) {
    rethrow_if_over_limit(error);
    const std::string_view display_url = link.starts_with("data:") ? link.substr(0, link.find_first_of(";,")) : link;
    context.loader.add_warning(element, std::format("cannot load the image '{:.80}': {}", display_url, error.cause()));
  }
  return context.images_by_source[{}];
}

/// `shown_area` estimates the pixels of the page that the image covers. It affects only time and memory.
const DecodedImage& get_image(ConversionContext& context, const Element& element, double shown_area) {
  return *context.images_by_element.get_or_compute(
      &element, [&] { return &load_linked_image(context, element.get_href(), element, shown_area); });
}

Placed clip_image(const DecodedImage& image, const Style& style, const Transform& transform,
                  const Rectangle& viewport) {
  if (!image.bitmap) return clip_to_rectangle({image.drawing, transform}, viewport);
  const Paint paint{
      .source = image.bitmap, .transform = transform, .pixelated = style["image-rendering"].keyword_index >= 4};
  const Rectangle bounds = Rectangle{0, 0, image.size.x, image.size.y}.mapped(transform);
  return {Drawing::fill(std::make_shared<const Path>(Path::rectangle(bounds.intersection(viewport))), paint)};
}

}  // namespace

Placed fit_image(ConversionContext& context, const Element& element, const Style& style, const Rectangle& viewport) {
  const DecodedImage& image = get_image(context, element, viewport.width() * viewport.height());
  const Rectangle image_bounds{0, 0, image.size.x, image.size.y};
  if (!has_area(image_bounds) || !has_area(viewport)) return {};
  const Transform transform = make_view_box_transform(image_bounds, viewport, element["preserveAspectRatio"]);
  return clip_image(image, style, transform, viewport);
}

const DecodedImage& load_image(ConversionContext& context, std::string_view link, const Element& element) {
  return load_linked_image(context, link, element, context.units.page_size.x * context.units.page_size.y);
}

Placed stretch_image(const DecodedImage& image, const Style& style, const Rectangle& bounds) {
  return clip_image(image, style, make_view_box_transform({0, 0, image.size.x, image.size.y}, bounds, "none"), bounds);
}

Rectangle add_image(ConversionContext& context, const Element& image, const InheritedState& state, DrawList& out) {
  const Point2 origin = context.get_point(image, state, "x", "y");
  const std::optional<double> width = context.get_length(image, state, "width", Axis::kHorizontal);
  const std::optional<double> height = context.get_length(image, state, "height", Axis::kVertical);
  const double side = width.value_or(height.value_or(HUGE_VAL));
  const double shown_area = side * height.value_or(side) * std::abs(state.to_page.determinant());
  const Point2 intrinsic_size = get_image(context, image, shown_area).size;
  const double scale = width ? *width / intrinsic_size.x : height ? *height / intrinsic_size.y : 1;
  const Rectangle viewport = Rectangle::at(origin.x, origin.y, width.value_or(intrinsic_size.x * scale),
                                           height.value_or(intrinsic_size.y * scale));
  if (!has_area(viewport)) return {};
  if (state.style->is_visible()) out.push_back(fit_image(context, image, *state.style, viewport));
  return viewport;
}

}  // namespace kerf::svg
