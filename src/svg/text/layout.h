#pragma once

#include <vector>

#include "svg/text/clusters.h"

namespace kerf::svg {

/// Sets `Cluster::to_user` for each of `clusters`, and sorts them into logical order.
void lay_out_clusters(ConversionContext& context, const TextContent& content, const InheritedState& state,
                      std::vector<Cluster>& clusters);

}  // namespace kerf::svg
