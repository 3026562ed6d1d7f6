// Lazy loading, for the libraries that measurably slow start-up when they are linked. A small render takes about 5 ms
// in total. Linking libzip (which loads libcrypto) would add 1.7 ms, fontconfig with FreeType and HarfBuzz 1.2 ms, and
// libspng (which loads zlib) 0.2 ms. Libraries that add less than 0.1 ms are linked normally.
#pragma once

#include <atomic>

namespace kerf {

/// Returns the address of the symbol `name` in `library`, which is loaded if necessary and never unloaded. Throws
/// `Error`.
void* find_symbol(const char* library, const char* name);

/// A function of a shared library that is loaded on first use.
template <class Function>
class LazyFunction {
 public:
  constexpr LazyFunction(const char* library, const char* name) : library_(library), name_(name) {}

  /// Throws `Error`.
  Function* resolve() const {
    if (address_ == nullptr) address_ = reinterpret_cast<Function*>(find_symbol(library_, name_));
    return address_;
  }

  /// Lets this object be called or passed like the function.
  operator Function*() const { return resolve(); }

 private:
  const char* library_;
  const char* name_;
  mutable std::atomic<Function*> address_ = nullptr;
};

}  // namespace kerf

/// Shadows the global C function `name`, in the current namespace, with a `LazyFunction`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define KERF_LAZY_FUNCTION(library, name) inline constinit const LazyFunction<decltype(::name)> name(library, #name)
