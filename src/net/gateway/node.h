#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

// Model traffic is held in Boost.JSON, not in the project's Json. It keeps the order of keys, which
// a model sees in a tool's schema.
namespace cordon::net {

using Node = boost::json::value;

// The keys that lead from an object to something inside it.
using Keys = std::initializer_list<std::string_view>;

// More than the memory that parsing `text` takes.
std::size_t Footprint(std::string_view text);

// Readers for untrusted values. Whatever is absent or of another type reads as null, empty or 0.
const Node& At(const Node& node, Keys keys);
std::string_view TextAt(const Node& node, Keys keys = {});
std::span<const Node> ItemsAt(const Node& node, Keys keys = {});
// Never so large that sums and products of a few counts overflow.
std::uint64_t CountAt(const Node& node, Keys keys = {});

// Null when it is absent or JSON's null.
Node* Find(Node& node, Keys keys);
// Makes it, and turns whatever is on the way to it into an object.
Node& Ensure(Node& node, Keys keys);
boost::json::array& EnsureList(Node& node, Keys keys);

// Copies each member that is not null over that of `target`.
void Overlay(Node& target, const Node& source);

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices);

}  // namespace cordon::net
