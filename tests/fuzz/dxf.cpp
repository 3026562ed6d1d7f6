#include "support.h"

void kerf::fuzz::process_input(std::string_view bytes) {
  write_input_file("input.dxf", bytes);
  render_directly_and_imported("input.dxf");
}
