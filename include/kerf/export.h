// Symbol visibility. The library is compiled with hidden visibility, so it exports only what is marked `KERF_API`.
#pragma once

/// Exports a function, or a class with its members and type information.
#define KERF_API __attribute__((visibility("default")))

/// Excludes a private member or nested class of a `KERF_API` class from export.
#define KERF_HIDDEN __attribute__((visibility("hidden")))
