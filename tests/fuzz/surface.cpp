#include "support.h"

void kerf::fuzz::process_input(std::string_view bytes) {
  write_input_file("heights", bytes);
  render_csg(R"(surface("heights");)");
}
