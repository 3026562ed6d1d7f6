#include "codecs/mesh/zip.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <memory>
#include <vector>

#include <zip.h>

#include "kerf/error.h"
#include "support/lazy_function.h"
#include "support/memory/memory_budget.h"
#include "support/strings/ascii.h"
#include "support/strings/url.h"

namespace kerf {
namespace {

KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_discard);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_fclose);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_file_strerror);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_fopen_index);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_fread);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_get_num_entries);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_open_from_source);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_source_buffer_create);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_source_free);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_stat_index);
KERF_LAZY_FUNCTION(KERF_LIBZIP, zip_strerror);

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Archive open_archive(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  Archive archive(source ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr, zip_discard);
  if (archive) return archive;
  zip_source_free(source);
  throw Error("the file is not a ZIP archive, or is damaged");
}

zip_stat_t get_entry_status(zip_t* archive, std::uint64_t index) {
  zip_stat_t entry{};
  if (zip_stat_index(archive, index, 0, &entry) != 0) throw Error(zip_strerror(archive));
  return entry;
}

std::string decompress_entry(zip_t* archive, const zip_stat_t& entry) {
  const auto make_error = [&](std::string_view message) {
    return Error(std::format("cannot decompress '{:.80}': {}", entry.name, message));
  };
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive, entry.index, 0), zip_fclose);
  if (!file) throw make_error(zip_strerror(archive));
  std::string content;
  content.reserve(entry.size);
  std::vector<char> buffer(1 << 16);
  // libzip checks the size and the checksum only at the end of the entry.
  while (const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) throw make_error(zip_file_strerror(file.get()));
    if (content.size() + count > entry.size) {
      throw make_error(std::format("the data exceeds its declared size of {} bytes", entry.size));
    }
    content.append(buffer.data(), count);
  }
  return content;
}

}  // namespace

bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK");
}

ZipArchive::ZipArchive(std::string_view bytes) : archive_(open_archive(bytes)) {
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index)
    entries_[normalize_path(get_entry_status(archive_.get(), index).name)] = index;
}

std::string ZipArchive::normalize_path(std::string_view path) {
  std::string decoded = to_lower_case(decode_percent_escapes(path));
  std::ranges::replace(decoded, '\\', '/');
  decoded.erase(0, decoded.find_first_not_of('/'));
  return std::filesystem::path("/" + decoded).lexically_normal().string();
}

std::optional<std::string> ZipArchive::read_entry(const std::string& normalized_path) {
  const auto match = entries_.find(normalized_path);
  if (match == entries_.end()) return std::nullopt;
  const zip_stat_t entry = get_entry_status(archive_.get(), match->second);
  check_memory(static_cast<double>(entry.size), "a file in the archive");
  if (entry.size >> 31 != 0) throw Error("the decompressed size of a file in the archive is over the limit of 2 GiB");
  return decompress_entry(archive_.get(), entry);
}

}  // namespace kerf
