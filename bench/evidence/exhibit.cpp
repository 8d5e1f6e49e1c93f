#include "evidence/exhibit.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "survey/root.hpp"

namespace lanecheck {
namespace {

constexpr double seconds_between_looks = 0.01;

// Gives the trouble, if any. The command is killed as this returns.
std::string run_into(const fs::path& output, const std::vector<std::string>& command, double seconds,
                     Bytes limit) {
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor file(::open(output.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file) throw_errno("cannot open a file in memory");
  Child child(command, nothing.get(), file.get(), file.get());
  for (const Stopwatch clock;;) {
    const auto status = child.wait(seconds_between_looks);
    if (fs::file_size(output) > limit) return "it was cut at " + format_bytes(limit);
    if (status) return *status == 0 ? "" : "it " + describe_ending(*status);
    if (stop_requested()) return "it was stopped";
    if (clock.seconds() >= seconds) return fmt::format("it did not finish within {:.0f} s", seconds);
  }
}

}  // namespace

// A secret in a line that was cut would not be recognised, so only whole lines are kept.
Exhibit output_of(std::string name, const std::vector<std::string>& command, double seconds, Bytes limit) {
  Exhibit exhibit{std::move(name), join(command, " ")};
  const Descriptor memory(::memfd_create("lanecheck", MFD_CLOEXEC));
  const fs::path output = fmt::format("/proc/self/fd/{}", memory.get());
  try {
    exhibit.trouble = run_into(output, command, seconds, limit);
    exhibit.bytes = Root().read_part(output, 0, std::min<Bytes>(fs::file_size(output), limit));
    if (!exhibit.trouble.empty()) exhibit.bytes.resize(exhibit.bytes.rfind('\n') + 1);
  } catch (const std::system_error& error) {
    exhibit.trouble = error.what();
  }
  return exhibit;
}

Exhibit end_of_log(std::string name, const fs::path& log, Bytes limit) {
  Exhibit exhibit{std::move(name), log, Root().read_end(log, limit)};
  if (exhibit.bytes.empty()) exhibit.trouble = "it is empty, or cannot be read";
  if (exhibit.bytes.size() == limit) {
    exhibit.bytes.erase(0, exhibit.bytes.find('\n'));
    exhibit.trouble = "only its last " + format_bytes(limit);
  }
  return exhibit;
}

}  // namespace lanecheck
