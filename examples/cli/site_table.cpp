#include "site_table.hpp"

#include <algorithm>
#include <cctype>
#include <complik/core/screening/missing_codes.hpp>
#include <ranges>
#include <set>
#include <tuple>

#include "advice.hpp"
#include "csv_format.hpp"

namespace cli {

namespace {

namespace cl = complik;
using cl::detail::refuse;

/// A key that is the same for "De Bilt", "de_bilt" and R's "De.Bilt".
std::u32string site_key(const std::string& name) {
  std::u32string key = cl::detail::without_case(name);
  std::ranges::replace_if(
      key, [](char32_t c) { return c < 128 && std::ispunct(static_cast<int>(c)) != 0; }, U' ');
  return key;
}

/// One that is also the same for the id 0123 as Excel (123), R (X0123) and pandas (123.0) write it.
std::u32string loose_key(std::string_view name) {
  if (name.size() > 1 && name[0] == 'X' && std::isdigit(static_cast<unsigned char>(name[1])) != 0) {
    name.remove_prefix(1);
  }
  name.remove_suffix(name.ends_with(".0") && cl::detail::is_number(name) ? 2 : 0);
  name.remove_prefix(std::min(name.find_first_not_of('0'), name.size()));
  return site_key(std::string(name));
}

}  // namespace

site_table::site_table(const settings& asked, const std::vector<std::string>& expected)
    : file_(cl::read_csv(asked.sites, csv_format(asked, asked.sites))),
      check_codes_(checks_of(asked).missing_codes) {
  find_names(expected);
  for (cl::Index i = 0; i < file_.rows(); ++i) {
    if (!names_[i].empty()) {
      rows_.emplace(site_key(names_[i]), i);
      rows_.emplace(loose_key(names_[i]), i);
    }
  }
  coordinates_ = find_coordinates(file_, asked, name_column_);
}

void site_table::find_names(const std::vector<std::string>& expected) {
  std::set<std::u32string> keys;
  std::set<std::u32string> loose_keys;
  for (const std::string& name : expected) {
    keys.insert(site_key(name));
    loose_keys.insert(loose_key(name));
  }
  // The names that match at all; whether they are words; whether they are no mere row numbers.
  std::tuple<std::size_t, bool, bool> best{0, false, false};
  const auto consider = [&](const std::string& column, std::vector<std::string> labels) {
    std::set<std::string> matched;
    bool numbered = true;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (keys.contains(site_key(labels[i])) || loose_keys.contains(loose_key(labels[i]))) {
        matched.insert(labels[i]);
      }
      numbered = numbered && (labels[i] == std::to_string(i) || labels[i] == std::to_string(i + 1));
    }
    if (labels.empty()) {
      return;
    }
    const std::tuple merit{matched.size(), !cl::detail::is_number(labels[0]),
                           !numbered && !expected.empty()};
    if (names_.empty() || merit > best) {
      best = merit;
      names_ = std::move(labels);
      name_column_ = column;
    }
  };
  consider("", file_.row_names());
  for (const std::string& column : file_.names()) {
    consider(column, file_.text(column));
  }
  const auto [matches, words, _] = best;
  if (matches == 0 && !expected.empty()) {
    refuse(file_.source(), ": no column holds the names of the data's columns, such as '",
           expected.back(), "'; sites are matched to them by name");
  }
  if (matches == 0 && !words && !name_column_.empty()) {
    refuse(file_.source(), ": no column names the sites; add one, with names such as s1, s2");
  }
}

bool site_table::has(const std::string& name) const {
  return rows_.contains(site_key(name)) || rows_.contains(loose_key(name));
}

/// A site may be listed again at the same place, as in a long table.
cl::Index site_table::row_of(const std::string& name, const Eigen::MatrixXd& places) const {
  std::set<cl::Index> exact;
  std::set<cl::Index> loose;
  for (const std::u32string& key : {site_key(name), loose_key(name)}) {
    for (auto [entry, last] = rows_.equal_range(key); entry != last; ++entry) {
      (site_key(names_[entry->second]) == site_key(name) ? exact : loose).insert(entry->second);
    }
  }
  const std::set<cl::Index>& rows = exact.empty() ? loose : exact;
  if (rows.empty()) {
    refuse(file_.source(), ": no site is named '", name,
           "'; add it, copy its spelling from the data's header, or leave that column out with "
           "--exclude");
  }
  for (const cl::Index row : rows | std::views::drop(1)) {
    if (places.row(row) != places.row(*rows.begin())) {
      refuse(file_.place(row, coordinates_.columns[0]), ": the site '", name,
             "' is listed a second time, at another place than on line ",
             file_.line(*rows.begin()));
    }
  }
  return *rows.begin();
}

cl::sites site_table::select(const std::vector<std::string>& wanted) const {
  const std::vector<std::string>& columns = coordinates_.columns;
  const Eigen::MatrixXd all = file_.numbers(columns);
  Eigen::MatrixXd chosen(std::ssize(wanted), all.cols());
  Eigen::MatrixXd in_place = Eigen::MatrixXd::Constant(all.rows(), all.cols(), NAN);
  for (cl::Index k = 0; k < chosen.rows(); ++k) {
    const cl::Index row = row_of(wanted[k], all);
    chosen.row(k) = in_place.row(row) = all.row(row);
    for (cl::Index j = 0; j < all.cols(); ++j) {
      if (!std::isfinite(chosen(k, j))) {
        refuse(file_.place(row, columns[j]), ": the site '", wanted[k], "' needs a finite ",
               "coordinate; give it one, or add --exclude ", shell_word(wanted[k]));
      }
      if (coordinates_.geographic && std::abs(chosen(k, j)) > (j == 0 ? 360 : 90)) {
        refuse(file_.place(row, columns[j]), ": ", chosen(k, j), " is no ",
               j == 0 ? "longitude" : "latitude", " in degrees");
      }
    }
  }
  if (check_codes_) {
    on_columns(file_, columns, [&] { cl::detail::check_missing_codes("sites", in_place); });
  }
  return coordinates_.geographic ? cl::sites::geographic(chosen, wanted)
                                 : cl::sites::planar(chosen, wanted);
}

std::string site_table::distance() const {
  const std::vector<std::string>& columns = coordinates_.columns;
  return (coordinates_.geographic ? "great-circle, in km, from " : "planar, from ") + columns[0] +
         (columns.size() > 1 ? ',' + columns[1] : "");
}

}  // namespace cli
