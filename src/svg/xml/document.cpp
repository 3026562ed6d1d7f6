#include "svg/xml/document.h"

#include <algorithm>
#include <utility>

#include "support/io/source.h"
#include "support/memory/huge_page_allocator.h"
#include "svg/xml/encoding.h"
#include "svg/xml/parser.h"

namespace kerf::svg {

std::string Element::get_text_content() const {
  std::string content;
  for (const Element* descendant = this; descendant != get_subtree_end(); ++descendant)
    content += descendant->get_characters();
  return content;
}

void* Arena::HugePageResource::do_allocate(std::size_t bytes, std::size_t alignment) {
  void* block = std::pmr::new_delete_resource()->allocate(bytes, alignment);
  advise_huge_pages(block, bytes);
  return block;
}

void Arena::HugePageResource::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
}

Document::Document(std::string bytes, std::filesystem::path path, NameTable& names, bool requires_declared_prefixes)
    : file(std::move(path)), text(decode_xml_to_utf8(std::move(bytes), file.string())) {
  parse_xml(*this, names, requires_declared_prefixes);
}

const Element* Document::find_by_id(std::string_view id) {
  const auto make_id_predicate = [this](std::string_view expected_id) {
    return [this, expected_id](std::uint32_t index) { return elements[index]["id"] == expected_id; };
  };
  if (!std::exchange(has_id_index_, true)) {
    for (std::uint32_t index = 0; index < elements.size(); ++index) {
      const std::string_view element_id = elements[index]["id"];
      if (!element_id.empty()) ids_.find_or_add(hash_bytes<char>(element_id), index, make_id_predicate(element_id));
    }
  }
  const std::optional<std::uint32_t> index = ids_.find(hash_bytes<char>(id), make_id_predicate(id));
  return index ? &elements[*index] : nullptr;
}

Place Document::get_location(std::size_t offset) const {
  const Source source(text, file.string());
  return source.get_location(std::max(text.data() + offset, source.text.data()));
}

}  // namespace kerf::svg
