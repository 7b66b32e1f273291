#pragma once

#include <complik/core/sites.hpp>
#include <complik/io/csv.hpp>
#include <string>
#include <vector>

#include "settings.hpp"

namespace cli {

/// A key that is the same for all spellings of one site: "De Bilt", "de_bilt" and R's "De.Bilt".
[[nodiscard]] std::u32string site_key(const std::string& name);

/// The file of `--sites`.
class site_table {
 public:
  /// The sites' names are in the column that has most of `expected`, or else in the first of
  /// labels.
  site_table(const settings& asked, const std::vector<std::string>& expected);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// The sites of these names, in this order.
  [[nodiscard]] complik::sites select(const std::vector<std::string>& wanted) const;

  /// Such as "great-circle, in km, from lon,lat".
  [[nodiscard]] std::string distance() const;

 private:
  void find_names(const std::vector<std::string>& expected);
  void find_coordinates();

  complik::table file_;
  std::vector<std::string> names_;
  std::string name_column_;
  std::vector<std::string> coordinates_;
  bool geographic_ = false;
};

}  // namespace cli
