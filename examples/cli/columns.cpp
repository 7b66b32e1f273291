#include "columns.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "table_shapes.hpp"

namespace cli {

namespace {

namespace cl = complik;

bool named_like_labels(const std::string& name) {
  static const std::set<std::u32string> words{
      U"year", U"years",   U"yr",      U"season", U"month", U"week",   U"day",     U"hour",
      U"date", U"time",    U"id",      U"row",    U"index", U"site",   U"station", U"replicate",
      U"obs",  U"subject", U"cluster", U"group",  U"yyyy",  U"site_no"};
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

bool named_like_counts(const std::string& name) {
  const std::u32string key = cl::detail::without_case(name);
  return key.starts_with(U"freq") || key == U"count" || key == U"counts" || key == U"n";
}

std::string why_not_a_variable(const cl::table& file, const std::string& name, scale data) {
  const bool categories = data == scale::category;
  if (named_like_labels(name) && !(categories && !file.has_numbers(name))) {
    return "by its name it labels the rows";
  }
  if (categories && named_like_counts(name) && file.has_numbers(name)) {
    return "by its name it holds counts";
  }
  if (!file.has_numbers(name)) {
    return categories || (data == scale::binary && file.is_logical(name)) ? ""
                                                                          : "it holds no numbers";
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

/// A column that might enter the model, and why it should not.
struct candidate {
  std::string name;
  std::string objection;
};

/// The columns that `--columns` names, or else all, less those that other options take.
std::vector<std::string> offered_columns(const cl::table& file, const settings& asked) {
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
  const bool listed = !asked.columns.empty();
  std::vector<std::string> offered;
  std::set<std::size_t> seen;
  for (const std::string& wanted : listed ? asked.columns : file.names()) {
    const std::size_t k = file.index_of(wanted);
    const std::string& name = file.names()[k];
    if (!seen.insert(k).second) {
      cl::detail::refuse("--columns names '", name, "' twice");
    }
    if (listed && other_use.contains(k)) {
      cl::detail::refuse("--columns names '", name, "', which another option uses too");
    }
    if (!left_out.contains(k) && !other_use.contains(k)) {
      offered.push_back(name);
    }
  }
  return offered;
}

std::vector<std::string> names_of(const std::vector<candidate>& columns, bool accepted) {
  std::vector<std::string> names;
  for (const auto& [name, objection] : columns) {
    if (objection.empty() == accepted) {
      names.push_back(name);
    }
  }
  return names;
}

std::string with_commas(const std::vector<std::string>& names) {
  return names | std::views::join_with(',') | std::ranges::to<std::string>();
}

/// Objects to columns that only describe a label, and throws if what is left is a long table.
void check_for_long_table(const cl::table& file, const settings& asked,
                          std::vector<candidate>& columns) {
  std::vector<std::string> labels = asked.exclude;
  labels.append_range(names_of(columns, false));
  labels.resize(std::min<std::size_t>(labels.size(), 20));
  if (labels.size() == 1) {  // the stations may have numbers, under a name that says nothing
    const cl::factor_column levels = file.factor(labels[0]);
    const auto id = std::ranges::find_if(columns, [&](const candidate& column) {
      return column.objection.empty() && crosses(file, column.name, levels);
    });
    if (id != columns.end()) {
      id->objection = "together with '" + labels[0] + "' it labels the rows";
      labels.push_back(id->name);
    }
  }
  for (const std::string& label : labels) {
    const cl::factor_column levels = file.factor(label);
    for (auto& [name, objection] : columns) {
      if (objection.empty() && describes(file, name, levels)) {
        objection = "it has one value for each '" + label + "'";
      }
    }
  }
  // One who has excluded all but one column wants that one.
  const std::vector<std::string> measured = names_of(columns, true);
  const auto layout = find_long_layout(file, labels);
  if (!layout || measured.empty() || columns.size() == 1) {
    return;
  }
  // Several measurements may be the variables themselves, as `--exclude` of the labels says.
  const bool several = measured.size() > 1;
  if (several && (!named_like_time(layout->rows[0]) || measured.size() == columns.size())) {
    return;
  }
  const std::string replicate = with_commas(layout->rows);
  cl::detail::refuse(file.source(), ": this looks like a long table, with one value of '",
                     measured[0], "' for each '", replicate, "' and '", layout->variable,
                     "'\nAdd --long ",
                     shell_word(replicate + ',' + layout->variable + ',' + measured[0]),
                     asked.exclude.empty() ? "" : " in place of --exclude", " to make each '",
                     layout->variable, "' a variable.",
                     several ? " If the variables are the measured columns, add --columns " +
                                   shell_word(with_commas(measured)) + " instead."
                             : "");
}

/// Throws if one of the columns holds the counts of a table with a row a cell.
void check_for_counts(const cl::table& file, const std::vector<candidate>& columns) {
  std::optional<std::string> counts;
  std::vector<std::string> names;
  for (const auto& [name, objection] : columns) {
    names.push_back(name);
    counts = !objection.empty() && named_like_counts(name) ? name : counts;
  }
  if (counts || (counts = find_counts(file, names))) {
    cl::detail::refuse(file.source(), ": column '", *counts, "' looks like the counts of a table ",
                       "with a row a cell\nAdd --counts ", shell_word(*counts), ".");
  }
}

}  // namespace

std::vector<std::string> choose_columns(const cl::table& file, const settings& asked, scale data,
                                        const std::optional<site_table>& places,
                                        std::vector<std::string>& warnings) {
  std::vector<candidate> columns;
  for (const std::string& name : offered_columns(file, asked)) {
    columns.push_back(
        {name, places && places->has(name) ? "" : why_not_a_variable(file, name, data)});
  }
  const bool listed = !asked.columns.empty();
  if (!listed && data != scale::category && !places) {
    check_for_long_table(file, asked, columns);
  } else if (!listed && data == scale::category && asked.counts.empty()) {
    check_for_counts(file, columns);
  }

  if (!listed && data == scale::frechet && !places &&
      has_a_column_a_year(names_of(columns, true))) {
    cl::detail::refuse(file.source(), ": the columns are named like years, so the table seems to ",
                       "have a row a variable\nTranspose it. Only if the years are the variables, ",
                       "name them with --columns.");
  }

  std::vector<std::string> chosen;
  std::string reasons;
  std::string suspects;
  for (const auto& [name, objection] : columns) {
    if (objection.empty() || listed) {
      chosen.push_back(name);
    }
    if (objection.empty() || (listed && file.is_logical(name))) {
      continue;
    }
    if (listed) {
      warnings.push_back("column '" + name + "' is in the model as asked, but " + objection);
    } else if (places) {
      warnings.push_back("column '" + name + "' was left out: it is no site, and " + objection);
    } else if (holds_words(file, name)) {
      warnings.push_back("column '" + name + "' was left out: it holds words");
    } else {
      reasons += "\n  '" + name + "': " + objection;
      suspects += (suspects.empty() ? "" : ",") + name;
    }
  }
  if (!suspects.empty()) {
    cl::detail::refuse(
        file.source(), ": these columns do not look like variables of the model:", reasons,
        "\nAdd --exclude ", shell_word(suspects), " or name the variables with --columns.");
  }
  if (chosen.empty()) {
    cl::detail::refuse(
        file.source(), ": no column of numbers is left for the model",
        data == scale::binary ? "; write 0 and 1, TRUE and FALSE, or yes and no" : "");
  }
  return chosen;
}

site_table read_sites(const cl::table& file, const settings& asked) {
  try {
    return {asked, file.names()};
  } catch (const std::invalid_argument&) {
    // No column of a long table is named after a site, and that is the better thing to say.
    if (asked.long_columns.empty()) {
      std::vector<candidate> columns;
      for (const std::string& name : offered_columns(file, asked)) {
        columns.push_back({name, why_not_a_variable(file, name, scale::frechet)});
      }
      check_for_long_table(file, asked, columns);
    }
    throw;
  }
}

}  // namespace cli
