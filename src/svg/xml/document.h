// A parsed XML file: one flat array of elements in document order, whose strings are mostly views of the file's text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/error.h"
#include "support/index_table.h"
#include "svg/xml/name.h"

namespace kerf::svg {

struct Attribute {
  const char* data = nullptr;
  std::uint32_t size = 0;
  Name name = "#foreign";

  std::string_view get_value() const { return {data, size}; }
};

/// An element or a text node. Its `descendant_count` descendants follow it in `Document::elements`.
struct Element {
  class Children;

  const Attribute* first_attribute = nullptr;
  Name name = "#foreign";
  std::uint32_t descendant_count = 0;
  std::uint32_t distance_to_parent = 0;
  std::uint32_t source_offset = 0;           ///< The byte offset of the start tag in `Document::text`.
  std::uint32_t declaration_list_index = 0;  ///< Set by `Cascade::apply`.
  std::uint32_t path_index = 0;              ///< Set by `parse_all_paths`.
  std::uint16_t attribute_count = 0;
  bool is_html = false;
  mutable bool is_being_converted = false;  ///< Set during a `ScopedVisit`, to detect reference cycles.

  std::span<const Attribute> get_attributes() const { return {first_attribute, attribute_count}; }

  std::optional<std::string_view> find_attribute(Name key) const {
    for (const Attribute& attribute : get_attributes()) {
      if (attribute.name == key) return attribute.get_value();
    }
    return std::nullopt;
  }

  /// Returns the value of the attribute `key`, or an empty string if it is absent.
  std::string_view operator[](Name key) const { return find_attribute(key).value_or(std::string_view()); }
  std::string_view get_href() const { return find_attribute("href").value_or((*this)["xlink:href"]); }
  /// Returns the text of a "#characters" node, or an empty string for any other element.
  std::string_view get_characters() const { return (*this)["#characters"]; }

  const Element* get_parent() const { return distance_to_parent == 0 ? nullptr : this - distance_to_parent; }
  const Element* get_subtree_end() const { return this + descendant_count + 1; }
  Children get_children() const;
  /// Returns the concatenated text nodes of this subtree.
  std::string get_text_content() const;
};

/// A range over the direct children of an element.
class Element::Children {
 public:
  struct Iterator {
    const Element* element;

    const Element& operator*() const { return *element; }
    void operator++() { element = element->get_subtree_end(); }
    bool operator==(const Iterator&) const = default;
  };

  explicit Children(const Element& parent) : parent_(parent) {}

  Iterator begin() const { return {&parent_ + 1}; }
  Iterator end() const { return {parent_.get_subtree_end()}; }

 private:
  const Element& parent_;
};

inline Element::Children Element::get_children() const {
  return Children(*this);
}

/// A monotonic allocator for trivially destructible values, which stay valid until the arena is destroyed.
class Arena {
 public:
  template <class T>
  std::span<const T> copy(std::span<const T> items) {
    auto* destination = static_cast<T*>(memory_.allocate(items.size_bytes() + 1, alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), destination);
    return {destination, items.size()};
  }

  std::string_view copy(std::string_view text) { return {copy<char>(text).data(), text.size()}; }

 private:
  /// Allocates from the heap, and backs large blocks with transparent huge pages.
  class HugePageResource : public std::pmr::memory_resource {
    void* do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
  };

  HugePageResource upstream_;
  std::pmr::monotonic_buffer_resource memory_{&upstream_};
};

class Document {
 public:
  /// Parses `bytes`, which may be gzip-compressed and in any encoding. Throws `Error`.
  Document(std::string bytes, std::filesystem::path path, NameTable& names, bool requires_declared_prefixes);

  const Element& get_root() const { return elements.front(); }
  /// Returns the first element with `id`, or null. The first call builds the index.
  const Element* find_by_id(std::string_view id);
  /// Converts a byte `offset` in `text` to a line and column, in O(`offset`) time.
  Place get_location(std::size_t offset) const;

  std::filesystem::path file;
  std::string text;  ///< In UTF-8.
  std::vector<Element> elements;
  /// The URLs of the `xml-stylesheet` processing instructions.
  std::vector<std::string_view> style_sheet_links;
  Arena arena;

 private:
  IndexTable ids_;
  bool has_id_index_ = false;
};

}  // namespace kerf::svg
