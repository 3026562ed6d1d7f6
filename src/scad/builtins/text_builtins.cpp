// `text`, `textmetrics` and `fontmetrics`.
#include "scad/builtins/functions.h"
#include "scad/builtins/modules.h"
#include "scad/builtins/object_builder.h"
#include "scad/builtins/text_layout.h"
#include "support/strings/utf8.h"

namespace kerf::scad {
namespace {

constexpr std::string_view kTextParameters[] = {"text",   "size",   "font",   "direction", "language",
                                                "script", "halign", "valign", "spacing"};
constexpr std::size_t kPositionalTextParameterCount = 3;

/// `get_argument` maps a parameter's name to its value.
template <class ArgumentGetter>
TextRequest read_text_request(ArgumentGetter get_argument, bool is_development_dialect) {
  const auto get_text = [&](std::string_view name, std::string_view fallback = {}) {
    return std::string(get_argument(name).get_text_or(fallback));
  };
  TextRequest request{get_text("text"), get_argument("size").get_number_or(10),
                      get_argument("spacing").get_number_or(1), get_text("font")};
  const TextSegmentProperties properties =
      infer_segment_properties(to_utf32(request.text), get_text("script"), get_text("direction"));
  request.direction = properties.direction;
  request.script = properties.script;
  request.language = get_text("language", "en");
  request.horizontal_alignment = get_text("halign", is_development_dialect ? "default" : "left");
  request.vertical_alignment = get_text("valign", is_development_dialect ? "default" : "baseline");
  return request;
}

void add_text_arguments(const ModuleCall& call) {
  const TextRequest request =
      read_text_request([&](std::string_view name) { return call[name]; }, call.machine.is_development_dialect);
  call.packer.add_text("text", request.text);
  call.packer.add_number("size", request.size);
  call.packer.add_number("spacing", request.spacing);
  call.packer.add_text("font", request.font);
  call.packer.add_text("direction", request.direction);
  call.packer.add_text("language", request.language);
  if (!request.script.empty()) call.packer.add_text("script", request.script);
  call.packer.add_text("halign", request.horizontal_alignment);
  call.packer.add_text("valign", request.vertical_alignment);
  call.add_facet_arguments();
}

Value call_textmetrics(const FunctionCall& call) {
  const auto get_argument = [&](std::string_view name) {
    const std::size_t position = std::ranges::find(kTextParameters, name) - kTextParameters;
    return call.find_argument(name, position < kPositionalTextParameterCount ? position : SIZE_MAX);
  };
  // Only the `text` node reports these warnings.
  std::vector<std::string> warnings;
  const TextLayout layout = lay_out_text(read_text_request(get_argument, true), call.machine.program.font_files,
                                         call.machine.program.dialect, warnings);
  const auto to_list = [&](const Vec2& vector) {
    return call.machine.heap.create_number_list(std::array{vector.x + 0.0, vector.y + 0.0});
  };
  const Box bounds = layout.bounds.empty() ? Box{Vec3(0), Vec3(0)} : layout.bounds;
  return ObjectBuilder(call.machine)
      .set_member("position", to_list(bounds.low))
      .set_member("size", to_list(bounds.size()))
      .set_member("ascent", Value(layout.ascent))
      .set_member("descent", Value(layout.descent))
      .set_member("offset", to_list(layout.offset))
      .set_member("advance", to_list(layout.advance))
      .finish();
}

Value call_fontmetrics(const FunctionCall& call) {
  Machine& machine = call.machine;
  std::vector<std::string> warnings;
  const TextStyle style =
      select_font(std::string(call.find_argument("font", 1).get_text_or("")), machine.program.font_files, warnings);
  const double em_size = call.find_argument("size", 0).get_number_or(10) * kEmsPerSize;
  const FontMetrics metrics = get_font_metrics(style);
  const FontName name = get_font_name(style);
  const auto create_extents = [&](double ascent, double descent) {
    return ObjectBuilder(machine)
        .set_member("ascent", Value(ascent * em_size))
        .set_member("descent", Value(descent * em_size))
        .finish();
  };
  const Value nominal = create_extents(metrics.ascent, metrics.descent);
  const Value max = create_extents(metrics.max_ascent, metrics.max_descent);
  const Value family = machine.heap.create_string(name.family);
  const Value font = ObjectBuilder(machine)
                         .set_member("family", family)
                         .set_member("style", machine.heap.create_string(name.style))
                         .finish();
  return ObjectBuilder(machine)
      .set_member("nominal", nominal)
      .set_member("max", max)
      .set_member("interline", Value(metrics.line_height * em_size))
      .set_member("font", font)
      .finish();
}

constexpr BuiltinFunction kTextFunctions[] = {
    {"textmetrics", 0, BuiltinFunction::kAnyCount, call_textmetrics},
    {"fontmetrics", 0, 2, call_fontmetrics},
};

}  // namespace

std::span<const BuiltinFunction> get_text_functions() {
  return kTextFunctions;
}

std::vector<BuiltinModule> create_text_modules() {
  return {{"text",
           NodeType::kText,
           BuiltinModule::Kind::kLeaf,
           add_text_arguments,
           {std::begin(kTextParameters), std::end(kTextParameters)},
           kPositionalTextParameterCount}};
}

}  // namespace kerf::scad
