#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cordon/base/result.h"
#include "outbound/url.h"

namespace cordon::net {

// Names are in lower case.
using Fields = std::vector<std::pair<std::string, std::string>>;

// The first value of that name, or empty.
std::string_view FieldValue(const Fields& fields, std::string_view name);

// `start_line`, the fields and the empty line. Refuses a field that would break out of its line.
Result<std::string> FormatHead(std::string_view start_line, const Fields& fields);

// What precedes the body of a request or a response.
struct Head {
  std::string method;
  std::string target;
  int status = 0;
  Fields fields;
};

// Host and Content-Length are added when it is sent, and Authorization for a URL with a user.
struct Request {
  std::string method = "POST";
  Url url;
  Fields fields;
  std::string body;
};

struct Response {
  int status = 0;
  Fields fields;
  std::string body;
};

}  // namespace cordon::net
