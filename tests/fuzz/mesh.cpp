// Fuzzes the STL, OFF, OBJ, PLY, AMF, 3MF and glTF readers, for a direct input and for `import`. The format is detected
// from the content, so that unmodified mesh files serve as seeds. Also fuzzes `deserialize_solid`.
#include <algorithm>
#include <string>

#include <zip.h>

#include "kerf/serialization.h"
#include "support.h"

namespace kerf::fuzz {
namespace {

/// Writes `xml` as the model of "input.3mf", and its end from "<config" on as the settings of both slicers. Mutating a
/// finished ZIP archive would only break its checksum.
void write_3mf_archive(std::string_view xml) {
  zip_t* archive = zip_open(write_input_file("input.3mf", "").c_str(), ZIP_TRUNCATE, nullptr);
  const auto add_entry = [&](const char* name, std::string_view text) {
    const auto entry = zip_file_add(archive, name, zip_source_buffer(archive, text.data(), text.size(), 0), 0);
    zip_set_file_compression(archive, entry, ZIP_CM_STORE, 0);
  };
  const std::size_t model_size = std::min(xml.find("<config"), xml.size());
  add_entry("3D/3dmodel.model", xml.substr(0, model_size));
  if (model_size < xml.size()) {
    add_entry("Metadata/Slic3r_PE_model.config", xml.substr(model_size));
    add_entry("Metadata/model_settings.config", xml.substr(model_size));
  }
  zip_close(archive);
}

/// Writes `bytes` to a file with the extension of the detected format, and returns the file's name. An OBJ file can
/// name itself as its material library.
std::string write_mesh_file(std::string_view bytes) {
  if (bytes.contains("<model")) return write_3mf_archive(bytes), "input.3mf";
  const char* name = bytes.contains("3dmodel")                           ? "input.3mf"
                     : bytes.contains("<amf") || bytes.starts_with("PK") ? "input.amf"
                     : bytes.contains("\"asset\"")                       ? "input.gltf"
                     : bytes.starts_with("ply")                          ? "input.ply"
                     : bytes.contains("OFF")                             ? "input.off"
                     : bytes.contains("\nv ")                            ? "input.obj"
                                                                         : "input.stl";
  write_input_file(name, bytes);
  return name;
}

}  // namespace

void process_input(std::string_view bytes) {
  if (bytes.starts_with("kerf-solid")) return render_model({deserialize_solid(bytes)});
  render_directly_and_imported(write_mesh_file(bytes));
}

}  // namespace kerf::fuzz
