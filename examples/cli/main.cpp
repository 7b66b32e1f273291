// The complik program: fit, sample and simulate from the command line. docs/command-line.md is its
// manual.

#include <unistd.h>

#include <algorithm>
#include <complik/core/parallel.hpp>
#include <complik/io/file.hpp>
#include <csignal>
#include <iostream>

#include "advice.hpp"
#include "analysis.hpp"
#include "terminal.hpp"

namespace cli {

namespace {

namespace cl = complik;

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

/// Refuses, before any long work, a place that cannot be written or that holds an input.
void check_output(const settings& asked) {
  namespace fs = std::filesystem;
  const fs::path output = fs::absolute(asked.output);
  const bool is_file = asked.command == "simulate";
  fs::path folder = is_file ? output.parent_path() : output;
  std::error_code ignored;
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) {
    folder = folder.parent_path();
  }
  if (!fs::is_directory(folder) || access(folder.c_str(), W_OK | X_OK) != 0) {
    cl::detail::refuse("--output: ", folder.string(), " is not a folder that you can write to");
  }
  for (const fs::path& target : {output, output / "draws.csv", output / "report.html"}) {
    if (fs::equivalent(target, asked.file, ignored) ||
        fs::equivalent(target, asked.sites, ignored)) {
      cl::detail::refuse("--output would replace the input ", target.string());
    }
  }
}

exit_status run(const settings& asked, const model_entry& model) {
  if (!asked.output.empty()) {
    check_output(asked);
  }
  if (asked.command == "simulate") {
    std::string table = simulate(asked, model);
    if (asked.output.empty()) {
      print(table);
    } else {
      const interruptions_held held;
      cl::write_file(asked.output, std::move(table));
    }
    return success;
  }
  const analysis work = prepare(asked, model);
  cl::inference_result result = asked.command == "fit" ? fit(work) : sample(work);
  std::ranges::transform(result.warnings, result.warnings.begin(), in_options);
  print(asked.json ? to_json(work, result) : to_table(work, result));
  if (result.info.estimate.size() == 0) {
    std::cerr << "complik: the fit failed: " << result.warnings.back() << '\n';
    return failed;
  }
  if (!asked.output.empty()) {
    write_output(work, result);
    std::cerr << "complik: wrote draws.csv and report.html in " << asked.output << '\n';
  }
  if (!result.fit.converged()) {
    std::cerr << "complik: " << in_options(result.fit.warnings.back()) << '\n';
    return failed;
  }
  return success;
}

exit_status start(int argc, char** argv) {
  std::vector<model_entry> models;
  std::vector<std::string> names;
  for (const auto family : {extreme_models, spatial_models, closed_models, field_models}) {
    for (const model_entry& model : family()) {
      models.push_back(model);
      names.push_back(model.name);
    }
  }
  const auto parsed = parse_arguments(argc, argv, names);
  if (const exit_status* status = std::get_if<exit_status>(&parsed)) {
    return *status;
  }
  settings asked = std::get<settings>(parsed);
  const model_entry& model = *std::ranges::find(models, asked.model, &model_entry::name);
  if (model.scale == scale::frechet && asked.margins.empty()) {
    asked.margins = "frechet";
  }
  try {
    return cl::with_threads(asked.threads, [&] { return run(asked, model); });
  } catch (const std::invalid_argument& error) {
    std::cerr << "complik: " << explain(error, asked) << '\n';
    return bad_input;
  }
}

}  // namespace

}  // namespace cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error, like a full disk
  try {
    return cli::start(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "complik: out of memory\n";
    return cli::failed;
  } catch (const std::exception& error) {
    std::cerr << "complik: " << error.what() << '\n';
    return cli::failed;
  }
}
