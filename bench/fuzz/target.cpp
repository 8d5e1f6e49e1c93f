#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>

#include "boot/requests.hpp"
#include "boot/serial_ports.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/report_json.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "deliver/capture.hpp"
#include "deliver/dump.hpp"
#include "deliver/encoding.hpp"
#include "deliver/journal.hpp"
#include "fleet/outputs.hpp"
#include "fuzz/fuzz.hpp"
#include "judge/judge.hpp"
#include "measure/rdma/channel.hpp"
#include "measure/rdma/messages.hpp"
#include "render/render.hpp"
#include "settings/settings.hpp"
#include "survey/firmware/smbios.hpp"
#include "survey/kernel_command_line.hpp"

namespace lanecheck::fuzz {
namespace {

void require(bool holds, const char* promise) {
  if (holds) return;
  fmt::print(stderr, "broken promise: {}\n", promise);
  std::abort();
}

void check_console_text(std::string_view text) {
  for (const auto line : split(text, '\n')) {
    require(line.size() <= 80 && printable(line) == line,
            "console text is printable ASCII within 80 columns");
  }
}

// Throws nothing for a report that was accepted.
void use_report(Report report) noexcept {  // NOLINT(*-exception-escape): an exception is a finding
  fleet::CellNames names;
  std::vector digests{fleet::digest_of(report, names)};
  // `render` takes the judgements as the file has them, and `judge` makes its own.
  for (const bool judged : {false, true}) {
    if (judged) judge(report);
    for (const auto& format : formats()) require(!format.render(report).empty(), "every format gives output");
    check_console_text(render_summary(report));
  }
  const std::string text = render_text(report);
  check_console_text(text);
  require(text.substr(text.find("LANECHECK VERDICT:")) ==
              fmt::format("LANECHECK VERDICT: {}\n", name_of(report.verdict)),
          "the last line, and no other, is the verdict");

  digests.push_back(fleet::digest_of(report_from_json(report_to_json(report)), names));
  const auto fleet =
      fleet::analyse(digests, [](const fleet::Digest& run, const ExpectSettings&) { return run.troubles; });
  check_console_text(fleet::render_text(fleet));
  fleet::render_html(fleet);
  fleet::render_csv_files(fleet);
}

// Few edits would get past a checksum, so each line is given a good one.
std::string with_checksums(std::string_view records) {
  std::string journal;
  for (const auto record : split(records, '\n'))
    journal += fmt::format("{:08x} {}\n", crc32_of(record), record);
  return journal;
}

bool try_capture(std::string_view log) {
  const auto dumps = read_capture(log).dumps;
  const auto again = read_capture(join(dump_lines(log), "\r\n")).dumps;
  require(again.size() == 1 && again[0].report_json == log, "whatever is dumped is recovered byte for byte");
  return std::ranges::any_of(dumps, [](const CapturedDump& dump) { return !dump.report_json.empty(); });
}

void try_rdma_request(std::string_view text) {
  const Question question = read_question(text);
  require(write_message(read_question(write_message(question))) == write_message(question),
          "a question reads back as it was");
  if (question.ask != Ask::fill && question.ask != Ask::prove) return;
  const Walk& walk = question.walk;
  for (const Bytes turn : {Bytes{0}, walk.turns / 2, walk.turns - 1})
    require(walk.offset_of(turn) <= largest_rdma_span - walk.block_bytes, "a walk stays within the buffer");
}

// What a stranger sends to a far end.
bool try_rdma_stream(std::string_view bytes) {
  std::array<int, 2> ends{};
  require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0, "there are sockets");
  const Descriptor stranger(ends[0]);
  ::send(ends[0], bytes.data(), bytes.size(), 0);
  ::shutdown(ends[0], SHUT_WR);
  try {
    require(!Channel({Descriptor(ends[1]), [] {}}, "key", Channel::End::far).receive(),
            "nothing passes without the key");
  } catch (const CellFailure& failure) {
    return failure.cause == Cause::wrong_key;
  }
  return false;
}

bool try_parser(Parser parser, std::string_view bytes) {
  Settings settings;
  switch (parser) {
    case Parser::settings:
      without_secrets(parse_settings(decode_text(std::string(bytes)), "input"));
      break;
    case Parser::kernel_command_line:
      redact_urls(bytes);
      public_command_line(bytes);
      apply_kernel_command_line(settings, bytes);
      break;
    case Parser::report:
      use_report(report_from_json(decode_text(std::string(bytes))));
      break;
    case Parser::journal:
      use_report(report_from_journal(with_checksums(bytes) + std::string(bytes)));
      break;
    case Parser::capture:
      return try_capture(bytes);
    case Parser::smbios: {
      const Smbios smbios =
          parse_smbios(bytes, {.model = "AMD EPYC 7543", .sockets = static_cast<int>(bytes.size() % 5)});
      check_console_text(
          render_inventory({.system = smbios.system, .dimms = smbios.dimms, .slots = smbios.slots}));
      return !smbios.dimms.empty();
    }
    case Parser::rdma_request:
      try_rdma_request(bytes);
      break;
    case Parser::rdma_reply:
      check_console_text(read_answer(bytes).reason.substr(0, 80));
      break;
    case Parser::rdma_stream:
      return try_rdma_stream(bytes);
    case Parser::spcr:
      return parse_spcr(bytes).has_value();
    case Parser::serial_keys:
      parse_line_numbers(bytes.substr(bytes.rfind(' ') + 1), 100);
      return !WordReader().read(bytes, 0).empty();
  }
  return true;
}

}  // namespace

bool try_input(std::string_view input) {
  if (input.empty()) return false;
  const auto parser = static_cast<Parser>(static_cast<unsigned char>(input[0]) % names_of<Parser>().size());
  // With nothing after it, so that AddressSanitizer sees a read past the end.
  const std::vector<char> bytes(input.begin() + 1, input.end());
  try {
    return try_parser(parser, {bytes.data(), bytes.size()});
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace lanecheck::fuzz
