// Kokkos's own flags and variables. Kokkos aborts on a bad one, so all are read and checked here
// and handed on as clean flags.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kokkos_jit {

class Startup {
 public:
  // Later flags beat earlier ones, and flags beat the environment. Throws std::invalid_argument.
  explicit Startup(const std::vector<std::string>& command_line);

  const std::string& program() const { return program_; }
  // By name without the prefix, such as "num-threads".
  const std::map<std::string, std::string>& options() const { return options_; }
  std::optional<std::string> option(const std::string& name) const;

  bool wants_help() const { return wants_help_; }
  bool wants_tool_help() const { return wants_tool_help_; }
  static std::string help();

  // Refuses a choice of device that Kokkos would abort on.
  void check_devices(int count) const;

 private:
  void read_flag(const std::string& word);

  std::string program_ = "python";
  std::map<std::string, std::string> options_;
  bool wants_help_ = false;
  bool wants_tool_help_ = false;
};

// For the time that Kokkos starts, hides the variables that Startup has read.
class StartupEnvironment {
 public:
  StartupEnvironment();
  StartupEnvironment(const StartupEnvironment&) = delete;
  StartupEnvironment& operator=(const StartupEnvironment&) = delete;
  ~StartupEnvironment();

 private:
  void replace(const char* name, const char* value);

  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace kokkos_jit
