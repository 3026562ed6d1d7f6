#include "support/strings/ascii.h"

namespace kerf {

std::string to_lower_case(std::string_view text) {
  std::string lower_case(text);
  for (char& c : lower_case) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower_case;
}

}  // namespace kerf
