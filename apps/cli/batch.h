#pragma once

#include <span>

#include "common/options.h"
#include "progress.h"
#include "tasks.h"

namespace kerf::cli {

/// Renders `tasks` in parallel, reports those that fail, and returns the exit status. Call it once, before exiting: it
/// does not destroy the renderers, because freeing a large model would add 10% to the run time.
int render_batch(const apps::Options& options, std::span<const Task> tasks, Progress& progress);

}  // namespace kerf::cli
