// Includes the entire public API.
#pragma once

#include "kerf/directories.h"
#include "kerf/filter.h"
#include "kerf/fonts.h"
#include "kerf/import_error.h"
#include "kerf/limits.h"
#include "kerf/measure.h"
#include "kerf/memory.h"
#include "kerf/model.h"
#include "kerf/page.h"
#include "kerf/parameter_sets.h"
#include "kerf/parts.h"
#include "kerf/renderer.h"
#include "kerf/script.h"
#include "kerf/serialization.h"
#include "kerf/svg.h"
#include "kerf/threads.h"
