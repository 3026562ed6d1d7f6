#include "support/io/source.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <system_error>
#include <utility>

#include "kerf/files.h"
#include "support/deadline.h"
#include "support/memory/huge_page_allocator.h"
#include "support/memory/memory_budget.h"
#include "support/rethrow.h"
#include "support/strings/ascii.h"

namespace kerf {
namespace {

constexpr std::size_t kBlockBytes = 1 << 20;

[[noreturn]] void throw_read_error() {
  throw Error("cannot read the file: " + std::generic_category().message(errno));
}

std::string read_stream(int descriptor) {
  StreamBuffer bytes("the size of the input stream");
  for (pollfd stream{descriptor, POLLIN, 0}; poll(&stream, 1, 20) <= 0 || bytes.read_chunk(descriptor);)
    check_deadline();
  return bytes.to_string();
}

std::string read_descriptor(int descriptor) {
  struct stat status{};
  if (descriptor < 0 || fstat(descriptor, &status) != 0) throw_read_error();
  if (!S_ISREG(status.st_mode) || status.st_size == 0) return read_stream(descriptor);
  if (status.st_size >> 31 != 0) {
    throw Error(std::format("the file size of {} bytes is over the limit of 2 GiB", status.st_size));
  }
  check_memory(static_cast<double>(status.st_size), "the contents of a file");
  std::string bytes;
  reserve_with_huge_pages(bytes, status.st_size);
  bytes.resize(status.st_size);
  for (std::size_t size = 0; size < bytes.size();) {
    const ssize_t byte_count = read(descriptor, &bytes[size], bytes.size() - size);
    if (byte_count < 0) throw_read_error();
    if (byte_count == 0) bytes.resize(size);
    size += byte_count;
  }
  return bytes;
}

}  // namespace

bool StreamBuffer::read_chunk(int descriptor) {
  if (size_ == blocks_.size() * kBlockBytes) blocks_.push_back(std::make_unique_for_overwrite<char[]>(kBlockBytes));
  const ssize_t byte_count = read(descriptor, &blocks_.back()[size_ % kBlockBytes], kBlockBytes - size_ % kBlockBytes);
  if (byte_count < 0 && errno != EINTR && errno != EAGAIN) throw_read_error();
  size_ += std::max<ssize_t>(byte_count, 0);
  if (size_ > max_bytes_) throw Error(std::format("{} is over the limit of {} MiB", description_, max_bytes_ >> 20));
  return byte_count != 0;
}

std::string StreamBuffer::to_string() const {
  std::string bytes;
  reserve_with_huge_pages(bytes, size_);
  for (const auto& block : blocks_) bytes.append(block.get(), std::min(kBlockBytes, size_ - bytes.size()));
  return bytes;
}

std::string read_file(const std::filesystem::path& file) {
  // Without O_NONBLOCK, opening a FIFO blocks until it has a writer, regardless of the deadline.
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const std::unique_ptr<const int, void (*)(const int*)> close_guard(
      descriptor < 0 ? nullptr : &descriptor, [](const int* open_descriptor) { close(*open_descriptor); });
  try {
    return read_descriptor(descriptor);
  } catch (const Error& error) {
    rethrow_with_context(error, error.cause(), {file.string()});
  }
}

std::string read_input(const std::filesystem::path& file) {
  return file == "-" ? read_descriptor(STDIN_FILENO) : read_file(file);
}

std::string_view validate_text_encoding(std::string_view bytes, const std::string& name) {
  using namespace std::string_view_literals;
  // Without a byte order mark, UTF-16 has a zero beside each ASCII character.
  const bool has_wide_characters = bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) &&
                                   (bytes[0] == 0) == (bytes[2] == 0) && (bytes[1] == 0) == (bytes[3] == 0);
  if (has_wide_characters || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
      bytes.starts_with("\0\0\xFE\xFF"sv)) {
    throw Error("the text encoding is UTF-16 or UTF-32; save it as UTF-8", {name});
  }
  if (bytes.starts_with("\x1F\x8B") || bytes.starts_with("PK\3\4")) {
    throw Error("the file is compressed with gzip or ZIP; decompress it first", {name});
  }
  return bytes;
}

std::string get_lower_case_extension(const std::filesystem::path& file) {
  return to_lower_case(file.extension().string());
}

Source::Source(std::string_view content, std::string file) : text(content), name(std::move(file)) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
}

Place Source::get_location(const char* position) const {
  if (!has_line_numbers) return {name};
  const std::string_view prefix = text.substr(0, position - text.data());
  const std::string_view line = prefix.substr(prefix.rfind('\n') + 1);
  const auto is_leading_byte = [](char c) { return (c & 0xC0) != 0x80; };
  return {name, static_cast<int>(std::ranges::count(prefix, '\n')) + 1,
          static_cast<int>(std::ranges::count_if(line, is_leading_byte)) + 1};
}

}  // namespace kerf
