// The wheel's `kerf` and `kerf-viewer`. The programs must stay beside their libraries in site-packages, whose path
// relative to the scripts directory is known only after installation. Python would take longer to start than they run.
#include <glob.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <initializer_list>

int main(int /*argc*/, char** argv) {
  std::array<char, PATH_MAX> directory{};
  if (readlink("/proc/self/exe", directory.data(), directory.size() - 1) < 0) {
    std::perror("kerf: error: cannot read /proc/self/exe");
    return 1;
  }
  char* name = std::strrchr(directory.data(), '/');
  *name++ = '\0';

  // The directory may contain wildcard characters, so each of its characters is escaped.
  std::array<char, 3 * std::size_t{PATH_MAX}> pattern{};
  std::size_t length = 0;
  for (const char* character = directory.data(); *character != '\0'; ++character) {
    if (*character != '/') pattern[length++] = '\\';
    pattern[length++] = *character;
  }
  // The layouts of a prefix or virtual environment, and of `pip install --target`.
  for (const char* packages : {"../lib*/python3*/*-packages", ".."}) {
    std::snprintf(&pattern[length], pattern.size() - length, "/%s/kerf-" KERF_VERSION ".dist-info/../kerf.programs/%s",
                  packages, name);
    glob_t matches{};
    if (glob(pattern.data(), 0, nullptr, &matches) != 0) continue;
    execv(matches.gl_pathv[0], argv);
    std::perror(matches.gl_pathv[0]);
    return 1;
  }
  std::fprintf(stderr, "kerf: error: the package kerf " KERF_VERSION " has no program '%s' beside '%s'\n", name,
               directory.data());
  return 1;
}
