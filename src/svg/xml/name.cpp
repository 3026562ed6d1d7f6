#include "svg/xml/name.h"

namespace kerf::svg {

NameTable::NameTable() {
  for (std::uint32_t index = 0; index < Name::kBuiltinCount; ++index) intern(Name::get_builtin_text(index));
}

std::uint32_t NameTable::intern(std::string_view text) {
  const std::uint32_t index =
      table_.find_or_add(hash_bytes<char>(text), texts_.size(), [&](std::uint32_t i) { return texts_[i] == text; });
  if (index == texts_.size()) texts_.push_back(text);
  return index;
}

}  // namespace kerf::svg
