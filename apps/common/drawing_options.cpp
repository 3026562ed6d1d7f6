#include "common/drawing_options.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <format>
#include <optional>

#include <CLI/CLI.hpp>

#include "common/option_values.h"
#include "kerf/files.h"

namespace kerf::apps {
namespace {

/// Returns the language tags of a list such as "es-MX, de;q=0.5" or "de_DE.UTF-8:en".
std::vector<std::string> parse_languages(std::string list) {
  std::ranges::replace(list, ':', ',');
  std::ranges::replace(list, '_', '-');
  std::vector<std::string> tags;
  for (const std::string& entry : CLI::detail::split(list, ',')) {
    const std::string tag = CLI::detail::trim_copy(entry.substr(0, entry.find_first_of(";.@")));
    if (!tag.empty()) tags.push_back(tag == "C" || tag == "POSIX" ? "en" : tag);
  }
  return tags;
}

std::string get_locale_languages() {
  for (const char* name : {"LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return "";
}

}  // namespace

DrawingOptions::DrawingOptions(OptionParser& app, Options& options) : app_(app), options_(options) {
  // Both peers have an initial font size of 12 pixels.
  if (options.convention != Convention::kKerf) options.svg.font_size = 12;
  app.option_defaults()->group(kDrawingGroup);
  app.add_option_batch([&] { add_size_options(); });
  app.add_option_batch([&] { add_content_options(); });
  app.add_option_batch([&] { add_font_options(); });
  app.add_option_batch([&] { add_unsupported_options(); });
}

void DrawingOptions::add_unsupported_options() {
  // These have no effect: kerf has no limit that -u lifts, writes no PDF, and reports times with --timings.
  for (const char* name : {"-u,--unlimited", "--keep-image-data", "--no-keep-image-data", "--perf"})
    app_.add_flag(name)->group("");
  for (const char* name : {"--query-all", "--list-fonts", "--completion"}) {
    app_.add_flag_callback(name, [name] { throw CLI::ValidationError(name, "this option is not supported"); })
        ->group("");
  }
}

void DrawingOptions::add_size_options() {
  const auto add_length = [&](const char* name, const char* help) {
    app_.add_option(name)->description(help)->type_name("LENGTH");
  };
  add_length("-w,--width", "Width in pixels, or with a unit as in 5cm; keeps the aspect ratio");
  add_length("-h,--height", "Height; with --width, the image fits within both");
  app_.add_option("-z,--zoom", options_.page.zoom, "Scale the page (1); --width and --height are then maximums")
      ->check(CLI::PositiveNumber);
  app_.add_option("-x,--x-zoom", options_.layout.stretch.x, "Scale horizontally")->check(CLI::PositiveNumber);
  app_.add_option("-y,--y-zoom", options_.layout.stretch.y, "Scale vertically")->check(CLI::PositiveNumber);
  app_.add_flag("-a,--keep-aspect-ratio")->description("The default, except when called as rsvg-convert");
  add_length("--page-width", "With --page-height, the size of a canvas on which the image is placed");
  add_length("--page-height", "See --page-width");
  add_length("--left", "The image's distance from the left of the canvas");
  add_length("--top", "The image's distance from the top of the canvas");
  app_.get_option("--page-width")->needs("--page-height");
  app_.get_option("--page-height")->needs("--page-width");
  for (const char* name : {"--dpi-x", "--dpi-y"}) app_.add_option(name)->group("");
}

void DrawingOptions::add_content_options() {
  SvgOptions& svg = options_.svg;
  app_.add_option("-i,--export-id", svg.element_id, "Draw only this element, cropped to it")->type_name("ID");
  app_.add_flag("--export-area-page")->description("With --export-id, keep the whole page");
  app_.add_flag("--export-area-drawing", options_.layout.crops_page, "Size the page, then crop it to its content");
  app_.add_option("-s,--stylesheet", options_.style_sheet_file, "A CSS file to apply")->type_name("FILE");
  app_.add_option("-l,--languages,--accept-language", languages_, "For systemLanguage, as in de,en (en)")
      ->type_name("LIST");
  app_.add_option("--resources-dir", svg.resource_directory, "The directory that links are relative to")
      ->check(CLI::ExistingDirectory)
      ->type_name("DIR");
  const auto add_hint = [&](const std::string& property, const std::vector<std::string>& values) {
    app_.add_option("--" + property, rendering_hints_[property])->check(CLI::IsMember(values))->group("");
  };
  add_hint("shape-rendering", {"optimizeSpeed", "crispEdges", "geometricPrecision"});
  add_hint("text-rendering", {"optimizeSpeed", "optimizeLegibility", "geometricPrecision"});
  add_hint("image-rendering",
           {"optimizeQuality", "optimizeSpeed", "smooth", "high-quality", "crisp-edges", "pixelated"});
}

void DrawingOptions::add_font_options() {
  SvgOptions& svg = options_.svg;
  app_.add_option("--font-size", svg.font_size, std::format("The initial font size in pixels ({})", svg.font_size))
      ->check(CLI::PositiveNumber);
  app_.add_option("--font-family", svg.font_family, "The family of text that names none")->type_name("NAME");
  for (const std::string generic : {"serif", "sans-serif", "monospace", "cursive", "fantasy"}) {
    app_.add_option_function<std::string>(
            "--" + generic + "-family",
            [&svg, generic](const std::string& name) { svg.generic_families[generic] = name; },
            "The family for " + generic)
        ->type_name("NAME");
  }
}

double DrawingOptions::get_pixels(const std::string& name) const {
  return app_.has_option(name) ? parse_length_option(name, app_[name]->results().back(), options_.svg.dpi) : 0;
}

int DrawingOptions::get_pixel_count(const std::string& name) const {
  if (!app_.has_option(name)) return 0;
  const double pixel_count = std::ceil(get_pixels(name) - 0.01);
  if (!(pixel_count >= 1 && pixel_count <= FrameOptions::kMaxSize)) {
    throw CLI::ValidationError(name, std::format("expected a length of 1 to {} pixels, got '{}'",
                                                 FrameOptions::kMaxSize, app_[name]->results().back()));
  }
  return static_cast<int>(pixel_count);
}

void DrawingOptions::apply_resolution() {
  std::optional<double> dpi;
  for (const std::string name : {"--dpi", "--dpi-x", "--dpi-y"}) {
    if (!app_.has_option(name)) continue;
    const auto value = app_[name]->as<double>();
    if (!(value > 0 && std::isfinite(value)))
      throw CLI::ValidationError(name, std::format("expected a positive number, got {}", value));
    if (dpi.value_or(value) != value)
      throw CLI::ValidationError(name, std::format("both axes must have one resolution, got {} and {}", *dpi, value));
    dpi = value;
  }
  if (dpi) options_.svg.dpi = options_.picture.dpi = *dpi;
}

void DrawingOptions::apply_sizes() {
  PageOptions& page = options_.page;
  DrawingLayout& layout = options_.layout;
  page.width = get_pixel_count("--width");
  page.height = get_pixel_count("--height");
  layout.canvas_width = get_pixel_count("--page-width");
  layout.canvas_height = get_pixel_count("--page-height");
  layout.offset = {get_pixels("--left"), get_pixels("--top")};
  const bool has_zoom = app_.has_option("--zoom") || app_.has_option("--x-zoom") || app_.has_option("--y-zoom");
  layout.is_size_a_maximum = has_zoom && options_.convention != Convention::kResvg;
  layout.keeps_aspect_ratio = options_.convention != Convention::kRsvgConvert || app_.has_option("--keep-aspect-ratio");
  const bool has_element = !options_.svg.element_id.empty();
  layout.fits_content = options_.trim || (has_element && !app_.has_option("--export-area-page"));
}

void DrawingOptions::apply_style() {
  SvgOptions& svg = options_.svg;
  if (svg.element_id.starts_with('#')) svg.element_id.erase(0, 1);
  if (languages_.empty() && options_.convention == Convention::kRsvgConvert) languages_ = get_locale_languages();
  if (!languages_.empty()) svg.languages = parse_languages(languages_);
  if (!options_.style_sheet_file.empty()) svg.style_sheet = read_input(options_.style_sheet_file);
  for (const auto& [property, value] : rendering_hints_) {
    if (!value.empty()) svg.style_sheet += std::format("\n:where(:root:not([{0}])) {{ {0}: {1} }}", property, value);
  }
}

void DrawingOptions::apply_values() {
  apply_resolution();
  apply_sizes();
  apply_style();
}

}  // namespace kerf::apps
