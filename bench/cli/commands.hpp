// The subcommands. Each returns the exit code, and throws InputError for bad input.
#pragma once

#include <string>
#include <vector>

#include "core/files.hpp"
#include "core/settings.hpp"
#include "survey/survey.hpp"

namespace lanecheck {

// The command line. What was not given is empty.
struct Arguments {
  std::vector<fs::path> inputs;  // reports, folders of them, or a console log
  std::string profile;
  std::vector<std::string> only;
  fs::path config;
  fs::path out;
  fs::path save;
  fs::path into;
  fs::path roster;
  std::string format = "text";
  SurveySource source;
  double tolerance_percent = 10;
  bool fresh = false;
  bool json = false;
  bool prepare = false;
  bool strict = false;
};

// The --config file, or else `settings`, overridden by the other flags.
Settings chosen_settings(const Arguments& arguments, Settings settings = {});

int run_battery_command(const Arguments& arguments);
int retest_command(const Arguments& arguments);
int survey_command(const Arguments& arguments);
int plan_command(const Arguments& arguments);
int judge_command(const Arguments& arguments);
int expect_command(const Arguments& arguments);
int render_command(const Arguments& arguments);
int fleet_command(const Arguments& arguments);
int recover_command(const Arguments& arguments);
int serve_command(const Arguments& arguments);

}  // namespace lanecheck
