// The non-template code of Boost.JSON, compiled once for the whole program.
#include <boost/json/src.hpp>
