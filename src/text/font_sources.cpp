#include "text/font_sources.h"

#include <mutex>
#include <system_error>

#include "kerf/error.h"

namespace kerf {
namespace {

std::mutex font_sources_mutex;
constinit FontSources font_sources;
bool are_font_sources_frozen = false;

}  // namespace

void set_font_sources(const FontSources& sources) {
  FontSources absolute_sources = sources;
  for (std::filesystem::path& path : absolute_sources.paths) {
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
      throw Error("there is no such font file or directory", {path.string()});
    path = std::filesystem::absolute(path);
  }
  const std::scoped_lock lock(font_sources_mutex);
  if (are_font_sources_frozen) throw Error("the font sources must be set before the first text is loaded");
  font_sources = absolute_sources;
}

const FontSources& freeze_font_sources() {
  const std::scoped_lock lock(font_sources_mutex);
  are_font_sources_frozen = true;
  return font_sources;
}

}  // namespace kerf
