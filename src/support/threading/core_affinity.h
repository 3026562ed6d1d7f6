#pragma once

namespace kerf {

/// Returns the core on which the calling thread runs.
int get_current_core();

/// If the calling thread runs on `core`, moves it to any other that it may use. Its affinity is unchanged afterwards.
///
/// In a virtual machine, Linux often starts a thread on its creator's core, and separates the two only after
/// milliseconds. To prevent that, the creator yields, and the new thread calls this.
void leave_core(int core);

/// Returns the number of cores that the process may use.
int count_cores();

}  // namespace kerf
