// The screen and every serial port, as one. Any thread may call.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "boot/requests.hpp"
#include "boot/screen.hpp"
#include "boot/terminal.hpp"

namespace lanecheck {

struct Call {
  Request request;
  Terminal* from = nullptr;
};

class Consoles {
 public:
  explicit Consoles(std::string_view kernel_command_line);

  // Shows a sentence on every console. It may hold untrusted text.
  void say(const std::string& message);
  // Text that is already plain ASCII.
  void print_on_serial(std::string_view text);
  void change_screen(const std::function<void(ScreenContent&)>& change);

  const std::vector<std::unique_ptr<Terminal>>& serial_ports() const { return ports_; }
  Terminal& screen() { return *screen_; }

  // Until this is called, only `stop` is heard: a key pressed during the run does nothing later.
  void take_calls();
  void ignore_calls();
  std::optional<Call> next_call(double seconds);

  // Waits as long as the slowest working port should need.
  void drain();

 private:
  void hear(const Request& request, Terminal* from);

  std::mutex mutex_;
  std::condition_variable called_;
  std::deque<Call> calls_;
  bool taking_calls_ = false;
  ScreenSize size_;
  ScreenContent content_;
  std::vector<std::string> shown_;
  std::unique_ptr<Terminal> screen_;
  std::vector<std::unique_ptr<Terminal>> ports_;
};

}  // namespace lanecheck
