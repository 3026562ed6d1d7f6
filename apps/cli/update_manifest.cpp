// After its header, a manifest has a line for each file: a digest and a quoted absolute path. The last line is "end".
#include "update_manifest.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <fstream>
#include <sstream>
#include <string_view>
#include <system_error>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/operands.h"
#include "kerf/files.h"

namespace kerf::cli {
namespace {

namespace fs = std::filesystem;

/// A manifest of another version is ignored, so its outputs are rendered again.
constexpr int kManifestVersion = 1;
/// The digest of a file whose contents at the time of loading are not known. It matches no file.
constexpr std::string_view kUnknownDigest = "unknown";

std::string compute_file_digest(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (!fs::exists(status)) return "missing";
  if (fs::is_directory(status)) return "directory";
  std::ifstream stream;
  if (fs::is_regular_file(status)) stream.open(file, std::ios::binary);
  if (!stream.is_open()) return std::string(kUnknownDigest);
  XXH64_hash_t digest = 0;
  for (std::string chunk(1 << 16, 0); stream.read(chunk.data(), std::ssize(chunk)).gcount() > 0;)
    digest = XXH3_64bits_withSeed(chunk.data(), stream.gcount(), digest);
  return std::format("{:016x}", digest);
}

/// Returns a digest of all that determines the outputs, apart from the contents of files.
XXH64_hash_t compute_settings_digest(const apps::Options& options, const fs::path& input,
                                     const std::vector<fs::path>& outputs) {
  std::ostringstream text;
  text << options.output_settings << fs::absolute(input);
  for (const fs::path& output : outputs) text << fs::absolute(output);
  for (const char* name : {"KERF_DIALECT", "OPENSCADPATH", "OPENSCAD_FONT_PATH"}) {
    if (const char* value = std::getenv(name)) text << name << '=' << value << '\n';
  }
  const ColorScheme& scheme = options.scheme;
  for (const Color& color : {scheme.background, scheme.horizon.value_or(scheme.background), scheme.solid, scheme.cut,
                             scheme.axes, scheme.crosshairs})
    text << std::format("{} {} {} {}\n", color.red, color.green, color.blue, color.alpha);
  return XXH3_64bits(text.view().data(), text.view().size());
}

}  // namespace

UpdateManifest::UpdateManifest(const apps::Options& options, const Task& task)
    : input_(task.input), outputs_(list_output_files(options, task)) {
  const auto is_stream = [](const fs::path& file) {
    std::error_code error;
    return apps::is_stream(file) || file == "/dev/stdout" || fs::is_other(file, error);
  };
  if (is_stream(input_) || outputs_.empty() || std::ranges::any_of(outputs_, is_stream)) return;
  manifest_path_ = outputs_[0].parent_path() / ("." + outputs_[0].filename().string() + ".kerf");
  header_ = std::format("kerf manifest {}, settings {:016x}", kManifestVersion,
                        compute_settings_digest(options, input_, outputs_));
}

bool UpdateManifest::is_current() const {
  std::ifstream stream(manifest_path_);
  std::string header;
  if (!std::getline(stream, header) || header != header_) return false;
  std::string digest;
  for (fs::path file; stream >> digest >> file;) {
    if (digest == kUnknownDigest || digest != compute_file_digest(file)) return false;
  }
  return digest == "end";
}

void UpdateManifest::write(std::set<fs::path> dependencies) const {
  if (manifest_path_.empty()) return;
  dependencies.insert(input_);
  std::ostringstream text;
  text << header_ << '\n';
  for (const fs::path& file : dependencies) {
    const std::string digest = compute_file_digest(file);
    std::error_code error;
    const fs::file_time_type write_time = fs::last_write_time(file, error);
    const bool was_modified_since_start = write_time >= start_time_ && write_time <= fs::file_time_type::clock::now();
    text << (was_modified_since_start ? kUnknownDigest : std::string_view(digest)) << ' ' << fs::absolute(file) << '\n';
  }
  for (const fs::path& file : outputs_) text << compute_file_digest(file) << ' ' << fs::absolute(file) << '\n';
  replace_file(manifest_path_, {{text.view(), "end\n"}});
}

}  // namespace kerf::cli
