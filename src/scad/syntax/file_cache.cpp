#include "scad/syntax/file_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <mutex>

#include "support/io/source.h"

namespace kerf::scad {
namespace {

/// The cache is emptied when its trees exceed this.
constexpr std::size_t kMaxParsedFileCacheBytes = std::size_t{128} << 20;

struct ParsedFileCache {
  std::mutex mutex;
  std::map<std::string, std::pair<FileStamp, std::shared_ptr<const ParsedFile>>> entries;
  std::size_t byte_count = 0;
  std::shared_ptr<std::byte> chunk;
  std::size_t used_chunk_bytes = 0;
};

ParsedFileCache& get_parsed_file_cache() {
  // Never destroyed, since freeing the trees would only delay the exit.
  static auto* const cache = new ParsedFileCache;
  return *cache;
}

/// The trees of a library's files share huge pages, since faulting in small pages would take a third of the parse time.
std::shared_ptr<std::byte> allocate_library_block(std::size_t& byte_count) {
  constexpr std::size_t kMinBlockBytes = std::size_t{8} << 10;
  constexpr std::size_t kChunkBytes = std::size_t{2} << 20;
  ParsedFileCache& cache = get_parsed_file_cache();
  byte_count = std::max(byte_count, kMinBlockBytes);
  if (byte_count > kChunkBytes / 8) return allocate_pages(byte_count, true);
  const std::scoped_lock lock(cache.mutex);
  if (!cache.chunk || cache.used_chunk_bytes + byte_count > kChunkBytes) {
    cache.chunk = allocate_pages(kChunkBytes, true);
    cache.used_chunk_bytes = 0;
  }
  return {cache.chunk, cache.chunk.get() + std::exchange(cache.used_chunk_bytes, cache.used_chunk_bytes + byte_count)};
}

/// Reads into a buffer that the thread reuses, whose pages are mapped already.
const std::string& read_library_file(const std::string& file, std::size_t expected_byte_count) {
  constexpr std::size_t kMaxBufferBytes = std::size_t{512} << 10;
  thread_local std::string buffer;
  if (expected_byte_count < kMaxBufferBytes) {
    buffer.reserve(kMaxBufferBytes);
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0) {
      buffer.resize_and_overwrite(expected_byte_count + 1, [&](char* bytes, std::size_t) {
        return std::max<ssize_t>(read(descriptor, bytes, expected_byte_count + 1), 0);
      });
      close(descriptor);
      if (buffer.size() == expected_byte_count) return buffer;
    }
  }
  return buffer = read_file(file);
}

}  // namespace

bool FileStamp::is_recent() const {
  using namespace std::chrono;
  // File systems with coarse time stamps store whole seconds; the others advance with the kernel's tick.
  const bool is_coarse = change_time_nanoseconds % std::nano::den == 0;
  const nanoseconds age = system_clock::now().time_since_epoch() - nanoseconds(change_time_nanoseconds);
  return age < (is_coarse ? 2s : 20ms);
}

std::optional<FileStamp> get_file_stamp(const std::string& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStamp{status.st_dev, status.st_ino, status.st_size,
                   status.st_ctim.tv_sec * std::nano::den + status.st_ctim.tv_nsec};
}

void validate_script_text(std::string_view text, const std::string& file_name) {
  validate_text_encoding(text, file_name);
  if (!text.contains('\n') && text.find('\r', text.find("//")) != std::string_view::npos) {
    throw Error("lines end in CR alone, which does not end a comment; save the file with LF", {file_name});
  }
}

std::shared_ptr<const ParsedFile> parse_library_file(const std::string& file, const FileStamp& stamp) {
  ParsedFileCache& cache = get_parsed_file_cache();
  {
    const std::scoped_lock lock(cache.mutex);
    const auto entry = cache.entries.find(file);
    if (entry != cache.entries.end() && entry->second.first == stamp) return entry->second.second;
  }
  const bool is_cacheable = !stamp.is_recent();
  const std::string& text = read_library_file(file, stamp.byte_count);
  validate_script_text(text, file);
  auto parsed = std::make_shared<const ParsedFile>(
      parse_file({text, Symbol(file)}, {.allocate_block = is_cacheable ? allocate_library_block : nullptr}));
  if (is_cacheable) {
    const std::scoped_lock lock(cache.mutex);
    if (cache.byte_count > kMaxParsedFileCacheBytes) {
      cache.entries.clear();
      cache.byte_count = 0;
    }
    cache.byte_count += parsed->arena.get_byte_count();
    cache.entries[file] = {stamp, parsed};
  }
  return parsed;
}

}  // namespace kerf::scad
