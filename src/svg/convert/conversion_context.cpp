#include "svg/convert/conversion_context.h"

#include <format>
#include <iterator>
#include <variant>

#include "kerf/error.h"
#include "support/rethrow.h"
#include "support/strings/css_text.h"
#include "support/strings/numbers.h"
#include "support/strings/url.h"
#include "svg/convert/page_size.h"
#include "svg/convert/shapes.h"
#include "svg/convert/smil.h"
#include "svg/text/typesetter.h"

namespace kerf::svg {

Placed pop_group(DrawList& draw_list, std::size_t start_index) {
  if (draw_list.size() == start_index) return {};
  Placed group = draw_list.size() == start_index + 1
                     ? std::move(draw_list.back())
                     : Placed{Drawing::group(
                           {std::move_iterator(draw_list.begin() + start_index), std::move_iterator(draw_list.end())})};
  draw_list.resize(start_index);
  return group;
}

ConversionContext::ConversionContext(ResourceLoader& loader, WorkBudget& budget, const SvgOptions& options,
                                     int image_depth)
    : loader(loader),
      budget(budget),
      options(options),
      image_depth(image_depth),
      units{.pixels_per_inch = options.dpi, .root_font_size = options.font_size} {
  styles.get_font_unit_ems = [this](std::string_view unit, const Style& style, const Element& element) {
    if (!is_text_enabled) return 0.5;
    const FontMetrics& metrics = get_typesetter().get_face(style, element).metrics;
    return unit == "ex" ? metrics.x_height : metrics.zero_advance;
  };
}

ConversionContext::~ConversionContext() = default;

Typesetter& ConversionContext::get_typesetter() {
  if (!typesetter_) typesetter_ = std::make_unique<Typesetter>(*this);
  return *typesetter_;
}

Resource ConversionContext::fetch(std::string_view url, const Element& referrer) {
  if (image_depth > 0 && !url.starts_with("data:")) throw Error("an SVG image may not link to files");
  return loader.fetch(url, loader.get_document(referrer).file);
}

Document& ConversionContext::open(Resource resource) {
  Document& document = loader.open(std::move(resource));
  budget.add_allowance(document);
  if (!main_document) main_document = &document;
  std::vector<const Element*> animations;
  for (const Element& element : document.elements) {
    const Name name = element.name;
    const bool has_text = name == "text" || (name == "#characters" && element.get_parent()->is_html &&
                                             element.get_parent()->name != "style");
    if (has_text && is_text_enabled && !font_loader_.valid()) font_loader_ = preload_fonts();
    if (name == "script") loader.add_warning(element, "<script> is not supported");
    if (name == "font-face") loader.add_warning(element, "SVG fonts are not supported");
    if (is_smil_animation(name)) animations.push_back(&element);
  }
  if (cascade.applies_animations) apply_smil_animations(loader, document, animations);
  if (&document == main_document) units.page_size = get_media_size(document.get_root(), units);
  cascade.apply(document, units);
  has_geometry_properties = cascade.declares_geometry() && !main_document->get_root()["version"].starts_with("1.");
  parse_all_paths(*this, document);
  return document;
}

Document* ConversionContext::open_linked_document(std::string_view url, const Element& referrer) {
  try {
    if (image_depth > 0) throw Error("an SVG image may not link to files");
    const auto [entry, is_new] =
        documents_by_file_.try_emplace(loader.resolve_url(url, loader.get_document(referrer).file));
    if (is_new) entry->second = &open(fetch(url, referrer));
    return entry->second;
  } catch (const Error& error) {
    rethrow_if_over_limit(error);
    loader.add_warning(referrer, std::format("cannot load '{:.80}': {}", url, error.cause()));
    return nullptr;
  }
}

const Element* ConversionContext::resolve_link(std::string_view link, const Element& referrer) {
  link = trim_whitespace(link);
  const std::size_t hash_index = link.find('#');
  const std::string_view id = hash_index == std::string_view::npos ? "" : link.substr(hash_index + 1);
  Document* document = &loader.get_document(referrer);
  if (hash_index != 0 && !link.empty()) {
    const auto [entry, is_new] = documents_by_link_.try_emplace({document, link.substr(0, hash_index)});
    if (is_new) entry->second = open_linked_document(link.substr(0, hash_index), referrer);
    document = entry->second;
    if (!document) return nullptr;
    if (id.empty()) return &document->get_root();
  }
  const Element* target = document->find_by_id(id);
  if (!target) target = document->find_by_id(decode_percent_escapes(id));
  // A paint may be inherited from a `use` in the main document.
  if (!target && hash_index == 0) target = main_document->find_by_id(id);
  if (!target)
    loader.add_warning(
        referrer, std::format("<{}> references '{:.80}', which does not exist", loader.get_tag_name(referrer), link));
  return target;
}

const Element* ConversionContext::resolve_link(std::string_view link, const Element& referrer, Name expected_tag) {
  const Element* target = resolve_link(link, referrer);
  if (!target || detect_cycle(*target, referrer)) return nullptr;
  if (target->name == expected_tag) return target;
  loader.add_warning(referrer, std::format("'{:.80}' is not a <{}>", link, loader.names.get_text(expected_tag)));
  return nullptr;
}

bool ConversionContext::detect_cycle(const Element& target, const Element& referrer) {
  if (!target.is_being_converted) return false;
  ++cycle_count_;
  loader.add_warning(referrer,
                     std::format("'#{:.80}' has a circular reference; the nested instance is skipped", target["id"]));
  return true;
}

std::string_view ConversionContext::get_geometry_text(const Element& element, const InheritedState& state, Name name) {
  return has_geometry_properties ? styles.find_declared_value(element, *state.style, name).value_or(element[name])
                                 : element[name];
}

std::optional<double> ConversionContext::get_length(const Element& element, const InheritedState& state, Name name,
                                                    Axis axis) {
  const std::string_view text = get_geometry_text(element, state, name);
  if (text.empty()) return std::nullopt;
  if (const std::optional<double> ems = styles.convert_font_unit(text, *state.style, element))
    return *ems * state.style->get_font_size();
  if (const std::optional<Length> get_length = parse_length(text, units)) return state.resolve(*get_length, axis);
  if (text != "auto") {
    loader.add_warning(
        element, std::format("'{:.80}' is an invalid or unsupported value of {}", text, loader.names.get_text(name)));
  }
  return std::nullopt;
}

Point2 ConversionContext::get_point(const Element& element, const InheritedState& state, Name x, Name y) {
  const auto get_coordinate = [&](Name name, Axis axis) {
    const std::string_view text = get_geometry_text(element, state, name);
    const char* end = text.data() + text.size();
    double number = 0;
    return text.empty() || read_number(text.data(), end, number) == end
               ? number
               : get_length(element, state, name, axis).value_or(0);
  };
  return {get_coordinate(x, Axis::kHorizontal), get_coordinate(y, Axis::kVertical)};
}

std::optional<InstanceKey> ConversionContext::make_instance_key(InstanceKey::Kind kind, const Element& element,
                                                                const InheritedState& state, const Rectangle& bbox) {
  InstanceKey key{
      .element = &element,
      .style = state.style,
      .viewport = state.viewport,
      .bbox = bbox,
      .kind = kind,
      .flags = (state.is_in_clip_path ? 1U : 0U) | (state.needs_bbox ? 2U : 0U) | state.decoration_mask << 2};
  const auto try_get_color = [](const std::optional<Paint>& paint, Color& color) {
    const Color* solid_color = paint ? std::get_if<Color>(&paint->source) : nullptr;
    color = solid_color ? *solid_color : Color{.alpha = 0};
    return solid_color || !paint;
  };
  if (state.context_paints && !(try_get_color(state.context_paints->fill, key.context_fill) &&
                                try_get_color(state.context_paints->stroke, key.context_stroke))) {
    return std::nullopt;
  }
  return key;
}

}  // namespace kerf::svg
