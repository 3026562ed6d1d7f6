#include "support.h"

void kerf::fuzz::process_input(std::string_view bytes) {
  render_csg(bytes);
}
