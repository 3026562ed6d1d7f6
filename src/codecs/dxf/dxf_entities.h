// The syntax of text DXF, which both DXF readers share.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "codecs/common/tokenizer.h"

namespace kerf {

inline constexpr std::size_t kMaxDxfSegmentCount = 5'000'000;

/// The (group code, value) pairs from one group code 0 to the next. Members throw `Error` with the source location of a
/// value that is not a number of magnitude below 1e12.
struct DxfEntity {
  std::string_view type;
  const Source* source = nullptr;
  std::vector<std::pair<int, std::string_view>> groups;

  /// Returns the first value with `code`, or an empty view.
  std::string_view get_value(int code) const;
  double parse_number(std::string_view text) const;
  double get_number(int code, double default_value = 0) const;
  bool has_flag(int code, int flag) const;
  /// Returns the point whose x coordinate has `code`.
  Vec3 get_point(int code, const Vec3& default_point = Vec3(0)) const;
  /// Returns each point whose x coordinate has `code`.
  std::vector<Vec3> get_all_points(int code) const;
  Vec3 get_extrusion_direction() const { return get_point(210, {0, 0, 1}); }
};

/// `source` must outlive the result. Throws `Error`.
std::vector<DxfEntity> read_dxf_entities(const Source& source);

/// Returns the length of a drawing unit in millimeters, or 1 if the header defines none.
double get_dxf_unit_length(std::span<const DxfEntity> entities);

/// Throws `Error` if `segment_count` exceeds `kMaxDxfSegmentCount`.
void check_dxf_segment_count(std::size_t segment_count);

}  // namespace kerf
