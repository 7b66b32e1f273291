// Writes the figures of Pauli, Racugno and Ventura (2011) and of Mardia, Kent, Hughes and Taylor
// (2009), each as SVG with its numbers as CSV. docs/papers.md shows and explains them.

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "figures.hpp"

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool quick = std::erase(arguments, "--quick") > 0;
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  if (arguments.empty() || arguments.size() > 2 ||
      std::any_of(arguments.begin(), arguments.end(), is_option)) {
    std::cerr << "usage: reproduce FOLDER [LEEDS_FILE] [--quick]\n"
                 "  LEEDS_FILE  the monthly maxima behind Fig. 4 of Pauli et al.\n"
                 "  --quick     20 samples a box in their Fig. 2, not 800\n";
    return 2;
  }
  arguments.resize(2);
  try {
    reproduce::write_figures(arguments[0], arguments[1], quick ? 20 : 800);
  } catch (const std::exception& error) {
    std::cerr << "reproduce: " << error.what() << '\n';
    return 1;
  }
  std::cout << "The figures are in " << arguments[0] << ".\n"
            << (arguments[1].empty() ? "Fig. 4 of Pauli et al. needs the Leeds file.\n" : "");
}
