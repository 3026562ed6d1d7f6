#include "support/lazy_function.h"

#include <dlfcn.h>

#include <format>

#include "kerf/error.h"

namespace kerf {

void* find_symbol(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr)
    throw Error(std::format("cannot load {} from {}, which this input requires: {}", name, library, dlerror()));
  return symbol;
}

}  // namespace kerf
