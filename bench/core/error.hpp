#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace lanecheck {

// A bad command line, setting or input file. The program prints the message and exits with 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void throw_errno(const std::string& doing) {
  throw std::system_error(errno, std::generic_category(), doing);
}

}  // namespace lanecheck
