#pragma once

#include <Eigen/Core>
#include <complik/core/errors.hpp>
#include <complik/io/file.hpp>
#include <complik/io/text.hpp>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace complik {

namespace detail {

/// Text as a quoted cell. An apostrophe keeps a spreadsheet from running it as a formula.
[[nodiscard]] inline std::string quote_cell(std::string_view text) {
  std::string cell = looks_like_formula(text) ? "\"'" : "\"";
  for (const char c : text) {
    cell.append(c == '"' ? 2 : 1, c);
  }
  return cell + '"';
}

}  // namespace detail

/// A matrix as CSV under a header, each number exact and NaN as NA. With `labels`, one a row, these
/// are the first column, and `names` starts with its name.
[[nodiscard]] inline std::string to_csv(const std::vector<std::string>& names,
                                        const Eigen::MatrixXd& values,
                                        const std::vector<std::string>& labels = {}) {
  const bool labelled = !labels.empty();
  if (std::ssize(names) != values.cols() + (labelled ? 1 : 0) ||
      (labelled && std::ssize(labels) != values.rows())) {
    detail::refuse("to_csv: ", names.size(), " names and ", labels.size(), " labels do not fit ",
                   values.rows(), " rows of ", values.cols(), " numbers");
  }
  std::string text;
  for (const std::string& name : names) {
    text += (text.empty() ? "" : ",") + detail::quote_cell(name);
  }
  text += '\n';
  for (Eigen::Index i = 0; i < values.rows(); ++i) {
    text += labelled ? detail::quote_cell(labels[i]) : "";
    for (Eigen::Index j = 0; j < values.cols(); ++j) {
      text += j > 0 || labelled ? "," : "";
      text += detail::exact_text(values(i, j));
    }
    text += '\n';
  }
  return text;
}

/// Writes `to_csv(names, values, labels)`, whole or not at all.
inline void write_csv(const std::filesystem::path& path, const std::vector<std::string>& names,
                      const Eigen::MatrixXd& values, const std::vector<std::string>& labels = {}) {
  write_file(path, to_csv(names, values, labels));
}

}  // namespace complik
