// The non-template code of Asio and Boost.Process, compiled once for the whole program.
#include <utility>

#include <boost/asio/impl/src.hpp>
#include <boost/process/v2/src.hpp>
