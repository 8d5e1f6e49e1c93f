#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "boot/boot.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "core/report.hpp"
#include "measure/gpu/gpus.hpp"
#include "render/render.hpp"
#include "run/run_info.hpp"
#include "run/worker.hpp"
#include "settings/settings.hpp"

namespace lanecheck {
namespace {

using Command = int (*)(const Arguments&);

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "lanecheck " + program_version());
    app_.require_subcommand(0, 1);
    app_.footer("Exit codes: 0 PASS or WARN, 1 FAIL, 2 bad input, 3 INCOMPLETE.");

    CLI::App* run = command("run", "Test this machine and give a verdict", run_battery_command);
    add_battery_options(run);
    add_verdict_options(run);

    CLI::App* retest = command("retest", "Measure a report's failures again, and say whether they are fixed",
                               retest_command);
    inputs(retest, "REPORT", 1);
    add_machine_options(retest);
    path(retest, "--out", arguments_.out, "DIR", "Write the new report and retest.txt there");

    CLI::App* survey =
        command("survey", "List the machine's nodes, GPUs, links and CXL memory", survey_command);
    add_inspection_options(survey, true);
    path(survey, "--save", arguments_.save, "FILE", "Also save a snapshot that --root can replay");

    CLI::App* plan = command("plan", "List the cells that a run would measure, and its time", plan_command);
    add_inspection_options(plan, false);
    add_battery_options(plan);

    CLI::App* judge = command("judge", "Judge saved reports again", judge_command);
    inputs(judge, "REPORT", any_number);
    path(judge, "--config", arguments_.config, "FILE",
         "Settings whose [expect] keys go over the report's own");
    judge->add_flag("--fresh", arguments_.fresh, "Drop the report's own [expect] table first");
    add_verdict_options(judge);

    CLI::App* expect = command("expect", "Print an [expect] table for machines like these", expect_command);
    inputs(expect, "REPORT", any_number);
    expect->add_option("--tolerance", arguments_.tolerance_percent, "How far a figure may fall short")
        ->type_name("PERCENT")
        ->capture_default_str();
    path(expect, "--into", arguments_.into, "FILE", "Rewrite the [expect] table of this settings file");

    CLI::App* render = command("render", "Print a saved report in another format", render_command);
    inputs(render, "REPORT", 1);
    render->add_option("--format", arguments_.format, format_names())
        ->type_name("NAME")
        ->capture_default_str();

    CLI::App* fleet = command("fleet", "Compare many reports, or two as before and after", fleet_command);
    inputs(fleet, "REPORT_OR_DIR", any_number);
    path(fleet, "--out", arguments_.out, "DIR", "Also write the comparison there, as HTML and CSV");
    path(fleet, "--config", arguments_.config, "FILE",
         "Judge every report against this file's [expect] table");
    path(fleet, "--roster", arguments_.roster, "FILE", "The delivery note, as CSV: who should have reported");
    fleet->add_flag("--strict", arguments_.strict, "With --config or --roster, exit with 1 on WARN too");

    CLI::App* recover =
        command("recover", "Rebuild reports from a console capture or a journal", recover_command);
    inputs(recover, "CONSOLE_LOG", 1);
    path(recover, "--out", arguments_.out, "DIR", "Where the reports go");

    CLI::App* serve = command("serve", "Be the far end of a partner's RDMA tests", serve_command);
    path(serve, "--config", arguments_.config, "FILE", "Settings, with rdma.key");

    command("boot", "What the image's init runs", [](const Arguments&) -> int {
      run_booted_image();
    })->group("");
    command("worker", "What runs the cells", [](const Arguments&) -> int {
      serve_as_worker(cuda_gpus());
    })->group("");
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : exit_bad_input;
    }
    if (chosen_ != nullptr) return chosen_(arguments_);
    tell(app_.help());
    return exit_bad_input;
  }

 private:
  static constexpr int any_number = -1;

  CLI::App* command(const char* name, const char* purpose, Command function) {
    return app_.add_subcommand(name, purpose)->callback([this, function] { chosen_ = function; });
  }

  // An empty name would pass for no option at all, and the run would go on without it.
  static std::string refuse_empty(const std::string& text) { return text.empty() ? "it is empty" : ""; }

  static CLI::Option* path(CLI::App* parent, const char* name, fs::path& value, const char* kind,
                           const char* purpose) {
    return parent
        ->add_option_function<std::string>(
            name, [&value](const std::string& text) { value = text; }, purpose)
        ->type_name(kind)
        ->check(refuse_empty);
  }

  void inputs(CLI::App* parent, const char* name, int count) {
    const auto keep = [this](const std::vector<std::string>& texts) {
      arguments_.inputs.assign(texts.begin(), texts.end());
    };
    CLI::Option* option =
        parent->add_option_function<std::vector<std::string>>(name, keep)->required()->type_name("");
    if (count != any_number) option->expected(count)->allow_extra_args(false);
  }

  void add_battery_options(CLI::App* parent) {
    parent
        ->add_option("--profile", arguments_.profile,
                     "quick, standard (the default), soak, burn, emulator, a study, or a file")
        ->type_name("NAME")
        ->check(refuse_empty);
    parent->add_option("--only", arguments_.only, "Only the cells whose id or test matches; may be repeated")
        ->type_name("GLOB")
        ->allow_extra_args(false);
    add_machine_options(parent);
  }

  void add_machine_options(CLI::App* parent) {
    path(parent, "--config", arguments_.config, "FILE", "Settings (lanecheck.toml)");
    parent->add_flag("--prepare", arguments_.prepare,
                     "Allow setting the governor and configuring CXL memory");
  }

  void add_verdict_options(CLI::App* parent) {
    path(parent, "--out", arguments_.out, "DIR", "Write report.json and the other formats there");
    parent->add_flag("--strict", arguments_.strict, "Exit with 1 on WARN too");
  }

  void add_inspection_options(CLI::App* parent, bool takes_pci_dump) {
    SurveySource& source = arguments_.source;
    parent->add_flag("--json", arguments_.json, "Print JSON");
    CLI::Option* root =
        path(parent, "--root", source.root, "DIR", "Replay a copy of another machine's /sys and /proc");
    CLI::Option* xml =
        path(parent, "--topology", source.topology, "FILE", "Replay an hwloc XML file")->excludes(root);
    if (takes_pci_dump) {
      path(parent, "--pci-dump", source.pci_dump, "FILE", "Replay the output of lspci -xxxx")
          ->excludes(root, xml);
    }
  }

  CLI::App app_{"Tests every path between a server's CPUs, memory, CXL devices, GPUs and NICs.", "lanecheck"};
  Arguments arguments_;
  Command chosen_ = nullptr;
};

}  // namespace

Settings chosen_settings(const Arguments& arguments, Settings settings) {
  if (!arguments.config.empty()) settings = load_settings(arguments.config);
  if (!arguments.profile.empty()) settings.run.profile = arguments.profile;
  if (!arguments.only.empty()) settings.run.only = arguments.only;
  settings.run.strict = settings.run.strict || arguments.strict;
  return settings;
}

int run_command_line(int argc, char** argv) {
  settle_process();
  try {
    return CommandLine().run(argc, argv);
  } catch (const InputError& error) {
    remark(error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    remark(error.what());
    return exit_code(Verdict::INCOMPLETE, false);
  }
}

}  // namespace lanecheck
