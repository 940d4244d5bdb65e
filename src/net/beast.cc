// The non-template code of Beast and of Asio's TLS, compiled once for the whole program.
#include <utility>

#include <boost/asio/ssl/impl/src.hpp>
#include <boost/beast/src.hpp>
