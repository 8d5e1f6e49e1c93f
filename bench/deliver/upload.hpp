// The report to a server, and settings from one. No message from here holds a token.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/report.hpp"
#include "deliver/http.hpp"
#include "deliver/report_files.hpp"

namespace lanecheck {

struct TransferHooks {
  // Before each try, with the time that is left. Gives the reason why there is no network, or nothing.
  std::function<std::string(double seconds)> connect;
  // Hears of each failed try that will be followed by another.
  Say retrying;
};

struct Upload {
  bool sent = false;    // report.json, at least
  std::string message;  // a sentence for the user, either way
};

// PUTs each file to URL/NAME/FILE, or report.json alone to a URL that names one object. Ends when
// settings.upload_time is spent, the server refuses for good, or a stop is requested.
// `settings` are the real ones: those in a report have lost their secrets.
Upload upload_files(const std::vector<ReportFile>& files, const std::string& name,
                    const ReportSettings& settings, const TransferHooks& hooks = {});

// False without a URL, and for one that names one object.
bool takes_any_file(const ReportSettings& settings);

// These two are for a server that takes any file. The evidence follows the report, and has a minute at most.
Failure store_once(const ReportFile& file, const std::string& name, const ReportSettings& settings,
                   double seconds);
Upload upload_evidence(const ReportFile& evidence, const std::string& name, const ReportSettings& settings);

// One try before a run, while there is time to put things right. Gives a warning if it fails.
std::optional<std::string> try_server(const std::string& name, const ReportSettings& settings, double seconds,
                                      const TransferHooks& hooks = {});

struct Download {
  std::string url;
  std::string ca_file;
  Bytes limit = 0;
  double seconds = 0;  // for all tries together
};

// Throws InputError.
std::string download(const Download& request, const TransferHooks& hooks = {});

}  // namespace lanecheck
