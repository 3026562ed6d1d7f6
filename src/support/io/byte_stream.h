// The primitives of kerf's stored formats. Numbers are little-endian, and an array starts with its 32-bit length.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kerf/error.h"

namespace kerf {

static_assert(std::endian::native == std::endian::little);

/// A stored format. Its bytes start with "kerf-", `name` and `version`.
struct StoredFormat {
  std::string_view name;
  std::uint32_t version;
};

class ByteWriter {
 public:
  explicit ByteWriter(const StoredFormat& format) : bytes_(std::string("kerf-").append(format.name)) {
    write_values(format.version);
  }

  template <class... Values>
  void write_values(const Values&... values) {
    (bytes_.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  }

  template <class Items>
  void write_array(const Items& items) {
    write_values(static_cast<std::uint32_t>(items.size()));
    bytes_.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(*items.data()));
  }

  std::string release_bytes() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Every member throws `Error` if the bytes are damaged.
class ByteReader {
 public:
  ByteReader(std::string_view bytes, const StoredFormat& format)
      : bytes_(bytes), total_byte_count_(bytes.size()), name_(format.name) {
    check_validity(take_bytes(5) == "kerf-" && take_bytes(name_.size()) == name_, "signature");
    if (const auto version = read_value<std::uint32_t>(); version != format.version)
      throw Error(std::format("the version of a serialized {} must be {}, got {}", name_, format.version, version));
  }

  void check_validity(bool is_valid, std::string_view field) const {
    if (is_valid) return;
    throw Error(std::format("the serialized {} has an invalid {} before byte {}", name_, field,
                            total_byte_count_ - bytes_.size()));
  }

  bool is_at_end() const { return bytes_.empty(); }

  template <class Value>
  Value read_value() {
    Value value{};
    std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
    return value;
  }

  bool read_flag() { return read_value<std::uint8_t>() != 0; }

  template <class Item>
  std::vector<Item> read_array() {
    const std::string_view bytes = take_bytes(read_value<std::uint32_t>() * sizeof(Item));
    std::vector<Item> items(bytes.size() / sizeof(Item));
    std::ranges::copy(bytes, reinterpret_cast<char*>(items.data()));
    return items;
  }

  std::string_view take_bytes(std::size_t byte_count) {
    check_validity(byte_count <= bytes_.size(), "length");
    return std::exchange(bytes_, bytes_.substr(byte_count)).substr(0, byte_count);
  }

 private:
  std::string_view bytes_;
  std::size_t total_byte_count_;
  std::string_view name_;
};

}  // namespace kerf
