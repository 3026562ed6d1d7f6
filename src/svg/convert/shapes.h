#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Parses all path data and point lists of `document` into `context.parsed_paths`, in parallel, and sets
/// `Element::path_index`.
void parse_all_paths(ConversionContext& context, Document& document);

bool is_shape(Name name);

/// Returns the geometry of `shape`, or null if it has none.
std::shared_ptr<const Path> get_shape_path(ConversionContext& context, const Element& shape,
                                           const InheritedState& state);

/// Returns the indices of the verbs in the path of `shape` that end in the interior of an arc. They take no markers.
std::vector<std::uint32_t> find_arc_joints(ConversionContext& context, const Element& shape,
                                           const InheritedState& state);

/// `radii` is clamped to half the width and height of `rectangle`.
Path make_rounded_rectangle(const Rectangle& rectangle, Point2 radii);

}  // namespace kerf::svg
