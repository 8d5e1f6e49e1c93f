// HTTP and HTTPS, through curl. No message from here holds a token.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/report.hpp"
#include "deliver/report_files.hpp"

namespace lanecheck {

struct TransferHooks {
  // Before each try. Gives the reason why there is no network, or nothing.
  std::function<std::string()> connect;
  // Hears of each failed try that will be followed by another.
  std::function<void(const std::string& message)> retrying;
};

struct Upload {
  bool sent = false;
  std::string message;  // a sentence for the user, either way
};

// PUTs each file to URL/NAME/FILE, or report.json alone to a URL that ends in .json. Tries until
// settings.upload_time is spent, the server refuses for good, or a stop is requested.
// `settings` are the real ones: those in a report have lost their secrets.
Upload upload_files(const std::vector<ReportFile>& files, const std::string& name,
                    const ReportSettings& settings, const TransferHooks& hooks = {});
Upload upload_report(const Report& report, const ReportSettings& settings, const TransferHooks& hooks = {});

struct Download {
  std::string url;
  std::string ca_file;
  Bytes limit = 0;
  double seconds = 0;  // to keep trying
};

// Throws InputError.
std::string download(const Download& request, const TransferHooks& hooks = {});

}  // namespace lanecheck
