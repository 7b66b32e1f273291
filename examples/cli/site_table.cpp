#include "site_table.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "csv_format.hpp"

namespace cli {

namespace {

namespace cl = complik;
using cl::detail::refuse;
using cl::detail::without_case;

/// Whether a name is one of these words, perhaps with a unit: x, X_km, "lon (deg)".
bool is_named(const std::string& name, const std::set<std::u32string>& words) {
  return words.contains(without_case(name.substr(0, name.find_first_of("_. ([-"))));
}

bool is_longitude(const std::string& name) {
  return is_named(name, {U"lon", U"long", U"lng", U"longitude"});
}
bool is_latitude(const std::string& name) { return is_named(name, {U"lat", U"latitude"}); }

}  // namespace

std::u32string site_key(const std::string& name) {
  std::u32string key = without_case(name);
  std::ranges::replace_if(
      key, [](char32_t c) { return c == U'.' || c == U'_' || c == U'-'; }, U' ');
  return key;
}

site_table::site_table(const settings& asked, const std::vector<std::string>& expected)
    : file_(cl::read_csv(asked.sites, csv_format(asked))), coordinates_(asked.coordinates) {
  find_names(expected);
  if (coordinates_.empty()) {
    find_coordinates();
  }
  if (coordinates_.size() > 2 ||
      (coordinates_.size() == 2 &&
       file_.index_of(coordinates_[0]) == file_.index_of(coordinates_[1]))) {
    refuse("--coordinates takes two different columns, or one for sites on a line");
  }
  if (asked.distance != "planar" && is_latitude(coordinates_.front()) &&
      is_longitude(coordinates_.back())) {
    std::swap(coordinates_.front(), coordinates_.back());
  }
  if (!asked.distance.empty() || asked.degrees) {
    geographic_ = asked.distance != "planar";
  } else if (is_longitude(coordinates_.front()) && is_latitude(coordinates_.back())) {
    // Grid references go by these names too, but run far beyond the range of degrees.
    const Eigen::ArrayXXd size = file_.numbers(coordinates_).array().abs();
    geographic_ = (size.col(0) <= 360 && size.col(1) <= 90).any();
  }
}

void site_table::find_names(const std::vector<std::string>& expected) {
  std::set<std::u32string> keys;
  for (const std::string& name : expected) {
    keys.insert(site_key(name));
  }
  std::pair<std::ptrdiff_t, bool> best{-1, false};
  const auto consider = [&](const std::string& column, std::vector<std::string> labels) {
    const std::pair merit{
        std::ranges::count_if(
            labels, [&](const std::string& label) { return keys.contains(site_key(label)); }),
        !labels.empty() && !cl::detail::is_number(labels[0])};
    if (!labels.empty() && merit > best) {
      best = merit;
      names_ = std::move(labels);
      name_column_ = column;
    }
  };
  consider("", file_.row_names());
  for (const std::string& column : file_.names()) {
    consider(column, file_.text(column));
  }
  if (best.first == 0 && !expected.empty()) {
    refuse(file_.source(), ": no column holds the names of the data's columns, such as '",
           expected.back(), "'; sites are matched to them by name");
  }
  if (best == decltype(best){0, false} && !name_column_.empty()) {
    refuse(file_.source(), ": no column names the sites; add one, with names such as s1, s2");
  }
}

void site_table::find_coordinates() {
  std::vector<std::string> numeric;
  std::vector<std::string> across;
  std::vector<std::string> up;
  for (const std::string& column : file_.names()) {
    if (column == name_column_ || !file_.has_numbers(column)) {
      continue;
    }
    numeric.push_back(column);
    if (is_longitude(column) || is_named(column, {U"x", U"easting"})) {
      across.push_back(column);
    } else if (is_latitude(column) || is_named(column, {U"y", U"northing"})) {
      up.push_back(column);
    }
  }
  if (across.size() != 1 || up.size() != 1) {
    refuse(file_.source(), ": say which columns are the coordinates, as in --coordinates ",
           numeric.size() > 1 ? shell_word(numeric[0] + ',' + numeric[1]) : "x,y");
  }
  coordinates_ = {across[0], up[0]};
}

cl::sites site_table::select(const std::vector<std::string>& wanted) const {
  std::multimap<std::u32string, cl::Index> rows;
  for (cl::Index i = 0; i < file_.rows(); ++i) {
    rows.emplace(site_key(names_[i]), i);
  }
  const Eigen::MatrixXd all = file_.numbers(coordinates_);
  Eigen::MatrixXd chosen(std::ssize(wanted), all.cols());
  for (cl::Index k = 0; k < chosen.rows(); ++k) {
    const auto [first, last] = rows.equal_range(site_key(wanted[k]));
    if (first == last) {
      refuse(file_.source(), ": no site is named '", wanted[k],
             "'; add it, copy its spelling from the data's header, or leave that column out with "
             "--exclude");
    }
    if (std::next(first) != last) {
      refuse(file_.place(std::next(first)->second, coordinates_[0]), ": the site '", wanted[k],
             "' is listed a second time");
    }
    chosen.row(k) = all.row(first->second);
    for (cl::Index j = 0; j < all.cols(); ++j) {
      if (!std::isfinite(chosen(k, j))) {
        refuse(file_.place(first->second, coordinates_[j]), ": the site '", wanted[k],
               "' needs a finite coordinate");
      }
    }
  }
  return geographic_ ? cl::sites::geographic(chosen, wanted) : cl::sites::planar(chosen, wanted);
}

std::string site_table::distance() const {
  return (geographic_ ? "great-circle, in km, from " : "planar, from ") + coordinates_[0] +
         (coordinates_.size() > 1 ? ',' + coordinates_[1] : "");
}

}  // namespace cli
