#include "codecs/image/zlib_deflate.h"

#include <memory>
#include <new>

#include <zlib.h>

#include "kerf/error.h"
#include "support/lazy_function.h"

namespace kerf {
namespace zlib {

constexpr const char* kLibrary = "libz.so.1";
KERF_LAZY_FUNCTION(kLibrary, deflate);
KERF_LAZY_FUNCTION(kLibrary, deflateBound);
KERF_LAZY_FUNCTION(kLibrary, deflateEnd);
KERF_LAZY_FUNCTION(kLibrary, deflateInit2_);

}  // namespace zlib

std::string deflate_with_zlib(std::span<const std::uint8_t> input, int level, bool is_final) {
  constexpr std::size_t kFlushBytes = 16;
  z_stream stream{};
  // A negative window size omits the header and the checksum.
  if (zlib::deflateInit2_(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY, ZLIB_VERSION,
                          sizeof stream) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> stream_guard(&stream, zlib::deflateEnd);
  std::string output(zlib::deflateBound(&stream, input.size()) + kFlushBytes, 0);
  stream.next_in = const_cast<std::uint8_t*>(input.data());
  stream.avail_in = input.size();
  stream.next_out = reinterpret_cast<std::uint8_t*>(output.data());
  stream.avail_out = output.size();
  if (zlib::deflate(&stream, is_final ? Z_FINISH : Z_SYNC_FLUSH) != (is_final ? Z_STREAM_END : Z_OK))
    throw Error("cannot compress the PNG image");
  return output.substr(0, stream.total_out);
}

}  // namespace kerf
