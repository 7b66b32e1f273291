#include "settings.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

namespace cli {

namespace {

/// Takes coles_tawn and Coles-Tawn for coles-tawn.
CLI::Validator one_of(const std::vector<std::string>& choices) {
  return CLI::IsMember(choices, [](std::string word) {
    std::replace(word.begin(), word.end(), '_', '-');
    return CLI::detail::to_lower(word);
  });
}

/// Decimal digits only: CLI11 alone reads 010 as 8, and -1 as a huge unsigned number.
CLI::Validator whole(std::uint64_t least, std::uint64_t most = 1'000'000'000) {
  const auto check = [=](std::string& word) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || end != word.data() + word.size() || value < least || value > most) {
      return "'" + word + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(most);
    }
    word = std::to_string(value);
    return std::string();
  };
  return {check, ""};
}

/// An option that may be repeated, and by default takes words with commas between them.
CLI::Option* add_list(CLI::App& app, const std::string& name, std::vector<std::string>& words,
                      const std::string& help, char delimiter = ',') {
  return app.add_option(name, words, help)->delimiter(delimiter)->allow_extra_args(false);
}

void add_model_options(CLI::App& app, settings& s, const std::vector<std::string>& models) {
  app.option_defaults()->group("Model");
  app.add_option("--model", s.model)->required()->transform(one_of(models));
  add_list(app, "--free", s.free, "Further parameters of the model")
      ->transform(one_of({"variance", "mean", "nugget", "anisotropy"}));
  app.add_flag("--degrees", s.degrees,
               "The angles in the table are degrees; parameters stay radians");
  app.add_option("--sites", s.sites, "A table with a row for each site: its name and coordinates")
      ->type_name("FILE");
  add_list(app, "--coordinates", s.coordinates, "The sites' coordinate columns")->type_name("X,Y");
  auto* latitude =
      app.add_option("--latitude", s.latitude, "The sites' column of latitudes, in degrees")
          ->type_name("COLUMN");
  app.add_option("--longitude", s.longitude, "And of longitudes")
      ->type_name("COLUMN")
      ->needs(latitude);
  latitude->needs("--longitude");
  app.add_option("--distance", s.distance, "By default great-circle for columns named like lon,lat")
      ->transform(one_of({"planar", "great-circle"}));
  app.add_option("--correlation", s.correlation, "Of schlather and extremal-t")
      ->transform(one_of({"powered-exponential", "whittle-matern", "cauchy"}));

  app.option_defaults()->group("Reading tables");
  app.add_option("--separator", s.separator,
                 "comma, semicolon, tab, pipe or space; by default found from the file")
      ->option_text("NAME")
      ->transform(one_of({"comma", "semicolon", "tab", "pipe", "space", ",", ";", "|"}));
  app.add_option("--decimal", s.decimal, "point or comma; by default found from the file")
      ->option_text("NAME")
      ->transform(one_of({"point", "comma", ".", ","}));
  app.add_option("--encoding", s.encoding, "Such as windows-1252 or utf-16; by default UTF-8")
      ->type_name("NAME");
  add_list(app, "--missing", s.missing, "What means missing, besides empty, NA and NaN", '\0')
      ->type_name("CODE,...");

  app.option_defaults()->group("Running");
  app.add_option("--seed", s.seed)->transform(whole(0, UINT64_MAX))->capture_default_str();
  app.add_option("--threads", s.threads, "At most this many; results do not depend on it")
      ->transform(whole(1));
}

void add_fit_options(CLI::App& app, settings& s) {
  app.add_flag("--json", s.json, "Print one JSON object instead of a table");

  app.option_defaults()->group("Reading tables");
  app.add_option("FILE", s.file, "A CSV table: a row a replicate, a column a variable")->required();
  app.add_option("--header-line", s.header_line,
                 "The line of FILE with the column names; 0 for none")
      ->transform(whole(0));
  app.add_option("--skip-lines", s.skip_lines, "Lines of FILE to pass over, such as a row of units")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(whole(1))
      ->type_name("N,...");
  add_list(app, "--long", s.long_columns, "FILE has a row a measurement, in these columns")
      ->type_name("REPLICATE,VARIABLE,VALUE");
  add_list(app, "--columns", s.columns, "The variables; by default all columns")
      ->type_name("A,B,...");
  add_list(app, "--exclude", s.exclude, "Columns to leave out")->type_name("A,B,...");
  app.add_option("--counts", s.counts, "How often each row of a contingency table occurs")
      ->type_name("COLUMN");
  add_list(app, "--skip-check", s.skip_check,
           "Take the data as they are, although this check fails")
      ->transform(one_of(
          {"scale", "missing-codes", "repeated-rows", "constant-columns", "copied-columns"}));

  app.option_defaults()->group("Model");
  app.add_option("--likelihood", s.likelihood, "By default pairwise, or what the model has")
      ->transform(one_of({"pairwise", "pairwise-conditional", "full-conditional", "full"}));
  add_list(app, "--fix", s.fix, "Hold parameters fixed; NAME* means all that start so")
      ->type_name("NAME=VALUE,...");
  add_list(app, "--tie", s.tie, "Give parameters one value")->type_name("NAME=NAME,...");
  app.add_option("--margins", s.margins,
                 "Of extremes: already unit Frechet (the default), or estimated")
      ->transform(one_of({"frechet", "ranks", "gev"}));
  add_list(app, "--trend", s.trend, "Covariates in each GEV location")->type_name("COLUMN,...");
  app.add_option("--trend-test", s.trend_test,
                 "Keep a column's trend only above this likelihood ratio statistic")
      ->check(CLI::NonNegativeNumber);
  auto* within =
      app.add_option("--max-distance", s.max_distance, "Use only pairs of sites this close");
  app.add_option("--neighbors", s.neighbors, "Pair each site with only this many nearest")
      ->transform(whole(1))
      ->excludes(within);

  app.option_defaults()->group("Uncertainty");
  app.add_option("--cluster", s.cluster, "Rows that share a label may be dependent")
      ->type_name("COLUMN");
  app.add_option("--variability", s.variability, "How J is estimated")
      ->transform(one_of({"automatic", "jackknife", "empirical", "kernel", "simulated"}))
      ->capture_default_str();

  app.option_defaults()->group("Posterior (sample only)");
  app.add_option("--calibration", s.calibration)
      ->transform(one_of({"magnitude-and-shape", "magnitude", "curvature", "vertical", "none"}))
      ->capture_default_str();
  add_list(app, "--prior", s.prior, "As 'uniform(0,10)' or 'range=gamma(2,0.1)'; may be repeated",
           '\0');
  app.add_option("--draws", s.draws, "In each chain; by default until R-hat and ESS are good")
      ->transform(whole(1));
  app.add_option("--chains", s.chains)->transform(whole(1))->capture_default_str();
}

void add_simulate_options(CLI::App& app, settings& s) {
  app.add_option("--output", s.output, "Write here instead of standard output")->type_name("FILE");
  app.option_defaults()->group("Table");
  add_list(app, "--parameters,--fix", s.parameters, "Their values; NAME* means all that start so")
      ->type_name("NAME=VALUE,...");
  app.add_option("--rows", s.rows)->transform(whole(1))->capture_default_str();
  auto* count = app.add_option("--variables", s.variables, "By default 2, or one for each site")
                    ->transform(whole(1));
  add_list(app, "--columns", s.columns, "The variables' names")
      ->type_name("A,B,...")
      ->excludes(count);
}

}  // namespace

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=,./:").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) {
    return word;
  }
  std::string quoted = "'";
  for (const char c : word) {
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return quoted + "'";
}

std::variant<settings, exit_status> parse_arguments(int argc, char** argv,
                                                    const std::vector<std::string>& models) {
  settings s;
  CLI::App app("Composite likelihoods: estimates, sandwich errors and calibrated posteriors.",
               "complik");
  app.set_version_flag("--version", "complik " COMPLIK_VERSION);
  app.footer(
      "Each command has its own --help. Exit status: 0 for a result, 1 for failure, 2 for bad "
      "input.");
  app.require_subcommand(0, 1);
  CLI::App* fit = app.add_subcommand("fit", "Estimate, standard errors, lambda and CLIC");
  CLI::App* sample = app.add_subcommand("sample", "The calibrated posterior");
  CLI::App* simulate = app.add_subcommand("simulate", "A CSV table that the other two read");
  for (CLI::App* command : {fit, sample, simulate}) {
    add_model_options(*command, s, models);
    (command == simulate ? add_simulate_options : add_fit_options)(*command, s);
  }
  sample->add_option("--output", s.output, "Write draws.csv and report.html here")
      ->type_name("DIR");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_input;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return bad_input;
  }
  const CLI::App* command = app.get_subcommands().front();
  s.command = command->get_name();
  for (const CLI::Option* option : command->parse_order()) {
    s.given.push_back(option->get_name());
  }
  s.typed = "complik";
  for (int k = 1; k < argc; ++k) {
    s.typed += ' ' + shell_word(argv[k]);
  }
  return s;
}

}  // namespace cli
