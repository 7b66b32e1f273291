#include "advice.hpp"

#include <complik/core/screening/missing_codes.hpp>
#include <format>
#include <string_view>
#include <utility>

namespace cli {

namespace {

namespace cl = complik;
using cl::problem;

std::string or_skip(const char* condition, const char* check) {
  return std::format("\nOnly if {}, add --skip-check {}.", condition, check);
}

std::string leave_out(const std::string& column, const settings& asked) {
  return asked.columns.empty() ? "Add --exclude " + shell_word(column) + "."
                               : "Take it out of --columns.";
}

std::string for_margins(const settings& asked) {
  if (asked.margins == "gev") {
    return "Use --margins ranks.";
  }
  return asked.margins == "ranks" ? "Its values are too often tied to be ranked."
                                  : "For data in their own units, add --margins ranks or "
                                    "--margins gev.";
}

/// The options that choose lines are for the data, and would do harm if the fault is in the sites.
std::string for_line(problem code, const std::string& line, bool of_sites) {
  const bool header = code == problem::no_header || code == problem::numbered_header;
  if (of_sites) {
    return header ? "Give the table of sites a line of names, such as name,x,y."
                  : "Remove that line.";
  }
  switch (code) {
    case problem::numbered_header:
      return std::format("Add --header-line {}.", line);
    case problem::no_header:
      return std::format(
          "If they are the columns' names, add --header-line {}. If they are data, add a line of "
          "names, or --header-line 0.",
          line);
    case problem::second_header:
      return std::format(
          "Add --skip-lines {0}. If it holds the columns' names, add --header-line {0} instead.",
          line);
    default:
      return std::format("Add --skip-lines {}.", line);
  }
}

std::string remedy(const cl::input_error& error, const settings& asked) {
  const std::string subject = error.subjects().empty() ? "" : error.subjects().front();
  switch (error.code()) {
    case problem::outside_support:
      return subject.empty() ? (asked.margins == "frechet" ? for_margins(asked) : "")
                             : "If it means missing, add --missing " + subject + ".";
    case problem::not_unit_frechet:
      return for_margins(asked) + or_skip("the margins are right as they are", "scale");
    case problem::not_standardized:
      return "Add --free variance,mean to estimate them. If the columns differ in them, use "
             "--model normal." +
             or_skip("the data are standardized", "scale");
    case problem::not_radians:
      return "For degrees, add --degrees." + or_skip("they are radians", "scale");
    case problem::already_radians:
      return "Leave out --degrees." + or_skip("they are degrees", "scale");
    case problem::not_degrees:
      return "Convert the table so that a turn is 360." + or_skip("they are degrees", "scale");
    case problem::missing_code:
      return "Add --missing " + subject + "." + or_skip("it was measured", "missing-codes");
    case problem::repeated_rows:
      return "Keep each row once." + or_skip("they are separate observations", "repeated-rows");
    case problem::constant_column:
      return leave_out(subject, asked);
    case problem::copied_column:
      return leave_out(subject, asked) + or_skip("it was measured apart", "copied-columns");
    case problem::no_gev_fit:
      return "Use --margins ranks.";
    case problem::wrong_encoding:
      return "Name its encoding: Excel's CSV is --encoding windows-1252, and its Unicode text "
             "--encoding utf-16.";
    case problem::not_a_number:
      return std::format("If it means missing, add --missing{}{}.",
                         subject.starts_with('-') ? '=' : ' ',
                         subject == "." ? "'.'" : shell_word(subject));
    case problem::decimal_mark:
      return "If it is a decimal mark, name it with --decimal point or --decimal comma. If not, "
             "save the numbers without thousands separators.";
    case problem::no_header:
    case problem::numbered_header:
    case problem::second_header:
    case problem::line_without_data:
      return for_line(error.code(), subject,
                      asked.sites != asked.file && error.cause().starts_with(asked.sites + ", "));
  }
  return "";
}

/// The library's messages start with the function that refused, which means nothing here.
std::string without_caller(const std::string& message, const settings& asked) {
  const std::string first =
      message.substr(0, message.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
  const std::string rest = message.substr(first.size());
  const bool is_caller = (rest.starts_with(": ") || rest.starts_with(", column")) &&
                         first != asked.file && first != asked.sites;
  return is_caller ? rest.substr(2) : message;
}

}  // namespace

std::string in_options(std::string message) {
  constexpr std::pair<std::string_view, std::string_view> options[] = {
      {"rank_margins", "--margins ranks"},
      {"gev_margins", "--margins gev"},
      {"variability::", "--variability "},
      {"calibration::", "--calibration "},
      {" .clusters", " --cluster"},
      {".prior = complik::priors::uniform(lower, upper)", "--prior 'uniform(lower,upper)'"},
      {"give a better start, or raise max_iterations",
       "check that the model suits the data, or hold a parameter with --fix"}};
  for (const auto& [name, option] : options) {
    for (std::size_t at = 0; (at = message.find(name, at)) != std::string::npos;
         at += option.size()) {
      message.replace(at, name.size(), option);
    }
  }
  return message;
}

std::string explain(const std::exception& error, const settings& asked) {
  const auto* known = dynamic_cast<const cl::input_error*>(&error);
  if (known == nullptr) {
    return in_options(without_caller(error.what(), asked));
  }
  const std::string advice = remedy(*known, asked);
  return known->cause() + (advice.empty() ? "" : "\n" + advice);
}

void place_in_file(const cl::input_error& error, const cl::table& file,
                   const std::vector<std::string>& columns) {
  std::string place = file.source();
  std::string cause = without_caller(error.cause(), {});
  std::vector<std::string> subjects = error.subjects();
  if (const auto* cell = dynamic_cast<const cl::data_error*>(&error)) {
    const std::string& column = columns[cell->column()];
    place = file.place(cell->row(), column);
    if (error.code() == problem::outside_support) {
      cause = cause.substr(0, cause.find("; "));  // a model's remedy is in C++
      if (const double value = file.column(column)[cell->row()];
          value != -1 && cl::detail::spelled_like_code(value)) {
        subjects = {cl::detail::exact_text(value)};
      }
    }
  } else if (error.code() == problem::repeated_rows) {
    cause += std::format(": line {} is line {} again", file.line(std::stol(subjects[1])),
                         file.line(std::stol(subjects[0])));
  }
  throw cl::input_error(error.code(), place + ": " + cause, "", subjects);
}

}  // namespace cli
