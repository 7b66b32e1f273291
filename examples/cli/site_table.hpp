#pragma once

#include <complik/core/sites.hpp>
#include <complik/io/csv.hpp>
#include <map>
#include <string>
#include <vector>

#include "coordinates.hpp"
#include "settings.hpp"

namespace cli {

/// The file of `--sites`.
class site_table {
 public:
  /// The sites' names are in the column that has most of `expected`, or else in the first of
  /// labels.
  site_table(const settings& asked, const std::vector<std::string>& expected);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// Whether a column of the data has the name of a site, in some spelling.
  [[nodiscard]] bool has(const std::string& name) const;

  /// The sites of these names, in this order.
  [[nodiscard]] complik::sites select(const std::vector<std::string>& wanted) const;

  /// Such as "great-circle, in km, from lon,lat".
  [[nodiscard]] std::string distance() const;

 private:
  void find_names(const std::vector<std::string>& expected);
  [[nodiscard]] complik::Index row_of(const std::string& name, const Eigen::MatrixXd& places) const;

  complik::table file_;
  std::vector<std::string> names_;
  std::string name_column_;
  std::multimap<std::u32string, complik::Index> rows_;  ///< under each key of their names
  coordinate_system coordinates_;
  bool check_codes_;
};

}  // namespace cli
