#include "deliver/upload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/process.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "deliver/http.hpp"
#include "deliver/memory_file.hpp"

namespace lanecheck {
namespace {

constexpr double longest_pause_seconds = 30;
constexpr double evidence_upload_seconds = 60;

struct TimeLimit {
  double seconds = 0;
  Stopwatch clock;

  double left() const { return seconds - clock.seconds(); }
};

Failure try_once(const TimeLimit& limit, const TransferHooks& hooks,
                 const std::function<Failure()>& attempt) {
  const Failure no_network{hooks.connect ? hooks.connect(limit.left()) : ""};
  return no_network ? no_network : attempt();
}

// Gives the last failure. Pauses are random, so that machines that booted together spread out.
Failure keep_trying(const TimeLimit& limit, const TransferHooks& hooks,
                    const std::function<Failure()>& attempt) {
  std::random_device random;
  double ceiling = 2;
  while (true) {
    Failure failure = try_once(limit, hooks, attempt);
    const TimeLimit pause{std::uniform_real_distribution(ceiling / 4, ceiling)(random)};
    if (!failure || failure.hopeless || stop_requested() || limit.left() <= pause.seconds) return failure;
    if (hooks.retrying) hooks.retrying(failure.reason);
    while (pause.left() > 0) {
      if (stop_requested()) return failure;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    ceiling = std::min({ceiling * 2, longest_pause_seconds, std::max(limit.left(), 2.0)});
  }
}

// As in X-Amz-Signature, X-Goog-Signature, Azure's sig, Swift's temp_url_sig and nginx's md5 with expires.
bool is_signed(std::string_view query) {
  return std::ranges::any_of(split(query, '&'), [](std::string_view parameter) {
    const std::string key = lower_case(parameter.substr(0, parameter.find('=')));
    return key.ends_with("signature") || key.ends_with("sig") || key.ends_with("expires");
  });
}

bool is_web_page(const HttpReply& reply) {
  const auto body = trim(reply.body);
  return body.starts_with('<') ||
         (!body.empty() && reply.headers.find("\ncontent-type: text/html") != std::string::npos);
}

// The server that report.url names, for a limited time.
class UploadTarget {
 public:
  UploadTarget(const ReportSettings& settings, double seconds)
      : settings_(settings),
        limit_{seconds},
        url_(settings.url.substr(0, settings.url.find('#'))),
        base_(url_.substr(0, url_.find('?'))),
        query_(url_.substr(base_.size())) {}

  const TimeLimit& limit() const { return limit_; }

  std::string shown() const {
    return url_.find("://") == std::string::npos ? "report.url" : printable(redact_urls(settings_.url));
  }

  // A signature covers the path, so nothing can be added to it.
  bool takes_one_object() const {
    return base_.ends_with(".json") || (!base_.ends_with('/') && is_signed(query_));
  }

  // 201 and 204 come from a server that stored the file. Sign-in pages and servers that agree to anything
  // say 200, as object stores do, so that needs an object's ETag or a look at what the server has.
  Failure store(const std::string& name, const ReportFile& file) const {
    const std::string url =
        takes_one_object()
            ? url_
            : fmt::format("{}{}{}/{}{}", base_, base_.ends_with('/') ? "" : "/", name, file.name, query_);
    const HttpReply reply = ask(HttpMethod::put, url, file.bytes);
    if (Failure failure = failure_of(reply)) return failure;
    if (reply.status == 201 || reply.status == 204) return {};
    if (reply.body.empty() && reply.headers.find("\netag:") != std::string::npos) return {};

    const HttpReply copy = ask(HttpMethod::get, url, file.bytes);
    if (copy.status == 200 && copy.body == file.bytes) return {};
    if (is_web_page(reply)) return {"the server answered with a web page, such as one to sign in", true};
    if (copy.status / 100 == 2 || copy.status == 404) {
      return {
          fmt::format("the server answered with HTTP status {}, but does not have the file", reply.status),
          true};
    }
    return copy.failure;  // one that forbids reading has to be taken at its word
  }

  // Any answer will do. The signature stays here, since it may be good for one request only.
  Failure reach() const { return ask(HttpMethod::head, base_, "").failure; }

 private:
  HttpReply ask(HttpMethod method, const std::string& url, std::string_view content) const {
    // With a # in the password, curl would take the text before it for a host, and name it in a message.
    if (settings_.url.find('@', url_.size()) != std::string::npos)
      return {{"a # in the URL's password must be written as %23", true}};
    HttpRequest request{method, url, settings_.token, settings_.ca_file};
    request.limit += content.size();
    if (method == HttpMethod::put) request.content = content;
    return send_request(request, limit_.left());
  }

  const ReportSettings& settings_;
  TimeLimit limit_;
  std::string url_;
  std::string base_;
  std::string query_;
};

}  // namespace

Upload upload_files(const std::vector<ReportFile>& files, const std::string& name,
                    const ReportSettings& settings, const TransferHooks& hooks) {
  const UploadTarget target(settings, settings.upload_time);
  const bool one_file = target.takes_one_object();
  std::size_t sent = 0;
  const Failure failure = keep_trying(target.limit(), hooks, [&]() -> Failure {
    for (; sent < (one_file ? 1 : files.size()); ++sent) {
      if (Failure refusal = target.store(name, files.at(sent))) return refusal;
    }
    return {};
  });

  const std::string server = target.shown();
  if (!failure) return {true, fmt::format("Uploaded {} to {}", one_file ? report_json_name : name, server)};
  if (sent == 0) return {false, fmt::format("The report was NOT uploaded to {}: {}", server, failure.reason)};
  return {true, fmt::format("Uploaded report.json of {} to {}, but not {}: {}", name, server,
                            files[sent].name, failure.reason)};
}

bool takes_any_file(const ReportSettings& settings) {
  return !settings.url.empty() && !UploadTarget(settings, 0).takes_one_object();
}

Failure store_once(const ReportFile& file, const std::string& name, const ReportSettings& settings,
                   double seconds) {
  return UploadTarget(settings, std::min(seconds, settings.upload_time)).store(name, file);
}

Upload upload_evidence(const ReportFile& evidence, const std::string& name, const ReportSettings& settings) {
  const UploadTarget target(settings, std::min(settings.upload_time, evidence_upload_seconds));
  const Failure failure = keep_trying(target.limit(), {}, [&] { return target.store(name, evidence); });
  if (!failure) return {true, "The evidence is uploaded too."};
  return {false, fmt::format("The evidence was NOT uploaded to {}: {}", target.shown(), failure.reason)};
}

std::optional<std::string> try_server(const std::string& name, const ReportSettings& settings, double seconds,
                                      const TransferHooks& hooks) {
  const UploadTarget target(settings, std::min(seconds, settings.upload_time));
  const Failure failure = try_once(target.limit(), hooks, [&] {
    return target.takes_one_object()
               ? target.reach()
               : target.store(name,
                              {started_name, "This run has started. Its report comes here when it ends.\n"});
  });
  if (!failure || stop_requested()) return std::nullopt;
  return fmt::format("A trial of the upload to {} failed: {}. The run goes on, and tries again at its end.",
                     target.shown(), failure.reason);
}

std::string download(const Download& request, const TransferHooks& hooks) {
  const TimeLimit limit{request.seconds};
  HttpReply reply;
  const Failure failure = keep_trying(limit, hooks, [&] {
    reply =
        send_request({.url = request.url, .ca_file = request.ca_file, .limit = request.limit}, limit.left());
    return failure_of(reply);
  });
  if (failure) throw InputError(failure.reason);
  return read_input(MemoryFile(reply.body).path(), request.limit);
}

}  // namespace lanecheck
