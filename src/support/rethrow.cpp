#include "support/rethrow.h"

#include <utility>

#include "kerf/memory.h"
#include "support/deadline.h"

namespace kerf {

void rethrow_with_context(const Error& error, const std::string& cause, Place location) {
  if (dynamic_cast<const MemoryLimitError*>(&error) != nullptr) throw MemoryLimitError(cause, std::move(location));
  throw Error(cause, std::move(location));
}

void rethrow_if_over_limit(const Error& error) {
  if (dynamic_cast<const MemoryLimitError*>(&error) != nullptr) throw MemoryLimitError(error.cause(), error.place());
  check_deadline();
}

}  // namespace kerf
