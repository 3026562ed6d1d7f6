#include "common/diagnostics.h"

#include <cstdio>
#include <new>
#include <typeinfo>
#include <utility>

#include "kerf/memory.h"

namespace kerf::apps {
namespace {

std::string append_option_hint(std::string message) {
  if (message.contains("outside the allowed directories")) message += "; use --allow-dir to allow another directory";
  return message;
}

std::string append_option_hint(std::string message, const std::exception& exception) {
  if (is_memory_limit_error(exception)) return message + "; use --max-memory to change the limit";
  return append_option_hint(std::move(message));
}

}  // namespace

bool is_memory_limit_error(const std::exception& exception) {
  return dynamic_cast<const MemoryLimitError*>(&exception) != nullptr;
}

std::string format_exception(const std::exception& exception) {
  if (typeid(exception) == typeid(std::bad_alloc)) return "out of memory";
  return append_option_hint(exception.what(), exception);
}

std::string format_cause(const Error& error) {
  return append_option_hint(error.cause(), error);
}

std::string format_warning(const Warning& warning) {
  return "kerf: warning: " + append_option_hint(warning.text());
}

int report_usage_error(const std::string& message) {
  std::fprintf(stderr, "kerf: error: %s\nRun kerf --help for the options.\n", message.c_str());
  return kExitUsageError;
}

}  // namespace kerf::apps
