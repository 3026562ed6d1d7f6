#include "kerf/svg.h"

#include <filesystem>
#include <format>
#include <string>
#include <string_view>
#include <utility>

#include "kerf/files.h"
#include "support/deadline.h"
#include "support/guarded_load.h"
#include "svg/convert/page.h"

namespace kerf {
namespace {

Svg read_svg(std::string bytes, const std::filesystem::path& file, const SvgOptions& options) {
  svg::ResourceLoader loader(file, options);
  svg::WorkBudget budget(loader);
  svg::ConversionContext context(loader, budget, options, 0);
  svg::Document& document = context.open({std::move(bytes), file});
  if (!options.element_id.empty()) {
    const svg::Element* element = document.find_by_id(options.element_id);
    if (!element) throw Error(std::format("no element has the id '{}'", options.element_id));
    if (element != &document.get_root()) context.exported_element = element;
  }
  const svg::DecodedImage page = svg::convert_page(context);
  // A timeout in a nested image is caught as a warning, so the deadline is checked again.
  check_deadline();
  if (context.exported_element && page.drawing.empty()) {
    throw Error(
        std::format("the element '{}' draws nothing: it is empty, hidden or only a definition", options.element_id),
        loader.get_location(*context.exported_element));
  }
  return {page.drawing,
          page.size.x,
          page.size.y,
          std::move(loader.warnings),
          {loader.linked_files.begin(), loader.linked_files.end()}};
}

}  // namespace

Svg load_svg(const std::filesystem::path& file, const SvgOptions& options) {
  return run_guarded_load(file, options.timeout, [&] { return read_svg(read_input(file), file, options); });
}

Svg parse_svg(std::string_view bytes, const std::filesystem::path& file, const SvgOptions& options) {
  return run_guarded_load(file, options.timeout, [&] { return read_svg(std::string(bytes), file, options); });
}

}  // namespace kerf
