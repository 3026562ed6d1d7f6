// The parser, the customizer and the evaluator, in both dialects. The csg target covers geometry.
#include "kerf/memory.h"
#include "kerf/script.h"
#include "support.h"

void kerf::fuzz::process_input(std::string_view bytes) {
  const MemoryLimit memory_limit(get_memory_usage() + (std::size_t{64} << 20));
  const Script script = Script::parse(
      bytes, "-",
      {.timeout = 0.1, .confine = true, .dialect = bytes.size() % 2 == 0 ? Dialect::kAuto : Dialect::kDevelopment});
  script.format_parameters();
  script.export_csg([](std::string_view /*text*/) {});
}
