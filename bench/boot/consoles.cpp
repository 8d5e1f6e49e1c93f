#include "boot/consoles.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>

#include "boot/serial_ports.hpp"
#include "core/clock.hpp"
#include "core/process.hpp"
#include "core/secrets.hpp"
#include "render/text/layout.hpp"

namespace lanecheck {
namespace {

constexpr const char* screen_device = "/dev/tty1";
constexpr std::size_t most_calls = 16;

ScreenSize measure_screen() {
  const Descriptor tty(::open(screen_device, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  winsize size{};
  if (::ioctl(tty.get(), TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {};
  return {size.ws_col, size.ws_row};
}

// On the kernel's own console, a break and then a stray letter could reset the machine.
void disable_sysrq() {
  const Descriptor setting(::open("/proc/sys/kernel/sysrq", O_WRONLY | O_CLOEXEC));
  if (setting) write_all(setting.get(), "0", "kernel.sysrq");
}

}  // namespace

Consoles::Consoles(std::string_view kernel_command_line) : size_(measure_screen()) {
  disable_sysrq();
  const SerialPorts found = find_serial_ports(kernel_command_line);
  {
    const std::scoped_lock lock(mutex_);  // the listeners wait until all is in place
    const auto key_pressed = [this](std::string_view bytes) {
      const std::scoped_lock listening(mutex_);
      if (const auto request = read_key(bytes)) hear(*request, screen_.get());
    };
    const auto redraw = [this] { change_screen([this](ScreenContent&) { shown_.clear(); }); };
    screen_ = std::make_unique<Terminal>(screen_device, 0, Terminal::Listener{key_pressed, redraw});

    for (const auto& port : found.ports) {
      const std::size_t index = ports_.size();
      const auto typed = [this, index, reader = WordReader(),
                          clock = Stopwatch()](std::string_view bytes) mutable {
        const std::scoped_lock listening(mutex_);
        for (const auto& request : reader.read(bytes, clock.seconds())) hear(request, ports_[index].get());
      };
      const auto back = [this, index] {
        const std::scoped_lock listening(mutex_);
        ports_[index]->write("\n");
        hear({Action::summary}, ports_[index].get());
      };
      ports_.push_back(
          std::make_unique<Terminal>("/dev/" + port.name, port.baud, Terminal::Listener{typed, back}));
    }
  }
  print_on_serial("\n");
  if (!found.problem.empty()) say(found.problem);
}

void Consoles::say(const std::string& message) {
  const std::string safe = redact_urls(message);
  print_on_serial(console::paragraph("lanecheck: ", safe));
  change_screen([&](ScreenContent& content) { content.notes.push_back(safe); });
}

void Consoles::print_on_serial(std::string_view text) {
  for (const auto& port : ports_) port->write(text);
}

void Consoles::change_screen(const std::function<void(ScreenContent&)>& change) {
  const std::scoped_lock lock(mutex_);
  const auto verdict = content_.verdict;
  change(content_);
  if (verdict != content_.verdict) shown_.clear();  // kernel messages may have scrolled it
  auto rows = draw_screen(content_, size_);
  screen_->write(repaint(shown_, rows));
  shown_ = std::move(rows);
}

void Consoles::take_calls() {
  const std::scoped_lock lock(mutex_);
  taking_calls_ = true;
}

void Consoles::ignore_calls() {
  const std::scoped_lock lock(mutex_);
  taking_calls_ = false;
  calls_.clear();
}

std::optional<Call> Consoles::next_call(double seconds) {
  std::unique_lock lock(mutex_);
  if (!called_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return !calls_.empty(); }))
    return std::nullopt;
  Call call = std::move(calls_.front());
  calls_.pop_front();
  return call;
}

void Consoles::drain() {
  for (const auto& port : ports_) port->drain(3 * port->backlog_seconds() + 30);
  screen_->drain(5);
}

// With the mutex held.
void Consoles::hear(const Request& request, Terminal* from) {
  if (request.action == Action::stop) {
    set_stop_requested(true);
  } else if (taking_calls_ && calls_.size() < most_calls) {
    calls_.push_back({request, from});
    called_.notify_all();
  }
}

}  // namespace lanecheck
