#pragma once

#include <iconv.h>

#include <boost/locale/utf.hpp>
#include <boost/spirit/home/support/char_encoding/unicode/query.hpp>
#include <complik/core/errors.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace complik::detail {

using utf8 = boost::locale::utf::utf_traits<char>;

/// The position of the first byte that is not UTF-8 text.
[[nodiscard]] inline std::optional<std::size_t> first_invalid_byte(std::string_view text) {
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const char* const start = at;
    const auto code = utf8::decode(at, end);
    if (code == 0 || !boost::locale::utf::is_valid_codepoint(code)) {
      return start - text.data();
    }
  }
  return std::nullopt;
}

/// Text in an encoding that iconv knows, as UTF-8. Messages call it `source`.
[[nodiscard]] inline std::string to_utf8(std::string bytes, const std::string& encoding,
                                         const std::string& source) {
  std::string text(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    refuse(source, ": no encoding is named '", encoding, "'; try windows-1252 or utf-16");
  }
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) {
    refuse(source, ": byte ", bytes.size() - unread + 1, " is not ", encoding, " text");
  }
  text.resize(text.size() - room);
  return text;
}

/// A key that is the same for names that differ only in letter case.
[[nodiscard]] inline std::u32string without_case(std::string_view text) {
  std::u32string key;
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const auto code = utf8::decode(at, end);
    const auto lower =
        boost::locale::utf::is_valid_codepoint(code) ? boost::spirit::ucd::to_lowercase(code) : 0;
    key += static_cast<char32_t>(lower != 0 ? lower : code);
  }
  return key;
}

/// The start of a text, short enough to quote in a message.
[[nodiscard]] inline std::string excerpt(std::string_view text) {
  std::size_t size = 40;
  while (size < text.size() && utf8::is_trail(text[size])) {
    ++size;
  }
  return std::string(text.substr(0, size)) + (size < text.size() ? "..." : "");
}

}  // namespace complik::detail
