// Solids and drawings as bytes, to store them or send them to another process. What a tree shares is stored once, and
// later releases read the bytes too.
#pragma once

#include <string>
#include <string_view>

#include "kerf/drawing.h"
#include "kerf/export.h"
#include "kerf/solid.h"

namespace kerf {

KERF_API std::string serialize_solid(const Solid& solid);
KERF_API std::string serialize_drawing(const Drawing& drawing);
KERF_API std::string serialize_paint(const Paint& paint);
KERF_API std::string serialize_path(const Path& path);

// These throw `Error` if `bytes` are damaged or of a newer version.

KERF_API Solid deserialize_solid(std::string_view bytes);
KERF_API Drawing deserialize_drawing(std::string_view bytes);
KERF_API Paint deserialize_paint(std::string_view bytes);
KERF_API Path deserialize_path(std::string_view bytes);

}  // namespace kerf
