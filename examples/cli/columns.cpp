#include "columns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "site_table.hpp"

namespace cli {

namespace {

namespace cl = complik;

bool named_like_labels(const std::string& name) {
  static const std::set<std::u32string> words{
      U"year",    U"years",     U"yr",   U"season",  U"month",   U"week",  U"day",
      U"hour",    U"date",      U"time", U"id",      U"row",     U"index", U"site",
      U"station", U"replicate", U"obs",  U"subject", U"cluster", U"group"};
  const std::u32string key = cl::detail::without_case(name);
  return words.contains(key) || key.ends_with(U"_id") || key.ends_with(U" id") ||
         key.ends_with(U".id");
}

/// Why these values are not measurements, or nothing. Each rule needs enough rows to rule out
/// chance.
std::string why_not_measured(const Eigen::VectorXd& column, bool categories) {
  std::vector<double> x(column.begin(), column.end());
  std::erase_if(x, [](double value) { return std::isnan(value); });
  if (x.empty()) {
    return "";
  }
  const double low = std::ranges::min(x);
  const double high = std::ranges::max(x);
  if (std::ranges::none_of(x, [&](double value) { return low < value && value < high; })) {
    return "";
  }
  const bool whole =
      std::ranges::all_of(x, [](double value) { return value == std::round(value); });
  const bool ordered = std::is_sorted(x.begin(), x.end()) || std::is_sorted(x.rbegin(), x.rend());

  if (low >= 1600 && high <= 2200 && (whole || (ordered && x.size() >= 8))) {
    return "its values look like years";
  }
  if (whole && high - low + 1 == static_cast<double>(x.size()) && (ordered || x.size() >= 8) &&
      std::set(x.begin(), x.end()).size() == x.size()) {
    return "its values number the rows";
  }
  if (categories || !whole) {
    return "";
  }
  if (ordered && x.size() >= 8) {
    return "its values are whole numbers in order";
  }
  for (std::ptrdiff_t period = 3; period <= 366 && period + 8 <= std::ssize(x); ++period) {
    if (2 * period <= std::ssize(x) && std::equal(x.begin() + period, x.end(), x.begin())) {
      return "its values repeat in a cycle";
    }
  }
  return "";
}

std::string why_not_a_variable(const cl::table& file, const std::string& name, bool categories) {
  if (named_like_labels(name) && !(categories && !file.has_numbers(name))) {
    return "by its name it labels the rows";
  }
  const std::u32string key = cl::detail::without_case(name);
  if (categories &&
      (key.starts_with(U"freq") || key == U"count" || key == U"counts" || key == U"n")) {
    return "by its name it holds counts, which --counts takes";
  }
  if (!file.has_numbers(name)) {
    return categories ? "" : "it holds no numbers";
  }
  try {
    return why_not_measured(file.column(name), categories);
  } catch (const std::invalid_argument&) {
    if (categories) {
      return "";  // labels such as 1, 2, 3+
    }
    throw;
  }
}

/// Whether a column holds words and not one digit, so that it cannot be numbers in disguise.
bool holds_words(const cl::table& file, const std::string& name) {
  const std::vector<std::string> labels = file.factor(name).levels;
  return !labels.empty() && std::ranges::none_of(labels, [](const std::string& label) {
    return label.find_first_of("0123456789") != std::string::npos;
  });
}

}  // namespace

std::vector<std::string> choose_columns(const cl::table& file, const settings& asked,
                                        bool labels_allowed,
                                        const std::vector<std::string>& site_names,
                                        std::vector<std::string>& warnings) {
  std::set<std::size_t> left_out;
  for (const std::string& name : asked.exclude) {
    left_out.insert(file.index_of(name));
  }
  std::set<std::size_t> other_use;
  for (const std::vector<std::string>& names : {asked.trend, {asked.cluster, asked.counts}}) {
    for (const std::string& name : names) {
      if (!name.empty()) {
        other_use.insert(file.index_of(name));
      }
    }
  }
  std::set<std::u32string> sites;
  for (const std::string& name : site_names) {
    sites.insert(site_key(name));
  }

  const bool listed = !asked.columns.empty();
  std::vector<std::string> chosen;
  std::set<std::size_t> seen;
  std::string reasons;
  std::string suspects;
  for (const std::string& wanted : listed ? asked.columns : file.names()) {
    const std::size_t k = file.index_of(wanted);
    const std::string& name = file.names()[k];
    if (!seen.insert(k).second) {
      cl::detail::refuse("--columns names '", name, "' twice");
    }
    if (listed && other_use.contains(k)) {
      cl::detail::refuse("--columns names '", name, "', which another option uses too");
    }
    if (left_out.contains(k) || other_use.contains(k)) {
      continue;
    }
    const bool is_site = sites.contains(site_key(name));
    const std::string reason = is_site ? "" : why_not_a_variable(file, name, labels_allowed);
    if (reason.empty() || listed) {
      chosen.push_back(name);
    }
    if (reason.empty()) {
      continue;
    }
    if (listed) {
      warnings.push_back("column '" + name + "' is in the model as asked, but " + reason);
    } else if (!sites.empty()) {
      warnings.push_back("column '" + name + "' was left out: it is no site, and " + reason);
    } else if (holds_words(file, name)) {
      warnings.push_back("column '" + name + "' was left out: it holds words");
    } else {
      reasons += "\n  '" + name + "': " + reason;
      suspects += (suspects.empty() ? "" : ",") + name;
    }
  }
  if (!suspects.empty()) {
    cl::detail::refuse(
        file.source(), ": these columns do not look like variables of the model:", reasons,
        "\nAdd --exclude ", shell_word(suspects), " or name the variables with --columns.");
  }
  if (chosen.empty()) {
    cl::detail::refuse(file.source(), ": no column of numbers is left for the model");
  }
  return chosen;
}

}  // namespace cli
