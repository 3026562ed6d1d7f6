#pragma once

namespace kerf::apps {

/// Starts a thread that handles the signals that end a process on request, such as SIGINT, SIGQUIT and SIGTERM: it
/// removes temporary files and kills OpenSCAD, then re-raises the signal. SIGPIPE and SIGXFSZ are ignored, so that they
/// surface as write errors.
///
/// The thread calls `periodic_check`, if not null, every 50 ms. Call this function before any other thread starts,
/// because threads inherit the signal mask.
void start_watchdog(void (*periodic_check)() = nullptr);

}  // namespace kerf::apps
