#include "boot/stick.hpp"

#include <fmt/core.h>
#include <sys/mount.h>

#include "boot/usb_disks.hpp"
#include "core/background.hpp"
#include "core/clock.hpp"
#include "core/error.hpp"
#include "deliver/journal.hpp"

namespace lanecheck {
namespace {

constexpr double quiet_seconds = 5;  // without a sign of a stick, before we conclude that there is none
constexpr double rival_seconds = 2;  // for the image's own stick to appear, once another is found
constexpr double last_look_seconds = 0.5;
constexpr double longest_search_seconds = 30;
constexpr double mount_seconds = 30;
constexpr double recovery_seconds = 120;
constexpr double adding_seconds = 90;

// Renames a file that is in the place of the folder of reports.
void clear_way_for_reports(std::vector<std::string>& messages) {
  std::error_code ignored;
  if (fs::is_directory(reports_folder(), ignored)) return;
  try {
    set_aside(stick_folder, {reports_folder().filename()},
              [&](const std::string& said) { messages.push_back(said); });
  } catch (const InputError& error) {
    messages.emplace_back(error.what());
  }
}

// A stick that holds the image is taken at once. Any other may just have started sooner, so we wait a little.
StickSearch wait_for_stick(double patience_seconds) {
  double last_sign = 0;
  for (const Stopwatch clock;;) {
    StickSearch search = search_usb_disks();
    if (search.more_may_come) last_sign = clock.seconds();
    const double patience =
        search.found.empty() ? patience_seconds : std::min(patience_seconds, rival_seconds);
    const bool certain = !search.found.empty() && search.found.front().beside_image;
    if (certain || clock.seconds() > std::min(last_sign + patience, longest_search_seconds)) return search;
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

// Gives errno, or zero.
int mount_fat(const std::string& partition, unsigned long flags) {
  const auto attempt = [=] {
    std::error_code ignored;
    fs::create_directories(stick_folder, ignored);
    const unsigned long always = MS_NOEXEC | MS_NOSUID | MS_NODEV | MS_NOATIME;
    return ::mount(("/dev/" + partition).c_str(), stick_folder, "vfat", flags | always, nullptr) == 0 ? 0
                                                                                                      : errno;
  };
  return within(mount_seconds, attempt).value_or(ETIMEDOUT);
}

Stick mount_best(const StickSearch& search) {
  Stick stick;
  if (search.found.empty()) {
    stick.unreadable = !search.silent.empty();
    for (const auto& disk : search.silent)
      stick.problems.push_back(fmt::format("The USB disk {} does not answer.", disk));
    return stick;
  }
  const auto& best = search.found.front();
  if (search.found.size() > 1) {
    stick.unreadable = true;
    stick.problems.push_back(
        fmt::format("{} USB partitions are labelled LANECHECK. Only {}, in USB port {}, is used.",
                    search.found.size(), best.name, best.port));
  }
  int error = mount_fat(best.name, 0);
  stick.writable = error == 0;
  if (error == EROFS || error == EACCES) {
    stick.problems.emplace_back("The stick is read-only, so the report cannot be saved on it.");
    error = mount_fat(best.name, MS_RDONLY);
  }
  if (error == 0) {
    stick.partition = best.name;
  } else {
    stick.unreadable = true;
    stick.problems.push_back(fmt::format("The stick ({}) cannot be mounted: {}.", best.name,
                                         std::generic_category().message(error)));
  }
  return stick;
}

// On a nearly full stick the report is worth more than the journal that it would replace.
void make_room(const fs::path& folder, Bytes needed) {
  std::error_code error;
  const Bytes journal = fs::file_size(folder / journal_name, error);
  if (error) return;
  const Bytes available = fs::space(folder, error).available;
  if (journal == 0 || (!error && available < needed && available + journal >= needed))
    fs::remove(folder / journal_name, error);
}

Saving write_to_stick(fs::path folder, const std::string& name, const std::vector<ReportFile>& files) {
  std::error_code ignored;
  std::vector<std::string> messages;
  const auto outcome = [&](bool saved, const std::string& message) {
    messages.push_back(message);
    return Saving{.saved = saved, .messages = messages, .folder = saved ? folder : fs::path()};
  };
  clear_way_for_reports(messages);
  try {
    if (folder.empty() || fs::exists(folder / report_json_name))
      folder = make_new_folder(reports_folder(), name);
  } catch (const std::system_error& error) {
    return outcome(false, fmt::format("The report was NOT saved on the stick: {}.", error.code().message()));
  }
  make_room(folder, files.front().bytes.size());
  const auto failures =
      write_files(files, folder, [&](const std::string& said) { messages.push_back(said); });
  const std::string place = "reports/" + folder.filename().string();
  const auto cause = [&] { return failures.front().substr(failures.front().rfind(": ") + 2); };
  if (!failures.empty() && !holds(folder, files.front())) {
    fs::remove(folder, ignored);  // if it is empty
    return outcome(false, fmt::format("The report was NOT saved on the stick: {}.", cause()));
  }
  fs::remove(folder / journal_name, ignored);
  if (failures.empty()) return outcome(true, "Saved on the stick in " + place);
  return outcome(
      true,
      fmt::format("report.json is on the stick in {}, but {} of the other files could not be saved: {}.",
                  place, failures.size(), cause()));
}

// A file that is still open prevents unmounting, but not making the stick read-only.
std::string release() {
  const bool is_clean = ::umount(stick_folder) == 0 ||
                        ::mount(nullptr, stick_folder, nullptr, MS_REMOUNT | MS_RDONLY, nullptr) == 0;
  return is_clean ? safe_to_pull : "The stick is still in use: power off before you pull it.";
}

std::vector<std::string> add(const fs::path& folder, const ReportFile& file) {
  const Stick stick = mount_best(wait_for_stick(last_look_seconds));
  const std::string lead = file.name + " was NOT saved on the stick: ";
  if (stick.partition.empty()) return {lead + "it is gone, or cannot be mounted."};
  const auto failures = is_taken(folder / report_json_name)
                            ? write_files({file}, folder)
                            : std::vector<std::string>{": it is another stick"};
  if (failures.empty()) return {release()};
  return {lead + failures.front().substr(failures.front().rfind(": ") + 2) + ".", release()};
}

Saving save(Stick stick, const fs::path& journal_folder, const std::string& name,
            const std::vector<ReportFile>& files) {
  const bool was_there = stick.is_there();
  const bool pulled = !stick.partition.empty() && !try_read("/sys/class/block/" + stick.partition + "/dev");
  if (pulled) ::umount2(stick_folder, MNT_DETACH);
  if (pulled || stick.partition.empty())
    stick = mount_best(wait_for_stick(pulled ? quiet_seconds : last_look_seconds));
  if (stick.partition.empty()) {
    if (!stick.problems.empty()) return {false, {stick.problems.back() + " The report was NOT saved on it."}};
    return {false,
            {was_there ? "The stick was pulled out, so the report was NOT saved on it."
                       : "There is no USB stick labelled LANECHECK to save the report on."},
            was_there};
  }
  Saving saving{false, {"The report was NOT saved on the stick: it is read-only."}};
  if (stick.writable) saving = write_to_stick(journal_folder, name, files);
  if (!was_there)
    saving.messages.emplace_back("The stick came after the start, so its settings were NOT used.");
  saving.messages.push_back(release());
  return saving;
}

}  // namespace

Stick mount_stick(StickWait wait) {
  return mount_best(wait_for_stick(wait == StickWait::briefly ? last_look_seconds : quiet_seconds));
}

void release_stick(const Stick& stick) {
  if (!stick.partition.empty()) within(mount_seconds, release);
}

std::vector<std::string> add_to_stick(const fs::path& folder, const ReportFile& file) {
  return within(adding_seconds, [=] { return add(folder, file); })
      .value_or(std::vector{"The stick does not answer, so " + file.name + " may NOT be on it."});
}

std::vector<std::string> recover_earlier_runs() {
  const auto recover_all = [] {
    std::vector<std::string> messages;
    clear_way_for_reports(messages);
    std::error_code error;
    for (fs::directory_iterator entry(reports_folder(), error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      std::error_code ignored;
      if (fs::exists(entry->path() / journal_name, ignored))
        messages.push_back(recover_journal(entry->path()));
    }
    return messages;
  };
  return within(recovery_seconds, recover_all)
      .value_or(
          std::vector<std::string>{"The stick does not answer, so earlier runs on it were not looked at."});
}

fs::path make_report_folder(const Report& report) {
  return make_new_folder(reports_folder(), report_name(report));
}

std::future<Saving> start_saving(const Stick& stick, const fs::path& journal_folder, const std::string& name,
                                 const std::vector<ReportFile>& files) {
  return in_background([=] { return save(stick, journal_folder, name, files); });
}

}  // namespace lanecheck
