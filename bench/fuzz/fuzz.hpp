// One fuzz target for every parser written here. An input's first byte chooses the parser.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "core/fields.hpp"

namespace lanecheck::fuzz {

LANECHECK_ENUM(Parser, settings, kernel_command_line, report, journal, capture, smbios, spcr, serial_keys,
               rdma_request, rdma_reply, rdma_stream)

// False if the parser refused the input. Ends the program if a parser crashes, throws anything but
// InputError, or breaks a promise about its output.
bool try_input(std::string_view input);

// Valid inputs for each parser, from the shipped settings and the modelled server.
std::vector<std::string> seed_inputs();

// A few random edits, none to the first byte.
std::string mutated(std::string input, std::mt19937_64& random);

}  // namespace lanecheck::fuzz
