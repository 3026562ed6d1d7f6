// Delay-load stubs: a program that links this file loads oneTBB at its first parallel loop. Loading it at start-up,
// with the shared libstdc++ that it needs, takes longer than rendering an icon.
#include <cstdint>

#include "support/lazy_function.h"

/// Every entry point of oneTBB takes at most six integers or pointers, and returns at most one.
using Word = std::uintptr_t;
using EntryPoint = Word(Word, Word, Word, Word, Word, Word);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define KERF_STUB(symbol)                                                                        \
  extern "C" Word symbol(Word a, Word b, Word c, Word d, Word e, Word f) {                       \
    static constinit const kerf::LazyFunction<EntryPoint> entry_point(KERF_TBB_SONAME, #symbol); \
    return entry_point(a, b, c, d, e, f);                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

#include "tbb_entry_points.inc"
